"""The same descent many times at once: in other orders, or over the span of rates worth trying."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from descentlab.app.experiment.run import Result
from descentlab.app.experiment.tasks import Fit
from descentlab.app.experiment.work import LIMIT, SECONDS_PER_WORK, STEP_OVERHEAD, work_per_step
from descentlab.app.interrupts import checkpoint
from descentlab.app.settings.errors import BadInput
from descentlab.app.settings.keys import SETTINGS
from descentlab.core.arrays import Floats
from descentlab.core.batches import ORDERS, Batch, one_epoch
from descentlab.core.fast.recording import final_weights
from descentlab.core.optimisers import Family


def require_room_for(runs: int, result: Result) -> None:
    settings = result.settings
    # The runs share one turn of the loop, but not their rows.
    per_step = runs * (work_per_step(settings, result.problem) - 0.9 * STEP_OVERHEAD)
    if settings.steps * per_step > LIMIT:
        most = int(LIMIT // per_step)
        raise BadInput(f"That view takes {runs} runs. Lower steps to {most:,} to see it.", "view")
    checkpoint(SECONDS_PER_WORK * settings.steps * per_step)


def ends_in_other_orders(result: Result, runs: int) -> Floats:
    """Where the run ends, with the rows in a different random order each time."""
    require_room_for(runs, result)
    settings, descent = result.settings, result.descent
    order = ORDERS[settings.order if ORDERS[settings.order].is_random else "shuffle"]
    n, size = result.data.n, result.batch

    def stacked() -> Iterator[Batch]:
        """Each run's rows are drawn for many steps at once, which gives the same rows sooner."""
        at_once = n if order.in_epochs else size * (1 + 1000 // size)
        seeds = ((settings.seed + run) % 2**32 for run in range(1, runs + 1))
        for rows in zip(*(order.batches(n, at_once, seed) for seed in seeds), strict=False):
            yield from (batch.T for batch in one_epoch(np.transpose(rows), size))

    starts, rates = np.tile(descent.start, (runs, 1)), descent.rates[: result.trace.steps]
    return final_weights(replace(descent, start=starts, rates=rates, batches=stacked))


def final_gaps(result: Result, rates: Floats) -> Floats:
    require_room_for(len(rates), result)
    descent = result.changed({"lr": "1"}).descent  # Its rates are then the schedule alone.
    starts = np.tile(descent.start, (len(rates), 1))
    all_rates = descent.rates[:, None, None] * rates[:, None]
    ends = final_weights(replace(descent, start=starts, rates=all_rates))
    return np.nan_to_num(result.data.gaps(ends), nan=np.inf, posinf=np.inf)


def rate_range(result: Result) -> tuple[float, float]:
    """The usual span, moved by whole decades until the rates that matter are well inside."""
    low, high = SETTINGS["lr"].slider or (1e-4, 1)
    if not isinstance(problem := result.problem, Fit):
        return low, 10 * high
    if result.method.family is not Family.PROPORTIONAL or result.settings.loss != "squared":
        size = float(abs(problem.objective.targets).max())  # Steps must be able to span this.
        return low, max(10 * high, 10.0 ** math.floor(math.log10(size or 1)))
    power = math.log10(problem.bowl.smooth_rate)
    if power < -4:  # Nearly all of the usual span would diverge.
        return 10.0 ** (math.floor(power) - 3), 10.0 ** (math.ceil(power) + 3)
    return min(low, 10.0 ** (math.floor(power) - 2)), max(high, 10.0 ** math.ceil(power + 0.6))
