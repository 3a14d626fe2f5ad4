import numpy as np
import pytest
from scipy import signal

from shearframe.measure.spectra import coherence, cross_spectra


def test_cross_spectra_and_coherence_are_those_of_scipy():
    both = np.random.default_rng(0).normal(1, 1, (3000, 2)) @ [[1, 0.5], [0, 1]]
    frequency_hz, cross, _ = cross_spectra(both, 0.01, 400)
    options = {"fs": 100, "window": np.hanning(400), "noverlap": 300}
    expected_hz, one_sided = signal.csd(*both.T, **options)
    assert frequency_hz == pytest.approx(expected_hz)
    assert 2 * cross[1:-1, 1, 0] == pytest.approx(one_sided[1:-1])
    assert coherence(cross)[:, 0] == pytest.approx(signal.coherence(*both.T, **options)[1])
