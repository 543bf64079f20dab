"""From settings to a problem: one function for each kind."""

import numpy as np

from descentlab.app.experiment.datasets import (
    Model,
    class_rows,
    digit_rows,
    fitting_rows,
    source_table,
)
from descentlab.app.experiment.errors import BadInput
from descentlab.app.experiment.problems import DataProblem, SurfaceProblem
from descentlab.app.experiment.settings import Settings
from descentlab.app.experiment.tables import Selection, Table
from descentlab.app.experiment.words import listed, quoted
from descentlab.core.data import hold_out
from descentlab.core.formula import FormulaError, parse
from descentlab.core.landscapes import Landscape, Terrain
from descentlab.core.models import powers


def require_usable_units(rows: Selection) -> None:
    """The squares of smaller numbers round to zero, and the answer would be silently wrong."""
    spreads = [*np.ptp(rows.features, axis=0), np.ptp(rows.targets)]
    for name, spread in zip((*rows.feature_names, rows.target_name), spreads, strict=True):
        if 0 < spread < 1e-100:
            raise BadInput(f"{quoted(name)} varies by less than 1e-100. Use smaller units for it.")


def on_all_rows(
    model: Model, settings: Settings, table: Table | None, rows: Selection, names: tuple[str, ...]
) -> DataProblem:
    require_usable_units(rows)
    every = np.arange(len(rows.targets))
    return DataProblem(model, settings, table, rows, rows.features, names, every, every[:0])


def regression(settings: Settings, upload: Table | None) -> DataProblem:
    table = source_table(settings, upload)
    return on_all_rows("line", settings, table, fitting_rows(settings, table, "line"), ("m", "c"))


def classification(settings: Settings, upload: Table | None) -> DataProblem:
    table = source_table(settings, upload)
    return on_all_rows("plane", settings, table, class_rows(settings, table), ("w₁", "w₂", "b"))


def polynomial(settings: Settings, upload: Table | None) -> DataProblem:
    table = source_table(settings, upload)
    rows = fitting_rows(settings, table, "polynomial")
    x = rows.features[:, 0]
    require_usable_units(rows)
    size, largest = np.abs(x).max(), 1e100 ** (1 / settings.degree)
    if size and not 1 / largest <= size <= largest:
        how = "large" if size > 1 else "small"
        raise BadInput(f"degree {settings.degree} is too high for x this {how}.", "degree")
    if settings.holdout and len(x) < 2:
        raise BadInput("holdout needs at least 2 rows: add rows, or set holdout=0.", "holdout")
    subscripts = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
    names = tuple(f"w{power}".translate(subscripts) for power in range(settings.degree, -1, -1))
    split = hold_out(len(x), settings.holdout, settings.seed)
    return DataProblem(
        "polynomial", settings, table, rows, powers(x, settings.degree), names, *split
    )


def digits(settings: Settings, upload: Table | None) -> DataProblem:
    rows = digit_rows(settings)
    training, held_out = np.split(np.arange(len(rows.targets)), 2)
    names = (*(f"w{pixel}" for pixel in range(1, 785)), "b")
    return DataProblem("pixels", settings, None, rows, rows.features, names, training, held_out)


def surface(settings: Settings, terrains: dict[str, Terrain]) -> SurfaceProblem:
    names = ("x", "y")[: len(next(iter(terrains.values())).centre)]
    if terrain := terrains.get(settings.surface.lower()):
        landscape = Landscape(parse(terrain.formula, names))
        return SurfaceProblem(landscape, names, terrain.centre, terrain.reach, terrains)
    try:
        return SurfaceProblem(
            Landscape(parse(settings.surface, names)), names, (0,) * len(names), 4, terrains
        )
    except FormulaError as error:
        built_in = f" The built-in surfaces are {listed(terrains, 'and')}."
        hint = built_in if settings.surface.isalpha() else ""
        raise BadInput(f"surface: {error}{hint}", "surface") from None
