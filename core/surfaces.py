"""Error surfaces, as grids and as contours."""

from dataclasses import dataclass

import numpy as np

from descentlab.core.arrays import Floats

Window = tuple[float, float, float, float]  # Left, right, bottom, top.


def window_around(centre: Floats, half: Floats) -> Window:
    (left, bottom), (right, top) = (centre - half).tolist(), (centre + half).tolist()
    return left, right, bottom, top


def grid(window: Window, columns: int, rows: int) -> Floats:
    """Points that cover the window, with the shape (rows, columns, 2)."""
    left, right, bottom, top = window
    across, up = np.linspace(left, right, columns), np.linspace(bottom, top, rows)
    return np.stack(np.meshgrid(across, up), axis=-1)


def ellipses(design: Floats, minimum: Floats, window: Window, count: int) -> Floats:
    """Exact contours of a squared loss, evenly spaced in distance from its minimum.

    A grid would miss a narrow ravine. The shape is (count, points, 2).
    """
    left, right, bottom, top = window
    size = np.array([right - left, top - bottom])
    padded = np.vstack([design * size, np.zeros((1, 2))])  # One row alone has one direction.
    _, singular, directions = np.linalg.svd(padded, full_matrices=False)
    corners = (grid(window, 2, 2).reshape(-1, 2) - minimum) / size
    furthest = np.linalg.norm(corners @ directions.T * singular, axis=1).max()
    radii = furthest * (np.arange(count) + 0.5) / count
    # In a very long valley the contours are straight lines for as far as the window sees.
    half_axes = np.minimum(radii[:, None] / np.maximum(singular, singular[0] * 1e-9), 8)
    angle = np.linspace(0, 2 * np.pi, 73)
    circle = np.column_stack([np.cos(angle), np.sin(angle)])
    return np.asarray(minimum + (circle * half_axes[:, None, :]) @ directions * size)


@dataclass(frozen=True, eq=False)
class Slice:
    """A plane through a space of many weights."""

    origin: Floats
    axes: Floats  # Two perpendicular unit vectors, as rows.

    def coordinates(self, w: Floats) -> Floats:
        return np.asarray((w - self.origin) @ self.axes.T)

    def share_outside(self, path: Floats) -> float:
        """The share of the steps' summed squared length that the plane does not show."""
        moves = np.diff(path, axis=0)
        total = float((moves**2).sum())
        return max(0.0, 1 - float(((moves @ self.axes.T) ** 2).sum()) / total) if total else 0.0


def slice_through(path: Floats) -> Slice:
    """The plane through the start, the end, and the point furthest from the line between them."""
    offsets = path - path[0]
    along = offsets[-1] / (np.linalg.norm(offsets[-1]) or 1)
    aside = offsets - np.outer(offsets @ along, along)
    furthest = aside[np.einsum("ij,ij->i", aside, aside).argmax()]
    # QR completes the pair with some perpendicular direction if the path is straight or empty.
    axes, r = np.linalg.qr(np.column_stack([along, furthest]))
    signs = np.where(np.diag(r) < 0, -1, 1)  # It may also reverse an axis, which this undoes.
    return Slice(path[0], (axes * signs).T)
