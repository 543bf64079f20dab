"""What happened in a run, why, and what cures it."""

import numpy as np

from descentlab.app.experiment.errors import BadInput
from descentlab.app.experiment.links import Query
from descentlab.app.experiment.problems import SurfaceProblem
from descentlab.app.experiment.run import Result
from descentlab.app.experiment.setups import SETUPS
from descentlab.app.experiment.values import written
from descentlab.app.experiment.verdicts.classifying import judge_classifier
from descentlab.app.experiment.verdicts.fitting import judge_fit
from descentlab.app.experiment.verdicts.terrain import judge_terrain
from descentlab.app.experiment.verdicts.validating import judge_validated
from descentlab.app.experiment.verdicts.verdict import Verdict
from descentlab.app.experiment.work import LIMIT, work_per_step

__all__ = ["Verdict", "find_fix", "judge"]
CURED = ("converged", "stopped-early")


@np.errstate(all="ignore")  # The last steps of a diverging run hold numbers too large to square.
def judge(result: Result) -> Verdict:
    if isinstance(result.problem, SurfaceProblem):
        return judge_terrain(result)
    if result.problem.classifies:
        return judge_classifier(result)
    return judge_validated(result) if result.settings.holdout else judge_fit(result)


@np.errstate(all="ignore")
def find_fix(result: Result, verdict: Verdict) -> Query | None:
    """The first remedy that is seen to work when it is run, within one more run's worth of work."""
    budget, tried = LIMIT, {result.settings}
    rough = None
    for remedy in verdict.remedies(result) if verdict.remedies else ():
        fix = differences(result, remedy)
        try:
            trial = result.changed(fix)
        except BadInput:
            continue
        work = trial.settings.steps * work_per_step(trial.settings, trial.problem)
        if trial.settings in tried or work > budget:
            continue
        budget -= work
        tried.add(trial.settings)
        outcome = judge(trial)
        if outcome.kind in CURED and not outcome.remedies and verdict.accepts(trial):
            if outcome.kind != "converged" or is_precise(trial):
                return fix
            rough = rough or fix
    return rough


def differences(result: Result, remedy: Query) -> Query:
    keys = SETUPS[result.settings.lab].keys
    current = {key: written(getattr(result.settings, key)) for key in keys}
    return {key: value for key, value in remedy.items() if current.get(key, value) != value}


def is_precise(trial: Result) -> bool:
    """Whether a student who compares the weights with the closed form will see them agree."""
    if trial.settings.lab != "regression" or trial.settings.loss != "squared":
        return True
    return np.allclose(trial.weights, trial.data.optimum, rtol=0.003, atol=0.003)
