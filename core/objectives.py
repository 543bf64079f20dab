"""What is minimised: a model and a loss, put together on some rows.

Weights have the shape (..., d). Any leading axes are separate runs, or the points of a grid.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from descentlab.core.arrays import Floats
from descentlab.core.batches import Batch
from descentlab.core.caching import cached_property
from descentlab.core.interrupts import checkpoint
from descentlab.core.losses import LOSSES, Loss, PerRow

CELLS_AT_ONCE = 100_000  # Predictions held at one time: small enough to stay in the CPU's cache.


class Objective(Protocol):
    def value(self, w: Floats) -> Floats: ...
    def gradient(self, w: Floats, batch: Batch = None) -> Floats: ...
    def hessian(self, w: Floats, batch: Batch = None) -> Floats: ...


@dataclass(frozen=True, eq=False)
class DataObjective:
    design: Floats
    targets: Floats
    loss: Loss
    reduction: Callable[[int], float]

    def value(self, w: Floats) -> Floats:
        return self.reduction(len(self.targets)) * self._total(self.loss.value, w)

    def gradient(self, w: Floats, batch: Batch = None) -> Floats:
        x, y = self.rows(batch)
        slopes = self.loss.slope(predict(x, w), y)
        total: Floats = (slopes[..., None, :] @ x)[..., 0, :]
        return self.reduction(y.shape[-1]) * total

    def hessian(self, w: Floats, batch: Batch = None) -> Floats:
        x, y = self.rows(batch)
        curvatures = self.loss.curvature(predict(x, w), y)
        total: Floats = (x.mT * curvatures[..., None, :]) @ x
        return self.reduction(y.shape[-1]) * total

    def row_gradients(self, w: Floats) -> Floats:
        """The gradient of each row's own loss, with the shape (..., rows, d)."""
        return self.loss.slope(w @ self.design.T, self.targets)[..., None] * self.design

    def mistakes(self, w: Floats) -> Floats:
        """How many rows are on the wrong side of the boundary, or on it."""
        return self._total(lambda f, y: (y * f <= 0).astype(float), w)

    def rows(self, batch: Batch) -> tuple[Floats, Floats]:
        if batch is None:
            return self.design, self.targets
        return self.design.take(batch, axis=0), self.targets[batch]

    def _total(self, per_row: PerRow, w: Floats) -> Floats:
        return sum_over_rows(per_row, self.design, self.targets, w)


class LeastSquares(DataObjective):
    """The squared loss, whose value over all rows costs the same however many there are."""

    @cached_property
    def summary(self) -> tuple[Floats, Floats]:
        """A few rows with the same summed squared error as the real ones, for any weights.

        If [X y] = QR, then |Xw - y| = |R[w, -1]|, because Q keeps lengths.
        """
        if len(self.targets) <= 100:  # Few already, and sums done by hand then match exactly.
            return self.design, self.targets
        r = np.asarray(np.linalg.qr(np.column_stack([self.design, self.targets]), mode="r"))
        return r[:, :-1], r[:, -1]

    def value(self, w: Floats) -> Floats:
        return self.reduction(len(self.targets)) * sum_over_rows(self.loss.value, *self.summary, w)

    def gradient(self, w: Floats, batch: Batch = None) -> Floats:
        if batch is not None:
            return super().gradient(w, batch)
        x, y = self.summary
        total: Floats = (y - w @ x.T) @ x
        return -2 * self.reduction(len(self.targets)) * total

    def hessian(self, w: Floats, batch: Batch = None) -> Floats:
        if batch is not None:
            return super().hessian(w, batch)
        x, _ = self.summary
        total: Floats = x.T @ x
        return 2 * self.reduction(len(self.targets)) * total

    def excess(self, w: Floats, minimum: Floats) -> Floats:
        """E(w) - E(minimum), without the digits that the subtraction would lose."""
        x, _ = self.summary
        squares = sum_over_rows(self.loss.value, x, np.zeros(len(x)), w - minimum)
        return self.reduction(len(self.targets)) * squares


def data_objective(
    design: Floats, targets: Floats, loss: Loss, reduction: Callable[[int], float]
) -> DataObjective:
    kind = LeastSquares if loss is LOSSES["squared"] else DataObjective
    return kind(design, targets, loss, reduction)


def predict(design: Floats, w: Floats) -> Floats:
    """design @ w, where each run may have its own weights and its own rows."""
    columns: Floats = design @ w[..., None]
    return columns[..., 0]


def sum_over_rows(per_row: PerRow, design: Floats, targets: Floats, w: Floats) -> Floats:
    """Σ per_row(prediction, target), for each set of weights, a block of them at a time."""
    points = w.reshape(-1, w.shape[-1])
    totals = np.empty(len(points))
    block = max(1, CELLS_AT_ONCE // len(targets))
    for first in range(0, len(points), block):
        checkpoint()
        predictions = points[first : first + block] @ design.T
        totals[first : first + block] = per_row(predictions, targets).sum(axis=-1)
    return totals.reshape(w.shape[:-1])
