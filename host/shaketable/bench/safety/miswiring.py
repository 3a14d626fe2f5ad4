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

_SCALE_WINDOW = 100  # samples
_MOST_RATIO = 1.3
_GROSS_RATIO = 8.0
_SOFTEST_BELT_HZ = 2.5  # a loaded table on its belt; 10 kg on 2.5 N/mm
_FLOOR_M_S2 = 0.05  # rms: less may be noise, or a nudge of the desk


class MovesTooFar(Abort):
    """The table goes further than its steps were counted to."""


class ScaleWatch:
    """Aborts when the table's sensor measures more than the command and any belt's stretch together.

    A belt's stretch, against the motion, grows with the square of the frequency. So this tells only in slow motion,
    which is also what uses up the stroke.
    """

    def __init__(self, manifest: Manifest) -> None:
        self._active = manifest.timebase == "ticks" and manifest.levels[0] == TABLE
        self._floor_m_s2 = _FLOOR_M_S2 + abs(manifest.channels[0].scale_m_s2)
        kernel = np.hanning(25) / 12  # takes off the steps' buzz and most of the noise
        spare = _SCALE_WINDOW - len(kernel)
        self._smoothing = np.array([np.pad(kernel, (i, spare - i)) for i in range(spare + 1)])
        self._gapless = _SCALE_WINDOW

    def watch(self, recent: Array, new: int, gaps: Array) -> None:
        """``recent`` has a column for each sensor, then the commanded acceleration. ``new`` of its rows are new."""
        self._gapless = 0 if len(gaps) and gaps.max() > 2 else self._gapless + new
        if not self._active or self._gapless < _SCALE_WINDOW:
            return
        smooth = self._smoothing @ recent[-_SCALE_WINDOW:]
        table = smooth[:, 0]
        size = np.sqrt(np.mean(smooth**2, axis=0))
        allowed = _MOST_RATIO * size[-1] + self._floor_m_s2
        if size[0] < allowed or np.mean(table * smooth[:, -1]) <= 0.9 * size[0] * size[-1]:
            return
        # While a motion builds up, its curvature tells its frequency better than its slope.
        omega_squared = np.sqrt(np.mean(np.diff(table, 2) ** 2)) * TICK_HZ**2 / size[0]
        stretch = omega_squared / (2 * np.pi * _SOFTEST_BELT_HZ) ** 2 * size[:-1].max()
        # In step with the command, even a resonance makes less than this, unless the building swings far more.
        gross = size[0] > _GROSS_RATIO * size[-1] + self._floor_m_s2 and size[:-1].max() < 2 * size[0]
        if gross or size[0] - stretch > allowed:
            problem = f"Aborted: the table moves about {size[0] / size[-1]:.2g} times as far as it is told."
            raise MovesTooFar(problem, SCALE_CURE)


def with_wiring_advice(abort: Abort, manifest: Manifest, recent: Array, mode_hz: float) -> Abort | None:
    """The abort with other advice, if the sensors moved as no building can; else None.

    Up to its first mode, at ``mode_hz``, a building's levels move together, each further than the one below.
    """
    levels = manifest.levels
    columns = [i for i, level in enumerate(levels) if level != DAMPER]
    rows = recent[-WINDOW:, [*columns, -1]]
    spectra = np.fft.rfft(np.hanning(WINDOW)[:, None] * (rows - rows.mean(axis=0)), axis=0)
    frequency_hz = np.fft.rfftfreq(WINDOW, 1 / manifest.rate_hz)
    slow = spectra[frequency_hz < 1.4 * mode_hz + frequency_hz[1]]
    power = np.sum(np.abs(slow) ** 2, axis=0)
    if levels[0] == TABLE and manifest.timebase == "ticks":
        shared = (slow[:, -1].conj() @ slow[:, 0]).real
        if shared > max(_MOST_RATIO * power[-1], 0.9 * np.sqrt(power[0] * power[-1])):
            sign = (
                f"The table moved {shared / power[-1]:.2g} times as far as it was told. Unless its belt is very soft, "
            )
            return type(abort)(abort.problem, sign + "that is the cause. " + SCALE_CURE)
    if power[:-1].sum() < 0.6 * np.sum(np.abs(spectra[:, :-1]) ** 2):
        return None
    well_below = frequency_hz[np.abs(slow[:, 0]).argmax()] < 0.6 * mode_hz
    for lower in range(len(columns) - 1):
        names = [Level(levels[column]).label for column in columns[lower : lower + 2]]
        opposed = (slow[:, lower].conj() @ slow[:, lower + 1]).real < -0.8 * np.sqrt(power[lower] * power[lower + 1])
        if opposed and (well_below or names[0] != TABLE):
            sign = f"The sensors on {names[0]} and {names[1]} moved against each other, so one may be turned round."
        elif power[lower] > 1.15**2 * power[lower + 1] and not opposed:
            sign = f"The sensor on {names[0]} moved further than the one on {names[1]}, so they may be swapped."
        else:
            continue
        return type(abort)(abort.problem, Message(sign, " Before anything else, use ", WIRING_CHECK, "."))
    return None
