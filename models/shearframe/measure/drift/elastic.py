"""The slow drift of an elastic span, and the filter that measured and predicted drift both pass."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from shearframe.arguments import Array, ComplexArray
from shearframe.measure.drift.record import FEWEST_SAMPLES, Record
from shearframe.measure.filters import highpass_gain, integrating

Number = TypeVar("Number", np.float64, np.complex128)

_NEGLIGIBLE = 1e-4  # of the largest term: some are alike in a single storey


def carried(levels: NDArray[Number], damper: bool) -> NDArray[Number]:
    """For each span, the mean acceleration of the floors that it carries: its shear over their mass.

    ``levels`` starts with the table. A damper is too light to count, but for its own span.
    """
    floors: NDArray[Number] = levels[1:-1] if damper else levels[1:]
    means = np.cumsum(floors[::-1], axis=0)[::-1] / np.arange(len(floors), 0, -1)[:, None]
    return np.vstack([means, levels[-1:]]) if damper else means


def elastic_terms(record: Record, upper: int, load: ComplexArray, unit_hz: float) -> ComplexArray:
    """The spectra of which an elastic span's slow drift is a sum.

    The first is its load. The rest allow for damping, floors with no sensor, and uneven masses low and high.
    """
    ratio = record.frequency_hz / unit_hz
    return -np.array(
        [load, 1j * ratio * load, ratio**2 * load, record.spectra[upper] - load, record.spectra[-1] - load]
    )


@dataclass(frozen=True)
class DriftFilter:
    """Above each span's corner, drift is the double integral. Below, it is the span's flexibility times its load.

    Attributes:
        corners_hz: One for each span.
        restores_slow: False behind a corner that the user fixed: nothing below it is kept.
    """

    rate_hz: float
    corners_hz: tuple[float, ...]
    restores_slow: bool
    damper: bool

    def predicted(self, acceleration_m_s2: Array, drift_m: Array) -> Array:
        """A model's drift as the sensors would have shown it.

        The flexibility is the model's own. With the measured one, any model would match a slow run.

        Args:
            acceleration_m_s2: The model's absolute accelerations, (samples, 1 + spans), the table's first.
            drift_m: Its unfiltered drifts, (samples, spans).
        """
        if len(drift_m) < FEWEST_SAMPLES:
            return np.zeros_like(drift_m)
        record = Record(acceleration_m_s2.T, self.rate_hz)
        gains = np.array([highpass_gain(record.frequency_hz, corner_hz) for corner_hz in self.corners_hz])
        quick_m = record.traces(np.diff(record.spectra, axis=0) * integrating(record.frequency_hz, gains))
        if not self.restores_slow:
            return quick_m.T
        for span, load in enumerate(carried(record.spectra, self.damper)):
            terms = record.traces(elastic_terms(record, span + 1, load, self.corners_hz[span]) * (1 - gains[span])).T
            values = np.linalg.lstsq(terms, drift_m[:, span] - quick_m[span], rcond=_NEGLIGIBLE)[0]
            quick_m[span] += terms @ values
        return quick_m.T
