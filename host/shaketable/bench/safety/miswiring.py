"""Signs, during a run, that the rig is not wired as its file says."""

import numpy as np

from shaketable.bench.safety.symptoms import WINDOW, Abort
from shaketable.core.arrays import Array
from shaketable.core.levels import DAMPER, TABLE, Level
from shaketable.core.messages import Message
from shaketable.core.terms import WIRING_CHECK
from shaketable.core.units import TICK_HZ
from shaketable.device.link.faults import SCALE_CURE
from shaketable.runs import Manifest
from shearframe.measure.wiring import DESCRIBED_MODE_ERROR, Lines, estimate_wiring

_SCALE_WINDOW = 100  # samples
_MOST_RATIO = 1.3
_GROSS_RATIO = 8.0
_SOFTEST_BELT_HZ = 2.5  # a loaded table on its belt; 10 kg on 2.5 N/mm
_HEAVIER = 2.0  # the load on the belt, over what it was in the first trial
_STEP_BUZZ_HZ = 8.0  # above it, rounding to steps and the sensor's delay spoil a comparison with the command
_FLOOR_M_S2 = 0.05  # rms: less may be noise, or a nudge of the desk
_IN_STEP = 0.9  # a correlation. A wrong scale keeps the table in step with the command, and a resonance does not
_SMOOTH_SHARE = 0.2  # of the table's motion: less is only what the smoothing leaves of a fast one
_CALM_BUILDING = 1.7  # times the table's motion: a livelier building may be pulling the table along
_LEAKAGE = 0.05  # of the strongest line, into the others, from a motion that grows within the window
_SINE_LINES = 4  # the width of one line under the window
_SINE_SHARE = 0.95  # of the command's power
_SLOW_SHARE = 0.6  # of the sensors' power, that must lie up to the first mode


class MovesTooFar(Abort):
    """The table goes further than its steps were counted to."""


def scale_watches(manifest: Manifest, belt_s2: float) -> list["ScaleWatch"]:
    """One watch that allows for any belt, and so tells only in slow motion; one for the belt that was measured."""
    if not manifest.on_ticks or manifest.levels[0] != TABLE:
        return []
    softest_s2 = 1 / (2 * np.pi * _SOFTEST_BELT_HZ) ** 2
    watches = [ScaleWatch(manifest, softest_s2, smoothing=25)]
    if _HEAVIER * belt_s2 < softest_s2:
        watches.append(ScaleWatch(manifest, _HEAVIER * belt_s2, smoothing=13))
    return watches


class ScaleWatch:
    """Aborts when the table's sensor measures more than the command and the belt's stretch together.

    Args:
        manifest: The run.
        belt_s2: The belt's stretch in metres, for each m/s² of the liveliest sensor.
        smoothing: The samples of a window that takes off the steps' buzz and most of the noise.
    """

    def __init__(self, manifest: Manifest, belt_s2: float, smoothing: int) -> None:
        self._belt_s2 = belt_s2
        self._floor_m_s2 = _FLOOR_M_S2 + abs(manifest.channels[0].scale_m_s2)
        kernel = np.hanning(smoothing) / np.hanning(smoothing).sum()
        spare = _SCALE_WINDOW - len(kernel)
        self._smoothing = np.array([np.pad(kernel, (i, spare - i)) for i in range(spare + 1)])
        self._gapless = WINDOW

    def watch(self, recent: Array, new: int, gaps: Array) -> None:
        """``recent`` has a column for each sensor, then the commanded acceleration. ``new`` of its rows are new."""
        # A straight line across lost samples of a fast motion looks like a slow one.
        self._gapless = 0 if len(gaps) else self._gapless + new
        if self._gapless < WINDOW:
            return
        latest = recent[-_SCALE_WINDOW:]
        # A shifted bias passes only the first of these, and the mean that an earlier knock leaves only the second.
        if self._excessive_ratio(latest) and (ratio := self._excessive_ratio(latest - recent[-WINDOW:].mean(axis=0))):
            raise MovesTooFar(f"Aborted: the table moves about {ratio:.2g} times as far as it is told.", SCALE_CURE)

    def _excessive_ratio(self, rows: Array) -> float | None:
        """The table's motion over the command's, if the belt cannot explain it."""
        smooth = self._smoothing @ rows
        table = smooth[:, 0]
        size = np.sqrt(np.mean(smooth**2, axis=0))
        allowed = _MOST_RATIO * size[-1] + self._floor_m_s2
        if size[0] < allowed or np.mean(table * smooth[:, -1]) <= _IN_STEP * size[0] * size[-1]:
            return None
        if size[0] < _SMOOTH_SHARE * rows[:, 0].std():
            return None
        # While a motion builds up, its curvature tells its frequency better than its slope.
        omega_squared = np.sqrt(np.mean(np.diff(table, 2) ** 2)) * TICK_HZ**2 / size[0]
        stretch = omega_squared * self._belt_s2 * size[:-1].max()
        # In step with the command, even a resonance makes less than this, unless the building swings far more.
        gross = size[0] > _GROSS_RATIO * size[-1] + self._floor_m_s2 and size[:-1].max() < 2 * size[0]
        return float(size[0] / size[-1]) if gross or size[0] - stretch > allowed else None


