"""What a run minimises, and the facts about it that hold however one descends."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import numpy as np

from descentlab.app.experiment.datasets import Model, as_typed
from descentlab.app.experiment.errors import BadInput
from descentlab.app.experiment.settings import Settings
from descentlab.app.experiment.tables import Selection, Table
from descentlab.core.arrays import Floats, Ints
from descentlab.core.caching import cached_property
from descentlab.core.curvature import Bowl, bowl_of
from descentlab.core.landscapes import Landscape, Terrain, slide_down
from descentlab.core.losses import LOSSES, REDUCTIONS
from descentlab.core.minima import convex_minimum, least_squares
from descentlab.core.models import SCALINGS, Scaling, standardised
from descentlab.core.objectives import DataObjective, LeastSquares, data_objective
from descentlab.core.separability import is_separable, mistake_bound
from descentlab.core.surfaces import Window, grid

T = TypeVar("T")
ASPECT = 1.25  # Every main plot is this much wider than it is tall.


@dataclass(eq=False)
class Remembering:
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keep what is slow to compute and the same for many runs, such as a surface."""
        if key not in self._memo:
            if len(self._memo) >= 6:
                self._memo.clear()
            self._memo[key] = compute()
        value: T = self._memo[key]
        return value


@dataclass(eq=False)
class DataProblem(Remembering):
    model: Model
    settings: Settings
    table: Table | None
    rows: Selection
    features: Floats  # The model's inputs for every row, before scaling.
    names: tuple[str, ...]  # Of the weights.
    training: Ints
    held_out: Ints

    @cached_property
    def scaling(self) -> Scaling:
        # Held-out rows must not shape the model, not even through its scaling.
        return SCALINGS[self.settings.scale](self.features[self.training])

    @cached_property
    def objective(self) -> DataObjective:
        return self.objective_on(self.training, self.scaling)

    @cached_property
    def validation(self) -> DataObjective | None:
        return self.objective_on(self.held_out, self.scaling) if len(self.held_out) else None

    def objective_on(self, rows: Ints, scaling: Scaling) -> DataObjective:
        loss, reduction = LOSSES[self.settings.loss], REDUCTIONS[self.settings.reduce]
        design = scaling.design(self.features[rows])
        return data_objective(design, self.rows.targets[rows], loss, reduction)

    @property
    def n(self) -> int:
        return len(self.training)

    @property
    def classifies(self) -> bool:
        return self.objective.loss.classifies

    @property
    def has_one_best_line(self) -> bool:
        return bool(np.ptp(self.features[self.training], axis=0).all())

    @cached_property
    def typed(self) -> tuple[str, str | None]:
        """The rows as `points` and `classes`. Generated numbers are rounded; a table's are not."""
        return as_typed(self.rows, None if self.table else 6)

    @cached_property
    def optimum(self) -> Floats:
        """The least-squares weights, in the data's own units."""
        return least_squares(self.features[self.training], self.objective.targets)

    @cached_property
    def minimum(self) -> Floats | None:
        """The lowest point of the space being descended, if there is one worth aiming at."""
        if isinstance(self.objective, LeastSquares):
            return self.scaling.from_data_units(self.optimum)
        if self.classifies and (self.settings.loss == "perceptron" or self.separable is not False):
            return None
        tidy = standardised(self.features[self.training])
        radius = 1000 * (float(self.objective.targets.std()) or 1)
        guess = tidy.from_data_units(self.optimum)
        found = convex_minimum(self.objective_on(self.training, tidy), guess, radius)
        return self.scaling.from_data_units(tidy.to_data_units(found))

    def gaps(self, w: Floats, losses: Floats | None = None) -> Floats:
        """The loss above its minimum. Pass the losses if they are already known."""
        if isinstance(self.objective, LeastSquares) and self.minimum is not None:
            return self.objective.excess(w, self.minimum)
        lowest = 0 if self.minimum is None else self.objective.value(self.minimum)
        return np.maximum((self.objective.value(w) if losses is None else losses) - lowest, 0)

    @cached_property
    def ordinary_loss(self) -> float:
        """The loss of predicting the mean for every row: a yardstick in the data's units."""
        targets = self.objective.targets
        mean = np.zeros(len(self.names))
        # Where the targets are equal but for rounding, their size is the only scale there is.
        varies = np.ptp(targets) > 1e-13 * np.abs(targets).max()
        mean[-1] = targets.mean() if varies else 0 if targets[0] else 1
        return max(float(self.objective.value(mean)), 1e-290)

    @cached_property
    def tolerance(self) -> float:
        """The gap that counts as being at the minimum. It is wider at the tip of a kink."""
        if not self.objective.loss.max_curvature:
            return 2e-4 * self.ordinary_loss
        if self.classifies:
            return 1e-4 * self.ordinary_loss
        rounding = self.objective.reduction(self.n) * ((4e-15 * self.objective.targets) ** 2).sum()
        return 1e-5 * self.ordinary_loss + float(rounding)

    @cached_property
    def bowl(self) -> Bowl:
        return self.bowl_under(self.objective)

    @cached_property
    def standard_bowl(self) -> Bowl:
        """The bowl that standardising the features would give."""
        scaling = standardised(self.features[self.training])
        return self.bowl_under(self.objective_on(self.training, scaling))

    def bowl_under(self, objective: DataObjective) -> Bowl:
        """Exact for the squared loss. For another it is the steepest that the loss gets."""
        design = objective.summary[0] if isinstance(objective, LeastSquares) else objective.design
        return bowl_of(design, (objective.loss.max_curvature or 1) * objective.reduction(self.n))

    @cached_property
    def separable(self) -> bool | None:
        """Proved either way in the plane. With more features, True needs a witness."""
        if self.features.shape[1] == 2:
            return is_separable(self.features[self.training], self.objective.targets)
        return True if self.mistake_bound is not None else None

    @cached_property
    def mistake_bound(self) -> float | None:
        return mistake_bound(self.objective.design * self.objective.targets[:, None])


