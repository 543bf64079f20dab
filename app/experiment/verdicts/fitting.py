"""Verdicts on a run whose minimum is known: did it get there, and if not, why not?"""

from dataclasses import replace
from itertools import repeat

import numpy as np

from descentlab.app.experiment.run import Result
from descentlab.app.experiment.verdicts import remedies
from descentlab.app.experiment.verdicts.verdict import (
    Verdict,
    cut_short,
    early_end,
    faded_rate,
    no_curvature,
    weights_in_words,
)
from descentlab.app.experiment.words import count, sig
from descentlab.core import diagnosis
from descentlab.core.arrays import Floats
from descentlab.core.curvature import Bowl
from descentlab.core.descent import final_weights
from descentlab.core.models import standardised
from descentlab.core.optimisers import OPTIMISERS


def judge_fit(result: Result) -> Verdict:
    problem, trace = result.data, result.trace
    gaps = problem.gaps(trace.path, trace.losses)
    gap = gaps[result.returned_step]
    if is_diverging(result, gaps):
        return diverging(result, gaps)
    if gap <= problem.tolerance:
        return converged(result, gaps)
    if is_noisy(result, gaps):
        return noisy(result, gaps)
    if not result.is_stochastic and overshoots(result):
        return zig_zagging(result, gap)
    return slow(result, gap)


def is_plain_bowl(result: Result) -> bool:
    """Whether the theory of a constant rate on a quadratic bowl holds exactly."""
    return result.lr_limit is not None and result.settings.schedule == "constant"


def is_diverging(result: Result, gaps: Floats) -> bool:
    if result.trace.stopped_by == "overflow":
        return True
    if is_plain_bowl(result) and result.lr_limit:
        moved_off = result.trace.steps > 0 and gaps[-1] > result.data.tolerance
        return bool(result.settings.lr > result.lr_limit * (1 + 1e-12) and moved_off)
    return diagnosis.is_blowing_up(gaps, result.data.ordinary_loss)


def is_noisy(result: Result, gaps: Floats) -> bool:
    """Noise is to blame if the same run with exact gradients ends much lower."""
    if not result.is_stochastic or result.trace.steps < 8:
        return False
    problem, batch = result.data, result.batch
    reduction = problem.objective.reduction
    # A batch's gradient is, on average, this multiple of the gradient over all rows.
    share = reduction(batch) * batch / (reduction(problem.n) * problem.n)
    plain_steps = OPTIMISERS[result.settings.optimiser].stability is not None
    rates = result.descent.rates[: result.trace.steps] * (share if plain_steps else 1)
    exact = final_weights(replace(result.descent, rates=rates, batches=lambda: repeat(None)))
    with np.errstate(all="ignore"):
        if problem.gaps(exact) < 0.3 * diagnosis.tail(gaps).mean():
            return True
    # At a rate so high that the exact run fails too, this one is still thrown about.
    return not np.isfinite(exact).all() or diagnosis.is_wandering(result.trace.path, gaps)


def overshoots(result: Result) -> bool:
    if is_plain_bowl(result) and result.settings.optimiser == "gd":
        bowl = result.data.bowl
        return result.trace.steps > 1 and result.settings.lr > 1.001 * bowl.fastest_rate
    return diagnosis.is_bouncing(result.trace.path)


def share_of_limit(result: Result, limit: float) -> str:
    lr = result.settings.lr
    if lr <= limit:
        return f"η = {sig(lr)} is {sig(100 * lr / limit, 2)}% of the stability limit {sig(limit)}"
    times = f"{sig(lr / limit, 2)} times" if lr > 1.5 * limit else "above"
    digits = 3 if sig(lr) != sig(limit) else 6
    return f"η = {sig(lr, digits)} is {times} the stability limit {sig(limit, digits)}"


def converged(result: Result, gaps: Floats) -> Verdict:
    problem, settings, limit = result.data, result.settings, result.lr_limit
    plain = is_plain_bowl(result) and settings.optimiser == "gd" and gaps[0] > problem.tolerance
    if plain and limit and settings.lr > 1.02 * problem.bowl.smooth_rate:
        detail = f"{share_of_limit(result, limit)}, so every step jumps across the valley."
        return Verdict("converged", "Converges, but zig-zags.", detail, remedies.reach_minimum)
    step = diagnosis.arrival(gaps[: result.returned_step + 1], problem.tolerance)
    weights = weights_in_words(result)
    detail = f"It is at the minimum from step {step:,}" + (f": {weights}." if weights else ".")
    if result.trace.stopped_by != "steps":
        detail += f" The {result.trace.stopped_by} rule ends it at step {result.trace.steps:,}."
    return Verdict("converged", "Converges.", detail)


