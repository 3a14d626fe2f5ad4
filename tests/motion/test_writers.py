from pathlib import Path

import numpy as np
import pytest
from scipy.integrate import cumulative_trapezoid
from scipy.io import wavfile

from shaketable.motion import Motion, make_motion, plan_motion, write_motion
from shaketable.motion.writers.planner import Move, printing_time_s
from shaketable.rig import load_rig

G = 9.80665
QUAKE = ("motion", "quake", "--duration", 6)


def planned(rig=None, fit=False):
    return plan_motion(make_motion(duration_s=6), load_rig(rig), fit=fit)


def test_csv_holds_the_displacement_and_reads_back_as_a_motion(cli):
    assert cli(*QUAKE, "--out", "q.csv").status == 0
    plan, table = planned(), np.genfromtxt("q.csv", delimiter=",", names=True)
    assert table["time_s"] == pytest.approx(np.arange(len(plan.steps)) / 200)
    assert np.diff(table["displacement_m"], 2) * 200**2 == pytest.approx(plan.target_m_s2[1:-1], abs=1e-6)
    assert table["displacement_m"][[0, -1]].tolist() == [0, 0]
    assert make_motion("q.csv").accel_m_s2 == pytest.approx(plan.target_m_s2, abs=1e-6)


def test_at2_reads_back_and_integrates_to_the_displacement(cli):
    assert cli(*QUAKE, "--out", "q.AT2").status == 0
    plan, read = planned(), make_motion("q.AT2")
    assert read.dt_s == 0.005 and read.accel_m_s2 == pytest.approx(plan.target_m_s2, abs=1e-6)
    twice = cumulative_trapezoid(cumulative_trapezoid(read.accel_m_s2, dx=0.005, initial=0), dx=0.005, initial=0)
    assert twice == pytest.approx(plan.displacement_m, abs=3e-5)


def test_txt_is_the_motion_as_given_whatever_the_limits(cli):
    assert cli(*QUAKE, "--pga", 2, "--time-scale", 0.7, "--out", "q.txt").status == 0
    read = make_motion("q.txt")
    assert read.dt_s == pytest.approx(0.0014)
    assert read.accel_m_s2 == pytest.approx(make_motion(duration_s=6, pga_g=2).accel_m_s2, rel=1e-7, abs=1e-9)


