"""Changes that might cure a run on data, smallest first. None is offered until it has been run."""

import math
from collections.abc import Iterator

import numpy as np

from descentlab.app.experiment.errors import BadInput
from descentlab.app.experiment.links import Query
from descentlab.app.experiment.run import Result
from descentlab.app.experiment.words import exact, rounded_down
from descentlab.app.experiment.work import most_steps
from descentlab.core.objectives import LeastSquares
from descentlab.core.optimisers import OPTIMISERS

PATIENT = 3000  # A cure that needs more steps than this is not worth a student's wait.
FULL_BATCH = {"batch": "all", "schedule": "constant"}
PLAIN = FULL_BATCH | {"optimiser": "gd"}
TIDY = {"scale": "standard"}


def reach_minimum(result: Result) -> Iterator[Query]:
    changes = [{}, TIDY, {"schedule": "constant"}, FULL_BATCH, FULL_BATCH | TIDY, PLAIN | TIDY]
    yield from tuned(result, [*changes, PLAIN | TIDY | {"optimiser": "newton", "start": "zero"}])


def calm_noise(result: Result) -> Iterator[Query]:
    yield from tuned(result, [{"schedule": "cosine"}])
    yield from reach_minimum(result)


def smooth_loss(result: Result) -> Iterator[Query]:
    logistic = FULL_BATCH | {"loss": "logistic", "pocket": "off"}
    newton = logistic | {"optimiser": "newton", "start": "zero"}
    yield from tuned(result, [logistic, logistic | TIDY, newton])


def finish_separating(result: Result) -> Iterator[Query]:
    plain = {"optimiser": "gd", "schedule": "constant", "stop": "steps"}
    afresh = plain | {"start": "zero", "lr": "0.1"}
    for change in ({}, TIDY, plain, afresh, afresh | TIDY):
        for steps in (result.settings.steps, 10_000):
            yield change | {"steps": str(max(steps, result.settings.steps))}


def tuned(result: Result, changes: list[Query]) -> Iterator[Query]:
    """Each change, with a rate and a number of steps that suit the problem it leads to."""
    if result.settings.stop in ("loss-change", "gradient"):
        changes = [*changes[:1], *({"stop": "steps"} | change for change in changes)]
    for change in changes:
        try:
            base = result.changed(change | {"steps": "0"})
        except BadInput:  # This lab does not offer that.
            continue
        most = most_steps(base.settings, base.problem) // 2
        for options, needed in settings_for(base):
            steps = max(result.settings.steps, math.ceil(float(exact(needed * 1.05, 2))))
            if needed <= PATIENT:
                yield change | options | {"steps": str(min(steps, most))}


def settings_for(base: Result) -> Iterator[tuple[Query, float]]:
    """Rates worth trying, each with about the number of steps that it needs."""
    problem, settings = base.data, base.settings
    optimiser, start = OPTIMISERS[settings.optimiser], base.descent.start
    distance = 1.0 if problem.minimum is None else float(np.linalg.norm(start - problem.minimum))
    calm = {"schedule": "cosine"}
    if optimiser.uses_hessian:
        if problem.objective.loss.max_curvature and not base.is_stochastic:
            yield from (({"lr": "1"}, steps) for steps in (10, 500))
    elif optimiser.stability is None:  # Each step is about η long, whatever the gradient.
        for share in (0.05, 0.5):
            yield calm | {"lr": rounded_down(share * distance or 0.01)}, 1000
    elif isinstance(problem.objective, LeastSquares):
        yield from bowl_settings(base)
    else:  # The gradient is bounded, so the steps must be long at first, then shrink.
        if problem.objective.loss.max_curvature and not base.is_stochastic:
            yield {"lr": rounded_down(problem.bowl.smooth_rate)}, 1000
        first_batch = next(base.descent.batches())
        pull = float(np.linalg.norm(problem.objective.gradient(start, first_batch))) or 1
        for share in (0.1, 0.01):
            yield calm | {"lr": rounded_down(share * distance / pull or 0.01)}, 1500


def bowl_settings(base: Result) -> Iterator[tuple[Query, float]]:
    problem, settings, batch = base.data, base.settings, base.batch
    objective, bowl = problem.objective, problem.bowl
    # Each step shrinks the gap by about exp(-2ηλ) in the flattest direction.
    shrink = math.log(max(float(problem.gaps(base.descent.start)) / problem.tolerance, 1)) + 10
    if not base.is_stochastic:
        keeps_rate = settings.schedule == "constant" and settings.lr <= bowl.smooth_rate
        for lr in [settings.lr] * keeps_rate + [float(rounded_down(bowl.smooth_rate))]:
            needed = shrink / max(2 * lr * bowl.flattest, 1e-9)
            if settings.optimiser != "gd":  # Momentum's swings die away at a rate set by β.
                needed = max(needed * (1 - settings.beta), shrink / (1 - settings.beta)) * 1.5
            if lr > 0.3 * bowl.smooth_rate:
                yield {"lr": exact(lr)}, needed
        return
    if settings.schedule == "constant" and base.data.n > 1:
        return  # Noise never dies down at a constant rate.
    share = objective.reduction(batch) * batch / (objective.reduction(problem.n) * problem.n)
    steepest_row = 2 * objective.reduction(batch) * float((objective.design**2).sum(axis=1).max())
    lr = min(settings.lr, float(rounded_down(0.25 / (share * bowl.steepest + steepest_row))))
    yield {"lr": exact(lr)}, max(shrink / max(lr * share * bowl.flattest, 1e-9), 1900)
