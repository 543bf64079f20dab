"""What lies around a run on a landscape: the lowest points, and the lie of the land."""

import numpy as np

from descentlab.app.experiment.run import Result
from descentlab.app.experiment.words import sig
from descentlab.core.arrays import Floats
from descentlab.core.caching import cached_property
from descentlab.core.landscapes import Ground, dips, ground_at, is_pole, slide_down
from descentlab.core.trace import Trace

AT_FLOOR = 1e-4  # A height this close to the floor, as a share of the relief, counts as the floor.
MOST_BOTTOMS, MOST_MISSES = 60, 8  # They bound the search for equal minima.


class Outlook:
    """A formula can do anything out of sight, so "lowest" means lowest in the plot's view."""

    def __init__(self, result: Result) -> None:
        problem, self.start = result.surface, result.descent.start
        self.result, self.landscape = result, problem.objective
        window = self.window = problem.window(self.start)
        self.size = window[1] - window[0]
        self.near = self.size / 2000
        self.lowest = problem.lowest(window, self.start)
        self.floor = float(self.landscape.value(self.lowest))

        def relief() -> float:
            heights = problem.survey(window)[1]
            known = heights[np.isfinite(heights)]
            return max(float(np.median(known)) - self.floor, 0) if len(known) else 0

        self.relief = problem.remember(("relief", window), relief)  # A typical height above it.

    def ground(self, w: Floats) -> Ground:
        return ground_at(self.landscape, w, self.near)

    def told(self, height: float) -> str:
        """A height for reading, in which what is left of 0 reads as 0."""
        return sig(height if abs(height) > 1e-6 * self.relief else 0)

    @cached_property
    def has_pole(self) -> bool:
        return is_pole(self.landscape, self.lowest, self.near)

    @cached_property
    def has_bottom(self) -> bool:
        """Whether the lowest point in view is a minimum, not a pole or the view's edge."""
        return not self.has_pole and self.ground(self.lowest) in (Ground.HOLLOW, Ground.FLAT)

    def bottoms(self) -> Floats:
        """The minima in view that share the lowest height. There may be none."""
        problem = self.result.surface

        def find() -> Floats:
            if not self.has_bottom:
                return np.empty((0, len(self.start)))
            found = [self.lowest]
            for tried, dip in enumerate(dips(*problem.survey(self.window))):
                if len(found) == MOST_BOTTOMS or tried - len(found) == MOST_MISSES:
                    break
                w = problem.slide_within(self.window, dip)
                is_new = np.abs(np.array(found) - w).max(axis=1).min() > self.size / 25
                if is_new and self.is_within(1e-9, w):
                    found.append(w)
            return np.array(found)

        return problem.remember(("bottoms", self.window), find)

    def is_within(self, share: float, w: Floats) -> bool:
        allowed = share * self.relief + 1e-12 * abs(self.floor)
        return bool(self.landscape.value(w) <= self.floor + allowed)

    def arrival(self, trace: Trace) -> int | None:
        """The step from which a run stays at a lowest point, to a pixel or so, if it does."""
        end = trace.path[-1]
        if trace.stopped_by == "overflow" or not self.is_lowest(end, self.ground(end)):
            return None
        away = np.flatnonzero(np.abs(trace.path - end).max(axis=1) > self.size / 400)
        return int(away[-1]) + 1 if len(away) else 0

    def is_lowest(self, w: Floats, ground: Ground) -> bool:
        if self.has_pole or not self.is_within(AT_FLOOR, w):
            return False
        if ground in (Ground.HOLLOW, Ground.FLAT):
            return self.has_bottom or ground is Ground.HOLLOW or self.relief == 0
        # The floor of x^4 is so wide that only the height can tell.
        at_floor = self.is_within(1e-7, w) and self.landscape.value(w) >= self.floor
        return bool(at_floor) and self.has_bottom

    def bottoms_out_higher(self, w: Floats) -> bool:
        """Whether the hollow around w is a different one from the lowest."""
        bottom = slide_down(self.landscape, w, w - 8 * self.near, w + 8 * self.near)
        if self.has_pole:
            return not is_pole(self.landscape, bottom, self.near)
        return not self.is_within(AT_FLOOR, bottom)

    def bottom_ahead(self) -> Floats | None:
        """A minimum downhill of the run's end: nearby if there is one, or else far out of view."""
        w = self.result.trace.path[-1]
        for reach in (self.size / 2, 1000 * self.size):
            w = slide_down(self.landscape, w, w - reach, w + reach)
            if self.ground(w) is Ground.HOLLOW and not is_pole(self.landscape, w, self.near):
                return w
        return None

    def steepest_curvature(self) -> float:
        """At the start or at the bottom, whichever is more: the run has to pass both."""
        places = [self.start, self.lowest] if self.has_bottom else [self.start]
        hessians = self.landscape.hessian(np.array(places))
        # At a kink the curvature is infinite, or as good as, and says nothing about the rate.
        usable = np.where(np.abs(hessians) < 1e12 * (self.relief or 1), hessians, 0)
        return float(np.linalg.eigvalsh(usable).max())

    def safe_rate(self) -> float | None:
        curvature = self.steepest_curvature()
        return 1 / curvature if curvature > 1e-100 else None
