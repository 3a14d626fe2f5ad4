"""What passes between the teacher's process and the web server's. Nothing that comes back is an order."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from shaketable.classroom.limits import Limits
from shaketable.classroom.polls import Answer, Poll, Question
from shaketable.present.values import ResultTable


@dataclass(frozen=True)
class Opening:
    """The server's first message. It answers with its port, or with an error.

    Attributes:
        host: The address to listen at.
        ports: The first that is free is used.
        code: What every request must carry.
        runs: The folder for the groups' runs.
        scratch: The folder for uploads, which the server deletes.
    """

    host: str
    ports: tuple[int, ...]
    code: str
    runs: Path
    scratch: Path
    limits: Limits


@dataclass(frozen=True)
class Lock:
    """Take no more predictions."""


@dataclass(frozen=True)
class Remove:
    """Send a pupil away, with their predictions, and bar the nickname."""

    nickname: str


@dataclass(frozen=True)
class Sight:
    """For Watch, as JSON: a ``scene`` begins a run, and ``samples`` carry it on."""

    kind: Literal["scene", "samples"]
    data: str


Order = Question | Lock | Answer | Remove | Sight | ResultTable  # the table is a contest's standings


@dataclass(frozen=True)
class Measured:
    """A group's run, with what it shows: as a table, as short ``lines``, and with ``notes`` on trusting it."""

    group: str
    run: Path
    table: ResultTable
    lines: tuple[str, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Overview:
    """The class as the teacher sees it.

    Attributes:
        pupils: Each nickname with its group, or "".
        polls: The questions so far.
        measured: The groups' runs so far.
        reading: How many uploads are being read, or wait for it.
        reached: Whether any other device has got through, with or without the code.
        address_lost: Whether this computer has left the network since the class was invited.
    """

    pupils: Mapping[str, str] = field(default_factory=dict)
    polls: tuple[Poll, ...] = ()
    measured: tuple[Measured, ...] = ()
    reading: int = 0
    reached: bool = False
    address_lost: bool = False

    @property
    def poll(self) -> Poll | None:
        """The latest question."""
        return self.polls[-1] if self.polls else None
