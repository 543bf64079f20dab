"""Picking the columns and rows that a lab works on."""

import difflib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from descentlab.app.experiment.errors import BadInput
from descentlab.app.experiment.tables.cells import is_missing, read_number, shorten
from descentlab.app.experiment.tables.column import Column
from descentlab.app.experiment.tables.limits import MAX_VALUE
from descentlab.app.experiment.tables.table import Table
from descentlab.core.arrays import Flags, Floats

MOST_LABELS = 50
MOST_REASONS = 20


@dataclass(frozen=True)
class Selection:
    features: Floats  # A row for each point, and a column for each feature.
    targets: Floats  # -1 or +1 for classes.
    feature_names: tuple[str, ...]
    target_name: str
    classes: tuple[str, str] | None  # The negative class first.
    labels: tuple[str, ...]  # The labels on offer.
    skipped: int  # Rows left out for a missing or unreadable value.
    reasons: tuple[str, ...]  # For the first of those rows.


def select_regression(table: Table, x: str | None, y: str | None) -> Selection:
    """By default, the first column of numbers against the last."""
    chosen = {"x": _find(table, x, "x"), "y": _find(table, y, "y")}
    columns = _with_defaults(table, chosen)
    values = [_numbers(column, key) for key, column in columns.items()]
    everything = np.ones(table.row_count, dtype=np.bool_)
    return _select(table, list(columns.values()), values, everything, None, ())


def select_classes(
    table: Table, x: str | None, x2: str | None, y: str | None, classes: tuple[str, str] | None
) -> Selection:
    """By default, the first two columns of numbers, and the first two labels of the last column."""
    chosen = {"x": _find(table, x, "x"), "x2": _find(table, x2, "x2"), "y": _find(table, y, "y")}
    label_column = chosen["y"] or _default_label_column(table, chosen)
    columns = _with_defaults(table, chosen | {"y": label_column})
    values = [_numbers(columns[key], key) for key in ("x", "x2")]
    keys, labels = _labels(table, label_column)
    negative, positive = _two_classes(label_column, labels, classes)
    signs: dict[Label | None, float] = {negative: -1.0, positive: 1.0}
    targets = np.array([signs.get(key, np.nan) for key in keys])
    wanted = np.array([key is None or key in signs for key in keys])
    offered = [key for key in labels if key not in signs][: MOST_LABELS - 2] + list(signs)
    selection = _select(
        table,
        list(columns.values()),
        [*values, targets],
        wanted,
        (labels[negative], labels[positive]),
        tuple(label for key, label in labels.items() if key in offered),
    )
    for key in (negative, positive):
        if signs[key] not in selection.targets:
            raise BadInput(
                f'No row of the class "{shorten(labels[key])}" has both of its numbers.', "classes"
            )
    return selection


def _default_label_column(table: Table, chosen: dict[str, Column | None]) -> Column:
    """The last, unless that plainly holds measurements and an earlier one holds a few labels."""
    filled = [c for c in table.columns if c.text.strip() and not c.is_index]
    free = [column for column in filled if column not in chosen.values()]
    if not free:
        return table.columns[-1]
    *earlier, last = free

    def kinds(column: Column) -> int:
        return len({_label(cell) for cell in set(column.cells()) if not is_missing(cell)})

    is_needed = sum(column.is_numeric for column in filled) < 3
    if not (last.is_numeric and kinds(last) > (2 if is_needed else MOST_LABELS)):
        return last
    few = [column for column in earlier if 2 <= kinds(column) <= min(10, table.row_count - 1)]
    return min(few, key=lambda column: (column.is_numeric, kinds(column)), default=last)


