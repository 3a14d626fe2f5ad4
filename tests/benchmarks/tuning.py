"""Tunes a 0.2 g quake on the simulated soft-belt rig for many seeds, then plays each result with fresh noise.

python tests/benchmarks/tuning.py [SEEDS] [--plant-only]

The seed picks the quake, the noise, and each sensor's gain and bias. --plant-only is many times as quick: it sends the
same steps straight to the simulated table and reads its sensor, without the link and the run folders.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.linalg import expm

from shaketable.analysis.comparison import compare
from shaketable.analysis.scores import nrmse, table_in_band
from shaketable.core.units import TICK_HZ
from shaketable.motion import make_motion, plan_motion
from shaketable.motion.tuning import TuningShake, tune_drive
from shaketable.rig import load_rig
from shaketable.signals.interpolation import between_samples
from shaketable.sim.plant import Plant
from shaketable.workflows.connection import Connection
from shaketable.workflows.tune import tune_on
from shearframe.recurrence import Recurrence

UNTUNED_AT_LEAST, TUNED_AT_MOST = 0.25, 0.08


def whole_rig(rig, plan, seed):
    with tempfile.TemporaryDirectory() as folder, Connection(rig, fast=True, seed=seed) as connection:
        connection.runs_folder = Path(folder)
        result = tune_on(connection, plan)
        return result.tuning, compare(connection.shake(plan_motion(make_motion(result.save()), rig))).table_nrmse


def plant_only(rig, plan, seed):
    plant, random = Plant(rig), np.random.default_rng(seed)
    sensor, tick = plant.sensors[0], expm(plant.system / TICK_HZ)
    push = tick[:, [plant.motor_speed]].copy()
    tick[:, plant.motor_speed] = 0
    table = Recurrence(tick, push, [(plant.observer([0], [0.0]), np.zeros((1, 1)))])
    gain, late = sensor.gain[sensor.wiring.axis_index], sensor.wiring.typical.delay_ms / 1000 * TICK_HZ

    def play(role, trial):
        speed_m_s = np.diff(trial.steps, append=0) / rig.table.steps_per_m * TICK_HZ
        read = gain * table.run(speed_m_s[:, None], np.zeros(len(tick)))[0][0][:, 0]
        felt = between_samples(read + random.normal(0, sensor.noise_m_s2, len(read)), late)[:, 0]
        target, achieved = table_in_band(trial.target_m_s2, felt, TICK_HZ, rig.table.band_hz)
        return TuningShake(role, trial, felt, nrmse(achieved, target))

    tuning = tune_drive(plan, rig, play)
    return tuning, play("again", tuning.best.plan).table_nrmse


def main(seeds, method):
    found = []
    for seed in range(seeds):
        rig = load_rig("soft-belt").updated({"simulated": {"seed": seed}})
        tuning, again = method(rig, plan_motion(make_motion(pga_g=0.2, seed=seed), rig), seed)
        errors = [shake.table_nrmse for shake in (tuning.untuned, tuning.shakes[2], tuning.best)]
        found.append([*errors, again, len(tuning.shakes)])
        print(f"seed {seed}:", *(f"{value:.4g}" for value in found[-1]), file=sys.stderr, flush=True)
    rows = np.array(found)
    print(f"table_nrmse on the simulated soft-belt over {seeds} seeds: least, median, most")
    names = ("untuned", "first correction", "best shake", "played again", "(shakes used)")
    for name, column in zip(names, rows.T, strict=True):
        print(f"  {name:18} {column.min():.3f}  {np.median(column):.3f}  {column.max():.3f}")
    missed = np.flatnonzero((rows[:, 0] < UNTUNED_AT_LEAST) | (rows[:, 2:4].max(axis=1) > TUNED_AT_MOST))
    print(f"Seeds that miss {UNTUNED_AT_LEAST} untuned or {TUNED_AT_MOST} tuned: {missed.tolist() or 'none'}")
    return 1 if len(missed) else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="?", type=int, default=20)
    parser.add_argument("--plant-only", action="store_true")
    given = parser.parse_args()
    sys.exit(main(given.seeds, plant_only if given.plant_only else whole_rig))
