"""What each lab accepts, what it defaults to, and which kind of problem it poses."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from descentlab.app.experiment.datasets import GENERATED, REAL, data_sets
from descentlab.app.experiment.errors import BadInput
from descentlab.app.experiment.posing import classification, digits, polynomial, regression, surface
from descentlab.app.experiment.problems import Problem
from descentlab.app.experiment.settings import SETTINGS, Settings, keys_with
from descentlab.app.experiment.tables import Table
from descentlab.app.experiment.values import Choice, Kind, complaint
from descentlab.app.experiment.words import listed, quoted
from descentlab.core.landscapes import CURVES, LANDSCAPES, Terrain
from descentlab.core.losses import LOSSES
from descentlab.core.optimisers import OPTIMISERS

Values = dict[str, Any]


@dataclass(frozen=True)
class Setup:
    pose: Callable[[Settings, Table | None], Problem] | None  # None for a lab with no run.
    keys: Collection[str]  # Besides `lab` and the page's keys. Others have no effect here.
    defaults: Callable[[Values], Values]  # Given the values that the query states.
    choices: Mapping[str, Collection[str]] = field(default_factory=dict)

    def kind(self, key: str) -> Kind:
        return Choice(self.choices[key]) if key in self.choices else SETTINGS[key].kind

    @property
    def controls(self) -> list[str]:
        """What a link or a lesson may ask to show. Comparing runs needs a run."""
        comparing = ("axis", "keep", "race") if self.pose else ()
        return [*self.keys, *comparing, "view"]


ANY_UNITS: Values = {"reduce": "mean", "scale": "standard", "start": "zero", "lr": 0.1}


def is_real(given: Values) -> bool:
    return "points" not in given and given.get("data") in (*REAL, "file")


def regression_defaults(given: Values) -> Values:
    if is_real(given):
        return ANY_UNITS | {"steps": 200}
    return {"start": "zero" if "points" in given else (0.0, -5.0)}


def perceptron_defaults(given: Values) -> Values:
    clouds = {"n": 60, "noise": 1.0, "seed": 1000001}
    rule = {"loss": "perceptron", "start": "point", "lr": 0.1, "batch": 1, "steps": 600}
    ends_by_itself = given.get("loss", "perceptron") == "perceptron"
    if ends_by_itself and given.get("data") == "separable":
        rule["steps"] = 3000
    return (ANY_UNITS | clouds | rule | {"steps": 3000}) if is_real(given) else clouds | rule


def stopping_defaults(given: Values) -> Values:
    stop = "validation" if given.get("holdout", 1) else "steps"
    sine = {"data": "sine", "noise": 0.3, "holdout": 0.5, "stop": stop, "steps": 400, "tol": 0.01}
    if is_real(given) or "points" in given:
        return sine | ANY_UNITS | {"lr": 0.05}  # Standardised powers are steep together.
    return sine | {"reduce": "mean", "lr": 0.3, "seed": 68}  # A seed on which all four rules fire.


def digits_defaults(given: Values) -> Values:
    rule = {"loss": "perceptron", "reduce": "mean", "lr": 0.1, "batch": 1}
    # With the perceptron loss a run ends by itself, and every pair needs under 2,000 steps.
    steps = 2000 if given.get("loss", "perceptron") == "perceptron" else 1000
    return rule | {"steps": steps, "classes": ("3", "4")}


def surface_defaults(terrains: dict[str, Terrain], **others: Any) -> Callable[[Values], Values]:
    def defaults(given: Values) -> Values:
        name = given.get("surface") or next(iter(terrains))
        values = {"surface": name, "noise": 0.0, "lr": 0.1, "steps": 150, "start": (), **others}
        if terrain := terrains.get(name.lower()):
            start = tuple(map(float, terrain.start))
            values |= {"lr": terrain.lr, "steps": terrain.steps, "start": start}
        return values

    return defaults


DESCENT = (
    "start",
    "lr",
    "steps",
    "optimiser",
    "beta",
    "schedule",
    "halflife",
    "stop",
    "tol",
    "seed",
)
ROWS = (*DESCENT, "batch", "order", "loss", "reduce")
TABLE = (*ROWS, "data", "points", "x", "y", "n", "noise", "scale")
NO_HOLDOUT = {"stop": ("steps", "loss-change", "gradient")}
FITTING = [name for name, loss in LOSSES.items() if not loss.classifies]
CLASSIFYING = [name for name, loss in LOSSES.items() if loss.classifies]
# A Hessian over 785 weights costs more than a whole run without one.
FIRST_ORDER = [name for name, optimiser in OPTIMISERS.items() if not optimiser.uses_hessian]

SETUPS = {
    "slope": Setup(
        lambda settings, table: surface(settings, CURVES),
        (*DESCENT, "surface", "noise"),
        surface_defaults(CURVES),
        NO_HOLDOUT,
    ),
    "regression": Setup(
        regression,
        TABLE,
        regression_defaults,
        NO_HOLDOUT | {"data": data_sets("line"), "loss": FITTING},
    ),
    "perceptron": Setup(
        classification,
        (*TABLE, "x2", "classes", "pocket"),
        perceptron_defaults,
        NO_HOLDOUT | {"data": data_sets("plane"), "loss": CLASSIFYING},
    ),
    "landscape": Setup(
        lambda settings, table: surface(settings, LANDSCAPES),
        (*DESCENT, "surface", "noise"),
        surface_defaults(LANDSCAPES, race=("momentum", "adam")),
        NO_HOLDOUT,
    ),
    "stopping": Setup(
        polynomial,
        (*TABLE, "degree", "holdout", "patience"),
        stopping_defaults,
        {"data": data_sets("polynomial"), "loss": ["squared"]},
    ),
    "digits": Setup(
        digits,
        (*ROWS, "classes", "pocket"),
        digits_defaults,
        NO_HOLDOUT | {"loss": CLASSIFYING, "optimiser": FIRST_ORDER},
    ),
    "cost": Setup(None, ("rows", "features", "condition", "accuracy"), lambda given: {}),
}

# Names from other libraries, which are too far from ours for a spelling match.
ALIASES = {"learning_rate": "lr", "rate": "lr", "eta": "lr", "alpha": "lr", "momentum": "beta"}
ALIASES |= {"epochs": "steps", "iterations": "steps", "init": "start", "batch_size": "batch"}


def lab_of(query: Mapping[str, str]) -> str:
    lab: str = read("lab", query.get("lab", "regression"), Choice(SETUPS))
    return lab


def has_run(query: Mapping[str, str]) -> bool:
    return SETUPS[lab_of(query)].pose is not None


def resolve(query: Mapping[str, str]) -> Settings:
    """Check every value, and fill in the lab's defaults."""
    lab = lab_of(query)
    setup = SETUPS[lab]
    matter = {*setup.keys, *keys_with("page")}
    given: Values = {}
    for key, text in query.items():
        if key not in SETTINGS:
            raise unknown_key(key)
        value = read(key, text, setup.kind(key))
        if key in matter and value != "":
            given[key] = value
    settings = Settings(lab=lab, **(setup.defaults(given) | given))
    if settings.stop == "validation" and not settings.holdout:
        raise BadInput("stop=validation needs rows to validate on: set holdout above 0.", "stop")
    return settings