def _fold(name: str) -> str:
    """A name or label without the differences that people do not mean."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _find(table: Table, wanted: str | None, key: str) -> Column | None:
    if wanted is None:
        return None
    if wanted in table.names:  # A table may have both X and x.
        return table.columns[table.names.index(wanted)]
    by_name = {_fold(column.name): column for column in reversed(table.columns)}
    by_position = {str(position): column for position, column in enumerate(table.columns, 1)}
    if column := by_name.get(_fold(wanted)) or by_position.get(_fold(wanted)):
        return column
    nearest = difflib.get_close_matches(_fold(wanted)[:200], by_name, n=1, cutoff=0.5)
    hint = f' Did you mean "{shorten(by_name[nearest[0]].name)}"?' if nearest else ""
    raise BadInput(
        f'{key}: there is no column "{shorten(wanted)}".{hint} Give one of {_listed(table.names)}, '
        f"or a position from 1 to {len(table.columns)}.",
        key,
    )


def _with_defaults(table: Table, chosen: dict[str, Column | None]) -> dict[str, Column]:
    usable = [c for c in table.columns if c.is_numeric and not c.is_index]
    free = [column for column in usable if column not in chosen.values()]
    columns = {}
    for key, column in chosen.items():
        if column is None and not free:
            raise BadInput(
                f"No column of numbers is left for {key}. The columns are {_listed(table.names)}; "
                f"those with numbers, row names apart: {_listed([c.name for c in usable])}."
                + _obstacle(table),
                key,
            )
        columns[key] = column or free.pop(-1 if key == "y" else 0)
    return columns


def _obstacle(table: Table) -> str:
    """A sentence on what most likely keeps numbers from being read."""
    tops = [(c, c.cells()[0]) for c in table.columns if not c.is_index]
    if len(table.columns) == len(tops) == 1:
        column, cell = tops[0]
        return (
            f' All of {column.place(0)} is one value, "{shorten(cell)}". '
            "Give each variable a column of its own."
        )
    for column, cell in tops:
        if not column.is_numeric and any(map(str.isdigit, cell)) and not read_number(cell):
            return f" On {column.place(0)}, {_fault(column, cell)}. Write numbers with no units."
    return ""


def _numbers(column: Column, key: str) -> Floats:
    try:
        values = column.values
    except BadInput as error:
        raise BadInput(f"{key}: {error}", key) from None
    if not column.is_numeric or np.isnan(values).all():
        row = int(np.argmax(np.isnan(values)))
        raise BadInput(
            f'{key}: "{shorten(column.name)}" is not a column of numbers '
            f"({column.place(row)}: {_fault(column, column.cells()[row])}).",
            key,
        )
    return values


Label = float | str  # What is left of a label once 1, 1.0 and +1, or Yes and yes, are the same.


def _label(cell: str) -> Label:
    number = read_number(cell)
    return _fold(cell) if number is None else number.value() + 0.0  # -0 is 0.


def _labels(table: Table, column: Column) -> tuple[list[Label | None], dict[Label, str]]:
    """Each row's label, None where it is missing, and the distinct labels in order, as text."""
    cells = column.cells()
    if table.faults:
        lines = column.lines.tolist()
        cells = ["" if at in table.faults else cell for at, cell in zip(lines, cells, strict=True)]
    distinct = dict.fromkeys(cells)
    # These mark a missing number, but are fair labels: + and -, or none, mild and severe.
    fair = ["-"] if "+" in distinct else []
    fair += [] if column.is_numeric else ["none", "nil"]
    keys = {cell: _label(cell) for cell in distinct if cell.lower() in fair or not is_missing(cell)}
    labels: dict[Label, str] = {}
    for cell, key in keys.items():
        text = repr(key).removesuffix(".0") if isinstance(key, float) else " ".join(cell.split())
        labels.setdefault(key, text)
    ordered = sorted(labels, key=lambda key: (isinstance(key, str), key))
    return [keys.get(cell) for cell in cells], {key: labels[key] for key in ordered}


def _two_classes(
    column: Column, labels: dict[Label, str], classes: tuple[str, str] | None
) -> tuple[Label, Label]:
    name, on_offer = shorten(column.name), _listed(list(labels.values()))
    if len(labels) < 2:
        raise BadInput(
            f'y: two classes are needed, but the labels in "{name}" are: {on_offer}.', "y"
        )
    if classes is None:
        if len(labels) > MOST_LABELS:
            raise BadInput(
                f'y: "{name}" has {len(labels):,} different values, too many to be classes. '
                "Choose the column of labels, or name two classes.",
                "y",
            )
        negative, positive, *_ = labels
        return negative, positive
    for label in classes:
        if _label(label.strip()) not in labels:
            raise BadInput(
                f'classes: "{name}" has no class "{shorten(label)}". Give two of {on_offer}.',
                "classes",
            )
    negative, positive = (_label(label.strip()) for label in classes)
    if negative == positive:
        raise BadInput(f"classes: give two different classes out of {on_offer}.", "classes")
    return negative, positive


def _select(
    table: Table,
    columns: list[Column],
    values: list[Floats],
    wanted: Flags,
    classes: tuple[str, str] | None,
    labels: tuple[str, ...],
) -> Selection:
    """Keep the wanted rows that have all their values. The last column is the target."""
    grid = np.column_stack(values)
    lines = columns[0].lines
    usable = ~np.isnan(grid).any(axis=1) & ~np.isin(lines, list(table.faults))
    skipped = np.flatnonzero(wanted & ~usable)
    cells = [column.cells() for column in columns] if len(skipped) else []
    reasons = []
    for row in skipped[:MOST_REASONS].tolist():
        at = int(np.argmax(np.isnan(grid[row])))
        fault = table.faults.get(int(lines[row])) or _fault(columns[at], cells[at][row])
        reasons.append(f"{columns[at].place(row)}: {fault}")
    if not usable.any():
        names = [column.name for column in columns]
        raise BadInput(f"No row has a value in each of {_listed(names)} ({reasons[0]}).", "y")
    return Selection(
        features=grid[usable, :-1],
        targets=grid[usable, -1],
        feature_names=tuple(column.name for column in columns[:-1]),
        target_name=columns[-1].name,
        classes=classes,
        labels=labels,
        skipped=len(skipped),
        reasons=tuple(reasons),
    )


def _fault(column: Column, cell: str) -> str:
    name = shorten(column.name)
    if is_missing(cell):
        return f"{name} is missing"
    if read_number(cell):
        return f"{name} is larger than {MAX_VALUE:g} in size"
    return f'{name} is "{shorten(cell)}", which is not a number'


def _listed(names: Sequence[str]) -> str:
    listed = ", ".join(shorten(name) for name in names[:12]) or "none"
    return listed + (", …" if len(names) > 12 else "")
