"""descentlab roster"""

import argparse
import csv
import io
import re
import sys
from pathlib import Path

from descentlab.app.commands.queries import Verbs, experiment, verb_with_query
from descentlab.app.experiment.class_list import read_class_list
from descentlab.app.experiment.errors import BadInput
from descentlab.app.experiment.roster import Cell, roster
from descentlab.app.experiment.tables import MAX_BYTES

LOCAL = "http://localhost:5006/app"
ADDRESS = re.compile(r"https?://[^\s?#]+", re.IGNORECASE)


def declare(verbs: Verbs) -> None:
    verb = verb_with_query(verbs, "roster", "give each student a seeded link and its answer")
    verb.add_argument(
        "--students",
        type=Path,
        required=True,
        metavar="FILE",
        help="one name a line, or CSV or xlsx with a header",
    )
    verb.add_argument("-o", "--output", type=Path, metavar="FILE", help="the CSV file to write")
    verb.add_argument(
        "--url", metavar="BASE", help=f"the lab's address (default: the query's own, or {LOCAL})"
    )
    verb.set_defaults(act=act)


def act(args: argparse.Namespace) -> None:
    if args.output:
        require_safe_output(args.output, args.students, args.data)
    with args.students.open("rb") as file:
        class_list = read_class_list(file.read(MAX_BYTES + 1))
    found = roster(*experiment(args), class_list, address(args))
    text = io.StringIO()
    rows = (map(for_spreadsheet, row) for row in [found.header, *found.rows])
    csv.writer(text, lineterminator="\n").writerows(rows)
    if args.output:  # Without the byte-order mark, Excel garbles accented names.
        args.output.write_text(text.getvalue(), encoding="utf-8-sig")
    else:
        print(text.getvalue(), end="")
    print(*found.notes, sep="\n", file=sys.stderr)


def require_safe_output(output: Path, *inputs: Path | None) -> None:
    if output.exists() and any(given and output.samefile(given) for given in inputs):
        raise BadInput(f"-o {output} would overwrite a file that is being read. Give another name.")
    if output.suffix.lower() in (".xlsx", ".xls"):
        raise BadInput("The roster is written as CSV: give -o a name that ends in .csv.")


def address(args: argparse.Namespace) -> str:
    if args.url is None:
        pasted = ADDRESS.match(args.query.strip())
        return pasted[0] if pasted else LOCAL
    if not ADDRESS.fullmatch(base := str(args.url).strip().removesuffix("?")):
        raise BadInput(f"--url must be an address with no query, such as {LOCAL}.")
    return base


def for_spreadsheet(cell: Cell) -> Cell:
    """A spreadsheet would run text such as =1+1 as a formula. Numbers are left as they are."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@")) else cell
