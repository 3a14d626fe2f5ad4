"""A stored run, opened. Only raw values are stored; all else is worked out here."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, cast

import numpy as np
import scipy  # scipy.interpolate loads on first use, which most runs never need
from numpy.typing import NDArray

from shaketable.core.errors import InputError, wrong_kind
from shaketable.core.formats import read_arrays
from shaketable.core.names import MANIFEST_FILE, MOTION_FILE, SAMPLES_FILE
from shaketable.core.results import Result
from shaketable.rig import Rig
from shaketable.runs.manifest import Manifest, read_manifest
from shaketable.runs.samples import LONGEST_GAP, read_records
from shaketable.signals.clipping import KnownRanges, pinned_samples
from shaketable.signals.drift import lowpassed
from shaketable.signals.gaps import bridged, without_jitter
from shearframe.brief import brief
from shearframe.measure.positions import clear_up_to_hz

FORCES = ("force_n", "hand_force_n")  # the arrays of a run's motion that push on floors: a motor's, and a finger's
_ROUNDING_S = 0.00075  # even samples stamped in whole milliseconds stray this far, and are best left alone
_PAST_THE_MOTION = 1.4  # a corner so far above a frequency keeps 94 % of it
_SPLINE_DEGREE = 5  # at six samples a cycle its curvature is within 1 %, where a second difference is 9 % low
_FREE_END = [(3, 0.0), (4, 0.0)]  # the natural spline, whose ends magnify noise least


@dataclass(frozen=True, eq=False)
class Run(Result):
    """A stored run, as `open_run` gives it.

    Arrays are (samples, sensors), from the table upward, with a row for every tick, lost or not.
    `acceleration_m_s2` is the one to work with; sensors that measure position also give `displacement_m`.

    Its table, `plot` and `summary` are those of its `Comparison` with its own model.

    Attributes:
        folder: Where it is stored.
        manifest: Everything but its samples, as in manifest.json.
        raw: The sensors' own values, 0 where one is missing.
        missing: True where a sensor's value was lost.
        position_steps: Where the device counted the table to be, in motor steps from the centre.
        motion: Of a driven run, the arrays ``target_m_s2``, ``displacement_m``, ``steps`` and any forces in N.
        warnings: Damage that was found on opening it.
        stamps_s: When each sample was taken, in seconds, if they were not evenly spaced.
    """

    folder: Path
    manifest: Manifest
    raw: NDArray[np.float32]
    missing: NDArray[np.bool_]
    position_steps: NDArray[np.float64]
    motion: Mapping[str, NDArray[Any]]
    warnings: tuple[str, ...] = ()
    stamps_s: NDArray[np.float64] | None = None

    def __repr__(self) -> str:
        return brief(
            self, name=self.name, source=self.source, outcome=self.outcome, samples=self.samples, levels=self.levels
        )

    @property
    def rig(self) -> Rig:
        """The rig as it was described when the run was made."""
        return self.manifest.rig

    @property
    def source(self) -> str:
        """Where its data came from: "simulated", "emulated", "hardware" or "imported"."""
        return self.manifest.source

    @property
    def outcome(self) -> str:
        """How it ended: "completed", "stopped", "fault" or "interrupted", or in a contest "collapsed"."""
        return self.manifest.outcome

    @property
    def rate_hz(self) -> float:
        """Samples a second."""
        return self.manifest.rate_hz

    @property
    def levels(self) -> tuple[str, ...]:
        """Where each sensor was, such as "table" and "floor1"."""
        return self.manifest.levels

    @property
    def name(self) -> str:
        """Its title, or else the name of its motion or its folder."""
        return self.manifest.name(self.folder)

    @property
    def plain_name(self) -> str:
        """The same without the motion's seed, as the window shows it."""
        return self.manifest.plain_name(self.folder)

    @property
    def samples(self) -> int:
        """How many samples it has, lost ones included."""
        return len(self.raw)

    @property
    def time_s(self) -> NDArray[np.float64]:
        """Each sample's time from the start, in seconds."""
        return np.arange(self.samples) / self.rate_hz

    @property
    def lost(self) -> NDArray[np.bool_]:
        """The samples that lack any sensor's value."""
        return np.asarray(self.missing.any(axis=1))

    @property
    def samples_lost(self) -> int:
        """How many samples lack any sensor's value."""
        return int(self.lost.sum())

    def require_lengths(self) -> None:
        """Raise InputError for a film with no size, whose pixels must never pass for a length."""
        if not self.manifest.has_lengths:
            cure = "Import it again with the tower's corners and size in its marks."
            raise InputError("this film has no size, so it shows only frequency and damping.", cure, self.folder)

    @cached_property
    def clipped(self) -> NDArray[np.bool_]:
        """True where a sensor stood at the end of its range. A sketch's or a log's range shows in its readings."""
        channels = self.manifest.channels
        clipped = KnownRanges([channel.clips_at for channel in channels]).clipped(self.raw) & ~self.missing
        for column, channel in enumerate(channels):
            if channel.clips_at is None and channel.quantity == "acceleration":
                read = ~self.missing[:, column]
                clipped[read, column] = pinned_samples(self.raw[read, column] * channel.scale_m_s2)
        return clipped

    @cached_property
    def acceleration_m_s2(self) -> NDArray[np.float64]:
        """In SI, less each sensor's mean, with lost samples bridged. Read offsets are not yet corrected.

        That of a sensor that measures position is derived from `displacement_m`, so it is rougher.
        """
        columns = []
        for channel, raw, missing in zip(self.manifest.channels, self.raw.T, self.missing.T, strict=True):
            values = raw.astype(float) * channel.scale
            good = values[~missing]
            columns.append(bridged(values - good.mean(), missing) if len(good) else np.zeros_like(values))
        acceleration_m_s2 = np.column_stack(columns)
        if self.stamps_s is not None:
            acceleration_m_s2 = without_jitter(self.stamps_s, acceleration_m_s2, self.time_s)
        for column in self.manifest.displacements:
            derived_m_s2 = np.nan_to_num(self._path(column, derivative=2), nan=0.0)
            acceleration_m_s2[:, column] = self._above_the_noise(derived_m_s2, column)
        return acceleration_m_s2

    def _above_the_noise(self, derived_m_s2: NDArray[np.float64], column: int) -> NDArray[np.float64]:
        """Without the frequencies at which the position is only noise, which differentiating magnifies most."""
        known = self.manifest.positions
        if known is None:
            return derived_m_s2
        density = known.noise_m[column] ** 2 / known.rate_hz
        clear_hz = clear_up_to_hz(np.nan_to_num(self.displacement_m[:, column]), self.rate_hz, density)
        if not clear_hz:
            return np.zeros_like(derived_m_s2)
        return lowpassed(derived_m_s2[:, None], self.rate_hz, _PAST_THE_MOTION * clear_hz)[:, 0]

    @cached_property
    def displacement_m(self) -> NDArray[np.float64]:
        """Of each sensor that measures position: in SI, unfiltered, from its own zero, with lost samples bridged.

        An accelerometer's column is NaN, and so is that of a sensor that gave next to no values.
        """
        displacement_m = np.full(self.raw.shape, np.nan)
        for column in self.manifest.displacements:
            displacement_m[:, column] = self._path(column)
        return displacement_m

    def _path(self, column: int, derivative: int = 0) -> NDArray[np.float64]:
        """A displacement or its derivative on the even grid. Before its first value and after its last, it rests."""
        self.require_lengths()
        seen = np.flatnonzero(~self.missing[:, column])
        if len(seen) <= _SPLINE_DEGREE:
            return np.full(self.samples, np.nan)
        rows = slice(seen[0], seen[-1] + 1)
        values_m = self.raw[rows, column].astype(float) * self.manifest.channels[column].scale
        taken_s = (self.time_s if self.stamps_s is None else self.stamps_s)[rows]
        values_m = bridged(values_m, self.missing[rows, column])
        path = scipy.interpolate.make_interp_spline(taken_s, values_m, _SPLINE_DEGREE, bc_type=(_FREE_END, _FREE_END))
        held_s = self.time_s.clip(taken_s[0], taken_s[-1])
        if derivative == 0:
            return np.asarray(path(held_s))
        return np.pad(path(held_s[rows], derivative), (rows.start, self.samples - rows.stop))


