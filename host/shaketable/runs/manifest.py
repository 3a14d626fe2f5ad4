"""What a run was: everything but its samples."""

import platform
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import scipy
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from shaketable import __version__
from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.files import replacing
from shaketable.core.formats import Words, created_now, write_json
from shaketable.core.messages import Message
from shaketable.core.names import MANIFEST_FILE as MANIFEST_FILE
from shaketable.core.terms import IMPORT, LISTEN, SHAKE
from shaketable.model import model_of
from shaketable.motion import plain_name
from shaketable.rig import Rig
from shaketable.rig.building import YIELDING
from shaketable.rig.problems import read_stored
from shaketable.rig.section import NonNegative, Positive
from shaketable.rig.sensors import PARTS, Quantity
from shaketable.rig.simulated import Simulated
from shearframe.measure.drift import USUAL_CORNER_HZ
from shearframe.measure.lag import Clock

RUN_FORMAT = 2  # the newest that can be read; a run is stored in the oldest that holds it
HYBRID_FORMAT = 1
_SOURCES_OF_FORMAT_1 = ("firmware", "text")
# A reader of format 1 refuses these keys of the rig, so they are stored only where one is not at its default.
_RIG_KEYS_SINCE_FORMAT_1: dict[str, Any] = {
    "aborts": {"sway_mm": True},
    "building": {
        **dict.fromkeys(("safe_drift_m", "extra_levels", "mass_uncertainty_kg", "braces", "slips", *YIELDING), True),
        "calibrated": {"drift_m": True, "travel_m": True},
        "columns": {"yield_stress_pa": True},
        "isolator": dict.fromkeys(YIELDING, True),
    },
    "simulated": dict.fromkeys(YIELDING, True),
}
_CORNERS_HZ = (1e-4, 1e6)

Source = Literal["simulated", "emulated", "hardware", "imported"]
Timebase = Literal["ticks", "stamps", "lines"]  # the table's clock; a time with each sample; or only their order
Outcome = Literal["completed", "stopped", "fault", "interrupted", "collapsed"]  # the last only in a contest
Cause = Literal["fallen", "acceleration"]


