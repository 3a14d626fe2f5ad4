"""What the sensors' response to one burst of the first trial shows."""

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.units import TICK_HZ
from shaketable.motion.probes import Burst
from shearframe.measure.gains import Gains, gains
from shearframe.measure.noise import noise_rms
from shearframe.measure.peaks import resonances
from shearframe.measure.wiring import Lines, Wiring, estimate_wiring

_LEAST_NOISE_COUNTS = 0.3  # the rms of rounding
_ROUNDING_COUNTS = 0.04  # what whole counts leave in the amplitude of a sine, where no noise dithers them
_HIGHEST_HZ = 11.0
_AMPLIFIED = 2.0  # times the command, at a resonance
_RESONANT = 4.0  # past the first mode and with less gain than this, the lowest floor may swing less than the table
_CLEAR_SIGMAS = 8.0
_LEAST_FLOOR = 0.6  # of the command: a floor that moves less is near a node of a higher mode
_WELL_DRIVEN = 0.8  # of the command's strongest line


class BurstResponse:
    """What each sensor measured during a burst, over what the table was told to do.

    Args:
        burst: What was played.
        readings_m_s2: (ticks, sensors, 3). The first axis is the one that the rig file has along the travel.
        steps_per_m: As the rig file has it.
        count_m_s2: One count of each sensor.

    Attributes:
        along: Each sensor's gain at the burst's frequency: 1 if it moved just as the table was told to.
        across: The size of its gain on the other two axes, which has the same error.
        any_way: The size of its gain, whichever way it faces.
    """

    def __init__(self, burst: Burst, readings_m_s2: Array, steps_per_m: float, count_m_s2: Array) -> None:
        readings_m_s2 = readings_m_s2 - readings_m_s2.mean(axis=0)
        along_m_s2 = readings_m_s2[:, :, 0]
        # A floor may still ring in the rest before the burst, but smoothly. The table is rough only while it steps.
        noise = np.minimum(noise_rms(along_m_s2, apart=2).value, along_m_s2[: burst.LEAD_TICKS].std(axis=0))
        noise = np.maximum(noise, _LEAST_NOISE_COUNTS * count_m_s2)
        # At the tick of sample n the table stands at setpoint n - 1.
        told = np.diff(burst.steps, 2, prepend=[0, 0]) * TICK_HZ**2 / steps_per_m

        kernel = burst.window * np.exp(-1j * max(1, burst.cycles) * burst.phases)
        during = slice(burst.LEAD_TICKS + 1, burst.LEAD_TICKS + 1 + len(kernel))
        # Rounding does not average out, so it counts as the noise that would leave as much.
        rounding = _ROUNDING_COUNTS * count_m_s2 * burst.window.sum() / np.linalg.norm(kernel) / np.sqrt(2)
        axes = [
            gains(told[during], axis, np.hypot(noise, rounding), kernel)
            for axis in readings_m_s2[during].transpose(2, 0, 1)
        ]
        self.along = axes[0]
        self.across: Array = np.hypot(axes[1].size, axes[2].size)
        self.any_way = Gains(np.hypot(self.along.size, self.across).astype(complex), self.along.error)

        fade = (
            np.sin(np.pi / 2 * np.minimum(1, np.linspace(3, 0, len(told)))) ** 2
        )  # the building still rings at the end
        self._lines = Lines.of_record(told, along_m_s2, noise, TICK_HZ, fade).between(0, _HIGHEST_HZ)

    def wiring(self, gain_error: Array) -> Wiring | None:
        """Of the lowest sensors, one for each ``gain_error``. None if the burst did not ring the first mode."""
        lines = self._lines.of(range(len(gain_error)))
        told = np.abs(lines.drive)
        largest = np.abs(lines.motion).max(axis=1)
        # The burst is narrow, so a resonance may lie at either end of what it shows.
        gain = largest / told.clip(1e-12)
        clear = (largest > _CLEAR_SIGMAS * lines.noise.max() / np.sqrt(2)) & (gain > _AMPLIFIED)
        amplified = resonances(np.pad(gain**2, 1), np.pad(clear, 1))
        if not len(amplified):
            return None
        peak = amplified[0] - 1
        # The line of the greatest gain may be a faint one, so its neighbours within the resonance are heard too.
        within = (np.abs(np.arange(len(told)) - peak) <= 1) & (gain > max(gain[peak] / 2, _RESONANT))
        within[peak] = True
        mode = lines.at(within)
        return estimate_wiring(mode, lines.frequency_hz[peak], np.inf, gain_error) if _is_first_mode(mode) else None

    def belt_s2(self) -> float:
        """The most that the table strays from its command, in metres for each m/s² of the liveliest sensor."""
        lines = self._lines
        told = np.abs(lines.drive)
        sizes = np.abs(lines.motion)
        # By size alone, since the sensor's delay would pass for stretch.
        strayed_m = (np.abs(sizes[:, 0] - told) + lines.noise[0] / np.sqrt(2)) / (2 * np.pi * lines.frequency_hz) ** 2
        driven = told > _WELL_DRIVEN * told.max()
        return float(np.max(strayed_m / sizes.max(axis=1).clip(1e-12), where=driven, initial=0.0) or np.inf)


def _is_first_mode(mode: Lines) -> bool:
    """Whether these lines are shown to be of the first mode, and not of a higher one or the belt's."""
    sway = np.linalg.norm(mode.motion, axis=0)
    # Without the table, wherever its sensor is plugged in, the levels of a first mode are in phase.
    signs = np.delete(gains(mode.motion[:, sway.argmax()], mode.motion, mode.noise).signs, sway.argmin())
    return bool(np.all(signs > 0) and np.all(sway[1:] >= _LEAST_FLOOR * np.linalg.norm(mode.drive)))
