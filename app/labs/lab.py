"""What a lab is made of, and the groups of controls that several labs share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from descentlab.app.experiment.settings import Settings
from descentlab.app.experiment.words import count, sig
from descentlab.app.plots.curve import learning_curve
from descentlab.app.plots.drawing import Drawing
from descentlab.app.plots.shown import Shown
from descentlab.app.plots.workings import Workings, this_step
from descentlab.core.optimisers import OPTIMISERS

Plot = Callable[[Shown], Drawing]


@dataclass(frozen=True)
class Group:
    title: str
    keys: tuple[str, ...]  # Settings, or the names of buttons in page/buttons.py.
    summary: Callable[[Settings], str] | None = None  # A group that has one starts folded.


@dataclass(frozen=True)
class View:
    title: str
    plot: Plot
    # Settings that make the view's point. Its tab applies those that the user has not chosen.
    suggests: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Lab:
    title: str
    groups: tuple[Group, ...]
    main: Plot
    views: Mapping[str, View]  # The choices for the second plot. The first is the default.
    curve: Plot = learning_curve
    workings: Callable[[Shown], Workings] = this_step


def data_summary(settings: Settings) -> str:
    name = "your points" if settings.points else settings.data.replace("file", "your file")
    return f"{name}, seed {settings.seed}"


DATA = Group("Data", ("noise", "n"))
DATA_SET = Group(
    "Data set",
    ("data", "x", "x2", "y", "classes", "seed", "new data", "points"),
    data_summary,
)
LOSS = Group(
    "Loss and scaling",
    ("loss", "reduce", "scale"),
    lambda s: f"{s.loss}, {s.reduce}" + (", scaled" if s.scale == "standard" else ""),
)
OPTIMISER = Group(
    "Optimiser",
    ("optimiser", "beta", "schedule", "halflife", "order", "pocket"),
    lambda s: f"{OPTIMISERS[s.optimiser].title}, {s.schedule} η" + (", pocket" if s.pocket else ""),
)
STOPPING = Group(
    "Stopping",
    ("steps", "stop", "tol"),
    lambda s: count(s.steps, "step") if s.stop == "steps" else f"{s.stop} < {sig(s.tol)}",
)
COMPARE = Group(
    "Compare",
    ("axis", "race batches", "forget"),
    lambda s: count(len(s.keep), "kept run") if s.keep else f"by {s.axis}",
)
BUTTONS = Group("", ("keep", "reset", "own data"))
