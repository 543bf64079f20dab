"""Objectives that have no data: a formula in one weight or two."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from descentlab.core.arrays import Floats
from descentlab.core.batches import Batch
from descentlab.core.formula import Formula
from descentlab.core.interrupts import checkpoint


@dataclass(frozen=True)
class Terrain:
    """A built-in surface, with a view and settings that make its point."""

    formula: str
    centre: tuple[float, ...]
    reach: float  # From the centre to the top of the view; for one weight, to its side.
    start: tuple[float, ...]
    lr: float
    steps: int


CURVES = {
    "parabola": Terrain("(x - 1)^2 + 1", (1,), 4, (-2.5,), 0.15, 40),
    "valleys": Terrain("x^4/4 - x^2 + 0.4*x + 2", (0,), 2.6, (2.4,), 0.05, 100),
    "plateau": Terrain("2 - 2*exp(-x^2)", (0,), 4, (2.6,), 0.2, 150),
}

LANDSCAPES = {
    "ravine": Terrain("0.1*x^2 + 2*y^2", (-1, 0), 3.5, (-5, -2), 0.15, 220),
    "bowl": Terrain("x^2 + y^2", (0, 0), 3, (-3.4, 2.2), 0.1, 150),
    "rosenbrock": Terrain("(1 - x)^2 + 100*(y - x^2)^2", (0, 0.7), 1.5, (-1.2, 1.6), 0.001, 1000),
    "saddle": Terrain("x^2 - y^2 + y^4/4", (0, 0), 2.2, (-2.6, 0), 0.1, 150),
    "himmelblau": Terrain("(x^2 + y - 11)^2 + (x + y^2 - 7)^2", (0, 0), 4.6, (-0.5, -1), 0.01, 150),
    "dimple": Terrain("x^4/16 - x^2/2 + 0.45*x + y^2/2", (0, 0), 2.7, (3.2, 2), 0.1, 300),
}


@dataclass(frozen=True, eq=False)
class Landscape:
    """With no rows to sample, a "batch" here is the error that sampling would add."""

    formula: Formula

    def value(self, w: Floats) -> Floats:
        return self.formula.value(w)

    def gradient(self, w: Floats, batch: Batch = None) -> Floats:
        exact = self.formula.gradient(w)
        return exact if batch is None else exact + batch

    def hessian(self, w: Floats, batch: Batch = None) -> Floats:
        return self.formula.hessian(w)


def gradient_noise(size: float, weights: int, seed: int) -> Iterator[Batch]:
    random = np.random.RandomState(seed)
    while True:
        yield size * random.normal(size=weights)


@np.errstate(all="ignore")
def slide_down(landscape: Landscape, w: Floats, low: Floats, high: Floats) -> Floats:
    """The bottom of the hollow that w lies in, without leaving the box from `low` to `high`.

    Each turn tries many step sizes along the gradient and along Newton's direction.
    """
    sizes = 0.5 ** np.arange(40)[:, None]
    for _ in range(60):
        checkpoint()
        g, hessian = landscape.gradient(w), landscape.hessian(w)
        if not (np.isfinite(g).all() and np.isfinite(hessian).all() and g.any()):
            break
        stride = 0.05 * (high - low).max() * g / np.linalg.norm(g)
        tries = np.vstack([w, w - sizes * stride, w - sizes * (np.linalg.pinv(hessian) @ g)])
        tries = np.clip(tries, low, high)
        heights = landscape.value(tries)
        best = np.where(np.isfinite(heights), heights, np.inf).argmin()
        if best == 0:
            break
        w = tries[best]
    return w


def dips(points: Floats, heights: Floats) -> Floats:
    """The points of a grid that are lower than all of their neighbours, the lowest first."""
    walled = np.pad(np.nan_to_num(heights, nan=np.inf), 1, constant_values=np.inf)
    blocks = np.lib.stride_tricks.sliding_window_view(walled, (3,) * heights.ndim)
    # A block holds the point itself, so exactly one of its heights may be this low.
    is_dip = (blocks.reshape(*heights.shape, -1) <= heights[..., None]).sum(axis=-1) == 1
    return np.asarray(points[is_dip][heights[is_dip].argsort()])


def circle(weights: int) -> Floats:
    """Unit steps in every direction. One weight has only two."""
    angle = np.linspace(0, 2 * np.pi, 360 if weights == 2 else 2, endpoint=False)
    return np.column_stack([np.cos(angle), np.sin(angle)])[:, :weights]


@np.errstate(all="ignore")
def is_pole(landscape: Landscape, w: Floats, near: float) -> bool:
    """Whether w is down a shaft with no bottom, as log(abs(x)) has at 0.

    Closing in on a true minimum, the heights around it come down to its own. Here they do not.
    """
    heights = landscape.value(w + np.multiply.outer([1e-5 * near, near], circle(len(w))))
    rise = heights - landscape.value(w)
    close, wide = np.where(np.isfinite(rise), rise, 0).max(axis=1)
    return bool(close > 0.2 * wide > 1e-12 * abs(landscape.value(w)))


class Ground(Enum):
    SLOPE = auto()
    HOLLOW = auto()
    SADDLE = auto()
    PEAK = auto()
    FLAT = auto()


@np.errstate(all="ignore")
def ground_at(landscape: Landscape, w: Floats, near: float) -> Ground:
    """What kind of place w is, from the heights on a small circle around it.

    The Hessian would say nothing at the bottom of x^4 or abs(x). The circle does.
    """
    around = circle(len(w))
    hessian = landscape.hessian(w)
    if np.isfinite(hessian).all():  # A narrow valley's floor could slip between the angles.
        valleys = np.linalg.eigh(hessian).eigenvectors.T
        around = np.vstack([around, valleys, -valleys])
    height = landscape.value(w)
    rise = landscape.value(w + 4 * near * around) - height
    rounding = 1e-14 * abs(height) + 1e-9 * np.abs(rise[np.isfinite(rise)]).max(initial=0)
    rises, falls = (rise > rounding).any(), (rise < -rounding).any()
    if not falls:
        return Ground.HOLLOW if rises else Ground.FLAT
    if not rises:
        return Ground.PEAK
    # Both up and down. It is a saddle if the gradient is too small to explain that.
    tilt = 4 * near * np.linalg.norm(landscape.gradient(w))
    return Ground.SADDLE if tilt < -0.5 * np.nanmin(rise) else Ground.SLOPE
