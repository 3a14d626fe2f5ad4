import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shaketable.analysis.comparison import compare
from shaketable.bench.jobs.live_sine import SineDemand
from shaketable.bench.process.messages import SineState
from shaketable.motion.live import LiveSine
from shaketable.rig import load_rig
from shaketable.sim.port import SimulatedPort
from shaketable.workflows.connection import Connection
from shaketable.workflows.live_sine import live_sine
from shearframe import modes
from support.rigs import as_built, faulty


def turned(rig, script):
    """Play a live sine, with ``script(seconds)`` giving the window's demand, or None for silence."""
    events = []

    class Teacher(SimulatedPort):
        def read(self):
            if (played := self.machine.device.drive.played) and (demand := script(played / 200)):
                connection.send(demand)
            return super().read()

    connection = None
    connection = Connection(rig, Teacher(rig), fast=True, on_event=events.append)
    with connection:
        first = script(0)
        run = live_sine(connection, frequency_hz=first.frequency_hz, amplitude_g=first.amplitude_g)
    return run, [event for event in events if isinstance(event, SineState)]


def test_a_change_reaches_the_table_within_300_ms_and_settles_where_it_was_asked():
    steady, _ = turned(load_rig(), lambda t: SineDemand(2, 0.03, t > 7))
    run, states = turned(load_rig(), lambda t: SineDemand(2, 0.03) if t < 3 else SineDemand(5, 0.05, t > 7))
    differs = np.flatnonzero(np.abs(run.position_steps[:1200] - steady.position_steps[:1200]) >= 2)
    assert 3.0 < differs[0] / 200 <= 3.3
    late = run.position_steps[1200:1400] / 80_000
    assert np.argmax(np.abs(np.fft.rfft(late))) == 5
    assert late.std() * np.sqrt(2) * (2 * np.pi * 5) ** 2 / 9.80665 == pytest.approx(0.05, rel=0.03)
    assert max(state.frequency_hz for state in states) == pytest.approx(5, rel=0.01)
    assert (run.outcome, run.position_steps[-1]) == ("completed", 0)
    assert np.array_equal(run.position_steps[1:], run.motion["steps"][:-1])


def test_at_the_true_resonance_the_cap_keeps_the_building_under_its_abort_level():
    rig = load_rig()
    resonance_hz = modes(as_built(rig).building.frame()).frequencies_hz[0]
    run, states = turned(rig, lambda t: SineDemand(resonance_hz, 1.0, t > 20))
    assert run.outcome == "completed"
    assert "drift at resonance" in states[5].capped_by
    assert 0.5 < compare(run).storeys[0].measured_peak_m / (0.25 * 0.15) < 1


def test_it_ramps_down_after_three_seconds_of_silence():
    run, _ = turned(load_rig(), lambda t: SineDemand(2, 0.05) if t < 2 else None)
    moving_s = np.flatnonzero(run.position_steps)[-1] / 200
    assert 5.3 < moving_s < 8
    assert run.outcome == "completed"
    assert "window was silent" in run.manifest.warnings[-1]


def test_constant_turning_over_a_damaged_line_never_starves_the_table():
    run, _ = turned(faulty({"kind": "corrupt-bytes"}), lambda t: SineDemand(4 + np.sin(t), 0.04, t > 20))
    assert (run.outcome, run.manifest.reason) == ("completed", "")


STIFF = load_rig().updated({"building": {"stiffness_n_per_m": [4e6] * 3, "damping_ratio": 0.2}})


@settings(max_examples=60)
@given(
    st.sampled_from([{}, {"stroke_mm": 8}, {"speed_mm_s": 60, "steps_per_mm": 400}, {"acceleration_g": 0.1}]),
    st.lists(st.tuples(st.floats(0.01, 40), st.floats(0, 50), st.integers(1, 500)), min_size=1, max_size=6),
)
def test_no_turning_of_the_knobs_passes_a_limit_of_the_table(limits, turns):
    rig = STIFF.updated({"table": limits})
    sine, table, steps = LiveSine(rig), rig.table, [0, 0]
    phase = sine.start(turns[0][0])
    for frequency_hz, amplitude, ticks in turns:
        for _ in range(ticks):
            phase = sine.step(phase, frequency_hz, amplitude)
            steps.append(round(sine.displacement_m(phase) * table.steps_per_m))
    assert np.abs(steps).max() <= table.travel_steps
    assert np.abs(np.diff(steps)).max() <= table.speed_steps
    assert np.abs(np.diff(steps, 2)).max() <= table.accel_steps
