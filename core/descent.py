"""The one descent loop. Batch descent, SGD and the perceptron differ only in its parts."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import repeat

import numpy as np

from descentlab.core.arrays import Floats
from descentlab.core.batches import Batch
from descentlab.core.objectives import Objective
from descentlab.core.optimisers import GradientDescent, Optimiser
from descentlab.core.stopping import Stop
from descentlab.core.ties import without_residue
from descentlab.core.trace import Rule

Gauges = Mapping[str, Callable[[Floats], Floats]]  # Each takes many sets of weights at once.


@dataclass(frozen=True, eq=False)
class Descent:
    """The parts of a run. `dataclasses.replace` swaps any one of them."""

    objective: Objective
    start: Floats  # Shape (d,), or (runs, d) for many runs at once.
    rates: Floats  # One for each step: shape (steps,), or (steps, runs, 1).
    optimiser: Callable[[], Optimiser] = GradientDescent
    uses_hessian: bool = False
    keeps_ties: bool = False  # See ties.py.
    batches: Callable[[], Iterator[Batch]] = lambda: repeat(None)
    # What to record besides the loss, and when to stop: see fast/recording.py.
    gauges: Gauges = field(default_factory=dict)
    rules: Mapping[Stop, Rule] = field(default_factory=dict)
    later_rates: Floats = field(default_factory=lambda: np.empty(0))  # If it were to go on.
    callback: Callable[[], None] = lambda: None  # Called before each step.


def step(
    descent: Descent, optimiser: Optimiser, w: Floats, lr: float, batch: Batch
) -> tuple[Floats, Floats]:
    """The next weights, and the gradient that led there."""
    descent.callback()
    g = descent.objective.gradient(w, batch)
    hessian = [descent.objective.hessian(w, batch)] if descent.uses_hessian else []
    # Plain descent gives w − lr g. With copies, one that works in place spoils no record.
    after = optimiser.step(w.copy(), g.copy(), lr, *hessian).copy()
    return without_residue(after, w) if descent.keeps_ties else after, g


def steps(descent: Descent) -> Iterator[tuple[Floats, Floats, Optimiser]]:
    """After each step: the weights, the gradient, and the optimiser."""
    w, optimiser = descent.start, descent.optimiser()
    for lr, batch in zip(descent.rates, descent.batches(), strict=False):
        w, g = step(descent, optimiser, w, lr, batch)
        yield w, g, optimiser