@dataclass(eq=False)
class SurfaceProblem(Remembering):
    objective: Landscape
    names: tuple[str, ...]
    centre: tuple[float, ...]
    reach: float
    terrains: dict[str, Terrain]  # The built-in surfaces that have as many weights.
    model: Literal["surface"] = "surface"

    def window(self, start: Floats) -> Window:
        """The usual view, doubled until the start is in it. One weight has no top or bottom."""
        half = self.reach * np.array([ASPECT, 1] if len(self.names) == 2 else [1])
        return doubled_to_hold(np.array(self.centre, dtype=float), half, start)

    def survey(self, window: Window) -> tuple[Floats, Floats]:
        """Points that cover the window, and the height at each. It is nan where undefined."""

        def compute() -> tuple[Floats, Floats]:
            flat = len(self.names) == 1
            points = np.linspace(*window[:2], 401)[:, None] if flat else grid(window, 99, 71)
            heights = self.objective.value(points)
            return points, np.where(np.abs(heights) < 1e100, heights, np.nan)

        return self.remember(("survey", window), compute)

    def lowest(self, window: Window, start: Floats) -> Floats:
        """The lowest point in view."""
        points, heights = self.survey(window)
        if np.isnan(heights).all():
            return start
        best = points.reshape(-1, len(self.names))[np.nanargmin(heights)]
        return self.remember(("lowest", window), lambda: self.slide_within(window, best))

    def slide_within(self, window: Window, w: Floats) -> Floats:
        low, high = np.reshape(window, (2, 2)).T[:, : len(self.names)]
        return slide_down(self.objective, w, low, high)

    @cached_property
    @np.errstate(all="ignore")
    def usual_start(self) -> Floats:
        """A start for a typed formula: as near to a fixed spot as the formula is defined."""
        wanted = np.array([-3.0, 2.0])[: len(self.names)]
        points, heights = self.survey(self.window(wanted))
        defined = np.isfinite(heights) & np.isfinite(self.objective.gradient(points)).all(axis=-1)
        if not defined.any():
            raise BadInput("surface is not defined anywhere in view: give a start.", "surface")
        if np.isfinite(self.objective.value(wanted) + self.objective.gradient(wanted)).all():
            return wanted
        inside = points[defined]
        return np.asarray(inside[len(inside) // 3])  # The very middle is often a level point.


Problem = DataProblem | SurfaceProblem


def doubled_to_hold(centre: Floats, half: Floats, point: Floats) -> Window:
    """A view that changes only in rare jumps, so the axes hold still while a start moves."""
    half = np.maximum(half, 1e-9 * np.abs(centre))  # Or both sides would round to the centre.
    excess = float((np.abs(point - centre) / half).max())
    half = half * (2.0 ** np.ceil(np.log2(excess)) if excess > 1.001 else 1)
    left, right, bottom, top = (*np.column_stack([centre - half, centre + half]).ravel(), 0, 0)[:4]
    return float(left), float(right), float(bottom), float(top)
