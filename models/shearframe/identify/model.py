"""A frame and its sensors, held against the FFT of each segment.

For a finite record, ``floors = H × table + transient`` holds bin by bin with no window and no leakage. The
transient is the free vibration that the record starts with, less the one that it ends with: two unknowns a mode,
which enter linearly (Pintelon and Schoukens, *System Identification: A Frequency Domain Approach*).
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from shearframe.arguments import GRAVITY_M_S2, Array, ComplexArray
from shearframe.identify.bins import FftBins
from shearframe.identify.first_mode import SteppedMode

if TYPE_CHECKING:
    from shearframe.identify.candidate import Candidate


class _Frame(NamedTuple):
    """What perfect sensors would read."""

    shapes: Array  # (sensors, modes)
    first_shape: Array  # the first mode's, times its participation
    transfer: ComplexArray  # floor over table, (bins, sensors)
    ringing: ComplexArray  # each mode's free vibration, (bins, modes)


def _frame(candidate: "Candidate", undamped: "Candidate", bins: FftBins) -> _Frame:
    """``undamped`` is a candidate with the same modes, which may have worked them out already."""
    omega, shapes = undamped.modes
    ratios = candidate.damping_ratios
    floors = list(candidate.layout.floors)
    participating = undamped.participating_shapes
    # Each mode's displacement against the table's acceleration
    sway = -1 / (omega**2 + 2 * ratios * omega * bins.s + bins.s**2)
    transfer = 1 + (bins.s**2 * sway) @ participating[floors].T
    sensed = shapes[floors]
    if candidate["tilt"].any():
        # A sensor that turns with its storey reads some gravity.
        per_drift = (GRAVITY_M_S2 * candidate["tilt"] / candidate.layout.height_m[floors])[:, None]
        transfer += sway @ (per_drift * np.diff(participating, axis=0, prepend=0)[floors]).T
        sensed = sensed - per_drift * np.diff(shapes, axis=0, prepend=0)[floors] / omega**2
    radius = np.exp(-ratios * omega * bins.dt_s)
    turn = 2 * radius * np.cos(omega * np.sqrt(1 + 0j - ratios**2) * bins.dt_s).real
    ringing = 1 / (1 - turn * bins.back + radius**2 * bins.back**2)
    return _Frame(sensed, sensed[:, 0] * (undamped.mass_kg @ shapes[:, 0]), transfer, ringing)


def _sensors(candidate: "Candidate", bins: FftBins) -> ComplexArray:
    """What each sensor makes of its floor's acceleration, (bins, sensors)."""
    mount = candidate["mount"] * (bins.frequency_hz[:, None] / candidate.layout.top_hz) ** 2
    return np.asarray(np.exp(candidate["gain"] + mount - bins.s * candidate.delays_s))


class FrequencyResponse:
    """What a candidate does at the bins of one segment.

    ``near`` is the response of a candidate that differs by one nudge. What the nudge left alone is taken from it.

    Attributes:
        transfer: Floor over table for the linear frame, as the sensors read it, (bins, sensors).
        forced: The floors' bins with no transient.
    """

    def __init__(self, candidate: "Candidate", bins: FftBins, near: "FrequencyResponse | None" = None) -> None:
        self._bins = bins
        self._vector = candidate.vector
        blocks = candidate.layout.blocks
        same = np.zeros(len(self._vector), dtype=bool) if near is None else near._vector == self._vector
        self._undamped: Candidate = near._undamped if near and same[: blocks["damping"].start].all() else candidate
        if near is not None and same[: blocks["gain"].start].all():
            self._frame: _Frame = near._frame
        else:
            self._frame = _frame(candidate, self._undamped, bins)
        if near is not None and same[blocks["gain"].start : blocks["mount"].stop].all():
            self._sensors: ComplexArray = near._sensors
        else:
            self._sensors = _sensors(candidate, bins)
        self.transfer: ComplexArray = self._sensors * self._frame.transfer
        self.forced: ComplexArray = self.transfer * bins.table[:, None]
        self._stepped: SteppedMode | None = None
        if candidate.sway is not None:
            omega = float(self._undamped.modes[0][0])
            mode = (omega, float(candidate.damping_ratios[0]), candidate["amplitude"], float(candidate["memory"][0]))
            self._stepped = (near and near._stepped) or SteppedMode(candidate.sway, bins, *mode)
            self.forced += self._sensors * np.outer(self._stepped.beyond_linear(*mode), self._frame.first_shape)

    def transient_basis(self) -> ComplexArray:
        """(bins, sensors, unknowns). The last two a sensor are its end samples, which a delay moves in or out."""
        modal = self._sensors[:, :, None] * self._frame.shapes * self._frame.ringing[:, None, :]
        return np.concatenate([modal, modal * self._bins.back[:, :, None], self._bins.end_samples], axis=2)

    def predicted(self, transient: Array) -> ComplexArray:
        """The floors' bins, given the coefficients of ``transient_basis``."""
        count = self._frame.shapes.shape[1]
        back = self._bins.back
        first, last = transient[2 * count :].reshape(2, -1)
        modal = self._frame.ringing * (transient[:count] + transient[count : 2 * count] * back)
        return np.asarray(self.forced + self._sensors * (modal @ self._frame.shapes.T) + first + last / back)
