"""How far a fit has come. The caller hears of it often, and ends the fit by raising from its callback."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

# A search does not know how many steps it needs, so each one goes this part of the way to its stage's end.
_STRIDE = 0.12
_BETWEEN_REPORTS_S = 0.05


@dataclass
class _Listener:
    callback: Callable[[str, float], None]
    stage: str = ""
    done: float = 0.0
    until: float = 0.0
    told_s: float = 0.0

    def tell(self) -> None:
        self.told_s = time.monotonic()
        self.callback(self.stage, self.done)


_listener: ContextVar[_Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reported_to(callback: Callable[[str, float], None]) -> Iterator[None]:
    """Within this block, the stage's name and the fraction done go to ``callback``. The fraction never falls."""
    token = _listener.set(_Listener(callback))
    try:
        yield
    finally:
        _listener.reset(token)


def stage(name: str, start: float, until: float) -> None:
    """Begin a stage, which has this part of the whole."""
    if listener := _listener.get():
        listener.stage = name
        listener.done = max(listener.done, start)
        listener.until = max(listener.done, until)
        listener.tell()


def step() -> None:
    """A search has taken a step."""
    if listener := _listener.get():
        listener.done += _STRIDE * (listener.until - listener.done)
        listener.tell()


def still_working() -> None:
    """Give the caller a chance to end the fit."""
    if (listener := _listener.get()) and time.monotonic() > listener.told_s + _BETWEEN_REPORTS_S:
        listener.tell()