def with_wiring_advice(abort: Abort, manifest: Manifest, recent: Array, mode_hz: float) -> Abort | None:
    """The abort with other advice, if the sensors moved as no sound rig's can; else None.

    ``recent`` is as for `ScaleWatch.watch`, and ``mode_hz`` is the building's first mode.
    """
    columns = [i for i, level in enumerate(manifest.levels) if level != DAMPER]
    levels = [Level(manifest.levels[i]) for i in columns]
    readings = recent[-WINDOW:, columns]
    command = recent[-WINDOW:, -1] - recent[-WINDOW:, -1].mean()
    noise = np.full(len(columns), _FLOOR_M_S2)
    lines = Lines.of_record(command, readings, noise, manifest.rate_hz, np.hanning(WINDOW))
    advice = ""
    if levels[0] == TABLE and manifest.on_ticks:
        advice = _scale_advice(lines)
    advice = advice or _order_advice(levels, lines, mode_hz)
    return type(abort)(abort.problem, advice) if advice else None


def _scale_advice(lines: Lines) -> str:
    """A wrong scale is the same at every frequency. A sine can show it only where no belt stretches much."""
    lines = lines.between(0, _STEP_BUZZ_HZ)
    powers = np.sort(np.abs(lines.drive) ** 2)
    if powers[-_SINE_LINES:].sum() > _SINE_SHARE * powers.sum():
        sizes = np.abs(lines.motion)
        lines = lines.at(sizes.max(axis=1) < _CALM_BUILDING * sizes[:, 0]).between(0, 0.7 * _SOFTEST_BELT_HZ)
    told = np.linalg.norm(lines.drive)
    if told <= _FLOOR_M_S2 * WINDOW / 4:
        return ""
    ratio = lines.gains.value[0].real
    if ratio < max(_MOST_RATIO, _IN_STEP * float(np.linalg.norm(lines.motion[:, 0]) / told)):
        return ""
    return f"The table seems to move {ratio:.2g} times as far as it is told. " + SCALE_CURE


def _order_advice(levels: list[Level], lines: Lines, mode_hz: float) -> str:
    """Only a motion that lies mostly at or below the first mode can show the wiring."""
    slow = lines.between(0, (1 + DESCRIBED_MODE_ERROR) * mode_hz + lines.frequency_hz[0])
    if np.sum(np.abs(slow.motion) ** 2) <= _SLOW_SHARE * np.sum(np.abs(lines.motion) ** 2):
        return ""
    noise = np.hypot(slow.noise, _LEAKAGE * np.abs(slow.motion).max())
    lowest = slow.motion[:, 0]  # stands for the drive, which a sketch's clock does not keep time with
    slow = Lines(slow.frequency_hz, lowest * (np.abs(lowest) > noise[0]), slow.motion, noise)
    wiring = estimate_wiring(slow, mode_hz, DESCRIBED_MODE_ERROR)
    # At its resonance a building shows the floors' signs among themselves, but not against the table.
    in_mode = wiring.shape.signs * [level != TABLE for level in levels]
    opposed = [i for signs in (wiring.slow.signs, in_mode) for i in np.flatnonzero(signs[:-1] * signs[1:] < 0)]
    if opposed:
        lower, upper = levels[opposed[0] : opposed[0] + 2]
        sign = f"The sensors on {lower.label} and {upper.label} moved against each other: one may be turned round."
    elif wiring.out_of_order:
        lower, upper = (levels[i] for i in wiring.out_of_order[0])
        sign = f"The sensor on {lower.label} moved further than the one on {upper.label}: they may be swapped."
    else:
        return ""
    return Message(sign, " Before anything else, use ", WIRING_CHECK, ".")
