"""Yielding beside OpenSeesPy, and matching beside REQPY, in one run. Exits with 1 if a target is missed.

python -m pip install openseespy reqpy-M      # and see solver.py
python tests/benchmarks/yielding.py [DATA]    # by default ../shared/data
"""

import logging
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import reqpy_M

import shearframe as sf
from shaketable import make_motion

sys.path.insert(0, str(Path(__file__).parent))
from solver import DT_S, RATIO, difference, missed, opensees, report, seconds, side_by_side, storeys

RECORDS = ("text/elcentro_chopra.csv", "peer_new/RSN753_LOMAP_CLS000-hor1.AT2", "peer_old/NIS090.AT2")
HARDENING = 0.02
PERIODS_S = np.geomspace(0.1, 2.5, 200)


def frames(ground, folder):
    for count in (3, 10):
        mass, stiffness = storeys(count)
        strength = 0.5 * np.cumsum(mass[::-1])[::-1]

        def frame(mass=mass, stiffness=stiffness, strength=strength):
            return sf.ShearFrame(mass, stiffness, RATIO, "rayleigh", yield_shear_n=strength, hardening_ratio=HARDENING)

        def peer(count=count, strength=strength):
            return opensees(count, ground, folder, strength, HARDENING)

        mine, theirs = side_by_side(
            lambda: seconds(lambda: sf.respond(frame(), ground, DT_S).drift_m), lambda: peer()[1]
        )
        whole = sf.respond(frame(), ground, DT_S)
        print(
            f"{count} storeys, ductility {whole.ductility.max():.0f}: {1000 * mine:.1f} ms; peer {1000 * theirs:.0f} ms"
        )
        report("times as fast as OpenSeesPy", theirs / mine, 30, at_least=True)
        stepper = sf.Stepper(frame(), DT_S)
        blocks = np.vstack([stepper.advance(block).displacement_m for block in np.array_split(ground, 777)])
        expected = peer()[0]
        report("difference from OpenSeesPy", difference(whole.displacement_m, expected), 1e-6)
        report("the same, in blocks", difference(blocks, expected), 1e-6)


def spectra(motion):
    print(f"{motion.name}, {len(motion.accel_m_s2)} samples")
    periods_s = np.geomspace(0.1, 3, 100)
    taken = [seconds(lambda: sf.ductility_spectrum(motion.accel_m_s2, motion.dt_s, periods_s, 4)) for _ in range(2)]
    report("constant ductility at 100 periods, s", min(taken), 1)

    wide_s = np.geomspace(0.01, 10, 400)
    start = time.process_time()
    mine = sf.match_spectrum(motion.accel_m_s2, motion.dt_s, PERIODS_S, sf.eurocode_8(PERIODS_S, 0.25, "C"))
    middle = time.process_time()
    theirs = reqpy_M.generate_single_component_compatible_record(
        motion.accel_m_s2 / 9.80665, 1 / motion.dt_s, wide_s, sf.eurocode_8(wide_s, 0.25, "C"), T1PSA=0.09, T2PSA=2.7
    )
    end = time.process_time()
    found_g = sf.response_spectrum(theirs["sc"] * 9.80665, motion.dt_s, PERIODS_S).psa_g
    their_misfit = np.abs(found_g / sf.eurocode_8(PERIODS_S, 0.25, "C") - 1).max()
    print(f"  matched in {middle - start:.2f} s; REQPY {end - middle:.2f} s, and off by {100 * their_misfit:.1f} %")
    report("off the target, %", 100 * mine.misfit, min(10, 100 * their_misfit))
    report("times as fast as REQPY", (end - middle) / (middle - start), 2, at_least=True)


def main():
    logging.disable(logging.WARNING)
    data = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[3] / "shared" / "data"
    ground = make_motion("quake", duration_s=60).accel_m_s2.copy()
    ground[[0, -1]] = 0
    with tempfile.TemporaryDirectory() as folder:
        frames(ground, Path(folder))
    # The first also warms REQPY's compiled code, so its time flatters us.
    for name in ("pulse", "quake", *(data / record for record in RECORDS)):
        spectra(make_motion(name))
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
