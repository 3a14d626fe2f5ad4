"""The forces that turn the linear frame into one whose first mode changes with amplitude.

With them as loads, the linear frame's own Newmark step gives every level's response.
"""

import numpy as np

from shearframe.amplitude import AmplitudeCurve, ModalState, VaryingMode
from shearframe.arguments import Array
from shearframe.frame import ShearFrame


class ModalForce:
    """Follows the bare frame's first mode through a record, and gives the force that the linear frame lacks.

    Attributes:
        pattern: The load on each level for a unit of that force. It also takes the levels'
            displacements to the mode's own coordinate.
        mode: That coordinate's oscillator.
        linear: Its ω² and 2ζω in the linear frame.
    """

    def __init__(
        self, frame: ShearFrame, curve: AmplitudeCurve, dt_s: float, step: tuple[Array, Array], state: Array
    ) -> None:
        """``step`` has the linear frame's step matrices, and ``state`` its first (u, u̇)."""
        omegas, shapes = frame.bare_modes
        omega = float(omegas[0])
        shape = shapes[:, 0]
        ratio = float(frame.bare_damping_ratios[0])
        self.pattern = np.zeros(len(frame.levels))
        self.pattern[frame.floor_slice] = frame.bare_mass_matrix @ shape
        if frame.isolator:
            self.pattern[0] = -self.pattern.sum()  # the mode is the floors' motion against the raft
        self._shape = shape
        self._bare = len(frame.levels) == frame.floors and not frame.braces
        self.mode = VaryingMode(
            omega,
            np.array(curve.sway_m) / abs(shape[-1]),
            omega * np.array(curve.frequency_factor),
            ratio * np.array(curve.damping_factor),
            curve.rested_factor,
        )
        self.linear = (omega**2, 2 * ratio * omega)
        self._dt_s = dt_s
        self._step = step
        self._observe = np.kron(np.eye(2), self.pattern)
        self._state = state
        self._modal: ModalState | None = None

    def advance(self, loads_n: Array) -> Array:
        """The force at the next samples, given the loads on the levels, (samples, levels)."""
        if not len(loads_n):
            return np.zeros(0)
        first = []
        if self._modal is None:
            first.append(self._start(loads_n[0]))
            loads_n = loads_n[1:]
        later = self._uncoupled(loads_n) if self._bare else self._coupled(loads_n)
        return np.concatenate([first, later])

    def _start(self, load_n: Array) -> float:
        q, v = (self._observe @ self._state).tolist()
        self._modal = self.mode.start(q, v, float(load_n @ self._shape) if self._bare else 0.0)
        stiffness, damping = self._excess(q, v)
        force = -stiffness * q - damping * v
        a, b = self._step
        self._state = a @ self._state + b @ (load_n + self.pattern * force)
        return float(force)

    def _excess(self, q: float, v: float) -> tuple[float, float]:
        stiffness, damping = self.mode.coefficients(q, v)
        return stiffness - self.linear[0], damping - self.linear[1]

    def _uncoupled(self, loads_n: Array) -> Array:
        """A bare frame's modes do not touch each other, so the first is stepped by itself."""
        assert self._modal is not None
        loads = loads_n @ self._shape
        history = self.mode.run(self._modal, loads, self._dt_s)
        if len(history):
            self._modal = ModalState(*history[-1].tolist())
        return np.asarray(history @ [*self.linear, 1.0] - loads)

    def _coupled(self, loads_n: Array) -> Array:
        """An isolator, a damper or a brace joins the modes, so every level is stepped.

        The state is that of the next sample, short of what the sample's own loads add.
        """
        assert self._modal is not None
        a, b = self._step
        carry = a @ b + b
        per_force = carry @ self.pattern
        own_q, own_v = (self._observe @ b @ self.pattern).tolist()
        q, v, _ = self._modal
        state = self._state
        forces = []
        for from_loads, carried in zip(loads_n @ (self._observe @ b).T, loads_n @ carry.T, strict=True):
            stiffness, damping = self._excess(q, v)
            q, v = (self._observe @ state + from_loads).tolist()
            force = -(stiffness * q + damping * v) / (1 + stiffness * own_q + damping * own_v)
            q += own_q * force
            v += own_v * force
            state = a @ state + carried + per_force * force
            forces.append(force)
        self._state = state
        self._modal = ModalState(q, v, 0.0)
        return np.array(forces)
