"""How much computing a run needs, known before it starts. One unit is about one row in one step."""

from descentlab.app.experiment.errors import BadInput
from descentlab.app.experiment.problems import Problem, SurfaceProblem
from descentlab.app.experiment.settings import Settings
from descentlab.core.objectives import LeastSquares
from descentlab.core.optimisers import OPTIMISERS

LIMIT = 400_000_000
STEP_OVERHEAD = 1000  # Python's own time for one turn of the loop, in rows.


def work_per_step(settings: Settings, problem: Problem) -> int:
    second_order = OPTIMISERS[settings.optimiser].uses_hessian
    overhead = STEP_OVERHEAD * (3 if second_order else 1)
    if isinstance(problem, SurfaceProblem):
        return overhead + problem.objective.formula.size * (120 if second_order else 30)
    d, n = len(problem.names), len(problem.features)
    batch = min(settings.batch or n, problem.n)
    if isinstance(problem.objective, LeastSquares):  # All rows at once cost next to nothing.
        rows = 0 if batch == problem.n else 2 * batch
    else:  # The loss over every row is recorded at every step.
        rows = 2 * (batch + n)
    per_row = (1 + d // 16) * (d if second_order else 1)
    return overhead + 40 * d + rows * per_row


def most_steps(settings: Settings, problem: Problem) -> int:
    return LIMIT // work_per_step(settings, problem)


def require_affordable(settings: Settings, problem: Problem) -> None:
    if settings.steps > (most := most_steps(settings, problem)):
        others = "simplify the formula" if isinstance(problem, SurfaceProblem) else "use fewer rows"
        message = f"That run is too much work. Lower steps to {most:,} or fewer, or {others}."
        raise BadInput(message, "steps")
