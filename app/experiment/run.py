"""Settings in, result out: the one path that the page, the commands and the lessons share."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice, repeat

import numpy as np

from descentlab.app.experiment.errors import BadInput
from descentlab.app.experiment.links import Query
from descentlab.app.experiment.problems import DataProblem, Problem, SurfaceProblem
from descentlab.app.experiment.settings import Settings
from descentlab.app.experiment.setups import SETUPS, resolve
from descentlab.app.experiment.tables import Table
from descentlab.app.experiment.words import count, listed, sig
from descentlab.app.experiment.work import (
    SECONDS_PER_ROW,
    SECONDS_PER_WORK,
    most_steps,
    require_affordable,
    work_per_step,
)
from descentlab.core import stopping
from descentlab.core.arrays import Floats
from descentlab.core.batches import Batch, batches, steps_per_epoch
from descentlab.core.caching import cached_property
from descentlab.core.descent import Descent, descend, steps
from descentlab.core.interrupts import checkpoint
from descentlab.core.landscapes import gradient_noise
from descentlab.core.objectives import LeastSquares
from descentlab.core.optimisers import OPTIMISERS
from descentlab.core.schedules import SCHEDULES
from descentlab.core.trace import Trace


class Bench:
    """One user's workbench: their file, if any, and their last few problems. It is never shared."""

    def __init__(self, upload: Table | None = None) -> None:
        self.upload = upload
        # The live problem, and the few others that a search for a fix tries.
        self._pose = lru_cache(maxsize=4)(partial(pose, upload=upload))
        self._largest = 0

    @property
    def most_cells(self) -> int:
        """A bound on the rows times the weights of the problems that it keeps."""
        return self._largest * self._pose.cache_info().currsize

    def plan(self, query: Mapping[str, str]) -> "Result":
        """Check the query and assemble its run. The steps are taken when they are first read."""
        settings = resolve(query)
        upload = self.upload if settings.data == "file" else None
        checkpoint(SECONDS_PER_ROW * (upload.row_count if upload else settings.n))
        problem = self._pose(settings.problem_only())
        if isinstance(problem, DataProblem):
            self._largest = max(self._largest, len(problem.features) * len(problem.names))
        if "steps" not in query:  # A default is never refused.
            settings = replace(settings, steps=min(settings.steps, most_steps(settings, problem)))
        require_affordable(settings, problem)
        return Result(self, dict(query), settings, problem, assemble(settings, problem))


def pose(settings: Settings, upload: Table | None) -> Problem:
    build = SETUPS[settings.lab].pose
    if build is None:
        raise BadInput(f"lab={settings.lab} counts operations; it has no run.", "lab")
    return build(settings, upload)


@dataclass(frozen=True, eq=False)
class Result:
    bench: Bench
    query: Query
    settings: Settings
    problem: Problem
    descent: Descent

    @cached_property
    def trace(self) -> Trace:
        checkpoint(SECONDS_PER_WORK * self.planned_work)
        return descend(self.descent)

    @cached_property
    def step_not_taken(self) -> tuple[Floats, Floats]:
        """Where a run that overflowed would have landed next, and the gradient that led there."""
        w, workings = next(islice(steps(self.descent), self.trace.steps, None))
        return w, workings["g"]

    def changed(self, changes: Mapping[str, str]) -> "Result":
        return self.bench.plan(self.query | dict(changes))

    @property
    def planned_work(self) -> int:
        return self.settings.steps * work_per_step(self.settings, self.problem)

    @property
    def data(self) -> DataProblem:
        assert isinstance(self.problem, DataProblem)
        return self.problem

    @property
    def surface(self) -> SurfaceProblem:
        assert isinstance(self.problem, SurfaceProblem)
        return self.problem

    @cached_property
    def returned_step(self) -> int:
        """The step whose weights are the result: the last, unless a best one was kept."""
        if self.settings.stop == "validation":
            return stopping.best_step(self.trace, self.settings.patience)
        if self.settings.pocket:
            return int(self.trace.readings["mistakes"].argmin())
        return self.trace.steps

    @property
    def weights(self) -> Floats:
        """The result, in the data's own units."""
        return self.in_data_units(self.trace.path[self.returned_step])

    def in_data_units(self, w: Floats) -> Floats:
        if isinstance(self.problem, SurfaceProblem):
            return w
        with np.errstate(over="ignore", invalid="ignore"):  # Huge weights, in tiny units.
            return np.nan_to_num(self.problem.scaling.to_data_units(w))

    @property
    def errors(self) -> int:
        return int(self.trace.readings["mistakes"][self.returned_step])

    @property
    def batch(self) -> int:
        return batch_size(self.settings, self.data)

    @property
    def is_stochastic(self) -> bool:
        if isinstance(self.problem, SurfaceProblem):
            return self.settings.noise > 0
        return self.batch < self.problem.n

    @property
    def lr_limit(self) -> float | None:
        if not isinstance(self.problem.objective, LeastSquares) or self.is_stochastic:
            return None
        return self.data.bowl.limit(OPTIMISERS[self.settings.optimiser], self.settings.beta)


