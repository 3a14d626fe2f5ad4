"""The host's aborts on simulated rigs: false alarms, time to fire, and CPU. Usage: guard.py [names of rigs]"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

import shearframe
from shaketable.core.units import G_M_S2
from shaketable.motion import make_motion, plan_motion
from shaketable.motion.limits import abort_travel_m
from shaketable.rig import TABLE, load_rig
from shaketable.sim.plant import Plant
from shaketable.workflows.connection import Connection
from support.guarding import LOSSES, losing, records_of, replayed, rigs, with_aborts
from support.rigs import as_built


def plans(rig):
    """Each motion at 98 % of its nearest limit, and at a twentieth of that."""
    low, high = rig.table.band_hz
    modes = [f for f in shearframe.modes(rig.building.frame()).frequencies_hz[:2] if low < f < high]
    motions = [("quake", {}), ("pulse", {}), ("sweep", {"duration_s": 12, "low_hz": low, "high_hz": high})]
    motions += [("sine", {"frequency_hz": float(f), "duration_s": 10}) for f in (low, *modes, high)]
    for kind, options in motions:
        motion = make_motion(kind, **options)
        usages = plan_motion(motion, rig).check.usages
        scale = 0.98 / max(usage.fraction for usage in usages if not usage.of_band)
        for share in (1, 0.05):
            if (plan := plan_motion(motion.scaled(1, scale * share), rig)).check.ok:
                yield f"{kind} {options.get('frequency_hz', 0):.1f} x{share}", plan


def true_fractions(run, rig):
    """Of the abort levels for drift and acceleration, by the simulated plant, given the steps that were played."""
    plant = Plant(rig)
    count = len(plant.levels) + 1
    states = np.array([plant.advance(speed) for speed in np.diff(run.position_steps) * 200 / rig.table.steps_per_m])
    drift = np.abs(np.diff(states[:, :count])) / abort_travel_m(rig)
    limited = [level != "damper" for level in (TABLE, *plant.levels)]
    acceleration_m_s2 = states @ plant.system[count : 2 * count][limited].T
    return float(drift.max()), float(np.abs(acceleration_m_s2).max() / G_M_S2 / rig.aborts.floor_g)


def false_alarms(folder):
    runs = replays = false = true = 0
    for name, rig in rigs().items():
        if sys.argv[1:] and name not in sys.argv[1:]:
            continue
        with Connection(rig, fast=True) as connection:
            connection.runs_folder = folder
            for label, plan in plans(as_built(rig)):
                run, runs = connection.shake(plan), runs + 1
                if run.outcome != "completed":
                    drift, acceleration = true_fractions(run, as_built(rig))
                    reason = run.manifest.reason
                    real = (
                        "past the abort level" in reason and (acceleration if "acceleration" in reason else drift) > 1
                    )
                    true, false = true + real, false + (not real)
                    verdict = "true" if real else "FALSE"
                    print(f"  {verdict}: {name}, {label}, {drift:.3f}, {acceleration:.3f}: {reason[:90]}")
                    continue
                for loss in list(LOSSES)[2:]:
                    replays += 1
                    if abort := replayed(run.manifest, losing(records_of(run), *LOSSES[loss], seed=runs), 16):
                        false += 1
                        print(f"  FALSE: {name}, {label}, losing {loss}: {abort[1][:90]}")
        print(f"{name}: done", file=sys.stderr, flush=True)
    print(f"{false} false alarms in {runs} runs and {replays} replays with lost samples; {true} true aborts")


def time_to_fire(folder):
    words = {"stall-motor": "stalled", "fallen-building": "fallen", "frozen-sensor": "frozen"}
    for kind, word in words.items():
        delays, named, tried = [], 0, 0
        for name in ("classroom-3", "cambridge", "vshaker", "soft-belt"):
            for motion, at_s in (("quake", 5.0), ("quake", 7.3), ("sine", 5.0)):
                rig = load_rig(name).updated({"simulated": {"faults": [{"kind": kind, "at_s": at_s}]}})
                with Connection(rig, fast=True) as connection:
                    connection.runs_folder = folder
                    run = connection.shake(plan_motion(make_motion(motion), rig, fit=True))
                tried, named = tried + 1, named + (word in run.manifest.reason)
                abort = replayed(run.manifest, records_of(run))
                delays.append(abort[0] - at_s if abort else np.inf)
        print(
            f"{kind}: named in {named} of {tried}; fired after {np.median(delays):.2f} s, at worst {max(delays):.2f} s"
        )


def drift_margin(folder):
    """How far past the level a quake's one highest peak may go unnoticed."""
    rig, margins = as_built(load_rig()), []
    with Connection(rig, fast=True) as connection:
        connection.runs_folder = folder
        for seed in range(6):
            run = connection.shake(plan_motion(make_motion("quake", seed=seed, duration_s=8), rig, fit=True))
            peak, records = true_fractions(run, rig)[0] * rig.aborts.drift_ratio, records_of(run)
            fired = (
                past
                for past in range(5, 100, 5)
                if replayed(with_aborts(run.manifest, drift_ratio=peak / (1 + past / 100)), records, 8)
            )
            margins.append(f"{next(fired, np.inf)} % ({1000 * peak * rig.building.heights_m[0]:.0f} mm)")
    print(f"a quake's peak drift aborts once it passes the level by: {', '.join(margins)}")


def cpu(folder):
    rig = load_rig("vshaker")
    with Connection(rig, fast=True) as connection:
        run = connection.shake(plan_motion(make_motion("sine", duration_s=60, frequency_hz=3), rig), folder / "cpu")
    records, began = records_of(run), time.process_time()
    assert replayed(run.manifest, records, 2) is None
    print(f"CPU with six sensors: {100 * (time.process_time() - began) / (run.samples / run.rate_hz):.2f} % of a core")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (cpu, drift_margin, time_to_fire, false_alarms):
            part(Path(scratch))