class HasRun(Protocol):
    """A result that holds its run, as a comparison or an import does."""

    @property
    def run(self) -> Run: ...


class HasRunDir(Protocol):
    """A result that knows its run's folder, as a calibration or a pluck test does."""

    @property
    def run_dir(self) -> Path: ...


class HasRuns(Protocol):
    """A result that holds several runs, as a lesson's does."""

    @property
    def runs(self) -> Sequence[Run]: ...


RunLike = Run | HasRun | HasRunDir | str | Path
RunsLike = RunLike | HasRuns | Iterable[RunLike | HasRuns]


def run_or_folder(given: RunLike) -> Run | Path:
    """The run that an argument stands for, or its folder if it is not open."""
    found = getattr(given, "run", getattr(given, "run_dir", given))
    if isinstance(found, Run):
        return found
    if isinstance(found, str | os.PathLike):
        return Path(found)
    raise wrong_kind(given, "one run", "Give a run, its folder, or a result that has one, such as that of shake.")


def each_run(given: RunsLike) -> list[RunLike]:
    """The runs in an argument that takes one or several. A result that was made from several stands for them all."""
    several = getattr(given, "runs", getattr(given, "run_dirs", given))
    # A rig can be iterated over too, but is no list of runs.
    if isinstance(several, Collection | Iterator) and not isinstance(several, str | bytes):
        return [run for each in several for run in each_run(each)]
    return [cast(RunLike, given)]


