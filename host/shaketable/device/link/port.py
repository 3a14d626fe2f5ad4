"""What a conversation needs from a port."""

from typing import Protocol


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
