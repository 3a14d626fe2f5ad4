"""Drift on a still table: a pluck, a tap, a push, or a motor on a floor.

No accelerometer feels a steady pull. But once the hand is off, the ringing gives the displacement without any
integration, back to the moment of release. What a longer push did before that stays unknown.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from shearframe.arguments import Array
from shearframe.measure import TINY
from shearframe.measure.drift.peak import RANGE_SIGMAS, Allowance, Cause, Peak, crest, shift, spans_and_places
from shearframe.measure.drift.record import Record
from shearframe.measure.drift.setup import Setup
from shearframe.measure.drift.span_fit import band_top_hz
from shearframe.measure.filters import bandpass_gain, drift_gain, integrating
from shearframe.measure.first_mode import ROCKING
from shearframe.measure.free_modes import SETTLING_SAMPLES, FreeModes, free_modes, strongest_hz

_DRIVING = 0.5  # the correlation of the table's acceleration with the roof's velocity, above which it does the work
_BEGUN = 0.15  # of the largest acceleration
_LOOK_BACK = 3  # periods, in which the roof must have been at rest
_LONGEST_CONTACT = 0.5  # periods. After a shorter push, the largest sway comes in the free swing
_HIGHPASS_GROWTH = 2.0  # the most that the high-pass can raise a peak
_SECOND_MODE = 2.6  # over the first, at least
_HIGHER_MODES_ERROR = 0.6  # of their share: carried back over a few samples, they are known no better
_PAST_ITS_SWAY = 2.0  # from the top of the band to where the slower half of a forced sway lies
_NOISE_CREST = 4.0
_STEPS_PER_PERIOD = 200


@dataclass(frozen=True, eq=False)
class HandDrift:
    """(spans, samples) of drift, and the peaks of each span and then of each level."""

    drift_m: Array
    peaks: tuple[Peak, ...]
    corner_hz: float
    noise_m: Array


@dataclass(frozen=True, eq=False)
class _Release:
    """Times are from the record's start. ``unseen`` is the share by which the sway may have been larger before."""

    ringing: FreeModes
    free_s: float
    released_s: float
    held: bool
    unseen: float


def table_is_still(record: Record, roof: int) -> bool:
    """A table that drives a sharp resonance moves little too, but in step with the roof's velocity."""
    frequency_hz = strongest_hz(record.acceleration_m_s2[roof], record.rate_hz)
    gain = bandpass_gain(record.frequency_hz, frequency_hz / 4, 2 * frequency_hz)
    table, top, turned = record.traces(record.spectra[[0, roof, roof]] * gain * np.array([[1], [1], [1j]]))
    noise_m_s2 = record.noise_rms(gain, record.noise_density[0])
    if table.std() > ROCKING * top.std() + RANGE_SIGMAS * noise_m_s2:
        return False
    return bool(abs(table @ turned) <= _DRIVING * np.linalg.norm(table) * np.linalg.norm(turned))


