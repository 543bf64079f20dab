"""Lets a caller abandon a long computation, without every function passing a flag along."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_should_stop: ContextVar[Callable[[], bool]] = ContextVar("should_stop", default=lambda: False)


class Interrupted(Exception):
    """The caller no longer wants the answer."""


@contextmanager
def interrupted_when(should_stop: Callable[[], bool]) -> Iterator[None]:
    token = _should_stop.set(should_stop)
    try:
        yield
    finally:
        _should_stop.reset(token)


def checkpoint() -> None:
    """Long loops call this on every turn."""
    if _should_stop.get()():
        raise Interrupted
