"""What a conversation needs from a port."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol, runtime_checkable


class ReadingPort(Protocol):
    """A source of bytes with a clock of its own. ``name`` is what messages call it."""

    name: str

    def read(self) -> bytes:
        """Whatever has come, after waiting a few ticks at most."""

    def now(self) -> float:
        """The clock for time-outs, in seconds."""

    def close(self) -> None:
        """Give the port up. It never raises."""


class Port(ReadingPort, Protocol):
    """A port that can be written to as well."""

    def write(self, data: bytes) -> None:
        """Send bytes, or lose them: the protocol repeats what matters."""

    def next_baud(self) -> bool:
        """Change to the next rate worth trying, if there is one."""


@runtime_checkable
class _CanHurry(Protocol):
    hurry: bool


@contextmanager
def hurried(port: Port) -> Iterator[None]:
    """Within it, a port that saves CPU by waiting a few ticks in each read waits a tick at most."""
    if not isinstance(port, _CanHurry):
        yield
        return
    port.hurry = True
    try:
        yield
    finally:
        port.hurry = False