def open_run(run: RunLike) -> Run:
    """Open a run folder, whatever its outcome.

    Args:
        run: The folder, or its manifest.json. A `Run` is returned as it is, and so is that of a result.

    Returns:
        The run, with its samples.

    Raises:
        InputError: It is no run, its manifest is damaged, or a newer shaketable made it.
    """
    folder = run_or_folder(run)
    if isinstance(folder, Run):
        return folder
    if folder.name == MANIFEST_FILE:
        folder = folder.parent
    manifest = read_manifest(folder)
    records, warnings = read_records(folder / SAMPLES_FILE, manifest)
    index = records["index"]
    count = int(index[-1]) + 1 if len(index) else 0
    if manifest.samples is not None and count < manifest.samples <= count + LONGEST_GAP:
        count = manifest.samples
    raw = np.zeros((count, len(manifest.channels)), np.float32)
    missing = np.ones(raw.shape, bool)
    flagged = records["missing"][:, None] >> np.arange(raw.shape[1], dtype=np.uint32) & 1
    missing[index] = flagged.astype(bool) | ~np.isfinite(records["values"])
    raw[index] = np.where(missing[index], 0, records["values"])
    position = np.interp(np.arange(count), index, records["position"]) if len(index) else np.zeros(count)

    motion = {}
    try:
        motion = read_arrays(folder / MOTION_FILE)
    except (OSError, ValueError):
        if manifest.motion is not None:
            warnings.append(f"{MOTION_FILE} is missing or damaged, so the motion that was asked for is not known.")
    return Run(
        folder, manifest, raw, missing, position, motion, tuple(warnings), _uneven_stamps(records, manifest, count)
    )


def _uneven_stamps(records: NDArray[np.void], manifest: Manifest, count: int) -> NDArray[np.float64] | None:
    if not manifest.stamped or len(records) < 4 or not np.all(np.diff(records["time_s"]) > 0):
        return None
    late_s = records["time_s"] - records["index"] / manifest.rate_hz
    late_s -= late_s[0]
    if np.abs(late_s - np.polyval(np.polyfit(records["index"], late_s, 1), records["index"])).max() <= _ROUNDING_S:
        return None
    index = np.arange(count)
    return np.asarray(index / manifest.rate_hz + np.interp(index, records["index"], late_s))
