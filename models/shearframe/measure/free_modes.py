"""The modes of a free decay, and whether the first may be an alias.

A higher mode above half the rate folds down, often to below the first. Folding changes a mode's frequency and not how
fast it dies away, and higher modes die away sooner. So the first mode is the one that lasts, not the lowest.
"""

from dataclasses import dataclass

import numpy as np

from shearframe.arguments import Array, ComplexArray

_PERIODS = 6  # that are fitted: few enough for friction to look like damping
_FEWEST_SAMPLES = 40
_LAGS = 24
_MOST_POLES = 12
_ABOVE_NOISE = 3.0  # times the median singular value
_LEAST_SINGULAR = 2e-3  # of the largest
_LEAST_SHARE = 0.03  # of the roof's energy, for a mode that may be the first
_SEEN_SHARE = 1e-3  # likewise, for one that shows in a spectrum
_CLEARLY_SOONER = 1.5  # times the first mode's rate of decay
_HIGHER_MODE = (1.5, 4.5)  # times the first: a shear frame's second and third, which alone ring strongly
_STIFFEST_HZ = 20.0  # of a model's first modes
_CLEAR_OF_HALF = 0.4  # of the rate: nearer to half of it, a frequency and its mirror image are about as likely
_MOST_MISFIT = 0.2  # beyond which the motion is no free decay: a hand is still on, or the table drives it
SETTLING_SAMPLES = 2  # of the sensor's own filter


@dataclass(frozen=True)
class Aliases:
    """What sampling may have made of a structure's frequencies.

    Attributes:
        folded_hz: Where modes showed below the first. Each is an alias, and no frequency of the structure.
        in_doubt: Whether the first mode may itself be the fold of a higher one.
    """

    folded_hz: tuple[float, ...] = ()
    in_doubt: bool = False

    def beside(self, frequency_hz: float, rate_hz: float) -> "Aliases":
        """For a first mode at this frequency, whose mirror image about half the rate might be the true one."""
        mirrored = rate_hz - frequency_hz < _STIFFEST_HZ or frequency_hz > _CLEAR_OF_HALF * rate_hz
        return Aliases(self.folded_hz, self.in_doubt or bool(mirrored))


@dataclass(frozen=True, eq=False)
class FreeModes:
    """Damped sines that fit the levels' accelerations.

    Attributes:
        poles: In rad/s, the first mode's first. Those that had folded to below it are unfolded.
        amplitudes: Of acceleration, (levels, poles), at the first sample.
        misfit: The rms that they leave of the roof's acceleration, as a fraction.
        aliases: What may have folded.
        outdone: Whether one mode is stronger than the first and one lasts longer, so that it may be no mode at all.
    """

    poles: ComplexArray
    amplitudes: ComplexArray
    misfit: float
    aliases: Aliases
    outdone: bool

    @property
    def frequency_hz(self) -> float:
        """The first mode's natural frequency."""
        return float(abs(self.poles[0]) / (2 * np.pi))

    def acceleration_m_s2(self, time_s: Array) -> Array:
        """(levels, times), with time from the first sample."""
        return np.asarray((self.amplitudes @ np.exp(np.outer(self.poles, time_s))).real)

    def displacement_m(self, time_s: Array) -> Array:
        """(levels, times), likewise."""
        return np.asarray((self.amplitudes / self.poles**2 @ np.exp(np.outer(self.poles, time_s))).real)


def strongest_hz(signal: Array, rate_hz: float) -> float:
    """The highest peak in a signal's spectrum."""
    size = 4 * len(signal)
    return (int(np.argmax(np.abs(np.fft.rfft(signal - signal.mean(), size))[4:])) + 4) * rate_hz / size