@pytest.mark.parametrize(
    ("signal", "order", "full"), [("displacement", 0, 0.05), ("velocity", 1, 0.4), ("acceleration", 2, 0.7 * G)]
)
def test_wav_is_the_motion_over_the_rigs_limit(signal, order, full):
    write_motion(make_motion(duration_s=6), load_rig().updated({"table": {"wav_signal": signal}}), "q.wav")
    rate_hz, counts = wavfile.read("q.wav")
    plan = planned()
    expected = [plan.displacement_m, np.gradient(plan.displacement_m, 0.005), plan.target_m_s2][order]
    assert len(counts) / rate_hz == plan.duration_s and counts[0] == counts[-1] == 0
    assert counts[:: rate_hz // 200] / 32767 * full == pytest.approx(expected, abs=full / 32767)
    power = abs(np.fft.rfft(counts)) ** 2
    assert power[round(100 * plan.duration_s) :].sum() < 1e-6 * power.sum()


def test_wav_never_clips_between_ticks():
    ticks = np.arange(800)
    rig = load_rig().updated({"table": {"band_hz": [1, 60], "acceleration_g": 0.4}})
    between = Motion(0.5 * G * np.hanning(800) * np.sin(np.pi * (ticks + 0.5) / 2), 0.005)
    assert "scaled by 0.80" in write_motion(between, rig, "q.wav")
    assert abs(np.diff(wavfile.read("q.wav")[1].astype(int))).max() < 300


def played(path, axis):
    """Times and places at the end of each move, from a printer that is stepped in time, and the acceleration set."""
    moves, relative, restored, accel = [], False, set(), None
    for line in Path(path).read_text(encoding="ascii").splitlines():
        code, *words = line.split(";")[0].split() or [""]
        if code in ("", "M501", "RESTART", "SET_VELOCITY_LIMIT"):
            restored.add(code)
            continue
        values = {word[0]: float(word[1:]) for word in words}
        assert code in ("G1", "G4", "G21", "G90", "G91", "M204", "M220", "M400") and "M501" not in restored
        relative = code == "G91" or (relative and code != "G90")
        accel = values["S"] if code == "M204" else accel
        if code in ("G1", "G4"):
            assert relative and set(values) in ({axis, "F"}, {"P"})
            moves.append((values.get(axis, 0), values.get("F", 0) / 60, values.get("P", 0) / 1000))
    assert not relative and {"M501", "RESTART"} <= restored
    # The speed at 41 points of each move: no more than its own, nor than can be reached or lost from any other point.
    distance, speed, wait_s = np.array(moves).T
    along = np.r_[0, np.cumsum(abs(distance))][:-1, None] + abs(distance)[:, None] * np.linspace(0, 1, 41)
    caps = np.repeat(speed[:, None] ** 2, 41, axis=1)
    caps[np.r_[True, distance[1:] * distance[:-1] <= 0], 0] = caps[-1, -1] = 0
    reach, caps = 2 * accel * along.ravel(), caps.ravel()
    squares = np.minimum(
        np.minimum.accumulate(caps - reach) + reach, np.minimum.accumulate((caps + reach)[::-1])[::-1] - reach
    )
    speeds = np.sqrt(squares.clip(0)).reshape(along.shape)
    took_s = np.sum(2 * np.diff(along) / (speeds[:, 1:] + speeds[:, :-1] + 1e-12), axis=1) + wait_s
    assert speed.max() <= 150
    return np.r_[0, np.cumsum(took_s)], np.r_[0, np.cumsum(distance)], accel


@pytest.mark.parametrize("rig", [("--rig", "printer"), ()], ids=["printer", "no rig"])
def test_gcode_follows_the_target_within_the_printers_limits(cli, rig):
    assert cli(*QUAKE, *rig, "--fit", "--out", "q.gcode").status == 0
    plan, (time_s, place_mm, accel_mm_s2) = planned("printer", fit=True), played("q.gcode", "Y")
    assert accel_mm_s2 == 1961
    assert place_mm[-1] == pytest.approx(0, abs=1e-9) and time_s[-1] == pytest.approx(plan.duration_s, abs=0.01)
    path_mm = np.interp(np.arange(len(plan.steps)) / 200, time_s, place_mm)
    assert path_mm == pytest.approx(1000 * plan.displacement_m, abs=1.2)  # 8 ms at full speed
    assert abs(place_mm).max() <= 60


def test_the_planners_time_against_kinematics_by_hand():
    # From rest to 100 mm/s takes 0.1 s and 5 mm, so a ramp costs 0.05 s more than its distance at full speed.
    assert printing_time_s([Move(0, 50, 100), Move(0, 50, 100)], 1000) == pytest.approx(1 + 2 * 0.05)
    assert printing_time_s([Move(0, 50, 100), Move(0.5, -50, 100)], 1000) == pytest.approx(1.5 + 4 * 0.05)
    assert printing_time_s([Move(0, 1, 100)] * 4, 1000) == pytest.approx(2 * (2 * 2 / 1000) ** 0.5)


@pytest.mark.parametrize(("frequency_hz", "pga_g"), [(2, 0.18), (3, 0.1), (3, 0.19), (5, 0.15)])
def test_a_printer_plays_a_sine_at_the_frequency_asked(cli, frequency_hz, pga_g):
    assert cli("motion", "sine", "--frequency", frequency_hz, "--pga", pga_g, "--out", "s.gcode").status == 0
    time_s, place_mm, _ = played("s.gcode", "Y")
    spectrum = abs(np.fft.rfft(np.interp(np.arange(0, time_s[-1], 0.005), time_s, place_mm), 200_000))
    assert spectrum.argmax() / 1000 == pytest.approx(frequency_hz, rel=0.003)


def test_gcode_takes_the_rigs_axis_and_direction_and_no_commands_from_a_name():
    rig = load_rig().updated({"table": {"gcode_axis": "X", "reverse": True, "steps_per_mm": 93}})
    pulse = make_motion("pulse", pga_g=0.1)
    write_motion(Motion(pulse.accel_m_s2, pulse.dt_s, "séisme\nG28"), rig, "p.gcode")
    time_s, place_mm, _ = played("p.gcode", "X")
    expected_mm = -1000 * plan_motion(pulse, rig).displacement_m
    assert np.interp(np.arange(len(expected_mm)) / 200, time_s, place_mm) == pytest.approx(expected_mm, abs=0.7)
    assert place_mm[-1] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("name", ["q.csv", "q.at2", "q.wav", "q.gcode"])
def test_a_motion_past_the_limits_is_not_written(cli, name):
    result = cli(*QUAKE, "--pga", 2, "--out", name)
    assert result.status == 2 and "acceleration" in result.err and "--fit" in result.err
    assert not list(Path().iterdir())


def test_no_file_is_replaced_unasked_and_no_format_is_guessed(cli):
    Path("q.csv").write_text("mine", encoding="utf-8")
    assert cli(*QUAKE, "--out", "q.csv").status == 2 and Path("q.csv").read_text(encoding="utf-8") == "mine"
    assert cli(*QUAKE, "--out", "q.csv", "--force").status == 0
    assert ".gcode" in cli(*QUAKE, "--out", "q.mp3").err
