"""Where rows come from: a generator, typed points, a built-in table or a user's file."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from descentlab.app.experiment.errors import BadInput
from descentlab.app.experiment.settings import Settings
from descentlab.app.experiment.tables import (
    Selection,
    Table,
    read_table,
    select_classes,
    select_regression,
)
from descentlab.app.experiment.values import numbers
from descentlab.app.experiment.words import exact, listed, quoted
from descentlab.assets import ASSETS
from descentlab.core import data
from descentlab.core.arrays import Floats, Ints

# What is fitted to the rows. Data sets belong to a model, so any lab that fits it has them.
Model = Literal["line", "plane", "polynomial", "pixels"]

GENERATED: dict[Model, dict[str, Callable[[int, float, int], data.Rows]]] = {
    "line": {"lecture": data.noisy_line},
    "plane": {"lecture": data.two_clouds, "separable": data.parted_clouds},
    "polynomial": {"sine": data.noisy_sine},
}
GATES = {"and": (0, 0, 0, 1), "xor": (0, 1, 1, 0)}
REAL: dict[str, tuple[Model, ...]] = {
    "iris": ("plane",),
    "penguins": ("line", "plane", "polynomial"),
    **{f"anscombe{k}": ("line",) for k in range(1, 5)},
}


class MissingFile(BadInput):
    """The query needs a file that is not here. No other data may stand in for it."""


def data_sets(model: Model) -> list[str]:
    real = [name for name, models in REAL.items() if model in models]
    return [*GENERATED[model], *(GATES if model == "plane" else ()), *real, "file"]


def source_table(settings: Settings, upload: Table | None) -> Table | None:
    """The table whose columns the user picks from, if the rows come from one."""
    if settings.points:
        return None
    if settings.data != "file":
        return built_in(settings.data) if settings.data in REAL else None
    if upload is None:
        raise MissingFile("data=file needs its file, which a link cannot carry: use --data FILE.")
    return upload


@cache
def built_in(name: str) -> Table:
    if not name.startswith("anscombe"):
        return read_table((ASSETS / "data" / f"{name}.csv").read_bytes())
    lines = (ASSETS / "data" / "anscombe.csv").read_bytes().splitlines()
    cells = (line.split(b",", 1) for line in lines)
    return read_table(b"\n".join(xy for group, xy in cells if group.decode() in ("set", name[-1])))


def fitting_rows(settings: Settings, table: Table | None, model: Model) -> Selection:
    if table:
        return select_regression(table, settings.x or None, settings.y or None)
    if not settings.points:
        generate = GENERATED[model][settings.data]
        return plain(generate(settings.n, settings.noise, settings.seed), ("x",), "y")
    both = typed_numbers(settings.points, 2, "x,y", columns=2)
    return plain((both[:, :1], both[:, 1]), (settings.x or "x",), settings.y or "y")


def class_rows(settings: Settings, table: Table | None) -> Selection:
    if table:
        columns = (settings.x or None, settings.x2 or None, settings.y or None)
        return select_classes(table, *columns, settings.classes)
    if settings.points:
        return typed_classes(settings)
    if settings.data in GATES:
        rows = data.logic_gate(GATES[settings.data])
    elif settings.n < 2:
        raise BadInput("n must be at least 2, so that each class has a row.", "n")
    else:
        rows = GENERATED["plane"][settings.data](settings.n, settings.noise, settings.seed)
    return replace(plain(rows, ("x₁", "x₂"), "y"), classes=("−1", "+1"))


def plain(rows: data.Rows, feature_names: tuple[str, ...], target_name: str) -> Selection:
    return Selection(
        features=rows[0],
        targets=rows[1],
        feature_names=feature_names,
        target_name=target_name,
        classes=None,
        labels=(),
        skipped=0,
        reasons=(),
    )


def typed_numbers(rows: tuple[tuple[str, ...], ...], width: int, form: str, columns: int) -> Floats:
    values = []
    for place, row in enumerate(rows, start=1):
        try:
            if len(row) != width or not all(row):
                raise ValueError
            values.append(numbers(",".join(row[:columns])))
        except ValueError:
            found = quoted(",".join(row))
            message = f"points: row {place} is {found}, but each row must be {form}, in numbers."
            raise BadInput(f"{message} Put ; between rows.", "points") from None
    return np.array(values)


def typed_classes(settings: Settings) -> Selection:
    features = typed_numbers(settings.points, 3, "x1,x2,label", columns=2)
    labels = [Label.of(row[2]) for row in settings.points]
    known = sorted(set(labels))
    names = tuple(label.text for label in known)
    if len(known) < 2:
        raise BadInput(f"points has only the class {quoted(names[0])}; it needs two.", "points")
    negative, positive = map(Label.of, settings.classes) if settings.classes else known[:2]
    if negative == positive or not {negative, positive} <= set(known):
        raise BadInput(f"classes must be two of {listed(names[:20], 'and')}.", "classes")
    signs = np.array([float(label == positive) - (label == negative) for label in labels])
    columns = (settings.x or "x₁", settings.x2 or "x₂")
    selection = plain((features[signs != 0], signs[signs != 0]), columns, settings.y or "y")
    return replace(selection, classes=(negative.text, positive.text), labels=names[:50])


@dataclass(frozen=True, order=True)
class Label:
    """Numbers sort as numbers, and 1, 1.0 and +1 are one label."""

    value: float
    text: str

    @staticmethod
    def of(text: str) -> "Label":
        try:
            (value,) = numbers(text)
        except ValueError:
            return Label(np.inf, text)
        return Label(value, exact(value + 0.0))


def as_typed(rows: Selection, digits: int | None) -> tuple[str, str | None]:
    """The values of `points` and `classes` that give these rows. Sorted classes need no mention."""
    features = [",".join(exact(value, digits) for value in row) for row in rows.features.tolist()]
    classes = None
    if rows.classes is None:
        targets = [exact(value, digits) for value in rows.targets.tolist()]
    else:
        has_separator = any(mark in name for name in rows.classes for mark in ",;\n")
        negative, positive = map(Label.of, ("-1", "1") if has_separator else rows.classes)
        targets = [(positive if sign > 0 else negative).text for sign in rows.targets.tolist()]
        classes = f"{negative.text},{positive.text}" if positive < negative else None
    return ";".join(map(",".join, zip(features, targets, strict=True))), classes


@cache
def digit_images() -> tuple[Floats, Ints]:
    """MNIST pixels from 0 to 1, one image a row, and each image's digit."""
    with np.load(ASSETS / "data" / "mnist_0_to_4.npz") as stored:
        return stored["images"].reshape(-1, 784) / 255, stored["labels"].astype(np.int64)


def digit_rows(settings: Settings) -> Selection:
    """The first hundred images of each digit, then the other hundred of each."""
    images, digits = digit_images()
    labels = tuple(map(str, np.unique(digits)))
    if not (settings.classes and set(settings.classes) <= set(labels)):
        raise BadInput(f"classes must be two of the digits {listed(labels, 'and')}.", "classes")
    places = np.array([np.flatnonzero(digits == int(digit)) for digit in settings.classes])
    rows = np.concatenate([places[:, :100].ravel(), places[:, 100:].ravel()])
    signs = np.where(digits[rows] == int(settings.classes[1]), 1.0, -1.0)
    selection = plain((images[rows], signs), ("pixels",), "digit")
    return replace(selection, classes=settings.classes, labels=labels)
