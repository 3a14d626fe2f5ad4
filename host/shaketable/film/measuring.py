"""From a film and its marks to each level's displacement."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.film import shutter, stretch
from shaketable.film.decoding import Film, open_film
from shaketable.film.doubts import doubts
from shaketable.film.findings import Finding, Kind
from shaketable.film.geometry import is_hand_held, on_face, pixel_size, steadies_fully
from shaketable.film.marks import Marks
from shaketable.film.result import Measurement
from shaketable.film.tracking import Progress, track
from shaketable.film.tracks import Tracks
from shearframe.measure import positions

REST_PX = 0.15  # a few times the noise of matching
MIN_NOISE_PX = 0.02  # compression repeats a still picture exactly, which hides the noise
READOUT_PASSES = 2  # the second takes out what the first guess left of the camera's own motion


def measure_film(
    path: str | Path, marks: Marks, progress: Progress | None = None, cancel: Event | None = None
) -> Measurement:
    """Measure a film. ``progress`` and ``cancel`` are those of `track`."""
    film = open_film(path)
    return measure_tracks(film, marks, track(film, marks, progress, cancel))


def measure_tracks(film: Film, marks: Marks, tracks: Tracks) -> Measurement:
    """Measure from tracks. It decodes nothing, so a new size or slow-motion factor needs no new tracking."""
    times_s = (tracks.stamps_s - tracks.stamps_s[0]) / marks.slow_motion
    _check_enough(len(times_s), film, [])
    hand_held = is_hand_held(marks, tracks.positions_px)
    needed = len(tracks.names) if hand_held else len(marks.levels)
    count, findings = stretch.ending(marks, tracks, times_s, needed)
    whole = _Frames(film, marks, hand_held, times_s[:count], tracks.positions_px[:count, :needed])
    kept, breaks = _keep(whole, tracks.names, findings)
    findings += breaks

    readout, sway_hz = _readout(kept)
    size = pixel_size(marks)
    as_filmed = whole.complete().as_filmed()
    start = positions.start_of(as_filmed, marks.with_ground(as_filmed)[:, 0], kept.rate_hz / sway_hz, REST_PX * size)
    rested = start.rest is not None

    finer = positions.finer(kept.rate_hz)
    time_s = kept.clock(finer, readout.time_s, from_rest=start.still and kept.times_s[0] == 0)
    places = kept.places(readout.time_s, time_s)
    sideways = places[..., 0]
    zero = positions.final_centre(sideways, finer * kept.rate_hz, sway_hz) if start.rest is None else start.rest
    noise = np.hypot(positions.position_noise(sideways[::finer]), MIN_NOISE_PX * size)
    if hand_held and not steadies_fully(marks):
        findings.append(Finding(Kind.FEW_FIXED_MARKS))
    if not rested:
        findings.append(Finding(Kind.HELD_ASIDE if start.held else Kind.MOVING_AT_START))

    result = Measurement(film, marks, tracks, time_s, sideways - zero, kept.rate_hz, noise, sway_hz, readout)
    findings += doubts(result, places[..., 1])
    reaches_end = times_s[-1] - kept.times_s[-1] < stretch.BRIDGE_FRAMES / kept.rate_hz
    steady = all(finding.kind != Kind.CAMERA_MOVED for finding in findings)
    return replace(result, findings=tuple(findings), shows_set=bool(rested and reaches_end and steady))


@dataclass(frozen=True)
class _Frames:
    """A run of frames: their true times, and the positions of the marks that the measurement needs."""

    film: Film
    marks: Marks
    hand_held: bool
    times_s: Array
    positions_px: Array

    def __getitem__(self, which: slice | stretch.Flags) -> "_Frames":
        return replace(self, times_s=self.times_s[which], positions_px=self.positions_px[which])

    @property
    def seen(self) -> stretch.Flags:
        return np.isfinite(self.positions_px[..., 0])

    @property
    def rate_hz(self) -> float:
        """The camera's rate: without dropped frames, and without the rounding of .webm's stamps."""
        steps_s = np.diff(self.times_s)
        usual_s = np.percentile(steps_s, 50, method="lower")
        return float(1 / steps_s[np.abs(steps_s - usual_s) < usual_s / 3].mean())

    def complete(self) -> "_Frames":
        return self[np.asarray(self.seen.all(axis=1))]

    def as_filmed(self) -> Array:
        """The levels' sideways places in complete frames, with no regard to the shutter."""
        return on_face(self.marks, self.positions_px, self.hand_held, self.film.size)[..., 0]

    def clock(self, finer: int = 1, readout_s: float = 0.0, from_rest: bool = False) -> Array:
        """Even instants at which every row has been read. A tower at rest is known from the first stamp on."""
        rate_hz = finer * self.rate_hz
        start_s = 0 if from_rest else self.times_s[0] + max(readout_s, 0)
        end_s = self.times_s[-1] + min(readout_s, 0)
        return np.arange(math.ceil(start_s * rate_hz), math.floor(end_s * rate_hz + 1e-6) + 1) / rate_hz

    def places(self, readout_s: float, clock_s: Array) -> Array:
        positions_px = shutter.resample(self.film, self.times_s, self.positions_px, readout_s, clock_s)
        return on_face(self.marks, positions_px, self.hand_held, self.film.size)


