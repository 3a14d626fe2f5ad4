"""The doubts that a finished measurement raises."""

from collections.abc import Iterator

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.units import G_M_S2
from shaketable.film.findings import Finding, Kind
from shaketable.film.geometry import pixel_size
from shaketable.film.result import Measurement

MIN_PEAK_TO_NOISE = 20  # noise of three sigma is then 15 % of a peak
NEAR_NYQUIST = 0.35  # of the frame rate: above it, the mirrored frequency is less than twice as high, and as likely
SLOWEST_TOWER = 1.5  # times a pendulum of its height: a slower tower sags by nearly half its height if laid flat
MAX_PLAYING_HZ = 61  # slow motion is exported at 30 or 60 frames a second
MAX_READOUT_SHARE = 0.1  # of a drift's rms
MAX_CAMERA_SHARE = 0.05  # of the sway's rms
MISSING_END_S = 1.0  # a film's sound often outlasts its pictures by a little
MIN_CAMERA_PX = 0.4  # rms; well above the noise of matching


def doubts(result: Measurement, heights: Array) -> Iterator[Finding]:
    """``heights`` is each level's height on the face at each instant."""
    yield from _camera_moved(result, heights)
    yield from _ends_early(result)
    little = list(_little_sway(result))
    yield from little
    if len(little) < result.drift.shape[1]:  # noise has no frequency to doubt
        yield from _alias(result)
        yield from _slow_motion(result)
        yield from _readout(result)


def _storeys(result: Measurement) -> tuple[str, ...]:
    return result.levels[-result.drift.shape[1] :]


def _ends_early(result: Measurement) -> Iterator[Finding]:
    """No refusal, since the length that a whole file states may be that of its sound, or that before trimming."""
    stamps_s, marks = result.tracks.stamps_s, result.marks
    stated_s = min(result.film.duration_s, marks.end_s or np.inf)
    if stamps_s[-1] < stated_s - MISSING_END_S:
        start_s, end_s = (float(each - stamps_s[0]) / marks.slow_motion for each in (stamps_s[-1], stated_s))
        yield Finding(Kind.ENDS_EARLY, start_s=start_s, end_s=end_s)


def _little_sway(result: Measurement) -> Iterator[Finding]:
    noise = result.marks.with_ground(result.noise[None])[0]
    ratios = np.abs(result.drift).max(axis=0) / np.hypot(noise[1:], noise[:-1])
    for name, ratio in zip(_storeys(result), ratios, strict=True):
        if ratio < MIN_PEAK_TO_NOISE:
            yield Finding(Kind.LITTLE_SWAY, name, value=float(ratio))


def _alias(result: Measurement) -> Iterator[Finding]:
    if not result.readout.possible or result.sway_hz > NEAR_NYQUIST * result.frame_rate_hz:
        mirrored = result.readout.possible or result.readout.time_s < 0
        yield Finding(Kind.ALIAS, value=result.frame_rate_hz + (-result.sway_hz if mirrored else result.sway_hz))


def _slow_motion(result: Measurement) -> Iterator[Finding]:
    marks = result.marks
    if marks.height_mm and marks.slow_motion == 1 and result.frame_rate_hz < MAX_PLAYING_HZ:
        pendulum_hz = np.sqrt(G_M_S2 / (marks.height_mm / 1000)) / (2 * np.pi)
        if result.sway_hz < SLOWEST_TOWER * pendulum_hz:
            yield Finding(Kind.SLOW_MOTION, value=result.sway_hz)


def _readout(result: Measurement) -> Iterator[Finding]:
    """An error in the readout time puts the speed of the level below into a storey's drift."""
    if len(result.levels) < 2:
        return
    speed = np.gradient(result.displacement[:, :-1], result.time_s, axis=0).std(axis=0)
    drift = np.diff(result.displacement, axis=1).std(axis=0)
    shares = np.abs(np.diff(result.timing_error_s)) * speed / np.maximum(drift, result.noise[1:])
    if shares.max() > MAX_READOUT_SHARE:
        yield Finding(Kind.READOUT, result.levels[1 + np.argmax(shares)], value=float(shares.max()))


def _camera_moved(result: Measurement, heights: Array) -> Iterator[Finding]:
    """The lowest level neither rises nor falls, so what it seems to do is the camera's doing."""
    if len(result.levels) == 1 and not result.marks.corners:  # it may be a pendulum
        return
    size = pixel_size(result.marks)
    sideways = result.displacement[:, 0]
    # A tilted face and leaning columns tie the height to the sway; a hand does not.
    tied = np.polynomial.polynomial.polyvander(sideways / size[0], 2)
    free = heights[:, 0] - tied @ np.linalg.lstsq(tied, heights[:, 0], rcond=None)[0]
    moved_px = float(free.std() / size[0])
    if moved_px > max(MIN_CAMERA_PX, MAX_CAMERA_SHARE * result.drift.sum(axis=1).std() / size[-1]):
        yield Finding(Kind.CAMERA_MOVED, value=moved_px)