def hand_drift(record: Record, setup: Setup, window: slice) -> HandDrift:
    """Measure the strongest pluck, tap or push within the window."""
    roof = len(record.spectra) - 1 - setup.damper
    relative_m_s2 = record.acceleration_m_s2[1:] - record.acceleration_m_s2[0]
    release = None if setup.shaker else _release(relative_m_s2, roof - 1, record.rate_hz, window)
    mode_hz = release.ringing.frequency_hz if release else band_top_hz(record, roof) / _PAST_ITS_SWAY
    corner_hz = mode_hz / 2
    to_drift = drift_gain(record.frequency_hz, corner_hz)
    places_m = record.traces((record.spectra[1:] - record.spectra[0]) * to_drift)
    densities = record.noise_density
    noise_m = record.noise_rms(to_drift) * np.sqrt(
        np.append(densities[1:] + densities[:-1], densities[1:] + densities[0])
    )
    spans = slice(len(places_m))

    if setup.shaker:
        slower = integrating(record.frequency_hz, bandpass_gain(record.frequency_hz, corner_hz / 2, corner_hz))
        slower_m = spans_and_places(record.traces((record.spectra[1:] - record.spectra[0]) * slower))[:, window]
        traces = zip(spans_and_places(places_m)[:, window], slower_m, noise_m, strict=True)
        peaks = [_driven(trace_m, hidden_m, noise, setup) for trace_m, hidden_m, noise in traces]
        return HandDrift(spans_and_places(places_m)[spans], tuple(peaks), corner_hz, noise_m[spans])
    if release is None:
        values_m = [crest(trace) for trace in spans_and_places(places_m)[:, window]]
        peaks = [_pushed(value, noise) for value, noise in zip(values_m, noise_m, strict=True)]
        return HandDrift(spans_and_places(places_m)[spans], tuple(peaks), corner_hz, noise_m[spans])

    ringing = release.ringing
    period_s = 1 / mode_hz
    first_swings_s = release.released_s - release.free_s + np.linspace(0, 2 * period_s, 2 * _STEPS_PER_PERIOD)
    values_m = np.abs(spans_and_places(ringing.displacement_m(first_swings_s))).max(axis=1)
    # A storey's drift is a difference of places, each of which has its own sensor's gain.
    reach_m = np.abs(ringing.displacement_m(first_swings_s)).max(axis=1)
    gained_m = np.append(np.hypot(reach_m, np.append(0.0, reach_m[:-1])), reach_m)
    tilt = setup.most_tilt(1 / (2 * np.pi * mode_hz) ** 2)
    first_mode = replace(ringing, poles=ringing.poles[:1], amplitudes=ringing.amplitudes[:, :1])
    higher_m = np.abs(values_m - np.abs(spans_and_places(first_mode.displacement_m(first_swings_s))).max(axis=1))
    # Higher modes that died before the fit began still show in the first samples after a release.
    early = np.arange(math.ceil(release.released_s * record.rate_hz), round(release.free_s * record.rate_hz) + 1)
    early = early[early >= 0]
    unread_m_s2 = relative_m_s2[:, early] - ringing.acceleration_m_s2(early / record.rate_hz - release.free_s)
    unread_m = np.abs(spans_and_places(unread_m_s2)).max(axis=1, initial=0) / (2 * np.pi * _SECOND_MODE * mode_hz) ** 2
    brief_m = np.hypot(_HIGHER_MODES_ERROR * higher_m, release.held * unread_m)
    peaks = [
        _released(release, value, gained, brief, tilt, setup)
        for value, gained, brief in zip(values_m, gained_m, brief_m, strict=True)
    ]
    places_m = _with_release(record, relative_m_s2, release, corner_hz)
    return HandDrift(spans_and_places(places_m)[spans], tuple(peaks), corner_hz, noise_m[spans])


def _release(relative_m_s2: Array, roof: int, rate_hz: float, window: slice) -> _Release | None:
    top = relative_m_s2[roof] - np.median(relative_m_s2[roof])
    start, stop, _ = window.indices(len(top))
    largest = start + int(np.argmax(np.abs(top[window])))
    if stop - largest < 8:
        return None
    period = rate_hz / strongest_hz(top[largest:stop], rate_hz)
    earliest = max(largest - round(_LOOK_BACK * period), 0)
    onset = earliest + int(np.argmax(np.abs(top[earliest : largest + 1]) >= _BEGUN * abs(top[largest])))
    rested = onset - earliest > period / 2
    # A tap is over as long after its crest as it began before.
    contact = min(2 * (largest - onset), round(_LONGEST_CONTACT * period)) if rested else largest - onset
    free = onset + contact + SETTLING_SAMPLES
    order = [level for level in range(len(relative_m_s2)) if level != roof] + [roof]
    ringing = free_modes(relative_m_s2[order, free:stop], rate_hz)
    if ringing is None:
        return None
    ringing = replace(ringing, amplitudes=ringing.amplitudes[np.argsort(order)])
    free_s = free / rate_hz
    if not rested:
        return _Release(ringing, free_s, free_s, held=False, unseen=math.inf)

    # The first mode's first turning point, from just before the roof was seen to move.
    pole = ringing.poles[0]
    period_s = 2 * np.pi / pole.imag
    onset_s = onset / rate_hz
    earliest_s = onset_s - 1 / rate_hz - period_s / 16
    phase = np.angle(ringing.amplitudes[roof, 0] / pole * np.exp(pole * (earliest_s - free_s)))
    turn_s = earliest_s + (np.pi / 2 - phase) % np.pi / pole.imag
    turn_m = (ringing.amplitudes[roof, 0] / pole**2 * np.exp(pole * (turn_s - free_s))).real
    if turn_m * top[onset] > 0:  # set off towards that side, so pushed from rest
        brief = turn_s - onset_s < _LONGEST_CONTACT * period_s - 1 / rate_hz
        return _Release(ringing, free_s, turn_s - period_s / 4, held=False, unseen=0.0 if brief else math.inf)
    # A hand that lets go over some time leaves less ringing than it held. The turning point is halfway through.
    before = abs(top[onset - 1] / top[largest])
    letting_go = 2 * max(turn_s - onset_s + 1 / rate_hz, 0.0) / (1 - 2 * before) / period_s
    letting_go = max(letting_go, 1 / (rate_hz * period_s))  # the samples cannot show that it was any quicker
    unseen = 1 / np.sinc(letting_go) - 1 if letting_go < _LONGEST_CONTACT else math.inf
    return _Release(ringing, free_s, turn_s, held=True, unseen=float(unseen))


