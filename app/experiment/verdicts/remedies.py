"""Changes that might cure a run on data, smallest first. None is offered until it has been run."""

import math
from collections.abc import Iterator

import numpy as np

from descentlab.app.experiment.errors import BadInput
from descentlab.app.experiment.links import Query
from descentlab.app.experiment.run import Result
from descentlab.app.experiment.verdicts import causes
from descentlab.app.experiment.words import exact, rounded_down, rounded_up
from descentlab.core.objectives import LeastSquares
from descentlab.core.optimisers import OPTIMISERS

PATIENT = 3000  # A cure that needs more steps than this is not worth a student's wait.
DECAY = {"schedule": "cosine"}
FULL_BATCH = {"batch": "all", "schedule": "constant"}
PLAIN = FULL_BATCH | {"optimiser": "gd"}
TIDY = {"scale": "standard"}
AFRESH = PLAIN | TIDY | {"start": "zero"}
NEWTON = AFRESH | {"optimiser": "newton"}

Attempts = Iterator[tuple[Query, float]]  # Settings, each with about the steps that it needs.


def groundwork(result: Result) -> Query:
    """What any cure starts from: no rule that cuts it short, and features in sensible units."""
    problem = result.data
    change = {"stop": "steps"} if result.settings.stop != "validation" else {}
    if causes.units_make_a_ravine(problem) or causes.units_steepen(problem):
        change |= TIDY
    return change


def reach_minimum(result: Result) -> Iterator[Query]:
    settings, first = result.settings, groundwork(result)
    if causes.sum_steepens(result):
        yield {"reduce": "mean"}
    if OPTIMISERS[settings.optimiser].uses_beta and settings.beta > 0.5:
        yield {"beta": "0.5"}
    changes = [FULL_BATCH, FULL_BATCH | {"beta": "0.5"}, PLAIN, PLAIN | TIDY, AFRESH, NEWTON]
    if not OPTIMISERS[settings.optimiser].uses_beta:
        del changes[1]
    # A falling rate can average the batches' noise away only over several epochs.
    if result.is_stochastic and PATIENT * result.batch > 5 * result.data.n:
        changes.insert(0, DECAY)
    yield from tuned(result, [first | change for change in changes])


def smooth_loss(result: Result) -> Iterator[Query]:
    logistic = groundwork(result) | FULL_BATCH | {"loss": "logistic", "pocket": "off"}
    yield from tuned(result, [logistic, logistic | AFRESH, logistic | NEWTON])


def finish_separating(result: Result) -> Iterator[Query]:
    settings, first = result.settings, groundwork(result) | {"schedule": "constant"}
    if OPTIMISERS[settings.optimiser].uses_hessian:
        first |= {"optimiser": "gd"}
    if not 0.01 <= settings.lr <= 100:
        first |= {"lr": "0.1"}
    if result.trace.stopped_by == "overflow":
        yield from (first | {"lr": rounded_down(settings.lr / cut)} for cut in (10, 100))
    afresh = first | TIDY | {"optimiser": "gd", "start": "zero", "lr": "0.1", "order": "shuffle"}
    for change in (first, afresh):
        for steps in (settings.steps, 10_000):
            yield change | {"steps": str(max(steps, settings.steps))}
    # Newton's method on the logistic loss finds even a very narrow gap in a few steps.
    yield first | NEWTON | {"loss": "logistic", "lr": "1", "steps": "30"}


def keep_learning(result: Result) -> Iterator[Query]:
    """With held-out rows the aim is a low validation loss, not the training minimum."""
    first = groundwork(result) | {"stop": "validation", "schedule": "constant"}
    patience = {"patience": str(min(result.settings.patience, 50))}
    for change in (first, first | PLAIN | patience, first | AFRESH | patience):
        base = result.changed(change | {"steps": "0"})
        options, _ = next(attempts(base), ({}, 0))
        for steps in (result.settings.steps, 10_000):
            yield change | options | {"steps": str(max(steps, result.settings.steps))}
    yield from reach_minimum(result)


