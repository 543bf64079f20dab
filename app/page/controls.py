"""Which controls a lab shows, in their groups. widgets.py says what each looks like."""

from collections.abc import Callable

from descentlab.app.experiment.problems import DataProblem, SurfaceProblem
from descentlab.app.experiment.settings import SETTINGS, keys_with
from descentlab.app.experiment.setups import SETUPS, is_generated
from descentlab.app.labs.lab import Group
from descentlab.app.page.buttons import BUTTONS
from descentlab.app.page.widgets import Control, widgets
from descentlab.app.plots.shown import Shown
from descentlab.core.optimisers import OPTIMISERS


def group(shown: Shown, declared: Group) -> Control:
    return {
        "title": declared.title,
        "summary": declared.summary(shown.settings) if declared.summary else None,
        "controls": [control for key in declared.keys for control in controls_for(shown, key)],
    }


def controls_for(shown: Shown, key: str) -> list[Control]:
    if key in BUTTONS:
        return BUTTONS[key](shown)
    if key in SETTINGS and key not in (*SETUPS[shown.settings.lab].keys, *keys_with("page")):
        return []
    return [] if key in SHOWN_WHEN and not SHOWN_WHEN[key](shown) else widgets(shown, key)


def seed_matters(shown: Shown) -> bool:
    settings, problem = shown.settings, shown.result.problem
    has_rows = isinstance(problem, DataProblem)
    shuffles = shown.result.is_stochastic and not (has_rows and settings.order == "fixed")
    draws_start = settings.start in ("random", "point")
    return is_generated(settings) or shuffles or draws_start or settings.holdout > 0


# A control that would do nothing is hidden.
SHOWN_WHEN: dict[str, Callable[[Shown], bool]] = {
    "n": lambda shown: is_generated(shown.settings),
    "noise": lambda shown: (
        is_generated(shown.settings) or isinstance(shown.result.problem, SurfaceProblem)
    ),
    "seed": seed_matters,
    "order": lambda shown: shown.result.is_stochastic,
    "beta": lambda shown: any(
        OPTIMISERS[name].uses_beta for name in (shown.settings.optimiser, *shown.settings.race)
    ),
    "halflife": lambda shown: shown.settings.schedule not in ("constant", "cosine"),
    "tol": lambda shown: (
        shown.settings.stop in ("loss-change", "gradient")
        or shown.result.problem.model == "polynomial"
    ),
    "patience": lambda shown: shown.settings.holdout > 0,
}