def free_modes(decay_m_s2: Array, rate_hz: float) -> FreeModes | None:
    """Fit the start of a free decay, (levels, samples) with the roof last. None if it is none."""
    if decay_m_s2.shape[1] < _FEWEST_SAMPLES or not np.ptp(decay_m_s2[-1, :_FEWEST_SAMPLES]):
        return None
    count = max(round(_PERIODS * rate_hz / strongest_hz(decay_m_s2[-1], rate_hz)), _FEWEST_SAMPLES)
    decay_m_s2 = decay_m_s2[:, :count]
    poles = _poles(decay_m_s2, rate_hz)
    if not len(poles):
        return None
    waves = np.exp(np.outer(np.arange(decay_m_s2.shape[1]) / rate_hz, poles))
    basis = np.column_stack([waves.real, -waves.imag, np.ones(len(waves))])
    solution = np.linalg.lstsq(basis, decay_m_s2.T, rcond=None)[0]
    amplitudes = (solution[: len(poles)] + 1j * solution[len(poles) : -1]).T
    misfit = float(np.std(decay_m_s2[-1] - basis @ solution[:, -1]) / np.std(decay_m_s2[-1]))

    if not misfit <= _MOST_MISFIT:
        return None

    energy = np.sum((waves * amplitudes[-1]).real ** 2, axis=0)
    strong = np.flatnonzero(energy >= _LEAST_SHARE * energy.max())
    lowest = strong[np.argmin(poles.imag[strong])]
    lasting = strong[np.argmax(poles.real[strong])]
    ratio = (2 * np.pi * rate_hz - poles.imag[:, None]) / poles.imag  # each one's mirror image, over each other
    could_fold = (ratio > _HIGHER_MODE[0]) & (ratio < _HIGHER_MODE[1]) & (poles.imag[:, None] < poles.imag)
    is_fold = could_fold[:, lasting] & (poles.real < _CLEARLY_SOONER * min(poles.real[lasting], 0))
    first = lasting if is_fold[lowest] else lowest
    folded = poles.imag < poles.imag[first]
    folded_hz = poles.imag[folded & is_fold & (energy >= _SEEN_SHARE * energy.max())] / (2 * np.pi)
    rivals = could_fold[first] & (energy > energy[first])
    aliases = Aliases(tuple(folded_hz.tolist()), bool(rivals.any()))
    outdone = bool(energy[first] < energy.max() and first != lasting)

    # Sampled, a fold is the mirror image of its mode about half the rate.
    poles = np.where(folded, poles.conj() + 2j * np.pi * rate_hz, poles)
    amplitudes = np.where(folded, amplitudes.conj(), amplitudes)
    order = np.argsort(poles.imag)
    return FreeModes(poles[order], amplitudes[:, order], misfit, aliases, outdone)


def after_crest(floor_m_s2: Array, rate_hz: float) -> FreeModes | None:
    """The modes of one floor's free decay from its largest acceleration on, if that is one."""
    return free_modes(floor_m_s2[None, int(np.abs(floor_m_s2).argmax()) + SETTLING_SAMPLES :], rate_hz)


def without_folds(floor_m_s2: Array, rate_hz: float) -> tuple[Array, Aliases]:
    """A floor's acceleration without the aliases that lie below the first mode of that decay."""
    modes = after_crest(floor_m_s2, rate_hz)
    if modes is None:
        return floor_m_s2, Aliases()
    size = 2 * len(floor_m_s2)
    for folded_hz in modes.aliases.folded_hz:
        away = 2 * (np.fft.rfftfreq(size, 1 / rate_hz) - folded_hz) / (modes.frequency_hz - folded_hz)
        floor_m_s2 = np.fft.irfft(np.fft.rfft(floor_m_s2, size) * (1 - np.exp(-(away**4))))[: size // 2]
    return floor_m_s2, modes.aliases


def _poles(decay_m_s2: Array, rate_hz: float) -> ComplexArray:
    """By the matrix pencil, with spaced lags so that its cost does not grow with the rate."""
    count = decay_m_s2.shape[1]
    lags = min(_LAGS, count // 2)
    stride = max(count // (3 * lags), 1)
    places = np.arange(count - (lags - 1) * stride - 1)[:, None] + stride * np.arange(lags)
    now, after = (decay_m_s2[:, places + step].reshape(-1, lags) for step in (0, 1))
    left, singular, right = np.linalg.svd(now, full_matrices=False)
    least = max(_ABOVE_NOISE * np.median(singular), _LEAST_SINGULAR * singular[0])
    rank = min(int(np.sum(singular > least)), _MOST_POLES)
    steps = np.linalg.eigvals(left[:, :rank].T @ after @ right[:rank].T / singular[:rank]).astype(complex)
    poles = np.log(steps[steps.imag > 0]) * rate_hz
    swings = (poles.imag > 2 * np.pi * rate_hz / count) & (np.abs(poles.real) < poles.imag)
    return np.asarray(poles[swings])
