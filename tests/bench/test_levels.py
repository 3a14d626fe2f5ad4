"""Every building has an abort level that suits it, and one that was passed is always reported."""

import json
import threading
from pathlib import Path
from unittest.mock import MagicMock

import pytest

import shaketable
from shaketable import Connection, load_rig, make_motion, open_run
from shaketable.motion.limits import abort_drift_m
from shaketable.rig import save_rig
from shaketable.runs.labels import relabel

SOFT_TOWER = load_rig("tower").updated({"simulated": {"stiffness_n_per_m": [36], "damping_ratio": 0.02}})


def test_a_tower_with_no_height_is_stopped_near_100_mm():
    result = shaketable.shake(make_motion("sine", frequency_hz=1.51, pga_g=0.1, duration_s=15), SOFT_TOWER, fast=True)
    assert result.run.outcome == "fault" and "abort level of 100 mm" in result.run.manifest.reason
    assert result.storeys[0].measured_peak_m < 0.135


def test_a_level_that_one_peak_passed_unseen_is_a_fault(cli, monkeypatch):
    monkeypatch.setattr("shaketable.bench.safety.guard.drift_watches", lambda manifest: [])
    peak_mm = 1000 * cli("run", "pulse", "--rig", "tower", "--fast", "--json").json["storeys"][0]["measured_peak_m"]
    for level_mm, status in ((1.05 * peak_mm, 0), (0.95 * peak_mm, 3)):
        save_rig(load_rig("tower").updated({"aborts": {"sway_mm": level_mm}}), f"{status}.toml")
        result = cli("run", "pulse", "--rig", f"{status}.toml", "--fast", "--json")
        assert result.status == status and ("past the abort level" in result.json["reason"]) == bool(status)
        assert open_run(result.json["run_dir"]).outcome == result.json["outcome"]


@pytest.mark.parametrize(
    ("columns", "modulus_pa", "stress_pa"),
    [
        ({"material": "aluminium"}, 69e9, 50e6),
        ({"material": "mild-steel"}, 200e9, 117.5e6),
        ({"material": "aluminium", "yield_stress_pa": 240e6}, 69e9, 120e6),
    ],
)
def test_columns_are_stopped_at_half_their_yield_stress_also_once_calibrated(columns, modulus_pa, stress_pa):
    rig = load_rig("columns-3").updated({"building": {"columns": columns | {"thickness_m": 0.0008}}})
    fitted = rig.model_copy(update={"building": rig.building.with_frame(rig.building.frame())})
    for each in (rig, fitted):
        moment_over_inertia = 6 * modulus_pa * abort_drift_m(each) / 0.15**2  # at the ends of a clamped column
        assert moment_over_inertia * 0.0004 == pytest.approx(stress_pa, rel=1e-3)


def test_a_label_that_is_given_during_a_recording_stays():
    labelled = threading.Event()

    def label(stage, fraction):
        if fraction > 0 and not labelled.is_set():
            relabel(Path("run"), title="Ours", group="Otters", notes="Braced")
            labelled.set()

    with Connection() as connection:
        connection.group = "Another"
        run = connection.shake(make_motion("sine", duration_s=2), "run", progress=label)
    stored = json.loads(Path("run/manifest.json").read_bytes())
    assert (stored["title"], stored["group"], stored["notes"], run.name) == ("Ours", "Otters", "Braced", "Ours")


def test_the_computer_is_kept_awake_for_the_length_of_a_job(monkeypatch):
    from shaketable.bench.process.session import Job, Session

    running = MagicMock()
    monkeypatch.setattr("wakepy.keep.running", running)

    class Look(Job):
        def run(self, session):
            return running().__enter__.call_count, running().__exit__.call_count

    events = []
    session = Session(events.append)
    session.receive(Look())
    session._jobs.put(None)
    session.serve()
    assert events[-1].result == (1, 0) and running().__exit__.call_count == 1
