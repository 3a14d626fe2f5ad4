"""A school day on the simulated rig, and runs with a random fault. The tests take a sample; the benchmark all of it."""

import random
import shutil
from typing import get_args

import numpy as np

from shaketable.analysis.comparison import compare
from shaketable.motion import make_motion, plan_motion
from shaketable.rig import load_rig
from shaketable.rig.simulated import FaultKind
from shaketable.sim.port import SimulatedPort
from shaketable.workflows.connection import Connection

MAY_COMPLETE = {"corrupt-bytes", "drop-bytes", "clipping-sensor"}
STOPS_DEAD = {"board-reset", "stop-button", "stall-motor"}  # no firmware can brake a motor that has no drive


def random_plan(rng, rig, duration_s):
    kind = rng.choice(["quake", "quake", "noise", "sweep", "sine"])
    options = {"seed": rng.randrange(10**6)} if kind in ("quake", "noise") else {}
    if kind == "sine":
        options = {"frequency_hz": rng.uniform(0.8, 2), "pga_g": 0.1}
    return plan_motion(make_motion(kind, duration_s=duration_s, **options), rig, fit=True)


def back_to_back(device_s, folder):
    """Yields the device's time after each run, all on one connection, and checks each."""
    rig, rng = load_rig(), random.Random(0)
    port = SimulatedPort(rig)
    with Connection(rig, port, fast=True) as connection:
        connection.home()
        centre = port.machine.motor_steps
        while port.now() < device_s:
            plan = random_plan(rng, rig, rng.choice([10, 20, 20, 60, 400]) if device_s > 3600 else 10)
            run = connection.shake(plan, folder / "run")
            assert (run.outcome, run.samples, run.samples_lost) == ("completed", len(plan.steps), 0), (
                run.manifest.reason
            )
            assert np.array_equal(run.position_steps[1:], plan.steps[:-1])
            assert port.machine.motor_steps == centre
            assert all(np.isfinite(storey.nrmse) for storey in compare(run).storeys)
            shutil.rmtree(run.folder)
            yield port.now()


class Traced(SimulatedPort):
    """Notes where the motor is at every tick."""

    def __init__(self, rig):
        super().__init__(rig)
        self.trace = []

    def read(self):
        for _ in range(4):
            self.machine.advance()
            self.trace.append(self.machine.motor_steps)
        return self.machine.read()


def with_a_random_fault(seed, folder):
    """Checks one run, and returns the fault, the outcome, and the seconds from the fault to the last step."""
    rng, kinds = random.Random(seed), get_args(FaultKind)
    fault = {
        "kind": kinds[seed % len(kinds)],
        "at_s": rng.uniform(0, 3.5),
        "level": rng.choice(["table", "floor1", "floor2", "floor3"]),
        "share": rng.uniform(0.005, 0.1),
    }
    rig = (
        load_rig().updated({"simulated": {"faults": [fault]}}).with_wiring_passed("simulated")
    )  # faults spare the trial
    port, plan = Traced(rig), random_plan(rng, rig, 6)
    with Connection(rig, port, fast=True, seed=seed) as connection:
        connection.home()
        port.trace = [port.machine.motor_steps]
        run = connection.shake(plan, folder / "run")
    for _ in range(100):  # two seconds more, with the host gone
        port.read()

    trace, table = np.array(port.trace) - port.trace[0], rig.table
    speed = np.diff(trace)
    assert np.abs(trace).max() <= table.travel_steps
    assert np.abs(speed).max() <= table.speed_steps
    assert fault["kind"] in STOPS_DEAD or np.abs(np.diff(speed)).max() <= table.accel_steps
    assert not speed[-200:].any()
    assert run.outcome == "fault" or (run.outcome == "completed" and fault["kind"] in MAY_COMPLETE), fault
    assert run.outcome == "completed" or run.manifest.reason
    assert compare(run.folder).run.samples >= 200 * fault["at_s"] - 8
    shutil.rmtree(run.folder)
    moving = np.flatnonzero(speed)
    began = moving[0] - np.flatnonzero(plan.steps)[0] if len(moving) else 0
    return fault["kind"], run.outcome, max(0.0, (moving[-1] - began) / 200 - fault["at_s"]) if len(moving) else 0.0
