"""Newmark's step for a frame that yields: the elastic step, with each slider's slip iterated as a load.

Such steps cannot be taken many at a time, so the loop is compiled. numba caches it on disk.
"""

from bisect import bisect
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numba.extending import overload, register_jitable

from shearframe.amplitude import ModeTable, mode_coefficients
from shearframe.arguments import Array, ModelError
from shearframe.frame import ShearFrame
from shearframe.modal_force import ModalForce
from shearframe.recurrence import serial_product
from shearframe.response import Collapse, Response
from shearframe.sliders import sliders_of
from shearframe.statespace import acceleration_matrices

# Of a slider's strength: the force that may stay unbalanced at the end of a step.
_TOLERANCE = 1e-11
# Each sweep leaves about (ωΔt/2)² of the error, so only a step far too long for the frame needs many.
_MOST_SWEEPS = 500
_FREE_ORDER = {"contract", "reassoc"}  # sums may be taken in any order; infinity keeps its meaning

register_jitable(mode_coefficients)


@overload(bisect)
def _compiled_bisect(knots: Any, value: Any) -> Any:
    def search(knots: Any, value: Any) -> Any:
        return np.searchsorted(knots, value, side="right")

    return search


class _Step(NamedTuple):
    """One step, x = z + G w + H r and then z ← A x + (x − z). G and H have a row for each cause.

    x is (u, u̇), w has the inputs, and r the sliders' slips and then the force of a first mode that varies.
    """

    a: Array
    from_inputs: Array
    from_unknowns: Array
    force_from_displacement: Array
    force_from_slip: Array
    strength_n: Array
    collapse_drift_m: Array


class _FirstMode(NamedTuple):
    varies: bool
    table: ModeTable
    pattern: Array
    linear: tuple[float, float]
    last: Array  # its displacement and velocity at the last sample


class YieldingSteps:
    """The state of a frame that yields or slips, carried from block to block.

    Args:
        frame: The building.
        step: The elastic frame's step matrices.
        state: Its first (u, u̇).
        modal_force: Its first mode, if that changes with amplitude.
    """

    def __init__(
        self, frame: ShearFrame, step: tuple[Array, Array], state: Array, modal_force: ModalForce | None
    ) -> None:
        self._frame = frame
        a, self._b = step
        levels = len(frame.levels)
        sliders = sliders_of(frame)
        self._mode = _first_mode(modal_force, state)
        from_displacement = -np.diff(sliders.from_drift, axis=1, append=0.0)
        self._unknown_loads = np.vstack([from_displacement, self._mode.pattern])
        collapse_m = np.full(levels, np.inf)
        if frame.collapse_drift_m is not None:
            collapse_m[frame.floor_slice] = frame.collapse_drift_m
        self._step = _Step(
            np.ascontiguousarray(a),
            np.empty((0, 2 * levels)),
            self._unknown_loads @ self._b.T,
            from_displacement,
            sliders.from_slip,
            sliders.strength_n,
            collapse_m,
        )
        resistance = np.diag(sliders.from_slip - from_displacement @ self._step.from_unknowns[:-1, :levels].T)
        if resistance.min() <= 0:
            raise ModelError("dt_s is too long for a frame that loses stiffness as it yields.", "dt_s")
        from_state, self._acceleration_from_inputs = acceleration_matrices(frame)
        from_unknowns = self._unknown_loads @ self._acceleration_from_inputs[:, 1:].T
        self._acceleration = np.vstack([from_state.T, from_unknowns])
        self._state = state.copy()
        self._unknowns = np.zeros(len(self._unknown_loads))
        self._started = False
        self._collapse: Collapse | None = None

    def advance(self, time_s: Array, accel_m_s2: Array, force_n: Array | None) -> Response:
        """The response at the next samples, given the table's acceleration and any forces (samples, levels)."""
        levels = len(self._frame.levels)
        inputs = np.column_stack([accel_m_s2] if force_n is None else [accel_m_s2, force_n])
        loads = np.vstack([-self._frame.level_mass_kg, np.eye(levels)])[: inputs.shape[1]]
        step = self._step._replace(from_inputs=loads @ self._b.T)
        if len(inputs) and not self._started:
            self._start(step, inputs[0])
        history = np.empty((len(inputs), len(self._acceleration)))
        done = 0
        if self._collapse is None:
            done = _take_steps(step, self._mode, inputs, self._state, self._unknowns, history)
            if done < len(inputs):
                beyond = np.abs(np.diff(history[done, :levels], prepend=0.0)) / step.collapse_drift_m
                self._collapse = Collapse(int(beyond.argmax()) - self._frame.link(0), float(time_s[done]))
        history[done:] = np.nan
        acceleration = serial_product(history, self._acceleration, np.empty((len(inputs), levels)))
        acceleration += inputs @ self._acceleration_from_inputs[:, : inputs.shape[1]].T
        displacement, velocity, slip = np.split(history[:, :-1], [levels, 2 * levels], axis=1)
        return Response(self._frame, time_s, displacement, velocity, acceleration, slip, self._collapse)

    def _start(self, step: _Step, inputs: Array) -> None:
        """Turn the first x into the z that gives it. A step in which nothing can move finds the first slips."""
        held = step._replace(from_inputs=0 * step.from_inputs, from_unknowns=0 * step.from_unknowns)
        scratch = np.empty((1, len(self._acceleration)))
        _take_steps(held, self._mode, inputs[None, :], self._state.copy(), self._unknowns, scratch)
        self._state -= inputs @ step.from_inputs + self._unknowns @ step.from_unknowns
        self._started = True