def _keep(whole: _Frames, names: tuple[str, ...], ends: list[Finding]) -> tuple[_Frames, list[Finding]]:
    """The frames to measure, and why others are left out."""
    _check_enough(len(whole.complete().times_s), whole.film, ends or _most_hidden(whole, names))
    whole = whole[~stretch.repeated_frames(whole.positions_px)]
    complete = whole.complete()
    top = _top_sway(complete.as_filmed(), whole.marks)
    sway_hz = positions.swing_hz(np.interp(whole.clock(), complete.times_s, top), whole.rate_hz)
    each_frame = np.interp(whole.times_s, complete.times_s, top)
    clear, findings = stretch.clear_stretch(names, whole.times_s, whole.seen, each_frame, sway_hz)
    kept = whole[clear]
    if slow := stretch.slow_part(kept.times_s, each_frame[clear]):
        kept = kept[(kept.times_s >= slow[0]) & (kept.times_s <= slow[1])].complete()
        findings.append(Finding(Kind.SPEED_CHANGE, "", *slow))
    _check_enough(len(kept.complete().times_s), whole.film, findings)
    return kept, findings


def _most_hidden(frames: _Frames, names: tuple[str, ...]) -> list[Finding]:
    missed = np.sum(~frames.seen, axis=0)
    return [Finding(Kind.HIDDEN, names[np.argmax(missed)], 0.0, float(frames.times_s[-1]))]


def _top_sway(motion: Array, marks: Marks) -> Array:
    grounded = marks.with_ground(motion)
    return np.asarray(grounded[:, -1] - grounded[:, 0])


def _readout(frames: _Frames) -> tuple[shutter.Readout, float]:
    """The readout time, and the sway's frequency at which it was measured."""
    film, marks, rate_hz = frames.film, frames.marks, frames.rate_hz
    rows = shutter.row_fraction(film, np.nanmean(frames.positions_px[:, : len(marks.levels)], axis=0))
    rows = marks.with_ground(rows[None])[0]
    readout = shutter.weigh(film, 1 / rate_hz)
    for _ in range(READOUT_PASSES):
        motion = frames.places(readout.time_s, frames.clock())[..., 0]
        sway_hz = positions.swing_hz(_top_sway(motion, marks), rate_hz)
        left_s, error_s = shutter.measure_delay(marks.with_ground(motion), rows, rate_hz, sway_hz)
        readout = shutter.weigh(film, 1 / rate_hz, readout.time_s + left_s, error_s)
    return readout, sway_hz


def _check_enough(count: int, film: Film, causes: list[Finding]) -> None:
    if count >= stretch.MIN_FRAMES:
        return
    problem = f"only {count} frames can be measured, and {stretch.MIN_FRAMES} are needed."
    if causes:
        raise InputError(f"{problem} {causes[0].problem}", causes[0].cure, film.path)
    raise InputError(problem, "Film for a few seconds, or keep more of the film.", film.path)
