"""What crosses between the main process and the bench."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from shaketable.runs import Manifest


@dataclass(frozen=True)
class Ports:
    """Where a rig is. With none of these, it is simulated.

    Attributes:
        table: The port of the table's board; or of the sensors, where they are not wired to it and stand alone.
        sensors: The address of such sensors, beside the table's board.
        phones: The level and the address of each phone. They take the place of the rig's own sensors.
    """

    table: str | None = None
    sensors: str | None = None
    phones: tuple[tuple[str, str], ...] = ()

    @property
    def simulated(self) -> bool:
        return self.table is None and not self.phones

    @property
    def drives(self) -> bool:
        """False for phones alone, which can only listen."""
        return self.table is not None or not self.phones


@dataclass(frozen=True)
class Stop:
    """Stop the table now. ``outcome`` is what a run that this cuts short is stored as."""

    outcome: Literal["stopped", "interrupted"] = "stopped"


# The stages that a workflow may tell in words of its own.
SHAKING = "Shaking"
LISTENING = "Listening"


@dataclass(frozen=True)
class Stage:
    """What the bench is busy with: "Homing", "Shaking" and the like."""

    name: str


@dataclass(frozen=True, eq=False)
class Began:
    """A recording has started. ``manifest`` is all that a live comparison needs."""

    folder: Path
    manifest: Manifest
    samples: int | None  # expected
    force_n: NDArray[np.float64] | None = None
    ground_m_s2: NDArray[np.float64] | None = None  # of a hybrid test


@dataclass(frozen=True, eq=False)
class Block:
    """The next records of the run that has begun."""

    records: NDArray[np.void]
    arrived_s: float  # when they left the port, by time.monotonic


@dataclass(frozen=True, eq=False)
class VirtualBlock:
    """The ground and then each virtual mass against the room, in m, at the ticks from ``start``."""

    start: int
    places_m: NDArray[np.float64]


@dataclass(frozen=True)
class SineState:
    """What is being played. ``capped_by`` names what holds the amplitude below the one asked for, if anything does."""

    frequency_hz: float
    amplitude_g: float
    capped_by: str


@dataclass(frozen=True)
class SensorReadings:
    """The last fifth of a second, along the table's travel. A sensor that gave no value has NaN.

    Attributes:
        levels: Where each sensor is.
        mean_g: Each one's average, which shows how it is tilted.
        swing_g: Half of its highest reading less its lowest.
    """

    levels: tuple[str, ...]
    mean_g: tuple[float, ...]
    swing_g: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class PhoneTrace:
    """How hard a phone was moved in the last seconds, in any direction, and what is wrong with it, if anything."""

    level: str
    time_s: NDArray[np.float64]  # 0 is now
    moved_g: NDArray[np.float64]
    trouble: str


@dataclass(frozen=True)
class PhoneTraces:
    """One for each phone, from the table upward."""

    phones: tuple[PhoneTrace, ...]


JobEvent = Stage | Began | Block | VirtualBlock | SineState | SensorReadings | PhoneTraces
"""All that a job tells while it runs."""


@dataclass(frozen=True)
class Health:
    """The state of the link and the device. Sent whenever it changes, at most five times a second."""

    link_ok: bool = False
    state: str = "unconfigured"  # the device's, in lower case
    position_known: bool = False
    position_steps: int = 0
    bad_frames: int = 0
    trouble: str = ""  # a Message: what happened and what to do


@dataclass(frozen=True)
class Done:
    """The end of a job: its result, or what it raised."""

    result: Any = None
    error: BaseException | None = None
    moved: bool = False  # whether the table did, during the job