def _first_mode(modal_force: ModalForce | None, state: Array) -> _FirstMode:
    if modal_force is None:
        table = ModeTable(1.0, np.zeros(1), np.zeros((2, 4)), 0.0, np.zeros(2))
        return _FirstMode(False, table, np.zeros(state.size // 2), (0.0, 0.0), np.zeros(2))
    table = modal_force.mode.table
    table = table._replace(knots=np.array(table.knots), lines=np.array(table.lines), memory=np.array(table.memory))
    return _FirstMode(True, table, modal_force.pattern, modal_force.linear, state.reshape(2, -1) @ modal_force.pattern)


@njit(cache=True, nogil=True, error_model="numpy", fastmath=_FREE_ORDER)
def _take_steps(step: _Step, mode: _FirstMode, inputs: Array, z: Array, unknowns: Array, history: Array) -> int:
    """Fill a row of ``history`` with (x, r) for each row of inputs. Gives the row at which a storey fell, or all."""
    a, from_inputs, from_unknowns, from_displacement, from_slip, strength_n, collapse_drift_m = step
    sliders, levels = from_displacement.shape
    states = 2 * levels
    # The iteration watches only the sliders' forces, and then the first mode's displacement and velocity.
    q, v = sliders, sliders + 1
    coupling = np.empty((sliders + 1, sliders + 2))  # what each unknown adds to those within the step
    for j in range(sliders + 1):
        for i in range(sliders):
            coupling[j, i] = _dot(from_displacement[i], from_unknowns[j], 0) - (from_slip[i, j] if j < sliders else 0)
        coupling[j, q] = _dot(mode.pattern, from_unknowns[j], 0)
        coupling[j, v] = _dot(mode.pattern, from_unknowns[j], levels)
    x = np.zeros(states)
    offset = np.zeros(states)  # H r
    relieved = np.zeros(sliders)  # the force that the slips have taken off each slider
    watched = np.zeros(sliders + 2)
    changes = unknowns.copy()
    _take_up(changes, from_unknowns, from_slip, x, offset, relieved)
    stiffness = damping = 0.0
    for k in range(len(inputs)):
        for i in range(states):
            x[i] = z[i] + offset[i]
        for j in range(inputs.shape[1]):
            _add(x, inputs[k, j], from_inputs, j)
        for j in range(sliders):
            force = -relieved[j]
            for i in range(levels):
                force += from_displacement[j, i] * x[i]
            watched[j] = force
        if mode.varies:
            watched[q] = _dot(mode.pattern, x, 0)
            watched[v] = _dot(mode.pattern, x, levels)
            stiffness, damping = mode_coefficients(mode.table, mode.last[0], mode.last[1])
            stiffness -= mode.linear[0]
            damping -= mode.linear[1]

        for _ in range(_MOST_SWEEPS):
            if mode.varies:
                wanted = -stiffness * watched[q] - damping * watched[v]
                change = (wanted - unknowns[q]) / (1 + stiffness * coupling[q, q] + damping * coupling[q, v])
                unknowns[q] += change
                changes[q] += change
                _add(watched, change, coupling, q)
            settled = True
            for j in range(sliders):
                shed = -coupling[j, j] * changes[j]
                held = watched[j] + shed  # its force, had it not slipped in this step
                excess = held - min(max(held, -strength_n[j]), strength_n[j]) - shed
                if abs(excess) > _TOLERANCE * strength_n[j]:
                    settled = False
                    change = -excess / coupling[j, j]
                    unknowns[j] += change
                    changes[j] += change
                    _add(watched, change, coupling, j)
            if settled:
                break
        _take_up(changes, from_unknowns, from_slip, x, offset, relieved)

        for i in range(states):
            history[k, i] = x[i]
            z[i] = x[i] - z[i]
        for j in range(sliders + 1):
            history[k, states + j] = unknowns[j]
        for i in range(states):
            carried = 0.0
            for j in range(states):
                carried += a[i, j] * x[j]
            z[i] += carried
        if mode.varies:
            mode.last[0] = watched[q]
            mode.last[1] = watched[v]
        below = 0.0
        for i in range(levels):
            if abs(x[i] - below) > collapse_drift_m[i]:
                return k
            below = x[i]
    return len(inputs)


@njit(cache=True, nogil=True, fastmath=True)
def oscillator_peaks(
    accel_m_s2: Array, dt_s: float, omega: float, damping_ratio: float, hardening_ratio: float, strengths_m_s2: Array
) -> Array:
    """The peak displacement of a unit mass at each strength. With one slider the same step needs no iteration."""
    slipping = (1 - hardening_ratio) * omega**2
    inertial = 4 / dt_s**2 + 4 * damping_ratio * omega / dt_s
    if_elastic = slipping / (inertial + omega**2)
    if_slipped = 1 / (inertial + hardening_ratio * omega**2)
    limits = (1 - hardening_ratio) * strengths_m_s2
    u, v, held, peaks = np.zeros((4, limits.size))
    for k in range(1, accel_m_s2.size):
        loads = -accel_m_s2[k - 1] - accel_m_s2[k]
        for i in range(limits.size):
            unbalanced = loads + 4 / dt_s * v[i] - 2 * hardening_ratio * omega**2 * u[i] - held[i]
            force = held[i] + if_elastic * (unbalanced - held[i])
            held[i] = min(max(force, -limits[i]), limits[i])
            change = if_slipped * (unbalanced - held[i])
            u[i] += change
            v[i] = 2 / dt_s * change - v[i]
            peaks[i] = max(peaks[i], abs(u[i]))
    return np.asarray(peaks)


@njit(inline="always")
def _take_up(changes: Array, from_unknowns: Array, from_slip: Array, x: Array, offset: Array, relieved: Array) -> None:
    """Add what these changes of the unknowns do, and clear them."""
    for j in range(changes.size):
        if changes[j]:
            _add(x, changes[j], from_unknowns, j)
            _add(offset, changes[j], from_unknowns, j)
            if j < relieved.size:
                for i in range(relieved.size):
                    relieved[i] += from_slip[i, j] * changes[j]
            changes[j] = 0.0


# Arrays this short are quicker in plain loops than through slices or BLAS.
@njit(inline="always")
def _add(total: Array, factor: float, rows: Array, row: int) -> None:
    for i in range(total.size):
        total[i] += factor * rows[row, i]


@njit(inline="always")
def _dot(short: Array, long: Array, first: int) -> float:
    total = 0.0
    for i in range(short.size):
        total += short[i] * long[first + i]
    return total
