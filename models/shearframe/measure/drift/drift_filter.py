"""The filter that measured and predicted drift both pass."""

from dataclasses import dataclass

import numpy as np

from shearframe.arguments import Array
from shearframe.measure.drift.elastic import carried, elastic_terms
from shearframe.measure.drift.record import FEWEST_SAMPLES, Record
from shearframe.measure.drift.setup import Setup
from shearframe.measure.drift.shaken import span_fits
from shearframe.measure.filters import highpass_gain, integrating

_NEGLIGIBLE = 1e-4  # of the largest term: some are alike in a single storey


@dataclass(frozen=True)
class DriftFilter:
    """Above each span's corner, drift is the double integral. Below, it is the span's flexibility times its load.

    Attributes:
        corners_hz: One for each span.
        restores_slow: False behind a corner that the user fixed: nothing below it is kept.
        noise_density: That of each sensor, the table's first.
    """

    rate_hz: float
    corners_hz: tuple[float, ...]
    restores_slow: bool
    setup: Setup
    noise_density: tuple[float, ...] = ()

    def predicted(self, acceleration_m_s2: Array, drift_m: Array, *, yields: bool = False) -> Array:
        """A model's drift as the sensors would have shown it.

        The flexibility is the model's own. With the measured one, any model would match a slow run.

        Args:
            acceleration_m_s2: The model's absolute accelerations, (samples, 1 + spans), the table's first.
            drift_m: Its unfiltered drifts, (samples, spans).
            yields: Whether it yielded or slid.
        """
        if len(drift_m) < FEWEST_SAMPLES:
            return np.zeros_like(drift_m)
        record = Record(acceleration_m_s2.T, self.rate_hz)
        gains = np.array([highpass_gain(record.frequency_hz, corner_hz) for corner_hz in self.corners_hz])
        if yields and self.restores_slow:
            # It then has no one flexibility, and its slips pass in part for the sensors' mismatch. Only the same fit,
            # over the frequencies that stood clear of the sensors' noise, errs as that of the measurement does.
            record.noise_density = np.array(self.noise_density)
            fits = span_fits(record, self.setup)[0]
            return np.array([fit.drift_m(record, gain) for fit, gain in zip(fits, gains, strict=True)]).T
        quick_m = record.traces(np.diff(record.spectra, axis=0) * integrating(record.frequency_hz, gains))
        if not self.restores_slow:
            return quick_m.T
        for span, load in enumerate(carried(record.spectra, self.setup.damper)):
            terms = record.traces(elastic_terms(record, span + 1, load, self.corners_hz[span]) * (1 - gains[span])).T
            values = np.linalg.lstsq(terms, drift_m[:, span] - quick_m[span], rcond=_NEGLIGIBLE)[0]
            quick_m[span] += terms @ values
        return quick_m.T
