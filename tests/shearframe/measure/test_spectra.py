import numpy as np
import pytest
from scipy import signal

from shearframe.measure.peaks import peaks, resonances, summit
from shearframe.measure.spectra import Segment, coherence, cross_spectra, sine_amplitude, smooth_spectra, welch


def test_cross_spectra_and_coherence_are_those_of_scipy():
    both = np.random.default_rng(0).normal(1, 1, (3000, 2)) @ [[1, 0.5], [0, 1]]
    frequency_hz, cross, _ = cross_spectra(both, 0.01, 400)
    options = {"fs": 100, "window": np.hanning(400), "noverlap": 300}
    expected_hz, one_sided = signal.csd(*both.T, **options)
    assert frequency_hz == pytest.approx(expected_hz)
    assert 2 * cross[1:-1, 1, 0] == pytest.approx(one_sided[1:-1])
    assert coherence(cross)[:, 0] == pytest.approx(signal.coherence(*both.T, **options)[1])


def test_a_sine_reads_its_own_amplitude():
    sine = 0.7 * np.sin(2 * np.pi * 3.13 * np.arange(2000) / 100)
    frequency_hz, amplitude = sine_amplitude(sine, 100, np.hanning(2000), 64_000)
    assert frequency_hz[amplitude.argmax()] == pytest.approx(3.13, abs=0.002)
    assert amplitude.max() == pytest.approx(0.7, rel=0.001)


def test_the_smooth_spectra_of_white_noise_are_its_density():
    table, roof = np.random.default_rng(0).normal(0, [[0.2], [0.1]], (2, 40_000))
    spectra = smooth_spectra(table, roof, 200)
    for density, variance in [(spectra.table, 0.04), (spectra.roof, 0.01), (spectra.relative, 0.05)]:
        # The taper takes a sixteenth of the power.
        assert np.average(density, weights=spectra.frequency_hz) == pytest.approx(variance / 100 * 15 / 16, rel=0.03)


def test_the_resonances_are_the_prominent_peaks_of_scipy():
    for seed in range(20):
        level = np.random.default_rng(seed).normal(0, 0.6, 300).cumsum()
        expected = signal.find_peaks(level, prominence=np.log(4))[0]
        assert len(expected) and resonances(np.exp(level), np.ones(300, bool)).tolist() == expected.tolist()
    assert not len(resonances(np.exp(level), np.zeros(300, bool)))


def test_the_summit_of_a_parabola_is_exact():
    assert summit(5 - (np.arange(9) - 4.3) ** 2, 4) == pytest.approx((4.3, 5))


def test_the_peaks_of_two_equal_storeys_are_the_golden_ratio_apart():
    table = np.random.default_rng(0).normal(0, 1, 12_000)
    stiffness = 900 * np.array([[2, -1], [-1, 1]])
    slopes = -np.hstack([stiffness, 0.001 * stiffness])
    system = np.vstack([np.eye(2, 4, 2), slopes]), [[0], [0], [-1], [-1]], slopes, np.zeros((2, 1))
    floors = signal.lsim(system, table, np.arange(12_000) / 200)[1]
    first, second = peaks(welch([Segment(np.column_stack([table, floors]), 0.005)]))
    golden = (1 + 5**0.5) / 2
    assert 2 * np.pi * np.array([first.frequency_hz, second.frequency_hz]) == pytest.approx(
        [30 / golden, 30 * golden], rel=0.01
    )
    assert first.shape == pytest.approx([1 / golden, 1], abs=0.01)
    assert second.shape == pytest.approx([1, -1 / golden], abs=0.02)
