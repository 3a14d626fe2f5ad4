"""How much of each limit the default quake uses over many seeds, and how long a check takes.

python tests/benchmarks/motions.py [SEEDS]
"""

import sys
import time

import numpy as np

import shearframe
from shaketable.motion import make_motion, plan_motion
from shaketable.rig import load_rig
from shaketable.sim.as_built import built_frame


def main(seeds):
    rig = load_rig()
    as_built = built_frame(rig)
    shares, times_ms, refused = {}, [], 0
    for seed in range(seeds):
        start = time.perf_counter()
        plan = plan_motion(make_motion(seed=seed), rig)
        times_ms.append(1000 * (time.perf_counter() - start))
        refused += not plan.check.ok
        for usage in plan.check.usages:
            shares.setdefault(usage.name, []).append(usage.fraction)
        drift_m = shearframe.respond(as_built, plan.target_m_s2, 1 / plan.rate_hz).drift_m
        shares.setdefault("drift, as built", []).append(1000 * abs(drift_m).max() / plan.check["drift"].limit)
    print(f"The default quake on {rig.name}: {refused} of {seeds} seeds refused")
    for name, values in shares.items():
        print(f"  {name:20} median {np.median(values):4.0%}, most {max(values):4.0%}")
    print(f"Making, conditioning and checking one: median {np.median(times_ms):.1f} ms")
    return 1 if refused else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000))
