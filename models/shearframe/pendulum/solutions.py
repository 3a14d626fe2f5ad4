"""The pendulum's motion under a force: linear, particular, and at any angle."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from shearframe.arguments import Array
from shearframe.pendulum.forcing import Forcing, Piece
from shearframe.pendulum.model import SAME, Pendulum

# (a piece, the state at its start, times since its start that end with its length) -> the state at those times
_Solver = Callable[[Piece, Array, Array], Array]


def piece_spans(pieces: Sequence[Piece], time_s: Array) -> Iterator[tuple[Piece, slice, float]]:
    """Each piece with its samples and its length."""
    starts = [piece.start_s for piece in pieces]
    edges = [*np.searchsorted(time_s, np.array(starts) * (1 - 1e-12)), time_s.size]
    for i, (piece, end_s) in enumerate(zip(pieces, [*starts[1:], float(time_s[-1])], strict=True)):
        yield piece, slice(edges[i], edges[i + 1]), max(0.0, end_s - piece.start_s)


def _piecewise(solve: _Solver, pieces: Sequence[Piece], start: Array, time_s: Array) -> Array:
    states = np.empty((time_s.size, 2))
    for piece, samples, length_s in piece_spans(pieces, time_s):
        solved = solve(piece, start, np.append(np.clip(time_s[samples] - piece.start_s, 0, length_s), length_s))
        states[samples] = solved[:-1]
        start = solved[-1]
    return states


def linear_motion(pendulum: Pendulum, pieces: Sequence[Piece], start: Array, time_s: Array) -> Array:
    """(θ, θ̇) at each time, exactly: a piece's force is itself a linear system, so one exponential holds both."""
    from scipy.linalg import expm

    p, q = pendulum.coefficients
    reach = 1 / (pendulum.mass_kg * pendulum.length_m)

    def solve(piece: Piece, state: Array, since_s: Array) -> Array:
        terms = len(piece.polynomial)
        system = np.zeros((2 + terms, 2 + terms), dtype=complex)
        system[:2, :3] = [[0, 1, 0], [-q, -p, reach]]
        system[2:, 2:] = piece.exponent * np.eye(terms) + np.diag(np.arange(1.0, terms), 1)
        initial = np.array([state[0], state[1] + piece.impulse_n_s * reach, *piece.polynomial])
        return np.asarray(expm(since_s[:, None, None] * system) @ initial)[:, :2].real

    return _piecewise(solve, pieces, start, time_s)


def exact_motion(pendulum: Pendulum, pieces: Sequence[Piece], start: Array, time_s: Array) -> Array:
    """(θ, θ̇) with sin θ and cos θ kept, integrated afresh from each corner of the force."""
    from scipy.integrate import odeint

    def solve(piece: Piece, state: Array, since_s: Array) -> Array:
        def slope(now: Array, t: float) -> tuple[Array, Array]:
            return now[1], pendulum.exact_acceleration(now[0], now[1], piece.force_at_n(t))

        kick = piece.impulse_n_s * math.cos(state[0]) / (pendulum.mass_kg * pendulum.length_m)
        # LSODA refuses a first step that is lost in rounding.
        times = np.append(0.0, np.where(since_s > 1e-12 * time_s[-1], since_s, 0.0))
        initial = [state[0], state[1] + kick]
        return np.asarray(odeint(slope, initial, times, rtol=1e-10, atol=1e-13, mxstep=10**7))[1:]

    return _piecewise(solve, pieces, start, time_s)


def particular_motion(pendulum: Pendulum, forcing: Forcing, time_s: Array) -> tuple[Array, Array]:
    """A particular solution θ_p, and the (θ_p, θ̇_p) with which it starts.

    It is that of undetermined coefficients for a smooth force, the periodic one for a square wave or sawtooth where
    there is just one, and otherwise the motion from rest.
    """
    pieces = forcing.pieces(float(time_s[-1]))
    if forcing.kind in ("square", "sawtooth"):
        if (periodic := _periodic(pendulum, forcing, time_s)) is not None:
            return periodic
    elif forcing.kind not in ("step", "pulse", "impulse"):
        return _undetermined_coefficients(pendulum, pieces[0], time_s)
    return linear_motion(pendulum, pieces, np.zeros(2), time_s)[:, 0], np.zeros(2)


def _undetermined_coefficients(pendulum: Pendulum, piece: Piece, time_s: Array) -> tuple[Array, Array]:
    """Try Q(t) exp(λt). Then Q̈ + (2λ + p) Q̇ + (λ² + pλ + q) Q = P/(mL), and each root at λ adds a power of t."""
    (p, q) = pendulum.coefficients
    exponent = piece.exponent
    factors = [exponent**2 + p * exponent + q, 2 * exponent + p, 1.0]
    repeats = sum(abs(root - exponent) <= SAME * abs(exponent) for root in pendulum.roots)
    trial = [0j] * (len(piece.polynomial) + 3)
    for power in reversed(range(len(piece.polynomial))):
        weights = [factor * math.perm(power + order, order) for order, factor in enumerate(factors)]
        known = sum(weights[order] * trial[power + order] for order in range(repeats + 1, 3))
        wanted = piece.polynomial[power] / (pendulum.mass_kg * pendulum.length_m)
        trial[power + repeats] = (wanted - known) / weights[repeats]
    start = np.array([trial[0], trial[1] + exponent * trial[0]]).real
    return Piece(0.0, tuple(trial), exponent).force_n(time_s), start


def _periodic(pendulum: Pendulum, forcing: Forcing, time_s: Array) -> tuple[Array, Array] | None:
    period_s = 1 / forcing.frequency_hz
    turns = np.array(pendulum.roots) * period_s
    # With a free motion of this period there are many or none; with a fast-growing one it is lost in rounding.
    if turns.real.max() > 10 or np.abs(np.expm1(turns)).min() < 1e-6:
        return None
    pieces = forcing.pieces(0.75 * period_s)
    end = np.array([period_s])
    forced = linear_motion(pendulum, pieces, np.zeros(2), end)[0]
    free = np.column_stack([linear_motion(pendulum, [Piece(0.0)], unit, end)[0] for unit in np.eye(2)])
    start = np.asarray(np.linalg.solve(np.eye(2) - free, forced), dtype=np.float64)
    phases_s, where = np.unique(time_s % period_s, return_inverse=True)
    return linear_motion(pendulum, pieces, start, np.append(phases_s, end))[where, 0], start
