"""The one Panel component: it carries a visitor's requests to Python, and the answers back.

It uses messages, not parameters, because Panel waits 50 ms before acting on a parameter.
"""

import logging
from functools import partial
from threading import Event
from time import perf_counter, thread_time
from typing import Any

from bokeh.document import Document
from panel.custom import JSComponent

from descentlab.app.experiment.errors import BadInput
from descentlab.app.page import lanes
from descentlab.app.page.memory import memory
from descentlab.app.page.visitor import Answer, Visitor
from descentlab.assets import ASSETS
from descentlab.core.interrupts import Interrupted, ShouldStop, interrupted_when

QUICK = 0.04  # Seconds of computing for which one request may keep others waiting.
log = logging.getLogger(__name__)

Request = dict[str, str]


def attempt(visitor: Visitor, request: Request, should_stop: ShouldStop) -> Answer | None:
    """The answer, or None if it was interrupted. A fault becomes a message."""
    try:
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


def past_quick() -> ShouldStop:
    """It is CPU time that counts. The wall clock is much cheaper to read, so it is asked first."""
    wall, cpu = perf_counter() + QUICK, thread_time() + QUICK
    return lambda ahead: perf_counter() + ahead > wall and thread_time() + ahead > cpu


class Channel(JSComponent):
    _esm = (ASSETS / "js" / "bridge.js").read_text(encoding="utf-8")

    def __init__(self, document: Document) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._document = document
        self._visitor = Visitor()
        self._superseded = Event()

    def close(self) -> None:
        """The visitor has gone: drop their work and their data."""
        self._superseded.set()
        memory.release(self._visitor)

    def _handle_msg(self, data: Any) -> None:
        if not isinstance(data, dict):
            return
        self._superseded.set()
        try:
            if not all(isinstance(value, str) for value in data.values()):
                raise BadInput("The page sent a request that the lab does not know.")
            memory.expect(self._visitor, data.get("file", ""))
        except BadInput as error:
            self._reply(data, Answer({"error": str(error)}))
            return
        if answer := self._answer_quickly(data):
            self._reply(data, answer)
        else:
            self._start_slowly(data)

    def _answer_quickly(self, request: Request) -> Answer | None:
        if request.get("kind") == "fix":  # It takes several runs, and can wait.
            return None
        return attempt(self._visitor, request, past_quick())

    def _start_slowly(self, request: Request) -> None:
        superseded = self._superseded = Event()
        is_fix = request.get("kind") == "fix"
        self._send_msg({"id": request.get("id"), "working": True})

        def work() -> None:
            if superseded.is_set():
                return
            with lanes.taking_turns(superseded) as should_stop:
                answer = attempt(self._visitor, request, should_stop)
            memory.note_problems(self._visitor)  # Work that is dropped may have built some too.
            if answer and not superseded.is_set():
                self._document.add_next_tick_callback(partial(deliver, answer))

        def deliver(answer: Answer) -> None:
            # This runs under the document's lock, as requests do, so none can come in between.
            if not superseded.is_set():
                self._reply(request, answer)

        (lanes.FIXES if is_fix else lanes.RUNS).submit(work)

    def _reply(self, request: dict[str, Any], answer: Answer) -> None:
        answer.reply["crowded"] = lanes.is_crowded_with(id(self))
        try:
            text = memory.commit(self._visitor, answer)
        except BadInput as error:
            text = self._visitor.commit(Answer({"error": str(error)}))
        memory.note_problems(self._visitor)
        self._send_msg({"id": str(request.get("id")), "json": text})