def batch_size(settings: Settings, problem: DataProblem) -> int:
    return min(settings.batch or problem.n, problem.n)


def learning_rates(settings: Settings, how_many: int) -> Floats:
    t = np.arange(how_many, dtype=float)
    with np.errstate(over="ignore", invalid="ignore"):  # A half-life may be next to nothing.
        decay = SCHEDULES[settings.schedule](t, settings.halflife, max(settings.steps, 1))
    return settings.lr * decay


def assemble(settings: Settings, problem: Problem) -> Descent:
    rules: dict[str, stopping.Rule] = {}
    if settings.loss == "perceptron":
        rules["no-mistakes"] = stopping.no_mistakes
    if settings.stop != "steps":
        rules[settings.stop] = stopping_rules(settings, problem)[settings.stop]
    rules["overflow"] = stopping.overflow  # Last, so that it loses a tie: that step is not taken.
    return Descent(
        objective=problem.objective,
        start=first_weights(settings, problem),
        rates=learning_rates(settings, settings.steps),
        update=OPTIMISERS[settings.optimiser].update,
        beta=settings.beta,
        memories=OPTIMISERS[settings.optimiser].memories,
        batches=batch_source(settings, problem),
        gauges=gauges(settings, problem),
        rules=rules,
    )


def batch_source(settings: Settings, problem: Problem) -> Callable[[], Iterator[Batch]]:
    if isinstance(problem, DataProblem):
        size = batch_size(settings, problem)
        return partial(batches, settings.order, problem.n, size, settings.seed)
    if settings.noise:
        return partial(gradient_noise, settings.noise, len(problem.names), settings.seed)
    return partial(repeat, None)


def gauges(settings: Settings, problem: Problem) -> dict[str, Callable[[Floats], Floats]]:
    wanted: dict[str, Callable[[Floats], Floats]] = {}
    if settings.stop == "gradient" or problem.model == "polynomial":  # Its plot shows every rule.
        wanted["gradient"] = partial(stopping.gradient_norms, problem.objective)
    if isinstance(problem, DataProblem) and problem.classifies:
        wanted["mistakes"] = problem.objective.mistakes
    if isinstance(problem, DataProblem) and problem.validation and settings.holdout:
        wanted["validation"] = problem.validation.value
    return wanted


def stopping_rules(settings: Settings, problem: Problem) -> dict[str, stopping.Rule]:
    epoch = 1
    if isinstance(problem, DataProblem):
        epoch = steps_per_epoch(problem.n, batch_size(settings, problem))
    rules: dict[str, stopping.Rule] = {
        "loss-change": partial(stopping.loss_change, tol=settings.tol, epoch=epoch),
        "gradient": partial(stopping.small_gradient, tol=settings.tol, epoch=epoch),
    }
    if settings.holdout:
        rules["validation"] = partial(stopping.out_of_patience, patience=settings.patience)
    return rules


def first_weights(settings: Settings, problem: Problem) -> Floats:
    d = len(problem.names)
    match settings.start:
        case "zero":
            w = np.zeros(d)
        case "random":
            w = np.random.RandomState(settings.seed).normal(size=d)
        case "point" if isinstance(problem, DataProblem) and problem.classifies:
            row = np.random.RandomState(settings.seed).randint(problem.n)
            w = problem.objective.targets[row] * problem.objective.design[row] + 0.0
        case "point":
            raise BadInput("start=point needs two classes. Use numbers, zero or random.", "start")
        case () if isinstance(problem, SurfaceProblem):
            w = problem.usual_start
        case numbers if len(numbers) == d:
            w = np.array(numbers, dtype=float)
        case numbers:
            names = f" ({listed(problem.names, 'and')})" if d < 20 else ""
            message = f"start needs {count(d, 'number')}{names} here, not {len(numbers)}."
            raise BadInput(message, "start")
    with np.errstate(all="ignore"):
        height = problem.objective.value(w)
    if not abs(height) < 1e250:
        where = ", ".join(sig(value) for value in w[:16])
        message = f"start ({where}) is a point where the objective is undefined or too large."
        raise BadInput(message, "start")
    return w
