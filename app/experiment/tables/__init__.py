"""Reading the tables that people bring.

`text` and `workbook` cut a file into rows of cells, `header` and `body` find the table among
those rows, `cells` and `column` read its numbers, and `selection` picks what a lab needs.
"""

from descentlab.app.experiment.tables.limits import MAX_BYTES, MAX_ROWS
from descentlab.app.experiment.tables.selection import Selection, select_classes, select_regression
from descentlab.app.experiment.tables.table import Table, read_table

__all__ = [
    "MAX_BYTES",
    "MAX_ROWS",
    "Selection",
    "Table",
    "read_table",
    "select_classes",
    "select_regression",
]
