"""Hybrid tests with a round trip of 20 to 60 ms, against the exact whole system. Exits with 1 if a target is missed.

    python tests/benchmarks/hybrid.py [accuracy] [emulator] [faults] [healthy] [tick] [window]

Errors are the worst storey's nrmse of the true drift. `window` needs a pseudo-terminal, and a quiet machine.
"""

import itertools
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from shaketable import RigError, make_motion
from shaketable.analysis.hybrid import hybrid_cautions
from shaketable.bench.process.messages import Ports
from shaketable.bench.safety.loop_watch import LoopWatch
from shaketable.rig import save_rig
from shaketable.substructuring.control import BuildingSensors
from shaketable.substructuring.loop import Loop
from shaketable.substructuring.plan import plan_hybrid
from shaketable.substructuring.rehearsal import rehearse
from support.hybrid import exact_response, rig_for, run_emulated, run_hybrid, run_without_feedback, worst_error

PGA_G = {"soil": 0.3, "roof": 0.12, "podium": 0.2, "isolator": 0.3}
CASES = ("soil", "roof", "podium")
ABORT_M = 0.25 * 0.15
FOLDER = tempfile.TemporaryDirectory()
_numbers = itertools.count()
missed = []


def fresh():
    return Path(FOLDER.name, str(next(_numbers)))


def quake(case, seed, strength=1.0):
    return make_motion(pga_g=strength * PGA_G[case], duration_s=10, seed=seed)


def errors(name, target, trials, run=run_hybrid):
    closed = []
    unaided = []
    for rig, motion in trials:
        comparison, drift_m = run(rig, motion, fresh())
        exact_m = exact_response(rig, comparison.hybrid.ground_m_s2)
        closed.append(worst_error(drift_m, exact_m) if comparison.run.outcome == "completed" else np.inf)
        unaided.append(worst_error(run_without_feedback(rig, motion, fresh()), exact_m))
    print(
        f"{name}: {len(closed)} runs, median {np.median(closed):.3f}, worst {max(closed):.3f} (target {target}); "
        f"with no feedback {np.median(unaided):.2f} and {max(unaided):.2f}",
        flush=True,
    )
    if max(closed) > target:
        missed.append(name)


def near(case, seed):
    """All storeys 2 % soft, all 2 % stiff, and then mixed. Each has sensors of its own."""
    factors = {0: 0.98, 1: 1.02}.get(seed, np.random.default_rng(seed).uniform(0.98, 1.02, 3))
    return rig_for(case, factors, seed=seed), quake(case, seed)


def accuracy():
    for case in PGA_G:
        errors(f"{case}, within 2 %", 0.08 if case in CASES else np.inf, [near(case, seed) for seed in range(6)])
    weak = [(rig_for("soil", 1 - 0.15 * np.eye(3)[seed % 3], seed=seed), quake("soil", seed)) for seed in range(6)]
    errors("soil, a storey 15 % weak", 0.2, weak)
    soft = [(rig_for("soil", softening=0.3, seed=seed), quake("soil", seed)) for seed in range(4)]
    errors("soil, softening by 30 %", 0.25, soft)


def emulator():
    errors("soil, through the real hex", 0.08, [near("soil", seed) for seed in range(2)], run_emulated)


def _spoilt_rig(case, sensor, fault):
    """The fault is there from the start, but came after the wiring check."""
    rig = rig_for(case)
    wired = [channel.model_dump(exclude_none=True) for channel in rig.channels]
    if fault in ("frozen", "dead"):
        injected = {"kind": f"{fault}-sensor", "level": wired[sensor]["level"], "at_s": 3}
        return rig.updated({"simulated": {"faults": [injected]}})
    change = {"axis": "-x"} if fault == "reversed" else {"gain": 2.0}
    described = [channel | change if i == sensor else channel for i, channel in enumerate(wired)]
    rig = rig.updated({"sensors": {"channels": described}, "simulated": {"channels": wired}})
    return rig.with_wiring_passed("simulated")


def faults():
    """Reversed and doubled sensors from the start and from 3 s on; frozen and dead ones from 3 s on."""
    outcomes = Counter()
    worst_m = 0.0
    for case, sensor in itertools.product(CASES, range(4)):
        trials = [
            (fault, _spoilt_rig(case, sensor, fault), None) for fault in ("reversed", "doubled", "frozen", "dead")
        ]
        trials += [(f"times {factor} in the run", rig_for(case), (3, sensor, factor)) for factor in (-1, 2)]
        for fault, rig, spoilt in trials:
            try:
                comparison, drift_m = run_hybrid(rig, quake(case, sensor), fresh(), spoilt=spoilt)
            except RigError:
                outcomes["refused"] += 1
                continue
            worst_m = max(worst_m, np.abs(drift_m).max())
            caught = comparison.run.outcome == "fault" and np.abs(drift_m).max() < ABORT_M
            outcomes["stopped" if caught else "missed"] += 1
            if not caught:
                missed.append(f"{case}, sensor {sensor}, {fault}")
    print(f"faults: {dict(outcomes)}; true drift up to {1000 * worst_m:.1f} mm of {1000 * ABORT_M} mm", flush=True)


