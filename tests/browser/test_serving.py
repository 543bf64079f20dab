"""Each documented way to start the lab lets in whom it should, and nobody else."""

import re
import signal
import urllib.request

import psutil
import pytest

from .conftest import ROOM
from .hosting import drawn, open_share, set_rate, shared_link

LESSON = """
version = 1
title = "Our own lesson"
summary = "From a lecturer's folder."

[[step]]
title = "Too fast"
text = "Try a rate that is too large."
query = "lr=0.04"

[[step.expect]]
verdict = "diverging"
"""
OPEN_SOCKET = """address => new Promise(resolve => {
    const socket = new WebSocket(address, ["bokeh", "token"]);
    socket.onclose = resolve;
})"""


def listening(server):
    connections = psutil.Process(server.process.pid).net_connections()
    return {each.laddr.ip for each in connections if each.status == psutil.CONN_LISTEN}


def from_room(server):
    return server.url.replace("localhost", ROOM)


def assert_refused(page, server, origin):
    """A page of that origin knocks, and the server logs that it turned that origin away."""
    page.goto(f"{origin}/static/extensions/descentlab/icon.svg")
    page.evaluate(OPEN_SOCKET, server.url.replace("http", "ws") + "/ws")
    assert f"Refusing websocket connection from Origin '{origin}'" in server.log.read_text()


def assert_stops_cleanly(server, how):
    parent = psutil.Process(server.process.pid)
    workers = parent.children()
    for process in [parent, *workers] if how == signal.SIGINT else [parent]:  # As a terminal does.
        process.send_signal(how)
    try:
        assert server.process.wait(30) == 0
    finally:
        left = [worker for worker in workers if worker.is_running()]
        for worker in left:
            worker.kill()
    assert not left
    assert not re.search("Traceback|ERROR", server.log.read_text())


def test_by_default_only_this_machine_is_served(server, new_page):
    assert listening(server) == {"127.0.0.1"}
    assert f"open {server.url}\nOnly this machine" in server.log.read_text()
    page = new_page()
    page.goto(f"http://127.0.0.1:{server.port}/")
    drawn(page)
    dialog = open_share(page)
    assert "descentlab serve --room" in dialog.inner_text()
    assert not dialog.get_by_role("img", name="QR code").count()


def test_a_foreign_origin_is_refused(server, new_page):
    assert_refused(new_page(), server, f"http://{ROOM}:{server.port}")


@pytest.mark.parametrize("path", ["admin", "app/admin"])
def test_there_is_no_admin_page(server, new_page, path):
    assert new_page().request.get(f"http://127.0.0.1:{server.port}/{path}").status == 404


def test_room_admits_other_devices_and_shares_their_address(start_server, server, new_page):
    room = start_server("descentlab", "serve", "--room")
    assert listening(room) == {"0.0.0.0"}
    page = new_page()
    page.goto(from_room(room) + "?lr=0.02")
    drawn(page)
    assert shared_link(open_share(page)) == from_room(room) + "?lr=0.02"

    page.goto(room.url + "?lr=0.02")
    drawn(page)
    # A machine on no network has no address to print, and shares its own.
    printed = [*re.findall(r"Students open (\S+)", room.log.read_text()), room.url]
    assert shared_link(open_share(page)) == printed[0] + "?lr=0.02"

    assert_refused(page, room, f"http://{ROOM}:{server.port}")  # Another site, on another port.
    assert_stops_cleanly(room, signal.SIGTERM)


def test_workers_with_a_host_a_prefix_and_lessons(start_server, new_page, tmp_path):
    (tmp_path / "01-ours.toml").write_text(LESSON)
    server = start_server(
        *("descentlab", "serve", "--workers", "2", "--address", "127.0.0.1"),
        *("--host", ROOM + ":{port}", "--prefix", "ml/lab/", "--lessons", str(tmp_path)),
        prefix="/ml/lab",
    )
    try:
        assert len(psutil.Process(server.process.pid).children()) == 2
        student, lecturer = new_page(), new_page()
        student.goto(from_room(server) + "?lesson=ours")
        lecturer.goto(server.url)
        assert drawn(student) == "diverging"
        assert "Try a rate that is too large." in student.locator("#lesson").inner_text()
        drawn(lecturer)
        assert set_rate(lecturer, "0.04") == "diverging"
        dialog = open_share(lecturer)
        assert shared_link(dialog) == from_room(server) + "?lr=0.04"
        assert dialog.get_by_role("img", name="QR code").is_visible()
    finally:
        assert_stops_cleanly(server, signal.SIGTERM)


def test_ctrl_c_stops_every_worker(start_server):
    server = start_server("descentlab", "serve", "--workers", "2")
    assert_stops_cleanly(server, signal.SIGINT)


def test_plain_panel_serve_admits_only_localhost(start_server, new_page):
    server, page = start_server("panel", "serve", "app"), new_page()
    page.goto(server.url)
    drawn(page)
    assert set_rate(page, "0.04") == "diverging"
    assert_refused(page, server, f"http://{ROOM}:{server.port}")


def test_panel_serve_admits_the_room_when_it_is_named(start_server, new_page):
    server = start_server(
        *("panel", "serve", "app", "--address", "127.0.0.1"),
        *("--allow-websocket-origin", ROOM + ":{port}"),
        *("--allow-websocket-origin", "localhost:{port}"),
    )
    page = new_page()
    for address in (from_room(server), server.url):
        page.goto(address)
        drawn(page)
    assert shared_link(open_share(page)) == from_room(server)


def test_with_two_workers_the_page_asks_no_other_host(start_server, new_page):
    env = {"BOKEH_RESOURCES": "cdn"}  # Bokeh's own default, which the lab must overrule.
    server = start_server("descentlab", "serve", "--workers", "2", env=env)
    page, asked = new_page(), []

    def refuse(route):
        asked.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(f"http://localhost:{server.port}/"), refuse)
    # The page comes from one worker and its socket reaches another, as for half of all visits.
    html = urllib.request.urlopen(server.url).read()
    server.stop()
    server.start()
    page.route(server.url, lambda route: route.fulfill(body=html, content_type="text/html"))
    page.context.grant_permissions(["local-network-access"])
    page.goto(server.url)
    assert asked == []  # Before waiting for plots, which could not come without Bokeh.
    drawn(page)
    assert asked == []
