"""descentlab serve"""

import argparse

from descentlab.app.commands.queries import Verbs


def declare(verbs: Verbs) -> None:
    verb = verbs.add_parser("serve", help="serve the lab")
    verb.set_defaults(act=act)


def act(args: argparse.Namespace) -> None:
    raise NotImplementedError
