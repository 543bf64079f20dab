"""The span of learning rates worth showing, on the slider and in the sweep."""

import math

from descentlab.app.experiment.problems import DataProblem
from descentlab.app.experiment.run import Result
from descentlab.app.experiment.settings import SETTINGS
from descentlab.core.optimisers import OPTIMISERS


def rate_range(result: Result) -> tuple[float, float]:
    """The usual span, moved by whole decades until the rates that matter are well inside."""
    low, high = SETTINGS["lr"].slider or (1e-4, 1)
    problem = result.problem
    if not isinstance(problem, DataProblem) or problem.classifies:
        return low, 10 * high
    if OPTIMISERS[result.settings.optimiser].stability is None or result.settings.loss != "squared":
        size = float(abs(problem.objective.targets).max())  # Steps must be able to span this.
        return low, max(10 * high, 10.0 ** math.floor(math.log10(size or 1)))
    power = math.log10(problem.bowl.smooth_rate)
    if power < -4:  # Nearly all of the usual span would diverge.
        return 10.0 ** (math.floor(power) - 3), 10.0 ** (math.ceil(power) + 3)
    return min(low, 10.0 ** (math.floor(power) - 2)), max(high, 10.0 ** math.ceil(power + 0.6))
