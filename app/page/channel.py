"""The one Panel component: it carries a visitor's requests to Python, and the answers back.

It uses messages, not parameters, because Panel waits 50 ms before acting on a parameter.
"""

import logging
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from threading import Event
from time import thread_time
from typing import Any

from bokeh.document import Document
from panel.custom import JSComponent

from descentlab.app.experiment.errors import BadInput
from descentlab.app.page.visitor import Answer, Visitor
from descentlab.assets import ASSETS
from descentlab.core.interrupts import Interrupted, ShouldStop, interrupted_when

QUICK = 0.04  # Seconds of computing for which one request may keep others waiting.
SLOW_LANE = ThreadPoolExecutor(max_workers=2, thread_name_prefix="slow-lane")
log = logging.getLogger(__name__)


def attempt(visitor: Visitor, request: Any, should_stop: ShouldStop) -> Answer | None:
    """The answer, or None if it was interrupted. A fault becomes a message."""
    try:
        if not all(isinstance(value, str) for value in request.values()):
            raise BadInput("The page sent a request that the lab does not know.")
        with interrupted_when(should_stop):
            return None if should_stop(0) else visitor.answer(request)
    except Interrupted:
        return None
    except BadInput as error:
        return Answer({"error": str(error)})
    except Exception as error:
        # Where it happened, but not its message, which could quote a visitor's file.
        log.error(
            "%s in an update",
            type(error).__name__,
            exc_info=(Exception, Exception(), error.__traceback__),
        )
        return Answer({"error": "The lab could not draw that. Try other settings."})


class Channel(JSComponent):
    _esm = (ASSETS / "js" / "bridge.js").read_text(encoding="utf-8")

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._visitor = Visitor()
        self._superseded = Event()

    def _handle_msg(self, data: Any) -> None:
        if not isinstance(data, dict):
            return
        self.abandon()
        deadline = thread_time() + QUICK
        answer = attempt(self._visitor, data, lambda ahead: thread_time() + ahead > deadline)
        if answer:
            self._reply(data, answer)
        else:
            self._start_slowly(data)

    def abandon(self) -> None:
        """Drop any work that is under way."""
        self._superseded.set()

    def _start_slowly(self, request: dict[str, str]) -> None:
        superseded = self._superseded = Event()
        self._send_msg({"id": request.get("id"), "working": True})

        def deliver(answer: Answer | None) -> None:
            if answer and not superseded.is_set():
                self._reply(request, answer)

        def finished(job: Future[Answer | None]) -> None:
            if not superseded.is_set():
                self._document.add_next_tick_callback(partial(deliver, job.result()))

        work = partial(attempt, self._visitor, request, lambda ahead: superseded.is_set())
        SLOW_LANE.submit(work).add_done_callback(finished)

    def _reply(self, request: dict[str, Any], answer: Answer) -> None:
        self._send_msg({"id": str(request.get("id")), "json": self._visitor.commit(answer)})