def tuned(result: Result, changes: list[Query]) -> Iterator[Query]:
    """Each change, with a rate and a number of steps that suit the problem it leads to."""
    own = result.settings.steps
    for change in changes:
        try:
            base = result.changed(change | {"steps": "0"})
        except BadInput:  # This lab does not offer that.
            continue
        for options, needed in attempts(base):
            if needed <= max(PATIENT, own):
                yield (
                    change | options | {"steps": str(own if needed <= own else rounded_up(needed))}
                )


def attempts(base: Result) -> Attempts:
    problem, optimiser = base.data, OPTIMISERS[base.settings.optimiser]
    objective, start = problem.objective, base.descent.start
    smooth = objective.loss.max_curvature and not base.is_stochastic
    distance = 1.0 if problem.minimum is None else float(np.linalg.norm(start - problem.minimum))
    if optimiser.uses_hessian:
        if smooth:
            yield from (({"lr": "1"}, steps) for steps in (20, 500))
    elif optimiser.stability is None:  # Each step is about η long, whatever the gradient.
        for share in (0.05, 0.5):
            yield DECAY | {"lr": rounded_down(share * distance or 0.01)}, 1000
    elif isinstance(objective, LeastSquares):
        yield from noisy_bowl_attempts(base) if base.is_stochastic else bowl_attempts(base)
    else:
        if smooth:
            yield {"lr": rounded_down(problem.bowl.smooth_rate)}, 100
        if smooth and problem.minimum is not None:  # It is often much flatter at the bottom.
            curvature = float(np.linalg.norm(objective.hessian(problem.minimum), 2)) or 1
            yield {"lr": rounded_down(1 / curvature)}, 1000
        # The gradient is bounded, so the steps must be long at first, then shrink.
        pull = float(np.linalg.norm(objective.design, axis=1).mean())
        pull *= objective.reduction(base.batch) * base.batch
        for share in (0.1, 1, 0.01):
            yield DECAY | {"lr": rounded_down(share * distance / pull or 0.01)}, 2000
        # From very far away, only a rate that halves again and again gets small enough.
        halving = {"schedule": "exponential", "halflife": "50"}
        yield halving | {"lr": rounded_down(0.1 * distance / pull or 0.01)}, 2000


def e_foldings(base: Result) -> float:
    """How many times the gap must shrink by a factor of e, with some to spare."""
    gap = float(base.data.gaps(base.descent.start))
    return math.log(max(gap, base.data.tolerance)) - math.log(base.data.tolerance) + 8


def bowl_attempts(base: Result) -> Attempts:
    settings, bowl = base.settings, base.data.bowl
    plain = settings.optimiser == "gd"
    rates = [float(rounded_down(bowl.smooth_rate * (1 if plain else 0.5)))]
    if 0.3 * rates[0] < settings.lr <= bowl.smooth_rate:
        rates.insert(0, settings.lr)
    for lr in rates:
        # Each step shrinks the gap by about exp(-2ηλ) in the flattest direction.
        needed = e_foldings(base) / max(2 * lr * bowl.flattest, 1e-9)
        if not plain:  # Momentum's swings die away at a rate set by β.
            needed = max(needed * (1 - settings.beta), e_foldings(base) / (1 - settings.beta))
        yield from (({"lr": exact(lr)}, needed * spare) for spare in (1, 3))


def noisy_bowl_attempts(base: Result) -> Attempts:
    """The lowest rate that arrives in time leaves the least noise."""
    settings, objective, bowl = base.settings, base.data.objective, base.data.bowl
    boost = 1 if settings.optimiser == "gd" else 1 / (1 - settings.beta)
    share = causes.batch_share(base)
    steepest_row = 2 * objective.reduction(base.batch) * (objective.design**2).sum(axis=1).max()
    safe = float(1 / (share * bowl.steepest + steepest_row)) / boost
    travel = e_foldings(base) / max(share * bowl.flattest * boost, 1e-290)  # Rate times steps.
    gentle = float(rounded_down(min(safe, travel / 1500)))
    for lr in [settings.lr] * (gentle <= settings.lr <= safe) + [gentle]:
        yield {"lr": exact(lr)}, max(travel / lr, 2000)
