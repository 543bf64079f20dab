"""The `descentlab` command. A verb imports what is heavy only when it runs."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version

from descentlab.app.commands import check, export, roster, run, serve
from descentlab.app.experiment.errors import BadInput

VERBS = (serve, run, export, check, roster)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="descentlab", description="A lab for gradient descent.")
    top.add_argument("--version", action="version", version=version("descentlab"))
    verbs = top.add_subparsers(required=True, metavar="COMMAND")
    for verb in VERBS:
        verb.declare(verbs)
    return top


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):  # A Windows pipe cannot take η otherwise.
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    args = parser().parse_args(argv)
    try:
        args.act(args)
    except BadInput as error:
        print(f"descentlab: {error}", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"descentlab: {error.filename or 'error'}: {error.strerror}", file=sys.stderr)
        return 2
    return 0
