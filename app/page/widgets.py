"""What each setting's control looks like, as data for assets/js/controls.js to draw.

A control follows from its setting's declaration. The table at the end holds the exceptions.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from descentlab.app.experiment.problems import ASPECT, SurfaceProblem
from descentlab.app.experiment.settings import SETTINGS
from descentlab.app.experiment.setups import SETUPS
from descentlab.app.experiment.values import Choice, Several, Switch, Whole, written
from descentlab.app.experiment.words import exact, sig
from descentlab.app.plots.error_surface import half_sides, lowest
from descentlab.app.plots.rates import rate_range
from descentlab.app.plots.rows import editable
from descentlab.app.plots.shown import Shown
from descentlab.core.optimisers import OPTIMISERS

Control = dict[str, Any]
TITLES = {name: optimiser.title for name, optimiser in OPTIMISERS.items()}


def widgets(shown: Shown, key: str) -> list[Control]:
    return SPECIAL[key](shown) if key in SPECIAL else [plain(shown, key)]


def plain(shown: Shown, key: str) -> Control:
    declared, kind = SETTINGS[key], SETUPS[shown.settings.lab].kind(key)
    value = getattr(shown.settings, key)
    control = {"id": key, "key": key, "label": declared.label, "text": written(value)}
    if declared.slider:
        low, high = declared.slider
        scale = {"low": low, "high": high, "log": declared.log, "whole": isinstance(kind, Whole)}
        return control | scale | {"type": "slider", "value": value}
    if isinstance(kind, Choice | Several):
        options = [(name, TITLES.get(name, name)) for name in kind.options]
        return control | {
            "type": "select" if isinstance(kind, Choice) else "checks",
            "options": options,
        }
    return control | {"type": "switch" if isinstance(kind, Switch) else "text"}


def select(control: Control, names: Iterable[str], chosen: str) -> Control:
    return control | {"type": "select", "options": [(name, name) for name in names], "text": chosen}


def learning_rate(shown: Shown) -> list[Control]:
    result = shown.result
    low, high = rate_range(result)
    control = plain(shown, "lr") | {"low": low, "high": high}
    if limit := result.lr_limit:
        control["limit"] = {"value": limit, "text": f"limit {sig(limit, 2)}"}
        if result.settings.optimiser == "gd":
            fastest = result.data.bowl.fastest_rate
            # In a ravine it is a hair below the limit, and the same number twice would puzzle.
            number = "" if sig(fastest, 2) == sig(limit, 2) else f" {sig(fastest, 2)}"
            control["fastest"] = {"value": fastest, "text": f"fastest{number}"}
    return [control]


def batch(shown: Shown) -> list[Control]:
    n, size = shown.result.data.n, shown.result.batch
    text = f"all {n}" if size == n else str(size)
    scale = {"high": n, "log": n > 100, "whole": True, "top": "all"}
    return [plain(shown, "batch") | scale | {"value": size, "text": text}] if n > 1 else []


def start_slider(shown: Shown, i: int, name: str, low: float, high: float) -> Control:
    start = shown.result.descent.start
    is_typed = shown.settings.start == tuple(start)
    return {
        "id": f"start-{i}",
        "key": "start",
        "type": "slider",
        "label": f"Initial {name}",
        "low": low,
        "high": high,
        "value": float(start[i]),
        "text": exact(start[i], None if is_typed else 4),
        "part": i,
        "parts": [exact(value) for value in start],
    }


def start(shown: Shown) -> list[Control]:
    problem = shown.result.problem
    if problem.model in ("polynomial", "pixels"):
        return start_rule(shown)
    if isinstance(problem, SurfaceProblem):
        names, centre = problem.names, list(problem.centre)
        half = [problem.reach * ASPECT, problem.reach] if len(names) == 2 else [problem.reach]
    elif problem.classifies:
        names, centre = problem.names[:2], [0, 0]
        half = [1.25 * float(abs(problem.objective.design).max())] * 2
    else:
        names, centre = ("slope m", "intercept c"), list(lowest(problem))
        half = list(half_sides(problem))
    ranges = zip(names, centre, half, strict=True)
    return [
        start_slider(shown, i, name, mid - reach, mid + reach)
        for i, (name, mid, reach) in enumerate(ranges)
    ]


def start_rule(shown: Shown) -> list[Control]:
    rules = ["point"] * shown.result.data.classifies + ["zero", "random"]
    chosen = shown.settings.start if isinstance(shown.settings.start, str) else "typed numbers"
    control = select(plain(shown, "start"), rules, chosen)
    return [control | {"id": "start-rule", "label": "Start from"}]


def data_set(shown: Shown) -> list[Control]:
    names = [name for name in SETUPS[shown.settings.lab].choices["data"] if name != "file"]
    control = select(plain(shown, "data"), names, shown.settings.data)
    control["options"] += [("file", "your file")] * (shown.bench.upload is not None)
    return [control | {"text": "your points"} if shown.settings.points else control]


def column(shown: Shown, key: str) -> list[Control]:
    problem = shown.result.data
    if problem.table is None:
        return []
    names = problem.rows.feature_names
    chosen = {"x": names[0], "x2": names[-1], "y": problem.rows.target_name}[key]
    is_label = key == "y" and problem.classifies
    choices = problem.table.names if is_label else problem.table.numeric_names
    control = select(plain(shown, key), choices, chosen)
    return [control | {"label": "Label"} if is_label else control]


def classes(shown: Shown) -> list[Control]:
    rows = shown.result.data.rows
    if rows.classes is None or len(rows.labels) < 2:
        return []
    return [
        select(plain(shown, "classes"), rows.labels, rows.classes[i])
        | {"id": f"class-{i}", "label": label, "part": i, "parts": rows.classes}
        for i, label in enumerate(("Class −1", "Class +1"))
    ]


def surface(shown: Shown) -> list[Control]:
    terrains = shown.result.surface.terrains
    name = shown.settings.surface
    terrain = terrains.get(name.lower())
    formula = {"id": "formula", "label": "Formula", "wide": True}
    return [
        select(plain(shown, "surface"), terrains, name.lower() if terrain else "your formula"),
        plain(shown, "surface") | formula | {"text": terrain.formula if terrain else name},
    ]


def noise(shown: Shown) -> list[Control]:
    if isinstance(shown.result.problem, SurfaceProblem):
        return [plain(shown, "noise") | {"label": "Noise in the gradient", "high": 6}]
    return [plain(shown, "noise")]


def points(shown: Shown) -> list[Control]:
    """Any rows that can be dragged can be typed, and the rest of the run then stays as it is."""
    # The box opens full of rows, and typing should replace them.
    control = plain(shown, "points") | {"wide": True, "selectsAll": True}
    if shown.settings.points:
        return [control | {"text": shown.query["points"]}]
    if (editing := editable(shown)) is None:
        return []
    text, classes = shown.result.data.typed
    # What the query states will stay anyway. Pinning it would resend the text as a slider moves.
    stated = shown.query.keys() - {"x", "x2", "y"}  # These may be positions, and must be names.
    pinned = {key: value for key, value in editing["pinned"].items() if key not in stated}
    return [control | {"text": text, "pinned": pinned | {"data": None, "classes": classes}}]


SPECIAL: dict[str, Callable[[Shown], list[Control]]] = {
    "lr": learning_rate,
    "batch": batch,
    "start": start,
    "start rule": start_rule,
    "bias": lambda shown: [start_slider(shown, 2, "bias b", -5, 5)],
    "data": data_set,
    "points": points,
    "x": partial(column, key="x"),
    "x2": partial(column, key="x2"),
    "y": partial(column, key="y"),
    "classes": classes,
    "surface": surface,
    "noise": noise,
}
