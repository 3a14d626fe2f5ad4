"""A frame and its sensors, held against the FFT of each segment.

For a finite record, ``floors = H × table + transient`` holds bin by bin with no window and no leakage. The
transient is the free vibration that the record starts with, less the one that it ends with: two unknowns a mode,
which enter linearly (Pintelon and Schoukens, *System Identification: A Frequency Domain Approach*).
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from shearframe.arguments import Array, ComplexArray
from shearframe.identify.bins import FftBins
from shearframe.identify.first_mode import SteppedMode
from shearframe.identify.projection import STEP, Slopes

if TYPE_CHECKING:
    from shearframe.identify.candidate import Candidate


class FrequencyResponse:
    """What a candidate does at the bins of one segment. Within it, the bins run along the last axis.

    Attributes:
        transfer: Floor over table for the linear frame, as the sensors read it, (bins, sensors).
        forced: The floors' bins with no transient.
        states: The unknowns of the free vibration.
    """

    def __init__(self, candidate: "Candidate", bins: FftBins) -> None:
        self._candidate = candidate
        self._bins = bins
        self.states = 2 * candidate.layout.storeys
        self._s = bins.s[:, 0]
        self._back = bins.back[:, 0]
        self._sway, self._ringing = self._modes(candidate.modes[0], candidate.damping_ratios)
        # The logarithm of what a sensor makes of its floor's acceleration, for a unit of gain, timing and mount
        mount = (bins.frequency_hz / candidate.layout.top_hz) ** 2
        self._by_sensor = np.array([np.ones_like(mount), -1e-3 * self._s, mount])
        sensors = np.array([candidate["gain"], candidate["timing"], candidate["mount"]])
        self._sensors = np.exp(_summed(sensors.T, self._by_sensor))
        participating, tilting, self._shapes = candidate.sensed_shapes
        relative = self._s**2 * _summed(participating, self._sway) + _summed(tilting, self._sway)
        self.transfer: ComplexArray = (self._sensors * (1 + relative)).T
        self.forced: ComplexArray = self.transfer * bins.table[:, None]
        self._stepped = None
        if candidate.sway is not None:
            self._stepped = SteppedMode(candidate.sway, bins, candidate.first_mode)
            self.forced += (self._sensors * np.outer(candidate.sensed_first_shape, self._stepped.beyond_linear)).T

    def free_vibration(self, band: slice) -> ComplexArray:
        """For a unit of each entry of the state, (states, sensors, bins)."""
        modal = self._ringing[:, None, band] * self._shapes.T[:, :, None] * self._sensors[:, band]
        return np.concatenate([modal, modal * self._back[band]])

    def predicted(self, state: Array) -> ComplexArray:
        """The floors' bins, with the free vibration from this state."""
        return np.asarray(self.forced + (self._sensors * _summed(self._shapes, self._ringing * self._started(state))).T)

    def slopes(self, nudged: Sequence["Candidate"], state: Array, table: ComplexArray) -> Slopes:
        """The change of `predicted` with each of these nudges, if the table had moved as ``table``."""
        blocks = self._candidate.layout.blocks
        entries = np.argmax([trial.vector != self._candidate.vector for trial in nudged], axis=1)
        of_sensor = (entries >= blocks["gain"].start) & (entries < blocks["mount"].stop)
        of_frame = [trial for trial, own in zip(nudged, of_sensor, strict=True) if not own]
        shares, curves = self._frame_slopes(of_frame, state, table)
        # Those that leave the modes as they are use few of the curves, and not those of the others.
        groups = np.split(shares, [np.count_nonzero(entries < blocks["damping"].start)])
        used = [group.any(axis=(0, 1)) for group in groups]
        terms = [(group.compress(own, axis=2), curves[own]) for group, own in zip(groups, used, strict=True)]

        def shared(band: slice) -> ComplexArray:
            slopes = np.concatenate([_summed(share, curve[:, band]) for share, curve in terms if len(share)])
            slopes *= self._sensors[:, band]
            return slopes

        # The kinds of a sensor's own unknowns, as far as the last that is nudged
        own_entries = entries - blocks["gain"].start
        sensors = len(self._sensors)
        kinds = own_entries[of_sensor].max(initial=-1) // sensors + 1
        read = self.predicted(state) + self.transfer * (table - self._bins.table)[:, None]
        return Slopes(
            shared=shared,
            own=self._by_sensor[:kinds, None] * read.T,
            places=np.where(of_sensor, own_entries - kinds * sensors, np.cumsum(~of_sensor) - 1),
        )

    def _frame_slopes(
        self, nudged: Sequence["Candidate"], state: Array, table: ComplexArray
    ) -> tuple[Array, ComplexArray]:
        """What perfect sensors would read of each nudge: shares, (nudges, sensors, curves), of some (curves, bins).

        A reading is a sum of shapes times curves, and a mode's curves depend on its frequency and damping alone.
        So the bins are gone through three times, however many unknowns there are.
        """
        candidate = self._candidate
        omega, shapes = candidate.modes
        ratios = candidate.damping_ratios
        started = self._started(state)

        def curves_of(sway: ComplexArray, ringing: ComplexArray) -> ComplexArray:
            return np.concatenate([sway * (self._s**2 * table), sway * table, ringing * started])

        held = curves_of(self._sway, self._ringing)
        by_omega = (curves_of(*self._modes(omega * np.exp(STEP), ratios)) - held) / STEP
        by_damping = (curves_of(*self._modes(omega, ratios * np.exp(STEP))) - held) / STEP
        curves = [held, by_omega, by_damping]

        sensed = np.array([trial.sensed_shapes for trial in nudged])
        # A mode that hardly moves the roof may come back with its sign changed.
        sensed[:, -1] *= np.sign([(trial.modes[1] * shapes).sum(axis=0) for trial in nudged])[:, None]
        faster = np.log([trial.modes[0] / omega for trial in nudged])[:, None, None]
        more_damped = np.log([trial.damping_ratios / ratios for trial in nudged])[:, None, None]
        own = candidate.sensed_shapes
        shares = [*np.concatenate([sensed - own, faster * own, more_damped * own], axis=1).swapaxes(0, 1)]
        if self._stepped is not None:
            shape = candidate.sensed_first_shape[:, None]
            shares.append(np.array([trial.sensed_first_shape[:, None] for trial in nudged]) - shape)
            shares.append(shape * np.array([trial.first_mode - candidate.first_mode for trial in nudged])[:, None])
            curves += [self._stepped.beyond_linear[None], self._stepped.slopes()]
        return np.concatenate(shares, axis=2) / STEP, np.concatenate(curves)

    def _modes(self, omega: Array, ratios: Array) -> tuple[ComplexArray, ComplexArray]:
        """Each mode's displacement against the table's acceleration, and its free vibration: both (modes, bins)."""
        omega = omega[:, None]
        ratios = ratios[:, None]
        sway = -1 / (omega**2 + 2 * ratios * omega * self._s + self._s**2)
        radius = np.exp(-ratios * omega * self._bins.dt_s)
        turn = 2 * radius * np.cos(omega * np.sqrt(1 + 0j - ratios**2) * self._bins.dt_s).real
        return sway, 1 / (1 - turn * self._back + radius**2 * self._back**2)

    def _started(self, state: Array) -> ComplexArray:
        """What multiplies each mode's free vibration, (modes, bins)."""
        now, before = state.reshape(2, -1, 1)
        return np.asarray(now + before * self._back)


def _summed(shares: Array, curves: ComplexArray) -> ComplexArray:
    """``shares @ curves`` as one product of real matrices, which is half the work."""
    rows = shares.reshape(-1, len(curves)) @ curves.view(float)
    return np.asarray(rows.view(complex).reshape(*shares.shape[:-1], -1))
