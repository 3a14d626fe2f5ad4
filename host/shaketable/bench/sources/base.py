"""What the bench needs of any source of samples."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from shaketable.device.link.port import ReadingPort
from shaketable.rig import Rig
from shaketable.runs import Manifest, RecordedChannel
from shaketable.runs.manifest import Source as Origin
from shaketable.runs.manifest import Timebase, default_highpass_hz

if TYPE_CHECKING:
    from shaketable.bench.process.session import Session

Address = str | ReadingPort | tuple[str, ...] | None


class Feed(ABC):
    """The samples of one run, as records of ``manifest.record_type``.

    A record's ``index`` counts samples at ``rate_hz`` and skips those that were lost. Its ``values`` are raw, one for
    each channel, and bit i of ``missing`` says that channel i has none. With the timebase "stamps" it has ``time_s``.

    Args:
        session: The bench.
        rig: The rig as described.
        channels: One for each of ``rig.channels``, in that order.
        rate_hz: Samples a second.
        timebase: What places a sample in time.
        origin: Whether the samples are real.
        warnings: What the run should say about them.
    """

    def __init__(
        self,
        session: "Session",
        rig: Rig,
        channels: Sequence[RecordedChannel],
        rate_hz: float,
        timebase: Timebase,
        origin: Origin,
        warnings: Sequence[str] = (),
    ) -> None:
        self.session = session
        manifest = Manifest(
            source=origin,
            rate_hz=rate_hz,
            timebase=timebase,
            highpass_hz=default_highpass_hz(rig),
            highpass_from="guess",
            channels=tuple(channels),
            rig=rig,
        )
        firmware = {"firmware": session.device.firmware} if session.has_device else {}
        # Validation would turn the warnings into plain text, without their terms.
        changes = {"versions": manifest.versions | firmware, "warnings": tuple(warnings)}
        self.manifest = manifest.model_copy(update=changes)

    @abstractmethod
    def take(self) -> NDArray[np.void]:
        """The records that have come. It waits a few ticks at most, since the table may be moving.

        Raises:
            RigError: The source has fallen silent.
        """

    def poll(self) -> NDArray[np.void]:
        """Wait a moment, then ``take``. For a loop that talks to nothing else."""
        self.session.idle()
        return self.take()

    def await_late_samples(self) -> None:  # noqa: B027
        """With the table at rest, wait for samples that are still on their way. Raises RigError if some never come."""

    def logs(self, first: int) -> dict[str, bytes]:
        """Files for the run's folder, by name, with what the records cannot hold. The run began at index ``first``."""
        return {}

    def closing(self) -> dict[str, Any]:
        """The fields of the manifest that could not be known at the start. Its ``warnings`` are added."""
        return {}


class Source(ABC):
    """A rig's sensors, open for as long as the connection is. A subclass opens what it needs when it is made.

    Args:
        session: The bench. The table's board, if there is one, is open but has not been greeted.
        rig: The rig as described.
        address: Where the user said that the sensors are: a port's name, an open port, or one address for each
            sensor. None if the rig is simulated.

    Attributes:
        name: What messages call it.
        waits: Whether reading it takes a moment, as with a port. If not, the session pauses between its turns.
    """

    waits = False

    def __init__(self, session: "Session", rig: Rig, address: Address) -> None:
        self.session = session
        self.traits = rig.sensors.traits
        self.name = address if isinstance(address, str) else self.traits.words

    @property
    def trouble(self) -> str:
        """What is wrong with it and what to do, if that may pass without connecting again."""
        return ""

    @abstractmethod
    def start(self, rig: Rig, run: int | None = None) -> Feed:
        """The samples from now on. ``run`` is the number of the table's run that is about to start, if one is."""

    def discard(self) -> None:  # noqa: B027
        """Between jobs: drop what has come, so that nothing piles up. Raises RigError if the source has gone."""

    def close(self) -> None:  # noqa: B027
        """Let go of whatever was opened. It never raises."""


def open_source(session: "Session", rig: Rig, address: Address) -> Source:
    """Open the source that the rig names. Only that one's module is loaded, with whatever libraries it needs."""
    kind: type[Source] = importlib.import_module(f"{__package__}.{rig.sensors.traits.module}").SOURCE
    return kind(session, rig, address)
