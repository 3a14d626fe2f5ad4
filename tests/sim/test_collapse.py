import numpy as np
import pytest
from scipy import signal

from shaketable import load_rig, make_motion, shake


@pytest.mark.parametrize("margin", [0.96, 1.04])
def test_a_building_falls_when_its_true_drift_passes_the_limit(margin):
    motion = make_motion("quake", seed=3, duration_s=3, pga_g=0.2)
    one_storey = {"mass_kg": [0.3], "stiffness_n_per_m": [200], "height_m": 2.0}
    rig = load_rig().updated({"building": one_storey, "simulated": {"stiffness_n_per_m": None, "damping_ratio": None}})
    omega = np.sqrt(200 / 0.3)
    time_s = np.arange(len(motion.accel_m_s2)) * motion.dt_s
    drift_m = np.abs(signal.lsim(([-1], [1, 0.04 * omega, omega**2]), motion.accel_m_s2, time_s)[1])
    limit_m = margin * drift_m.max()

    breakable = rig.updated({"simulated": {"height_m": 0.5, "collapse_drift_ratio": limit_m / 0.5}})
    run = shake(motion, breakable, fast=True).run
    if margin > 1:
        assert (run.outcome, run.manifest.cause) == ("completed", None)
    else:
        assert (run.outcome, run.manifest.cause) == ("fault", "fallen")
        tipped_s = run.time_s[np.flatnonzero(run.raw[:, 1] - run.raw[0, 1] < 0.8 * 4096)[-1]]
        assert tipped_s == pytest.approx(1 + time_s[np.argmax(drift_m > limit_m)], abs=0.15)
