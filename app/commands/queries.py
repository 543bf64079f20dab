"""The QUERY and --data arguments, which several verbs share."""

import argparse
from pathlib import Path
from typing import TypeAlias

from descentlab.app.experiment.links import Query, read_link
from descentlab.app.experiment.run import Bench
from descentlab.app.experiment.settings import SETTINGS
from descentlab.app.experiment.setups import with_file
from descentlab.app.experiment.tables import MAX_BYTES, read_table

Verbs: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def verb_with_query(verbs: Verbs, name: str, help: str) -> argparse.ArgumentParser:
    keys = (f"  {key:10} {s.help}: {s.kind.accepts}" for key, s in SETTINGS.items())
    verb = verbs.add_parser(
        name,
        help=help,
        description=help,
        epilog="keys:\n" + "\n".join(keys),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    verb.add_argument("query", nargs="?", default="", help="lr=0.03&batch=4, or a whole link")
    verb.add_argument("--data", type=Path, metavar="FILE", help="CSV, TSV, text or xlsx")
    return verb


def experiment(args: argparse.Namespace) -> tuple[Query, Bench]:
    query = read_link(args.query)
    if args.data is None:
        return query, Bench()
    with args.data.open("rb") as file:
        table = read_table(file.read(MAX_BYTES + 1))
    return with_file(query), Bench(table)
