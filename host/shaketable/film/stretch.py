"""Which frames can be measured: not those after a collapse or a hop, nor across a hand or a change of speed."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from shaketable.core.arrays import Array
from shaketable.film.findings import Finding, Kind
from shaketable.film.marks import Marks
from shaketable.film.tracks import State, Tracks

MIN_FRAMES = 16  # fewer hold neither a spline of high order nor a spectrum
BRIDGE_CYCLES = 0.4  # a spline crosses a gap shorter than this much of a swing
BRIDGE_FRAMES = 2.5  # and one dropped frame in any case
FALLEN = 0.15  # of a storey's height: its columns then lean by 30 degrees
FALLING = 0.03  # by 14 degrees, which a tower may survive unless it is never seen again
REPEAT_FRACTION = 0.05  # of the steps before and after together: in a swing those cancel where it stands still
MOVING_PX = 0.5  # a frame; slower, a repeat does no harm, and a release from rest would look like one
SPEED_RATIO = 3  # slow motion is 4 times or more, and a second mode seldom rules the roof for swings on end
SWING_FRACTION = 0.1  # of the peak: smaller swings may be noise
MIN_FAST_SWINGS = 3

Flags = NDArray[np.bool_]


def repeated_frames(positions_px: Array) -> Flags:
    """Frames that only repeat the one before in mid-swing, as exports at an even rate fill a dropped frame."""
    steps = np.nan_to_num(np.diff(positions_px[..., 0], axis=0))
    before, own, around = (np.linalg.norm(each, axis=1) for each in (steps[:-2], steps[1:-1], steps[:-2] + steps[2:]))
    repeated = (before > MOVING_PX) & (own < REPEAT_FRACTION * around)
    return np.pad(repeated, (2, 1))


def ending(marks: Marks, tracks: Tracks, times_s: Array, needed: int) -> tuple[int, list[Finding]]:
    """The count of frames before a collapse, a hop or the loss of one of the first ``needed`` marks, and which."""
    count = len(times_s)
    last_seen = count - 1 - np.argmax(tracks.states[::-1] == State.SEEN, axis=0)
    ends = []
    for index, name in enumerate(tracks.names[:needed]):
        if last_seen[index] < count - BRIDGE_FRAMES:
            hopped = tracks.states[-1, index] == State.AMBIGUOUS
            ends.append((int(last_seen[index]) + 1, Kind.HOPPED if hopped else Kind.LOST, name))
    for name, shortening in _shortenings(marks, tracks):
        seen = np.flatnonzero(np.isfinite(shortening))
        fallen = seen[shortening[seen] > FALLEN]
        if len(fallen) or (shortening[seen[-1]] > FALLING and seen[-1] < count - BRIDGE_FRAMES):
            down = fallen[0] if len(fallen) else seen[-1]
            standing = int(np.flatnonzero(shortening[:down] < FALLING)[-1]) + 1
            # What is lost as the tower falls is lost because it falls.
            ends = [end for end in ends if end[0] < standing - BRIDGE_FRAMES or end[1] == Kind.COLLAPSE]
            ends.append((standing, Kind.COLLAPSE, name))
    if not ends:
        return count, []
    frame, kind, name = min(ends)
    return frame, [Finding(kind, name, float(times_s[frame]))]


def _shortenings(marks: Marks, tracks: Tracks) -> list[tuple[str, Array]]:
    """For each storey, the level above it and the fraction of its height that it has lost in each frame."""
    names = list(marks.names)
    down_px = tracks.positions_px[:, : len(names), 1]
    if not marks.has_table and marks.corners:
        fixed_px = (tracks.positions_px - tracks.positions_px[0])[:, len(names) :, 1]
        camera_px = fixed_px.mean(axis=1) if fixed_px.size else np.zeros(len(down_px))
        ground_px = (marks.corners[0][1] + marks.corners[1][1]) / 2
        if ground_px - down_px[0, 0] > FALLEN * (ground_px - marks.corners[3][1]):
            down_px = np.column_stack([ground_px + camera_px, down_px])
            names.insert(0, "")
    heights_px = -np.diff(down_px, axis=1)
    return list(zip(names[1:], (1 - heights_px / heights_px[0]).T, strict=True))


def clear_stretch(
    names: tuple[str, ...], times_s: Array, seen: Flags, sway: Array, sway_hz: float
) -> tuple[slice, list[Finding]]:
    """The unbroken run of frames with the most motion, and what breaks it off. ``seen`` is frames by marks."""
    good = np.flatnonzero(seen.all(axis=1))
    longest_s = max(BRIDGE_CYCLES / sway_hz, BRIDGE_FRAMES * float(np.median(np.diff(times_s))))
    breaks = np.flatnonzero(np.diff(times_s[good]) > longest_s) + 1
    findings = []
    for before, after in zip(good[breaks - 1], good[breaks], strict=True):
        missed = np.sum(~seen[before:after], axis=0)
        kind, name = (Kind.HIDDEN, names[np.argmax(missed)]) if missed.any() else (Kind.GAP, "")
        findings.append(Finding(kind, name, float(times_s[before]), float(times_s[after])))
    runs = np.split(good, breaks)
    best = max(range(len(runs)), key=lambda at: (len(runs[at]) >= MIN_FRAMES, np.sum(np.diff(sway[runs[at]]) ** 2)))
    return slice(runs[best][0], runs[best][-1] + 1), findings[max(best - 1, 0) : best + 1]


def slow_part(times_s: Array, sway: Array) -> tuple[float, float] | None:
    """The slow middle of a film whose start or end swings several times faster, as phones export slow motion."""
    sway = sway - np.median(sway)
    large = np.flatnonzero(np.abs(sway) > SWING_FRACTION * np.abs(sway).max())
    turns_s = times_s[large[1:][np.diff(np.sign(sway[large])) != 0]]
    swings_s = np.diff(turns_s)
    if len(swings_s) < 3 * MIN_FAST_SWINGS:
        return None
    # The slow part is the longest run of even swings: an earthquake's own slow swings are uneven.
    edges = [0, *(np.flatnonzero(np.abs(np.diff(np.log(swings_s))) > np.log(1.3)) + 1), len(swings_s)]
    runs = [run for run in pairwise(edges) if run[1] - run[0] >= 2 * MIN_FAST_SWINGS]
    if not runs:
        return None
    first, last = max(runs, key=lambda run: turns_s[run[1]] - turns_s[run[0]])
    fast = swings_s < np.median(swings_s[first:last]) / SPEED_RATIO
    leads = first >= MIN_FAST_SWINGS and fast[:MIN_FAST_SWINGS].all()
    trails = len(fast) - last >= MIN_FAST_SWINGS and fast[-MIN_FAST_SWINGS:].all()
    if not (leads or trails):
        return None
    return float(turns_s[first + 1] if leads else times_s[0]), float(turns_s[last - 1] if trails else times_s[-1])
