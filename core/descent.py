"""The one descent loop. Batch descent, SGD and the perceptron differ only in its parts."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice, repeat
from typing import Any

import numpy as np

from descentlab.core.arrays import Floats
from descentlab.core.batches import Batch
from descentlab.core.interrupts import checkpoint
from descentlab.core.objectives import Objective
from descentlab.core.optimisers import State, Update, gd
from descentlab.core.stopping import Rule
from descentlab.core.trace import Trace

Step = tuple[Floats, dict[str, Any]]  # The new weights, and the workings that gave them.


@dataclass(frozen=True, eq=False)
class Descent:
    """The parts of a run. `dataclasses.replace` swaps any one of them."""

    objective: Objective
    start: Floats  # Shape (d,), or (runs, d) for many runs at once.
    rates: Floats  # One for each step: shape (steps,), or (steps, runs, 1).
    update: Update = gd
    beta: float = 0.9
    memories: tuple[str, ...] = ()  # What `update` carries from step to step.
    batches: Callable[[], Iterator[Batch]] = lambda: repeat(None)
    # What to record besides the loss. Each is given a stretch of the path.
    gauges: Mapping[str, Callable[[Floats], Floats]] = field(default_factory=dict)
    rules: Mapping[str, Rule] = field(default_factory=dict)  # The first to fire ends the run.


def steps(descent: Descent) -> Iterator[Step]:
    w = descent.start
    memories = dict.fromkeys(descent.memories, 0.0)
    state = State(beta=descent.beta, objective=descent.objective, **memories)
    for t, (lr, batch) in enumerate(zip(descent.rates, descent.batches(), strict=False), start=1):
        checkpoint()
        state.t, state.batch = t, batch
        g = descent.objective.gradient(w, batch)
        w = descent.update(w, g, lr, state)
        # The batch is left out: thousands of large ones would fill the memory.
        yield w, {**vars(state), "batch": None, "g": g, "lr": lr}


@np.errstate(all="ignore")  # A diverging run overflows. That is a result, and a rule ends it.
def descend(descent: Descent) -> Trace:
    """Take the steps and record them.

    numpy measures a hundred steps almost as fast as one, so the rules are applied after each
    stretch of steps, and the trace is then cut back to the step where the first one fired.
    """
    trace = measure(descent, descent.start[None], {})
    walk = steps(descent)
    while True:
        fired = {
            name: at for name, rule in descent.rules.items() if (at := rule(trace)) is not None
        }
        if fired:
            name = min(fired, key=lambda name: fired[name])
            return trace.until(fired[name], name)
        # Each stretch doubles the run, so an early stop wastes few steps and a long run few checks.
        stretch = list(islice(walk, min(max(128, trace.steps), 8192)))
        if not stretch:
            return trace
        path = np.array([w for w, _ in stretch])
        trace = trace.followed_by(measure(descent, path, stacked(stretch)))


def measure(descent: Descent, path: Floats, workings: dict[str, Floats]) -> Trace:
    # Most of a perceptron's steps change nothing, and need not be measured again.
    is_new = np.ones(len(path), dtype=bool)
    is_new[1:] = (path[1:] != path[:-1]).reshape(len(path) - 1, path[0].size).any(axis=1)
    distinct, latest = path[is_new], np.cumsum(is_new) - 1
    gauges = {"loss": descent.objective.value, **descent.gauges}
    return Trace(path, {name: gauge(distinct)[latest] for name, gauge in gauges.items()}, workings)


def stacked(stretch: list[Step]) -> dict[str, Floats]:
    """The rate, and every working that has a number for each weight, as arrays over steps."""
    sample = stretch[0][1]
    names = {k for k, value in sample.items() if isinstance(value, np.ndarray)}
    return {name: np.array([workings[name] for _, workings in stretch]) for name in names | {"lr"}}


@np.errstate(all="ignore")
def final_weights(descent: Descent) -> Floats:
    """Where the steps end, with no record and no rules: for many runs at once."""
    w = descent.start
    for w, _ in steps(descent):  # noqa: B007
        pass
    return w
