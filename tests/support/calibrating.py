"""Calibrating seeded buildings through the whole simulated rig."""

import numpy as np

from shaketable.rig import Rig
from shaketable.runs import open_run
from shaketable.workflows.calibrate import calibrate_live
from shaketable.workflows.connection import Connection
from shaketable.workflows.importing import import_logs

LAB_MASSES_KG = {"flexible_3_story": [0.1601, 0.1601, 0.1421], "stiff_1_story": [0.1795]}


def rig_for(truth, seed=0, **simulated):
    """The reference rig under this building: sensors out of the bag, and each storey described up to 2 times off."""
    wrong = 2 ** np.random.default_rng([seed, 1]).uniform(-1, 1, len(truth.mass_kg))
    described = {"mass_kg": truth.mass_kg.tolist(), "stiffness_n_per_m": (wrong * truth.stiffness_n_per_m).tolist()}
    built = {"stiffness_n_per_m": truth.stiffness_n_per_m.tolist(), "damping_ratio": truth.damping_ratios.tolist()}
    return Rig.model_validate(
        {"building": described, "simulated": built | {"gain_error": 0.03, "seed": seed} | simulated}
    )


def calibrated(rig, out, seed=0):
    with Connection(rig, fast=True, seed=seed) as connection:
        return calibrate_live(connection, out=out)


def shorten_sweeps(monkeypatch):
    """Simulating takes most of a test's time. Shorter sweeps only make the fit's job harder."""
    monkeypatch.setattr("shaketable.workflows.excitation.MAIN_S", 10.0)


def lab_run(data, name, out):
    """One of the measured frames, imported with its masses and a stiffness that is no help."""
    described = {"mass_kg": LAB_MASSES_KG[name.split("/")[0]], "stiffness_n_per_m": 1000, "height_m": 0.1524}
    import_logs(sorted((data / "lab" / "mdof").glob(f"{name}_floor*.csv")), Rig(building=described), out=out)
    return open_run(out)


def imported_floors(accel_m_s2, dt_s, described, out):
    """A run of the table and each floor above it, by way of a CSV beside ``out``."""
    floors = (f"floor{number} (m/s^2)" for number in range(1, accel_m_s2.shape[1]))
    rows = np.c_[np.arange(len(accel_m_s2)) * dt_s, accel_m_s2]
    path = out.with_suffix(".csv")
    np.savetxt(path, rows, "%.5f", ",", header=",".join(["time (s)", "table (m/s^2)", *floors]), comments="")
    import_logs(path, Rig(building=described), out=out)
    return out
