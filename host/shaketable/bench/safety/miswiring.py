"""Signs, during a run, that the rig is not wired as its file says."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from shaketable.bench.safety.symptoms import WINDOW, Abort
from shaketable.core.arrays import Array
from shaketable.core.levels import DAMPER, TABLE, Level
from shaketable.core.messages import Message
from shaketable.core.terms import WIRING_CHECK
from shaketable.core.units import TICK_HZ
from shaketable.device.link.faults import SCALE_CURE
from shaketable.runs import Manifest

_SCALE_WINDOW = 100  # samples
_MOST_RATIO = 1.3
_GROSS_RATIO = 8.0
_SOFTEST_BELT_HZ = 2.5  # a loaded table on its belt; 10 kg on 2.5 N/mm
_HEAVIER = 2.0  # the load on the belt, over what it was in the first trial
_STEP_BUZZ_HZ = 8.0  # above it, rounding to steps and the sensor's delay spoil a comparison with the command
_FLOOR_M_S2 = 0.05  # rms: less may be noise, or a nudge of the desk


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
        if size[0] < allowed or np.mean(table * smooth[:, -1]) <= 0.9 * size[0] * size[-1]:
            return None
        if size[0] < 0.2 * rows[:, 0].std():
            return None  # only what the smoothing leaves of a fast motion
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
    rows = recent[-WINDOW:, [*columns, -1]]
    spectra = np.fft.rfft(np.hanning(WINDOW)[:, None] * (rows - rows.mean(axis=0)), axis=0)
    frequency_hz: Array = np.asarray(np.fft.rfftfreq(WINDOW, 1 / manifest.rate_hz), float)
    advice = ""
    if levels[0] == TABLE and manifest.on_ticks:
        advice = _scale_advice(frequency_hz, spectra)
    advice = advice or _order_advice(levels, frequency_hz / mode_hz, spectra[:, :-1])
    return type(abort)(abort.problem, advice) if advice else None


def _scale_advice(frequency_hz: Array, spectra: NDArray[np.complex128]) -> str:
    """A wrong scale is the same at every frequency. A sine can show it only where no belt stretches much."""
    sizes = np.abs(spectra)
    judged = frequency_hz < _STEP_BUZZ_HZ
    powers = np.sort(sizes[judged, -1] ** 2)
    if powers[-4:].sum() > 0.95 * powers.sum():  # the width of one line under the window
        judged = (frequency_hz < 0.7 * _SOFTEST_BELT_HZ) & (sizes[:, :-1].max(axis=1) < 1.7 * sizes[:, 0])
    table = spectra[judged, 0]
    command = spectra[judged, -1]
    told = np.linalg.norm(command)
    if told <= _FLOOR_M_S2 * WINDOW / 4:
        return ""
    ratio = np.vdot(command, table).real / told**2
    if ratio < max(_MOST_RATIO, 0.9 * float(np.linalg.norm(table) / told)):
        return ""
    return f"The table seems to move {ratio:.2g} times as far as it is told. " + SCALE_CURE


def _order_advice(levels: list[Level], of_first_mode: Array, spectra: NDArray[np.complex128]) -> str:
    """Up to its first mode a building's levels move together, each further than the one below."""
    slow = spectra[of_first_mode < 1.4 + of_first_mode[1]]
    power = np.sum(np.abs(slow) ** 2, axis=0)
    if power.sum() < 0.6 * np.sum(np.abs(spectra) ** 2):
        return ""
    well_below = of_first_mode[np.abs(slow[:, 0]).argmax()] < 0.6
    for i, (lower, upper) in enumerate(pairwise(levels)):
        opposed = np.vdot(slow[:, i], slow[:, i + 1]).real < -0.8 * np.sqrt(power[i] * power[i + 1])
        if opposed and (well_below or lower != TABLE):
            sign = f"The sensors on {lower.label} and {upper.label} moved against each other: one may be turned round."
        elif power[i] > 1.15**2 * power[i + 1] and not opposed:
            sign = f"The sensor on {lower.label} moved further than the one on {upper.label}: they may be swapped."
        else:
            continue
        return Message(sign, " Before anything else, use ", WIRING_CHECK, ".")
    return ""
