"""What the tests of serving, embedding and replicas share."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

from .conftest import ROOM, ROOT, free_port
from .driver import SETTLED


def drawn(frame):
    """Wait for the lab in a page or frame, and return the kind of its verdict."""
    # By the clock, since a frame that is out of sight gets no animation callbacks.
    frame.wait_for_function("state => document.querySelector(state)", arg=SETTLED, polling=50)
    assert frame.locator("#main canvas").count()
    return frame.locator("#verdict").get_attribute("data-kind")


def set_rate(frame, rate):
    box = frame.locator(".slider", has_text="Learning rate").locator("input.exact")
    box.fill(rate)
    box.press("Enter")
    return drawn(frame)


def open_share(page):
    page.get_by_role("button", name="Share").click()
    dialog = page.get_by_role("dialog", name="Share")
    dialog.wait_for()
    return dialog


def shared_link(dialog):
    return dialog.get_by_label("Link", exact=True).input_value()


@contextmanager
def nginx(folder, first, second):
    """deploy/nginx.conf before two servers, with only its addresses and folder changed."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if not program:  # A lecturer's laptop need not have it. CI must.
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("This test needs nginx: apt install nginx, or brew install nginx.")
    port, config = free_port(), (ROOT / "deploy" / "nginx.conf").read_text()
    for theirs, ours in {
        " /tmp/": f" {folder}/",
        "lab1:5006": f"127.0.0.1:{first.port}",
        "lab2:5006": f"127.0.0.1:{second.port}",
        "listen 8080": f"listen 127.0.0.1:{port}",
    }.items():
        assert theirs in config
        config = config.replace(theirs, ours)
    (folder / "nginx.conf").write_text(config)
    with (folder / "nginx.log").open("a") as log:
        command = [program, "-c", folder / "nginx.conf", "-e", "stderr", "-g", "daemon off;"]
        process = subprocess.Popen(command, stdout=log, stderr=log)
    try:
        for _ in range(200):
            assert process.poll() is None, (folder / "nginx.log").read_text()
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        yield f"http://{ROOM}:{port}"
    finally:
        process.terminate()
        process.wait()
