"""Hybrid tests on the simulated rig, and the exact whole system, which owes nothing to the product's mechanics."""

import numpy as np
from scipy.integrate import solve_ivp
from scipy.interpolate import CubicSpline
from scipy.linalg import eigh
from scipy.signal import lsim

from shaketable import Connection, compare, load_rig
from shaketable.sim.port import SimulatedPort
from shaketable.substructuring.plan import plan_hybrid
from shaketable.workflows.hybrid import hybrid_on
from support.emulator import LockstepPort, emulated

MASS_KG = np.array([0.35, 0.35, 0.30])
STIFFNESS = np.array([540.0, 570.0, 730.0])
DAMPING = np.array([0.018, 0.011, 0.008])
VIRTUAL = {
    "soil": {"mass_kg": [3.0], "stiffness_n_per_m": [1900], "damping_n_s_per_m": [22]},
    "roof": {"mass_kg": [10.0], "stiffness_n_per_m": [3553], "damping_ratio": 0.02},
    "podium": {"mass_kg": [1.0] * 3, "stiffness_n_per_m": [2400] * 3, "damping_ratio": 0.05},
    "isolator": {"mass_kg": [3.0], "stiffness_n_per_m": [158], "damping_ratio": 0.15},
}


def rig_for(case, factors=1.0, **simulated):
    """The calibrated classroom building on a virtual part, built with each storey ``factors`` as stiff."""
    built = {"stiffness_n_per_m": (STIFFNESS * factors).tolist(), **simulated}
    return load_rig("soil-3").updated({"virtual": VIRTUAL[case], "simulated": built}).with_wiring_passed("simulated")


class WatchedPort(SimulatedPort):
    """Keeps where the table and the floors truly were at each tick of the last run.

    ``spoilt`` is (seconds, sensor, factor): from then on in the run, that sensor's signal is multiplied.
    """

    def __init__(self, rig, spoilt=None):
        super().__init__(rig)
        self.places_m = []
        advance = self.machine.plant.advance

        def watched(speed_m_s, time_s=0.0):
            if time_s == 0:
                self.places_m = []
            if spoilt and time_s == spoilt[0]:
                self.machine._sensors._observer[spoilt[1]] *= spoilt[2]
            self.places_m.append(self.machine.plant.displacement_m)
            return advance(speed_m_s, time_s)

        self.machine.plant.advance = watched

    @property
    def drift_m(self):
        return np.diff(self.places_m, axis=1)


def run_hybrid(rig, motion, out=None, seed=0, spoilt=None):
    """The comparison, and the true drift from the run's first tick until the table was at rest."""
    port = WatchedPort(rig, spoilt)
    with Connection(rig, port, fast=True, seed=seed) as connection:
        run = hybrid_on(connection, plan_hybrid(motion, rig), out)
    return compare(run), port.drift_m


def run_emulated(rig, motion, out=None):
    """The same through the real hex. The true drift is put on the run's ticks by the motor's own steps."""
    board = emulated(rig)
    seen = []

    class WatchedBoard(LockstepPort):
        def read(self):
            data = super().read()
            board.chip.output(0, board.now_s, 0)  # brings the plant up to now
            seen.append([board.now_s, board.world.motor_steps, *np.diff(board.chip.state[:4])])
            return data

    with Connection(rig, WatchedBoard(board, read_s=0.002), fast=True) as connection:
        run = hybrid_on(connection, plan_hybrid(motion, rig), out)
    time_s, steps, *drifts_m = np.transpose(seen)
    starts_s = board.run_start_s + np.arange(0, 0.06, 0.0001)
    misfits = [np.std(np.interp(start_s + run.time_s, time_s, steps) - run.position_steps) for start_s in starts_s]
    ticks_s = starts_s[np.argmin(misfits)] + run.time_s
    return compare(run), np.column_stack([np.interp(ticks_s, time_s, drift_m) for drift_m in drifts_m])


def run_without_feedback(rig, motion, out=None):
    """The true drift when the table plays the model's interface motion, at the same ticks."""
    plan = plan_hybrid(motion, rig).on_table
    port = WatchedPort(rig)
    with Connection(rig, port, fast=True) as connection:
        connection.shake(plan, out)
    return port.drift_m[1:]  # an ordinary run reaches setpoint n at tick n + 1


def _chain(links):
    difference = np.eye(len(links)) - np.eye(len(links), k=-1)
    return difference.T @ np.diag(links) @ difference


def _modal_damping(mass_kg, stiffness, ratios):
    squares, shapes = eigh(_chain(stiffness), np.diag(mass_kg))
    weighted = np.diag(mass_kg) @ shapes
    return weighted @ np.diag(2 * ratios * np.sqrt(squares)) @ weighted.T


def exact_response(rig, ground_m_s2):
    """Each level of the whole system as built against the ground, (samples, virtual masses and floors)."""
    virtual = rig.virtual
    built = rig.simulated
    below = len(virtual.mass_kg)
    springs = np.broadcast_to(virtual.stiffness_n_per_m, below)
    storeys = np.array(built.stiffness_n_per_m)
    mass = np.r_[virtual.mass_kg, MASS_KG]
    count = len(mass)
    damping = np.zeros((count, count))
    if virtual.damping_ratio is None:
        damping[:below, :below] = _chain(virtual.damping_n_s_per_m)
    else:
        damping[:below, :below] = _modal_damping(virtual.mass_kg, springs, virtual.damping_ratio)
    against_table = np.c_[np.zeros((3, below - 1)), -np.ones(3), np.eye(3)]
    damping += against_table.T @ _modal_damping(MASS_KG, storeys, DAMPING) @ against_table
    system = np.block(
        [[0 * damping, np.eye(count)], [-np.c_[_chain(np.r_[springs, storeys]), damping] / mass[:, None]]]
    )
    load = np.r_[np.zeros(count), -np.ones(count)]

    time_s = np.arange(len(ground_m_s2)) / 200
    ground = CubicSpline(time_s, ground_m_s2)
    if not built.softening:
        fine_s = np.arange(4 * len(time_s) - 3) / 800
        return lsim((system, load[:, None], np.eye(count, 2 * count), np.zeros((count, 1))), ground(fine_s), fine_s)[1][
            ::4
        ]
    to_drift = np.diff(np.eye(count), axis=0)[below - 1 :]

    def rates(now_s, state):
        drift_m = to_drift @ state[:count]
        knee_m = built.softening_drift_m
        relief_n = built.softening * storeys * (drift_m - knee_m * np.tanh(drift_m / knee_m))
        return system @ state + load * ground(now_s) + np.r_[np.zeros(count), relief_n @ to_drift / mass]

    span_s = (0, time_s[-1])
    return solve_ivp(rates, span_s, np.zeros(2 * count), t_eval=time_s, max_step=0.01, rtol=1e-6, atol=1e-9).y[:count].T


def worst_error(drift_m, exact_m):
    """The worst storey's nrmse against the exact whole system."""
    exact_drift_m = np.diff(exact_m[:, -4:], axis=1)[: len(drift_m)]
    error_m = drift_m[: len(exact_drift_m)] - exact_drift_m
    return float((np.linalg.norm(error_m, axis=0) / np.linalg.norm(exact_drift_m, axis=0)).max())