def _with_release(record: Record, relative_m_s2: Array, release: _Release, corner_hz: float) -> Array:
    """Each level's place: the fitted release, and the integral of whatever else it measured."""
    time_s = np.arange(record.count) / record.rate_hz
    released = time_s >= release.released_s
    since_s = np.maximum(time_s, release.released_s) - release.free_s
    # A mode that friction or a beat makes seem to grow must not be carried on growing.
    poles = np.minimum(release.ringing.poles.real, 0) + 1j * release.ringing.poles.imag
    ringing = replace(release.ringing, poles=poles)
    left_m_s2 = relative_m_s2 - released * ringing.acceleration_m_s2(since_s)
    if math.isfinite(release.unseen):  # the samples of so brief a contact do not add up to its impulse
        left_m_s2[:, (time_s > release.released_s - 0.25 / ringing.frequency_hz) & (time_s < release.free_s)] = 0
    left = Record(left_m_s2, record.rate_hz)
    rest_m = left.traces(left.spectra * drift_gain(left.frequency_hz, corner_hz))
    return np.asarray(rest_m + (released | release.held) * ringing.displacement_m(since_s))


def _released(release: _Release, value_m: float, gained_m: float, brief_m: float, tilt: float, setup: Setup) -> Peak:
    ringing = release.ringing
    gains_m = RANGE_SIGMAS * setup.gain_error * gained_m
    misfit_m = ringing.misfit * gained_m
    allowances = [
        Allowance(Cause.GAINS, gains_m, gains_m),
        Allowance(Cause.NOISE, misfit_m, misfit_m),
        Allowance(Cause.TILT, value_m * tilt / (1 + tilt), 0.0),
        Allowance(Cause.PUSH, brief_m, brief_m),
        Allowance(Cause.PUSH, 0.0, release.unseen * (value_m + TINY)),
        Allowance(Cause.ALIASING if ringing.aliases.in_doubt else Cause.PUSH, value_m * ringing.outdone, 0.0),
    ]
    return Peak.of(float(value_m), allowances)


def _driven(trace_m: Array, hidden_m: Array, noise_m: float, setup: Setup) -> Peak:
    value_m = crest(trace_m)
    gains_m = RANGE_SIGMAS * math.sqrt(2) * setup.gain_error * value_m
    noise = Allowance(Cause.NOISE, _NOISE_CREST * noise_m, RANGE_SIGMAS * noise_m)
    return Peak.of(value_m, [Allowance(Cause.GAINS, gains_m, gains_m), noise, shift(Cause.FILTER, trace_m, hidden_m)])


def _pushed(value_m: float, noise_m: float) -> Peak:
    least_m = max(value_m - _NOISE_CREST * noise_m, 0.0) / _HIGHPASS_GROWTH
    return Peak.of(value_m, [Allowance(Cause.PUSH if least_m else Cause.NOISE, value_m - least_m, math.inf)])