def healthy():
    stops = 0
    for seed in range(50):
        random = np.random.default_rng(seed)
        case = CASES[seed % 3]
        awkward = [{}, {"softening": 0.3}, {"friction_n": 0.1}, {"joint_ratio": 50}, {}][seed % 5]
        rig = rig_for(case, random.uniform(0.95, 1.05, 3), seed=seed, **awkward)
        comparison, _ = run_hybrid(rig, quake(case, seed, random.uniform(0.2, 1)), fresh(), seed)
        run = comparison.run
        warnings = [*run.manifest.warnings, *hybrid_cautions(comparison.hybrid, rig)]
        if run.outcome != "completed" or warnings:
            print(f"  {seed}, {case}, {awkward}: {run.manifest.reason} {warnings}", flush=True)
        stops += run.outcome != "completed"
    print(f"healthy: {stops} false stops in 50 runs", flush=True)
    if stops:
        missed.append("healthy")


def tick():
    """The CPU time of the control law and its watch, which is all that a hybrid test adds to the bench's loop."""
    for case in ("soil", "podium"):
        rig = rig_for(case)
        plan = plan_hybrid(quake(case, 1), rig)
        setup = rehearse(plan, BuildingSensors([0, 1, 2], [-0.004] * 3, [0.04] * 3), 17).setup
        loop = Loop(setup, rig.table)
        watch = LoopWatch(rig, setup, loop)
        readings = setup.split.whole_response(plan.ground_m_s2).level_acceleration_m_s2[: plan.closed_ticks, -3:]
        times_us = []
        for row in readings:
            began_s = time.thread_time()
            loop.step(row)
            watch.watch()
            times_us.append(1e6 * (time.thread_time() - began_s))
        print(f"tick, {case}: mean {np.mean(times_us):.0f} µs, 99.9 % below {np.percentile(times_us, 99.9):.0f} µs")


def window(runs=10):
    """The simulator is a process of its own on a pseudo-terminal, so it waits for nobody."""
    from PySide6.QtCore import QEventLoop, QTimer

    from shaketable.ui.app.launch import application, responsive
    from shaketable.ui.app.settings import Settings
    from shaketable.ui.app.window import MainWindow
    from shaketable.ui.views.shake_view import HYBRID

    qt = application()
    rig = Path(FOLDER.name, "soil.toml")
    save_rig(rig_for("soil"), rig)
    settings = Settings(Path(FOLDER.name, "window.ini"))
    settings.set("runs_folder", FOLDER.name)
    serve = [sys.executable, "-m", "shaketable", "sim", "--rig", rig]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as table, responsive():
        main = MainWindow(settings, str(rig))
        session = main.session

        def settle():
            loop = QEventLoop()
            timer = QTimer(interval=100)
            timer.timeout.connect(lambda: session.tasks.pending or loop.quit())
            timer.start()
            loop.exec()

        try:
            main.setGeometry(0, 0, 1600, 900)
            main.show()
            main.chosen.set_options(duration_s=15, pga_g=0.2)
            main.shake.mode.choose(HYBRID)
            settle()
            session.connect_to(Ports(table.stdout.readline().strip()))
            settle()
            manifests = []
            for _ in range(runs):
                session.show(None)
                main.shake.go.click()
                settle()
                assert session.traces is not None, main.notices.text.text()
                manifests.append(session.traces.manifest)
        finally:
            main.close()
            table.terminate()
    starved = sum("came too late" in manifest.reason for manifest in manifests)
    minutes = sum(manifest.samples for manifest in manifests) / 200 / 60
    leads = sorted({manifest.hybrid.lead_ticks for manifest in manifests})
    outcomes = dict(Counter(manifest.outcome for manifest in manifests))
    print(f"window ({qt.platformName()}): {starved} of {runs} starved, in {minutes:.1f} min; {outcomes}; leads {leads}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, emulator, faults, healthy, tick, window)}
    for name in sys.argv[1:] or parts:
        parts[name]()
    if missed:
        sys.exit(f"Missed: {'; '.join(missed)}")
