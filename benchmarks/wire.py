"""What a browser says to a Bokeh server, cheaply enough to stand in for hundreds of them."""

import asyncio
import gzip
import json
import re
from itertools import count
from typing import Any
from urllib.parse import urljoin, urlsplit

from tornado.httpclient import HTTPRequest
from tornado.websocket import WebSocketClientConnection, websocket_connect

CONNECTIONS = 6  # As many as a browser opens to one host.


class Downloads:
    """Kept-alive connections. Tornado's own client would open a new one for every file."""

    def __init__(self, page: str) -> None:
        self.page, self.port = page, urlsplit(page).port
        self.idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []
        self.turn = asyncio.Semaphore(CONNECTIONS)

    async def text(self, address: str) -> str:
        head, body = await self.get(address)
        return (gzip.decompress(body) if b"content-encoding: gzip" in head else body).decode()

    async def get_all(self, addresses: list[str]) -> None:
        own = (address for address in dict.fromkeys(addresses) if not urlsplit(address).netloc)
        await asyncio.gather(*map(self.get, own))

    async def get(self, address: str) -> tuple[bytes, bytes]:
        path = urljoin(urlsplit(self.page).path, address)
        headers = f"Host: localhost:{self.port}\r\nAccept-Encoding: gzip\r\n"
        async with self.turn:
            pair = self.idle.pop() if self.idle else await self.connect()
            reader, writer = pair
            try:
                writer.write(f"GET {path} HTTP/1.1\r\n{headers}\r\n".encode())
                head = (await reader.readuntil(b"\r\n\r\n")).lower()
                if head.split()[1] != b"200":
                    raise ConnectionError(f"{path} gave status {head.split()[1].decode()}.")
                return head, await read_body(reader, head)
            finally:
                self.idle.append(pair)

    async def connect(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        return await asyncio.open_connection("127.0.0.1", self.port, limit=2**22)

    def close(self) -> None:
        for _, writer in self.idle:
            writer.close()


async def read_body(reader: asyncio.StreamReader, head: bytes) -> bytes:
    if length := re.search(rb"content-length: (\d+)", head):
        return await reader.readexactly(int(length[1]))
    chunks = []
    while size := int(await reader.readline(), 16):
        chunks.append((await reader.readexactly(size + 2))[:-2])
    await reader.readline()
    return b"".join(chunks)


class Tab:
    """One visit with an empty cache: the page, its files, its websocket and its document."""

    def __init__(self, url: str) -> None:
        self.url, self.downloads = url, Downloads(url)
        self.socket: WebSocketClientConnection | None = None
        self.frames: list[str | bytes] = []
        self.messages: asyncio.Queue[tuple[str, str]] = asyncio.Queue()
        self.ids = count()

    async def open(self, with_files: bool) -> str:
        """The Bokeh document, as JSON."""
        page = await self.downloads.text("")
        if not (token := re.search(r'"token":\s*"([^"]+)"', page)):
            raise ConnectionRefusedError("The server is full.")
        if with_files:
            await self.downloads.get_all(re.findall(r'(?:src|href)="([^"]*static/[^"]+)"', page))
        origin = {"Origin": urljoin(self.url, "/").rstrip("/")}
        request = HTTPRequest(f"ws{self.url.removeprefix('http')}/ws", headers=origin)
        self.socket = await websocket_connect(
            request,
            subprotocols=["bokeh", token[1]],
            on_message_callback=self.assemble,
            max_message_size=2**28,
        )
        assert self.socket.protocol is not None
        self.socket.protocol.set_nodelay(True)
        await self.receive("ACK")
        self.send("PULL-DOC-REQ", {})
        document = await self.receive("PULL-DOC-REPLY")
        if with_files:
            await self.downloads.get_all(re.findall(r'"url":\s*"([^"]+)"', document))
        self.send_event("document_ready")
        return document

    def send(self, kind: str, content: Any) -> None:
        assert self.socket is not None
        for frame in ({"msgid": str(next(self.ids)), "msgtype": kind}, {}, content):
            self.socket.write_message(json.dumps(frame))

    def send_event(self, name: str, **values: Any) -> None:
        data = {"type": "event", "name": name, "values": as_map(values)}
        event = {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": data}
        self.send("PATCH-DOC", {"events": [event]})

    async def receive(self, kind: str) -> str:
        """The content of the next message of this kind."""
        while True:
            found, content = await self.messages.get()
            if found in ("ERROR", "CLOSED"):
                raise ConnectionError(f"The websocket said {found}.")
            if found == kind:
                return content

    def assemble(self, frame: str | bytes | None) -> None:
        """A message is a header, metadata, content, and two more frames for each buffer."""
        if frame is None:
            self.messages.put_nowait(("CLOSED", ""))
            return
        self.frames.append(frame)
        header = json.loads(self.frames[0])
        if len(self.frames) == 3 + 2 * header.get("num_buffers", 0):
            self.messages.put_nowait((header["msgtype"], str(self.frames[2])))
            self.frames = []

    def close(self) -> None:
        self.downloads.close()
        if self.socket:
            self.socket.close()


def as_map(values: dict[str, Any]) -> dict[str, Any]:
    return {"type": "map", "entries": list(values.items())}
