"""What happened in a run, why, and what cures it."""

import numpy as np

from descentlab.app.experiment.links import Query
from descentlab.app.experiment.problems import SurfaceProblem
from descentlab.app.experiment.run import Result
from descentlab.app.experiment.verdicts.classifying import judge_classifier
from descentlab.app.experiment.verdicts.fitting import judge_fit
from descentlab.app.experiment.verdicts.search import Search
from descentlab.app.experiment.verdicts.terrain import judge_terrain
from descentlab.app.experiment.verdicts.validating import judge_validated
from descentlab.app.experiment.verdicts.verdict import Verdict

__all__ = ["Verdict", "find_fix", "judge"]


@np.errstate(all="ignore")  # The last steps of a diverging run hold numbers too large to square.
def judge(result: Result) -> Verdict:
    if isinstance(result.problem, SurfaceProblem):
        return judge_terrain(result)
    if result.problem.classifies:
        return judge_classifier(result)
    return judge_validated(result) if result.settings.holdout else judge_fit(result)


@np.errstate(all="ignore")
def find_fix(result: Result, verdict: Verdict) -> Query | None:
    """The first remedy that is seen to work when it is run, less any part that it can spare."""
    return Search(result, verdict, judge).fix() if verdict.remedies else None
