"""When to stop. Each rule reads a trace, and names the step at which it fires, if it does."""

from collections.abc import Callable

import numpy as np

from descentlab.core.arrays import Flags, Floats
from descentlab.core.interrupts import checkpoint
from descentlab.core.objectives import Objective
from descentlab.core.trace import Trace

Rule = Callable[[Trace], int | None]
OVERFLOW = 1e12


def first(flags: Flags) -> int | None:
    return int(flags.argmax()) if flags.any() else None


def overflow(trace: Trace) -> int | None:
    """The last step before the loss becomes huge, or the numbers stop being numbers."""
    sane = np.abs(trace.losses) <= OVERFLOW * (1 + abs(trace.losses[0]))
    sane &= (np.abs(trace.path) < 1e150).all(axis=-1)  # Their squares must be finite too.
    return first(~sane[1:])  # Item t is about step t + 1.


def no_mistakes(trace: Trace) -> int | None:
    return first(trace.readings["mistakes"] == 0)


def loss_change(trace: Trace, tol: float, epoch: int) -> int | None:
    """With mini-batches one step says little, so this compares one epoch with the last."""
    epochs = first(np.abs(np.diff(trace.losses[::epoch])) < tol)
    return None if epochs is None else (epochs + 1) * epoch


def gradient_norms(objective: Objective, path: Floats) -> Floats:
    """The length of the gradient over all rows, a few steps at a time to bound the memory."""
    norms = []
    for first_step in range(0, len(path), 32):
        checkpoint()
        gradients = objective.gradient(path[first_step : first_step + 32])
        norms.append(np.linalg.norm(gradients, axis=-1))
    return np.concatenate(norms)


def small_gradient(trace: Trace, tol: float, epoch: int) -> int | None:
    epochs = first(trace.readings["gradient"][::epoch] < tol)
    return None if epochs is None else epochs * epoch


def out_of_patience(trace: Trace, patience: int) -> int | None:
    return first(steps_waited(trace.readings["validation"]) >= patience)


def steps_waited(validation: Floats) -> Floats:
    """Early stopping's counter: steps since the validation loss last set a record.

    As in the lecture, the start is not a candidate, so step 1 always sets one.
    """
    steps = np.arange(len(validation))
    record = np.ones(len(validation), dtype=bool)
    record[2:] = validation[2:] < np.minimum.accumulate(validation[1:-1])
    return np.asarray(steps - np.maximum.accumulate(steps * record), dtype=float)


def best_step(trace: Trace, patience: int) -> int:
    """The step whose weights early stopping returns: the best, not the last."""
    end = out_of_patience(trace, patience) or trace.steps
    return end - int(steps_waited(trace.readings["validation"])[end])
