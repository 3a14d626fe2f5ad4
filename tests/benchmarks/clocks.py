"""How closely `import` lines up two sensors' clocks from the shaking, on simulated buildings of 1 to 5 storeys.

Run: python tests/benchmarks/clocks.py
"""

import numpy as np
from scipy.signal import resample

import shearframe
from shaketable.motion import make_motion
from shearframe.measure.lag import Stamps, find_lag

FINE_HZ, EVERY = 1000, 10  # the sensors take every tenth sample: 100 Hz
NOISE_M_S2 = 0.03


def trials(damping, rng):
    """For each floor: the error when it starts up to 3 s from the table, and the verdict on truly shared stamps."""
    for kind in ("quake", "noise", "sweep"):
        motion = make_motion(kind)
        ground = np.pad(motion.accel_m_s2, round(4 / motion.dt_s))
        ground = resample(ground, round(len(ground) * motion.dt_s * FINE_HZ))
        for _ in range(12):
            floors = rng.integers(1, 6)
            stiffness = rng.uniform(400, 1500) * rng.uniform(0.8, 1.2, floors)
            frame = shearframe.ShearFrame([0.35] * floors, stiffness, rng.uniform(*damping))
            for floor in shearframe.respond(frame, ground, 1 / FINE_HZ).acceleration_m_s2.T:
                table, floor = (x + NOISE_M_S2 * rng.standard_normal(len(x)) for x in (ground, floor))
                first, second = rng.integers(0, 3 * FINE_HZ, 2)
                apart = find_lag(table[first::EVERY], floor[second::EVERY], EVERY / FINE_HZ)
                shared = find_lag(table[::EVERY], floor[::EVERY], EVERY / FINE_HZ)
                error_ms = 1000 * abs(apart.seconds - (first - second) / FINE_HZ) if apart else np.nan
                covered = bool(apart and error_ms < 2000 * apart.error_s)
                yield error_ms, covered, bool(apart and apart.sharp), bool(shared and shared.stamps is Stamps.WRONG)


if __name__ == "__main__":
    for damping in ((0.008, 0.03), (0.05, 0.2)):
        rows = trials(damping, np.random.default_rng(1))
        errors_ms, covered, sharp, overruled = map(np.array, zip(*rows, strict=True))
        print(f"Damping {damping[0]:.1%} to {damping[1]:.0%}, {len(errors_ms)} floors")
        print(f"  not lined up: {np.isnan(errors_ms).sum()}; true stamps overruled: {overruled.sum()}")
        print(f"  within twice the stated error: {covered.sum()} of {np.isfinite(errors_ms).sum()}")
        for name, errors in (("sharp", errors_ms[sharp]), ("called rough", errors_ms[~sharp & np.isfinite(errors_ms)])):
            if len(errors):
                print(f"  {name}: {len(errors)}, median error {np.median(errors):.1f} ms, worst {errors.max():.1f} ms")
