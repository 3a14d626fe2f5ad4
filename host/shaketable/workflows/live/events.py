"""All that a live session tells its listeners."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from shaketable.analysis.run_traces import RunTraces
from shaketable.bench.process.messages import SineState
from shaketable.rig import Rig


@dataclass(frozen=True)
class RigChanged:
    """Another rig is in use, or the same one with an edit."""

    rig: Rig


@dataclass(frozen=True)
class Connected:
    """The rig has been made ready with no job, ahead of its first use."""


@dataclass(frozen=True)
class JobStarted:
    """The table is taken."""

    job: str


@dataclass(frozen=True)
class JobRefused:
    """A job was not started, because ``running`` has the table."""

    running: str


@dataclass(frozen=True)
class Progressed:
    """The job has reached another stage, or another hundredth of its way."""

    stage: str
    fraction: float


@dataclass(frozen=True)
class JobEnded:
    """The table is free. If the job went wrong or was stopped, `Failed` follows."""

    job: str


@dataclass(frozen=True)
class Failed:
    """Some work has ended in an error, or in `Stopped`. ``link_lost`` says that connecting again may help."""

    error: BaseException
    link_lost: bool = False


@dataclass(frozen=True)
class Asked:
    """The job waits, with the table at rest, until someone has done something at the rig.

    Attributes:
        words: What is to be done.
        verb: The answer that says that it has been.
        agree: Gives that answer. To refuse, stop the session.
    """

    words: str
    verb: str
    agree: Callable[[], None]


@dataclass(frozen=True)
class Answered:
    """What was `Asked` is no longer waited for."""


@dataclass(frozen=True)
class TracesChanged:
    """Another run is on show, or none: one that has begun, or the stored one that takes its place."""

    traces: RunTraces | None


@dataclass(frozen=True)
class TracesGrew:
    """The first ``count`` rows of a run that is going on have been worked out."""

    traces: RunTraces
    count: int


@dataclass(frozen=True)
class RunsRecorded:
    """These runs have ended."""

    folders: tuple[Path, ...]


Event = (
    RigChanged
    | Connected
    | JobStarted
    | JobRefused
    | Progressed
    | JobEnded
    | Failed
    | Asked
    | Answered
    | TracesChanged
    | TracesGrew
    | RunsRecorded
    | SineState
)
Listener = Callable[[Event], object]
