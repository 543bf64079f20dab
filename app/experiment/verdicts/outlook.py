"""What lies around a run on a landscape, and the changes that might get it to the bottom."""

from collections.abc import Iterator

import numpy as np

from descentlab.app.experiment.links import Query
from descentlab.app.experiment.run import Result
from descentlab.app.experiment.words import exact, rounded_down, sig
from descentlab.core.arrays import Floats
from descentlab.core.caching import cached_property
from descentlab.core.landscapes import Ground, dips, ground_at, is_pole, slide_down
from descentlab.core.optimisers import OPTIMISERS

ARRIVED = 1e-4  # A height this close to the floor, as a share of the relief, counts as the floor.
MOST_BOTTOMS = 8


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

        def find() -> Floats:
            if not self.has_bottom:
                return np.empty((0, len(self.start)))
            found = [self.lowest]
            for dip in dips(*self.result.surface.survey(self.window))[:MOST_BOTTOMS]:
                w = slide_down(self.landscape, dip, dip - self.size / 50, dip + self.size / 50)
                is_new = np.abs(np.array(found) - w).max(axis=1).min() > self.size / 25
                if is_new and self.is_within(1e-9, w):
                    found.append(w)
            return np.array(found)

        return self.result.surface.remember(("bottoms", self.window), find)

    def just_above_floor(self, share: float) -> float:
        return self.floor + share * self.relief + 1e-12 * abs(self.floor)

    def is_within(self, share: float, w: Floats) -> bool:
        return bool(self.landscape.value(w) <= self.just_above_floor(share))

    def arrival(self, losses: Floats) -> int | None:
        """The step from which a run stays at the floor. None if it ends above it."""
        above = np.flatnonzero(losses > self.just_above_floor(ARRIVED))
        step = int(above[-1]) + 1 if len(above) else 0
        return step if step < len(losses) else None

    def is_lowest(self, w: Floats, ground: Ground) -> bool:
        if self.has_pole or not self.is_within(ARRIVED, w):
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
        return not self.is_within(ARRIVED, bottom)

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


def other_rates(result: Result) -> Iterator[Query]:
    settings, view = result.settings, Outlook(result)
    own, safe = exact(settings.lr), view.safe_rate()
    optimiser = OPTIMISERS[settings.optimiser]
    steady = {"stop": "steps", "schedule": "cosine" if settings.noise else "constant"}
    calm = steady | {"schedule": "cosine"}
    plain = steady | {"optimiser": "gd", "noise": "0", "schedule": "constant"}
    stride = rounded_down(view.size / 100)
    changes = [calm | {"lr": own}]  # At a kink only a falling rate settles.
    if optimiser.uses_hessian:
        changes = [steady | {"lr": "1"}]
    elif optimiser.stability is None:
        changes.append(calm | {"lr": stride})
    elif safe:
        changes = [steady | {"lr": rounded_down(safe * s)} for s in (1, 0.1)] + changes
    if optimiser.uses_beta and settings.beta > 0.5:
        yield {"beta": "0.5"}
    if result.trace.steps < 20:  # It has hardly had a chance.
        changes.insert(0, steady)
    if safe:
        rate = {"lr": rounded_down(safe)}
        changes += [plain | rate, plain | rate | {"optimiser": "momentum", "beta": "0.9"}]
    changes.append(plain | calm | {"optimiser": "adam", "beta": "0.9", "lr": stride})
    changes.append(plain | {"optimiser": "newton", "lr": "1"})
    for change in changes:
        for length in (1, 200, 2000):
            yield change | {"steps": str(max(length, settings.steps))}
    yield from escapes(result)


def escapes(result: Result) -> Iterator[Query]:
    settings, view = result.settings, Outlook(result)
    if not view.has_bottom:
        return
    longer = {"steps": str(max(settings.steps, 500)), "stop": "steps"}
    gentle = {"optimiser": "gd", "noise": "0", "schedule": "constant"}
    gentle |= {"lr": rounded_down(view.safe_rate() or 0.1)}

    def from_(point: Floats) -> Query:
        return {"start": ",".join(exact(round(float(value), 2) + 0.0) for value in point)}

    nudged = from_(view.start + view.size / 100)
    beside = from_(view.lowest + view.size / 25)
    changes = [nudged, {"optimiser": "momentum"}, beside, nudged | gentle, beside | gentle]
    changes.append(beside | gentle | {"optimiser": "adam", "schedule": "cosine", "lr": "0.02"})
    if OPTIMISERS[settings.optimiser].uses_hessian:
        changes.insert(0, gentle)
    for change in changes:
        yield change
        yield change | longer