def diverging(result: Result, gaps: Floats) -> Verdict:
    lr, limit = result.settings.lr, result.lr_limit
    if limit and lr > limit:
        detail = f"{share_of_limit(result, limit)}, so each step overshoots by more than the last."
    else:
        rows = f" on {count(result.batch, 'row')}" if result.is_stochastic else ""
        growth = f"E grew from {sig(result.trace.losses[0])} to {sig(result.trace.losses[-1])}"
        detail = f"At η = {sig(lr)} a step{rows} overshoots"
        detail += f": {growth}." if gaps[-1] > gaps[0] else "."
    detail += steep_because(result) or cut_short(result)
    return Verdict("diverging", "Diverges.", detail, remedies.reach_minimum)


def standard_bowl(result: Result) -> Bowl:
    problem = result.data

    def compute() -> Bowl:
        scaling = standardised(problem.features[problem.training])
        return problem.bowl_under(problem.objective_on(problem.training, scaling))

    return problem.remember("standard bowl", compute)


def feature_range(result: Result) -> str:
    rows = result.data.rows
    widest = int(np.abs(rows.features).max(axis=0).argmax())
    column = rows.features[:, widest]
    name = rows.feature_names[min(widest, len(rows.feature_names) - 1)]
    return f"{name} is unscaled ({sig(column.min(), 4)} to {sig(column.max(), 4)})"


def steep_because(result: Result) -> str:
    """Why an ordinary rate is too large here, if the data or the loss is to blame."""
    problem, settings = result.data, result.settings
    if OPTIMISERS[settings.optimiser].stability is None or settings.lab == "digits":
        return ""
    steeper = problem.bowl.steepest / standard_bowl(result).steepest
    if steeper > 5:
        return f" {feature_range(result)}, which makes the valley {sig(steeper, 2)} times steeper."
    mean_is_stable = settings.lr * problem.bowl.steepest / problem.n < 2
    if settings.reduce == "sum" and result.batch >= 50 and mean_is_stable:
        rows = f"{result.batch:,}"
        return f" The loss is a sum over {rows} rows, which is {rows} times steeper than a mean."
    return ""


def noisy(result: Result, gaps: Floats) -> Verdict:
    detail = (
        f"Each step sees {result.batch:,} of the {result.data.n:,} rows, so at "
        f"η = {sig(result.settings.lr)} it bounces about the minimum, with E about "
        f"{sig(diagnosis.tail(gaps).mean(), 2)} too high."
    )
    return Verdict("noisy", "Noisy.", early_end(result) + detail, remedies.calm_noise)


def zig_zagging(result: Result, gap: float) -> Verdict:
    settings, limit = result.settings, result.lr_limit
    if limit and settings.optimiser == "gd":
        cause = f"{share_of_limit(result, limit)}, so each step lands almost as high as it began"
    elif limit:
        cause = f"With β = {sig(settings.beta)} the momentum carries it past the minimum and back"
    else:
        cause = f"At η = {sig(settings.lr)} the steps stay too long to settle at the minimum"
    detail = f"{early_end(result)}{cause}. E is still {sig(gap, 2)} too high."
    return Verdict("zig-zagging", "Zig-zags.", detail, remedies.reach_minimum)


def slow(result: Result, gap: float) -> Verdict:
    opening = early_end(result) or f"After {count(result.trace.steps, 'step')} "
    cause = no_curvature(result) or faded_rate(result) or slow_because(result)
    detail = f"{opening}E is still {sig(gap, 2)} above its minimum. {cause}".strip()
    return Verdict("slow", "Too slow.", detail, remedies.reach_minimum)


def slow_because(result: Result) -> str:
    problem, settings = result.data, result.settings
    if OPTIMISERS[settings.optimiser].stability is None or settings.loss != "squared":
        return f"It needs more steps, or longer ones than η = {sig(settings.lr)} gives."
    bowl = problem.bowl
    if bowl.condition > 100:
        ravine = f"a ravine {sig(bowl.condition, 2)} times steeper across than along."
        if bowl.condition > 10 * standard_bowl(result).condition:
            return f"{feature_range(result)}, which makes {ravine}"
        return f"The features move together, which makes {ravine}"
    if not result.is_stochastic and settings.lr < 0.5 * bowl.fastest_rate:
        return f"η = {sig(settings.lr)} is far below the fastest rate, {sig(bowl.fastest_rate)}."
    return "It is on its way, and needs more steps."
