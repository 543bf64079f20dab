"""A guard for the views that run the descent many times at once."""

from descentlab.app.experiment.errors import BadInput
from descentlab.app.experiment.run import Result
from descentlab.app.experiment.work import LIMIT, SECONDS_PER_WORK, STEP_OVERHEAD, work_per_step
from descentlab.core.interrupts import checkpoint


def require_room_for(runs: int, result: Result) -> None:
    settings = result.settings
    # The runs share one turn of the loop, but not their rows.
    per_step = runs * (work_per_step(settings, result.problem) - 0.9 * STEP_OVERHEAD)
    if settings.steps * per_step > LIMIT:
        most = int(LIMIT // per_step)
        raise BadInput(f"That view takes {runs} runs. Lower steps to {most:,} to see it.", "view")
    checkpoint(SECONDS_PER_WORK * settings.steps * per_step)