class _ManifestPart(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class RecordedChannel(_ManifestPart):
    """One sensor of a run, and how its raw values become accelerations or displacements."""

    level: str = Field(pattern=r"^(table|raft|damper|floor[1-9][0-9]*)$")
    part: str = ""
    quantity: Quantity = "acceleration"
    scale_m_s2: float = Field(1.0, ge=-1e9, le=1e9)  # for one unit of the raw value, with the sensor's sign and gain
    scale_m: float | None = Field(None, ge=-1e9, le=1e9)  # the same, for a displacement
    offset_s: float = Field(0.0, ge=-1, le=1)  # a sample holds its quantity this long after its tick
    clips_at: tuple[float, float] | None = None  # raw values
    clock: Clock | None = None  # how well it is known against the table's; None if the source's own serves all

    @model_validator(mode="after")
    def _scale_suits_the_quantity(self) -> Self:
        if (self.quantity == "displacement") != (self.scale_m is not None):
            raise ValueError('quantity = "displacement" and scale_m go together')
        return self

    @property
    def scale(self) -> float:
        """One unit of the raw value, in the SI unit of its quantity."""
        return self.scale_m_s2 if self.scale_m is None else self.scale_m

    @property
    def in_counts(self) -> bool:
        """Whether each value is a fresh count of a known part. Any other may be rounded, or be given twice."""
        return self.part in PARTS


class RecordedMotion(_ManifestPart):
    """How the motion of a driven run was made and scaled."""

    name: str
    recipe: dict[str, Any] = {}
    time_scale: float = 1.0
    amplitude_scale: float = 1.0
    notes: tuple[Words, ...] = ()


class RecordedHybrid(_ManifestPart):
    """The loop of a hybrid run.

    Attributes:
        format: The version of this section, and of the arrays that such a run adds to its motion.
        lead_ticks: Sample n was answered by setpoint n plus this.
        round_trip_s: The longest round trip that was expected of the link, from timing it.
        closed_s: Until then the table was to follow the virtual part; after it, to return to its centre.
        parting_limit_m: The distance between the two at which the run would have been stopped.
        rehearsed_nrmse: The worst storey's error that the rehearsal expected, on buildings near the model.
        rehearsed_no_feedback_nrmse: The same, if the table had played the model's motion with no feedback.
    """

    format: int = Field(HYBRID_FORMAT, ge=1)
    lead_ticks: int = Field(ge=1)
    round_trip_s: float = Field(ge=0)
    closed_s: float = Field(ge=0, le=1e6)
    parting_limit_m: Positive
    rehearsed_nrmse: float
    rehearsed_no_feedback_nrmse: float

    @field_validator("format")
    @classmethod
    def _known(cls, version: int) -> int:
        if version > HYBRID_FORMAT:
            raise ValueError("a newer shaketable made this hybrid run: update shaketable to open it")
        return version


class RecordedPositions(_ManifestPart):
    """How well the positions of a run are known, if all its sensors give them. Each is stored from where it rested.

    Attributes:
        rate_hz: Of the readings. The run's samples may be closer, but hold nothing above half of this.
        noise_m: Each channel's rms noise in one reading.
        timing_error_s: How far each channel's time is off, if a camera's readout is off by its error.
        scale_error: The fraction by which all lengths may be off.
        has_lengths: False for a film with no size, whose pixels show only frequency and damping.
        shows_set: Whether the record starts at rest and goes on to the end, so that a lean that stays can be told.
        shows_peak: False if the largest drift may not have been seen.
    """

    rate_hz: float = Field(gt=0, le=1e6)
    noise_m: tuple[NonNegative, ...]
    timing_error_s: tuple[float, ...]
    scale_error: NonNegative = 0.0
    has_lengths: bool = True
    shows_set: bool = False
    shows_peak: bool = True


class RecordedFilm(_ManifestPart):
    """The film that a run was measured from. Its marks and tracks are in files of their own.

    Attributes:
        name: The file's, without its folder.
        size: The width and the height in pixels, as displayed.
        start_s: A player's time at the run's first sample.
        readout_s: The time from a frame's first row to its last, which has been taken out.
        findings: The kinds of doubt that it raised. The run's warnings have them in words.
    """

    name: str
    size: tuple[int, int]
    start_s: float
    readout_s: float
    findings: tuple[str, ...] = ()


def _versions() -> dict[str, str]:
    libraries = {"numpy": np.__version__, "scipy": scipy.__version__}
    return {"shaketable": __version__, "python": platform.python_version(), "system": platform.system(), **libraries}


class Manifest(_ManifestPart):
    """The contents of manifest.json. See docs/files.md."""

    format: int = Field(1, ge=1)
    created: str = Field(default_factory=created_now)
    versions: dict[str, str] = Field(default_factory=_versions)
    source: Source
    outcome: Outcome = "interrupted"  # until the run has ended in some better way
    reason: Words = ""
    cause: Cause | None = None  # of an abort, if it lay with the building and not with the equipment
    title: str = ""
    group: str = ""
    notes: str = ""
    rate_hz: float = Field(ge=1, le=1e6)
    timebase: Timebase = "ticks"
    highpass_hz: float = Field(ge=_CORNERS_HZ[0], le=_CORNERS_HZ[1])
    # Only the user's corner is kept to. Any other serves the live traces, until the samples show a better one.
    highpass_from: Literal["description", "guess", "data", "user"] = "description"
    samples: int | None = Field(None, ge=0, lt=2**32)  # lost ones included; unknown if the run was cut off
    channels: tuple[RecordedChannel, ...] = Field(min_length=1, max_length=32)
    motion: RecordedMotion | None = None
    hybrid: RecordedHybrid | None = None
    positions: RecordedPositions | None = None
    film: RecordedFilm | None = None
    noise_seed: int | None = None
    warnings: tuple[Words, ...] = ()
    rig: Rig
    rig_chosen: bool = False  # for an import. Earlier ones took the default building, or the window's, unasked

    @model_validator(mode="after")
    def _positions_suit_the_channels(self) -> Self:
        if (known := self.positions) is not None:
            counts = {len(self.channels), len(self.displacements), len(known.noise_m), len(known.timing_error_s)}
            if len(counts) > 1:
                raise ValueError("positions: every channel must be a displacement, with its noise and its timing")
        return self

    def name(self, folder: Path) -> str:
        """The run's title, or else the name of its motion or its ``folder``."""
        return self.title or (self.motion.name if self.motion else folder.name)

    def plain_name(self, folder: Path) -> str:
        """The same without the motion's seed."""
        return self.title or (plain_name(self.motion.name) if self.motion else folder.name)

    @property
    def fixed_highpass_hz(self) -> float | None:
        """The filter's corner, if the user fixed it."""
        return self.highpass_hz if self.highpass_from == "user" else None

    @property
    def has_lengths(self) -> bool:
        """False for a film with no size."""
        return self.positions is None or self.positions.has_lengths

    @property
    def levels(self) -> tuple[str, ...]:
        return tuple(channel.level for channel in self.channels)

    @property
    def on_ticks(self) -> bool:
        """Whether sample n was taken at the table's tick n. On another clock, the motion's start must be found."""
        return self.timebase == "ticks"

    @property
    def stamped(self) -> bool:
        """Whether each record has its own time."""
        return self.timebase == "stamps"

    @property
    def displacements(self) -> list[int]:
        """The columns that hold a displacement."""
        return [i for i, channel in enumerate(self.channels) if channel.quantity == "displacement"]

    @property
    def scales_m_s2(self) -> Array:
        """What turns raw values into accelerations, one by one. Raises InputError if no factor does."""
        if self.displacements:
            raise InputError("this needs accelerometers, and these sensors measure displacement.")
        return np.array([channel.scale_m_s2 for channel in self.channels])

    @property
    def oldest_format(self) -> int:
        """The oldest format that holds this run. A release that knows only older ones would misread it."""
        given = partial(self.rig.model_dump, exclude_defaults=True)
        later_keys = given(exclude=_RIG_KEYS_SINCE_FORMAT_1) != given()
        return 2 if self.displacements or later_keys or self.rig.sensors.kind not in _SOURCES_OF_FORMAT_1 else 1

    @property
    def record_type(self) -> np.dtype[np.void]:
        """The layout of one sample in samples.bin."""
        values = ("values", "<f4", (len(self.channels),))
        stamp = [("time_s", "<f8")] if self.stamped else []
        return np.dtype([("index", "<u4"), ("position", "<i4"), ("missing", "<u4"), values, *stamp])


def default_highpass_hz(rig: Rig) -> float:
    """The drift filter's corner until there are samples to take it from: a third of the described first mode."""
    model = model_of(rig)
    if model is None:
        return USUAL_CORNER_HZ
    return float(f"{np.clip(model.modes.frequencies_hz[0] / 3, *_CORNERS_HZ):.2g}")


def without_secrets(rig: Rig) -> Rig:
    """The rig as it may be stored: a simulated building that students must find out is left out."""
    return rig.model_copy(update={"simulated": Simulated(secret=True)}) if rig.simulated.secret else rig


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Replace the manifest in one step, so that a crash leaves the old one or the new one."""
    manifest = manifest.model_copy(update={"format": manifest.oldest_format, "rig": without_secrets(manifest.rig)})
    unknown = {"rig": _RIG_KEYS_SINCE_FORMAT_1} if manifest.format == 1 else None
    with replacing(folder / MANIFEST_FILE) as scratch:
        write_json(scratch, manifest, indent=2, exclude=unknown)


def read_manifest(folder: Path) -> Manifest:
    """The manifest of a run folder. Raises InputError for a folder that is no run, or a damaged one."""
    path = folder / MANIFEST_FILE
    if not path.is_file():
        if inside := sorted(found.parent.name for found in folder.glob(f"*/{MANIFEST_FILE}")):
            raise InputError("this is a folder of runs.", f"Give one of them, such as {folder / inside[-1]}.", folder)
        problem = "this is not a run: it has no manifest.json." if folder.exists() else "there is no such folder."
        cure = Message("Give a folder made with ", SHAKE, ", ", LISTEN, " or ", IMPORT, ".")
        raise InputError(problem, cure, folder)
    return read_stored(Manifest, path, RUN_FORMAT)
