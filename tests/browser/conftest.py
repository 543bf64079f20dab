"""A real server and a real browser. These tests are never skipped."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from functools import cache
from pathlib import Path
from urllib.parse import urljoin

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from .driver import Lab
from .static_host import StaticHost

ROOT = Path(__file__).parents[2]
ROOM = "lab.room.test"  # The browser maps this name to loopback, where it stands in for the room.
CHROMIUMS = ("chromium-headless-shell", "chromium")  # The first opens a page in half the time.
# A test's page does not live long enough to repay an emulated GPU or an optimising compiler.
THRIFTY = (
    *("--disable-gpu", "--disable-software-rasterizer"),
    "--js-flags=--liftoff-only --no-maglev --no-turbofan --min-semi-space-size=32",
)

HOSTS = ["served", pytest.param("static", marks=pytest.mark.repeat)]
on_both_hosts = pytest.mark.parametrize("server", HOSTS, indirect=True)

expect.set_options(timeout=30_000)  # Only a failing test waits this long.


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """One of this environment's commands, such as `descentlab serve`, on a port of its own."""

    def __init__(self, folder, *command, prefix="", env=None):
        self.port = free_port()
        program = shutil.which(command[0], path=Path(sys.executable).parent)
        arguments = [part.format(port=self.port) for part in command[1:]]
        self.command = [program, *arguments, "--port", str(self.port)]
        self.url = f"http://localhost:{self.port}{prefix}/app"
        self.log = folder / f"server-{self.port}.log"
        self.env = os.environ | (env or {})
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, cwd=ROOT, env=self.env, stdout=log, stderr=subprocess.STDOUT
            )
        icon = self.url.removesuffix("app") + "static/extensions/descentlab/icon.svg"
        for _ in range(600):
            assert self.process.poll() is None, self.log.read_text()
            try:
                urllib.request.urlopen(icon, timeout=30).close()
                return
            except OSError:
                time.sleep(0.1)
        self.stop()
        raise TimeoutError(self.log.read_text())

    def stop(self):
        if self.process.poll() is None:
            for worker in psutil.Process(self.process.pid).children(recursive=True):
                worker.kill()
        self.process.kill()
        self.process.wait()


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("server"), "descentlab", "serve")
    yield running
    running.stop()


@pytest.fixture(scope="session")
def static(built_site):
    with StaticHost(built_site) as host:
        yield host


@pytest.fixture(scope="session")
def server(request):
    """The served lab or, in a module that is marked `on_both_hosts`, each host in turn."""
    return request.getfixturevalue(getattr(request, "param", "served"))


@pytest.fixture
def start_server(tmp_path):
    started = []

    def start(*command, **options):
        started.append(Server(tmp_path, *command, **options))
        return started[-1]

    yield start
    for running in started:
        running.stop()


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        found = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, CHROMIUMS)), None)
        rules = f"--host-resolver-rules=MAP {ROOM} 127.0.0.1"
        launched = playwright.chromium.launch(executable_path=found, args=[rules, *THRIFTY])
        yield launched
        launched.close()


@pytest.fixture
def new_page(browser):
    """Opens pages, and fails the test if any of them throws an error."""
    contexts, errors = [], []

    def open_page(width=1366, height=768, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error.stack))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def new_lab(new_page, server):
    """Loads a link in a browser that has never seen the lab."""
    return lambda query="", url=server.url, **options: Lab(new_page(**options), url).load(query)


@pytest.fixture(scope="session")
def reused_lab(browser):
    """One page for each host and size, since loading one takes longer than most tests."""

    @cache
    def load(url, width, height, **options):
        context = browser.new_context(viewport={"width": width, "height": height}, **options)
        lab = Lab(context.new_page(), url)
        lab.errors, lab.requests, lab.sent = [], [], []
        lab.page.on("pageerror", lambda error: lab.errors.append(error.stack))
        lab.page.on("request", lambda request: lab.requests.append(request.url))
        lab.page.on("websocket", lambda ws: ws.on("framesent", lambda sent: lab.sent.append(sent)))
        return lab.load()

    return load


def tidied(lab):
    """Each test starts with nothing open, and fails if the page throws or asks another host."""
    lab.page.evaluate(
        """() => {
          document.querySelectorAll("dialog").forEach((box) => box.close());
          document.querySelectorAll("details").forEach((group) => { group.open = false; });
          document.querySelector(".bar [aria-pressed=true]:not(#views *)")?.click();
          document.querySelector("#play.playing")?.click();
          document.querySelector("#second #swap")?.click();
          document.body.classList.remove("stepping");
          document.querySelector("#speed").value = "1";
          document.activeElement.blur();
          scrollTo(0, 0);
        }"""
    )
    lab.errors.clear()
    yield lab
    assert not lab.errors
    own = (urljoin(lab.url, "."), "data:", "blob:")
    assert not [url for url in lab.requests if not url.startswith(own)]


@pytest.fixture
def lab(reused_lab, server):
    yield from tidied(reused_lab(server.url, 1366, 768))


@pytest.fixture
def phone(reused_lab, server):
    yield from tidied(reused_lab(server.url, 390, 844, has_touch=True, is_mobile=True))