def read(key: str, text: str, kind: Kind) -> Any:
    try:
        return kind.read(text)
    except ValueError:
        raise BadInput(complaint(key, text, kind), key) from None


def unknown_key(key: str) -> BadInput:
    near = get_close_matches(key.lower(), [*SETTINGS, *ALIASES], n=1)
    keys = f"The keys are {listed(SETTINGS, 'and')}."
    advice = f"Did you mean {ALIASES.get(near[0], near[0])}?" if near else keys
    return BadInput(f"There is no key {quoted(key)}. {advice}", key)


def is_generated(settings: Settings) -> bool:
    """Whether `n` and `noise` shape the data."""
    if settings.points or "data" not in SETUPS[settings.lab].keys:
        return False
    return any(settings.data in generators for generators in GENERATED.values())


def with_file(query: Mapping[str, str]) -> dict[str, str]:
    """The query, on the user's file. A file that would be ignored is refused."""
    lab = resolve(query).lab
    if "data" not in SETUPS[lab].keys:
        raise BadInput(f"lab={lab} takes no data file.", "lab")
    if "points" in query or query.get("data", "file") != "file":
        key = "points" if "points" in query else "data"
        raise BadInput(f"The query has its own {key}. Leave that out, or leave out the file.", key)
    return {**query, "data": "file"}
