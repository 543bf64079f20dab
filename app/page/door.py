"""Lets a visitor in, if there is room."""

import os
from typing import Any

from bokeh.document import Document

from descentlab.app.page.channel import Channel
from descentlab.app.page.shell import served_links

MOST_VISITORS = 500  # For each worker process.
inside: dict[str, Channel] = {}


def admit(document: Document) -> None:
    document.title = "Descent Lab"
    is_full = len(inside) >= int(os.environ.get("DESCENTLAB_VISITORS", MOST_VISITORS))
    document.template_variables.update(served_links(), full=is_full)
    if is_full:
        return
    # The page says for itself that the connection is lost, and mends it: assets/js/channel.js.
    document.config.update(reconnect_session=False, notify_connection_status=False)
    channel = Channel(document)
    channel.server_doc(document, location=False)
    assert document.session_context is not None
    inside[document.session_context.id] = channel
    document.on_session_destroyed(leave)


def leave(context: Any) -> None:
    inside.pop(context.id).abandon()
