"""descentlab serve: `panel serve app`, set up for a class."""

import argparse
import os
import socket
import sys
from pathlib import Path

from descentlab.app.commands.queries import Verbs
from descentlab.app.experiment.errors import BadInput
from descentlab.app.experiment.lessons import load_lessons

APP = Path(__file__).parents[1]
VIRTUAL_INTERFACES = ("docker", "br-", "veth", "virbr", "vmnet", "vboxnet", "utun", "tun")


def declare(verbs: Verbs) -> None:
    verb = verbs.add_parser("serve", help="serve the lab", description="Serve the lab.")
    add = verb.add_argument
    add("--port", type=int, default=5006, help="default 5006")
    add("--address", default="127.0.0.1", help="where to listen (default: this machine only)")
    add("--room", dest="address", action="store_const", const="0.0.0.0", help="admit other devices")
    add("--host", action="append", default=[], metavar="NAME[:PORT]", help="a proxy's public name")
    add("--prefix", default="", help="serve under this path")
    add("--workers", type=int, default=1, help="processes to run (not on Windows; default 1)")
    add("--visitors", type=int, help="the most that each worker admits (default 500)")
    add("--lessons", type=Path, metavar="DIR", help="a folder of your own lessons")
    verb.set_defaults(act=act)


def act(args: argparse.Namespace) -> None:
    from panel.command import main as panel

    from descentlab.app.page.sharing import is_local

    require_usable(args)
    if args.lessons:
        load_lessons(args.lessons)  # Report a faulty file now, not in front of the class.
        os.environ["DESCENTLAB_LESSONS"] = str(args.lessons.resolve())
    if args.visitors:
        os.environ["DESCENTLAB_VISITORS"] = str(args.visitors)
    everywhere = args.address in ("0.0.0.0", "::", "")
    room = room_addresses() if everywhere else [] if is_local(args.address) else [args.address]
    here = ["localhost", "127.0.0.1"] if everywhere else [] if room else ["localhost", args.address]
    if everywhere or room:
        os.environ["DESCENTLAB_ROOM"] = "on"
    origins = [*args.host, *(f"{bracketed(name)}:{args.port}" for name in (*room, *here))]
    # In this order, because the Share dialog offers the first that other devices can reach.
    os.environ["BOKEH_ALLOW_WS_ORIGIN"] = ",".join(o for o in origins if "[" not in o)
    prefix = "".join(f"/{part}" for part in args.prefix.split("/") if part)
    print(f"Descent Lab: open http://{bracketed((here or room)[0])}:{args.port}{prefix}/app")
    for name in room if everywhere else []:
        print(f"Students open http://{name}:{args.port}{prefix}/app")
    if not (everywhere or room or args.host):
        print("Only this machine can reach it. Add --room to admit other devices.")
    print("Press Ctrl+C to stop.", flush=True)
    sys.argv = [  # Panel's command reads its arguments from here.
        *("panel", "serve", str(APP), "--liveness"),
        *(f"--port={args.port}", f"--address={args.address}", f"--prefix={prefix}"),
        f"--num-procs={args.workers}",
        "--log-level=error",  # Warnings quote the links that students open, with their data.
        "--session-token-expiration=3600",  # A phone on a crowded network may be slow to load.
    ]
    panel()


def require_usable(args: argparse.Namespace) -> None:
    if not 1 <= args.port <= 65535:
        raise BadInput("--port must be from 1 to 65535.")
    if args.workers < 1 or (args.visitors is not None and args.visitors < 1):
        raise BadInput("--workers and --visitors must be 1 or more.")
    family = socket.AF_INET6 if ":" in args.address else socket.AF_INET
    try:
        socket.create_server((args.address, args.port), family=family).close()
    except OSError as error:
        where = f"{args.address}, port {args.port}"
        raise BadInput(f"Cannot listen on {where}: {error.strerror}. Try --port.") from None


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def room_addresses() -> list[str]:
    """This machine's addresses on the networks that it has joined, the likeliest first."""
    import psutil

    up = {name for name, status in psutil.net_if_stats().items() if status.isup}
    found = [
        (name.lower().startswith(VIRTUAL_INTERFACES), entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == socket.AF_INET
        if not entry.address.startswith(("127.", "169.254."))
    ]
    return [address for _, address in sorted(found, key=lambda pair: pair[0])]
