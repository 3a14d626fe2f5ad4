"""The small motions of the first trial, and what the sensors' response to one of them shows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shaketable.core.arrays import Array
from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.rig.table import TableSpec

_LEAD_TICKS = 40  # at rest
_ROUNDING_COUNTS = 0.04  # what whole counts leave in the amplitude of a sine, where no noise dithers them
_AMPLIFIED = 2.0
_HIGHEST_HZ = 11.0


@dataclass(frozen=True)
class Burst:
    """``cycles`` of a cosine under a Hann window of ``seconds``, then a rest. With no cycles it is a single bump."""

    amplitude_steps: float
    seconds: float
    cycles: int
    rest_s: float = 0.05
    least_speed: float = 1.0  # in steps a tick; every speed is a multiple of it

    @property
    def phases(self) -> Array:
        """From −π to π over the window, at each of its ticks."""
        return np.linspace(-np.pi, np.pi, round(self.seconds * TICK_HZ) + 1)

    @property
    def window(self) -> Array:
        return np.asarray(np.cos(self.phases / 2) ** 2)

    @property
    def steps(self) -> NDArray[np.int64]:
        """The setpoints, which end where they began."""
        place = self.amplitude_steps * self.window * np.cos(self.cycles * self.phases)
        speed = np.diff(place[: len(place) // 2 + 1])
        if np.abs(speed).max() >= self.least_speed:
            # Rounded places would stutter between two speeds. Where a step is coarse, each stutter is a jolt of 1 g.
            outward = np.floor(np.rint(speed / self.least_speed).cumsum() * self.least_speed)
            place = np.concatenate([[0], outward, outward[-2::-1], [0]])
        return np.pad(np.rint(place).astype(np.int64), (_LEAD_TICKS, round(self.rest_s * TICK_HZ)))


def gentle_steps(table: TableSpec, amplitude_mm: float, frequency_hz: float) -> float:
    """That amplitude in steps, or less if it would use much of the table's stroke, speed or acceleration."""
    omega = 2 * np.pi * frequency_hz
    return min(
        amplitude_mm * table.steps_per_mm,
        0.35 * table.travel_steps,
        0.5 * table.speed_steps * TICK_HZ / omega,
        0.5 * table.acceleration_g * G_M_S2 * table.steps_per_m / omega**2,
    )


class BurstResponse:
    """What each sensor measured during a burst, over what the table was told to do.

    Args:
        burst: What was played.
        readings_m_s2: (ticks, sensors, 3). The first axis is the one that the rig file has along the travel.
        steps_per_m: As the rig file has it.
        count_m_s2: One count of each sensor.

    Attributes:
        along: Each sensor's complex gain at the burst's frequency: 1 if it moved just as the table was told to.
        across: The size of its gain on the other two axes.
        error: The standard error of each.
    """

    def __init__(self, burst: Burst, readings_m_s2: Array, steps_per_m: float, count_m_s2: Array) -> None:
        self._readings = readings_m_s2 - readings_m_s2.mean(axis=0)
        self._noise = np.maximum(_noise_m_s2(readings_m_s2[:, :, 0]), 0.3 * count_m_s2)
        # At the tick of sample n the table stands at setpoint n - 1.
        self._told = np.diff(burst.steps, 2, prepend=[0, 0]) * TICK_HZ**2 / steps_per_m
        kernel = burst.window * np.exp(-1j * max(1, burst.cycles) * burst.phases)
        during = slice(_LEAD_TICKS + 1, _LEAD_TICKS + 1 + len(kernel))
        told = kernel @ self._told[during] or 1e-12
        gains = np.tensordot(kernel, self._readings[during], 1) / told
        self.along: NDArray[np.complex128] = gains[:, 0]
        self.across: Array = np.linalg.norm(gains[:, 1:], axis=1)
        by_noise = self._noise * np.linalg.norm(kernel) / np.sqrt(2)
        by_rounding = _ROUNDING_COUNTS * count_m_s2 * burst.window.sum() / 2
        self.error: Array = np.hypot(by_noise, by_rounding) / abs(told)

    @property
    def size(self) -> Array:
        """Each sensor's gain, whichever way it faces."""
        return np.asarray(np.hypot(np.abs(self.along), self.across))

    def first_mode_shape(self, sensors: int) -> tuple[Array, Array] | None:
        """How far the lowest ``sensors`` swing at the first resonance, with standard errors; None if it is not seen."""
        _, command, spectra, error = self._spectra(sensors)
        told = np.abs(command)
        largest = np.abs(spectra).max(axis=1)
        amplified = np.flatnonzero((largest > _AMPLIFIED * told) & (largest > 8 * error.max()))
        if not len(amplified):
            return None
        peak = int(amplified[0])
        while peak + 1 < len(largest) and largest[peak + 1] / told[peak + 1] > largest[peak] / told[peak]:
            peak += 1
        shape = spectra[peak]
        swaying = np.delete(shape, np.abs(shape).argmin())  # without the table, wherever its sensor is plugged in
        in_phase = (swaying * swaying[0].conj()).real > 0.5 * np.abs(swaying * swaying[0]) if len(swaying) else False
        if not np.all(in_phase) or np.abs(shape[1:]).min(initial=np.inf) < 0.6 * told[peak]:
            return None  # a higher mode, or the belt's
        return np.abs(shape), error

    def belt_s2(self) -> float:
        """The most that the table strays from its command, in metres for each m/s² of the liveliest sensor."""
        frequency_hz, command, spectra, error = self._spectra(len(self.along))
        # By size alone, since the sensor's delay would pass for stretch.
        strayed_m = (np.abs(np.abs(spectra[:, 0]) - np.abs(command)) + error[0]) / (2 * np.pi * frequency_hz) ** 2
        driven = np.abs(command) > 0.8 * np.abs(command).max()
        return float(np.max(strayed_m / np.abs(spectra).max(axis=1).clip(1e-12), where=driven, initial=0.0) or np.inf)

    def _spectra(self, sensors: int) -> tuple[Array, NDArray[np.complex128], NDArray[np.complex128], Array]:
        """Frequencies; the spectra of the command and of the lowest ``sensors``; and the error of each sensor's."""
        ticks = len(self._told)
        fade = np.sin(np.pi / 2 * np.minimum(1, np.linspace(3, 0, ticks))) ** 2  # the building still rings at the end
        bins = np.arange(1, int(_HIGHEST_HZ * ticks / TICK_HZ) + 1)
        spectra = np.fft.rfft(fade[:, None] * self._readings[:, :sensors, 0], axis=0)[bins]
        error = self._noise[:sensors] * np.linalg.norm(fade) / np.sqrt(2)
        return bins * TICK_HZ / ticks, np.fft.rfft(fade * self._told)[bins], spectra, error


def _noise_m_s2(readings_m_s2: Array) -> Array:
    """The rms noise of each column, from the rest before the burst or from its roughness, whichever says less.

    A floor may still ring in that rest, but smoothly. The table is rough only while its motor steps.
    """
    roughness = np.diff(readings_m_s2[::2], 2, axis=0)  # a sensor's own filter ties each sample to the next
    by_roughness = np.median(np.abs(roughness), axis=0) / (0.674 * 6**0.5)
    return np.asarray(np.minimum(by_roughness, readings_m_s2[:_LEAD_TICKS].std(axis=0)))
