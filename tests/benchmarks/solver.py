"""The solver beside OpenSeesPy and eqsig, in one run. Exits with 1 if a target is missed.

The peers are needed for nothing else. Install them beside shaketable, then run with BLAS threading at its default:

    sudo apt-get install libblas3 liblapack3        # for OpenSeesPy, on Debian
    python -m pip install openseespy eqsig
    python tests/benchmarks/solver.py [DATA]        # DATA holds peer_new/; by default ../shared/data
"""

import os
import platform
import statistics
import sys
import tempfile
import time
import tracemalloc
from importlib.metadata import version
from pathlib import Path

import eqsig.sdof
import numpy as np
import openseespy.opensees as ops

import shearframe
from shaketable.motion import make_motion
from shaketable.records import read_record

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.oracles import PEER_PSA_G, PEER_RECORD, plain_newmark

DT_S = 0.002
RATIO = 0.02
ROUNDS = 9
missed = []


def report(name, value, target, at_least=False):
    met = value >= target if at_least else value <= target
    print(f"  {name:<46}{value:>10.3g}   target {'>=' if at_least else '<='} {target:<6g} {'ok' if met else 'MISSED'}")
    if not met:
        missed.append(name)


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def side_by_side(*contenders):
    """Median times of calls that each return their own, taken in turns so that all meet the same load."""
    rounds = [[contender() for contender in contenders] for _ in range(ROUNDS + 1)][1:]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def storeys(count):
    return np.linspace(0.35, 0.30, count), np.linspace(250, 200, count) * count


def ours(count, ground):
    """Everything from the frame's description to every history."""
    response = shearframe.respond(shearframe.ShearFrame(*storeys(count), RATIO, "rayleigh"), ground, DT_S)
    return response.displacement_m, response.velocity_m_s, response.acceleration_m_s2, response.drift_m


def opensees(count, ground, folder, strength=None, hardening=0.0):
    """The displacements, and the time of the one ``analyze`` call alone, which records nothing else."""
    ops.wipe()
    ops.model("basic", "-ndm", 1, "-ndf", 1)
    ops.node(0, 0.0)
    ops.fix(0, 1)
    mass, stiffness = storeys(count)
    floors = range(1, count + 1)
    for i in floors:
        ops.node(i, 0.0, "-mass", mass[i - 1])
        if strength is None:
            ops.uniaxialMaterial("Elastic", i, stiffness[i - 1])
        else:
            ops.uniaxialMaterial("Steel01", i, strength[i - 1], stiffness[i - 1], hardening)
        ops.element("zeroLength", i, i - 1, i, "-mat", i, "-dir", 1, "-doRayleigh", 1)
    low, high = 2 * np.pi * shearframe.modes(shearframe.ShearFrame(mass, stiffness)).frequencies_hz[[0, 2]]
    ops.rayleigh(2 * RATIO * low * high / (low + high), 0.0, 2 * RATIO / (low + high), 0.0)
    ops.timeSeries("Path", 1, "-dt", DT_S, "-values", *ground.tolist())
    ops.pattern("UniformExcitation", 1, 1, "-accel", 1)
    ops.recorder("Node", "-binary", str(folder / "disp"), "-node", *floors, "-dof", 1, "disp")
    ops.constraints("Plain")
    ops.numberer("Plain")
    ops.system("BandGeneral")
    if strength is None:
        ops.algorithm("Linear", "-factorOnce")
    else:
        ops.test("NormDispIncr", 1e-12, 50)
        ops.algorithm("Newton")
    ops.integrator("Newmark", 0.5, 0.25)
    ops.analysis("Transient")
    taken = seconds(lambda: ops.analyze(len(ground) - 1, DT_S))
    ops.wipe()
    rows = np.fromfile(folder / "disp", dtype=[("values", "f8", count), ("newline", "u1")])
    return np.vstack([np.zeros(count), rows["values"]]), taken


def difference(found, expected):
    return np.abs(found - expected).max() / np.abs(expected).max()


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def histories(count, ground, folder):
    mine, theirs = side_by_side(
        lambda: seconds(lambda: ours(count, ground)), lambda: opensees(count, ground, folder)[1]
    )
    print(f"{count} storeys, 60 s at 2 ms: {1000 * mine:.2f} ms; OpenSeesPy {1000 * theirs:.0f} ms")
    report("times as fast as OpenSeesPy", theirs / mine, 25, at_least=True)
    displacement = ours(count, ground)[0]
    report("difference from OpenSeesPy", difference(displacement, opensees(count, ground, folder)[0]), 1e-6)
    loop = plain_newmark(shearframe.ShearFrame(*storeys(count), RATIO, "rayleigh"), ground, DT_S)[0]
    report("difference from a plain loop", difference(displacement, loop), 1e-9)


def spectrum(ground, data):
    periods = np.geomspace(0.1, 3, 100)
    mine, theirs = side_by_side(
        lambda: seconds(lambda: shearframe.response_spectrum(ground, DT_S, periods)),
        lambda: seconds(lambda: eqsig.sdof.pseudo_response_spectra(ground, DT_S, periods, 0.05)),
    )
    print(f"Spectrum at 100 periods: {1000 * mine:.1f} ms; eqsig {1000 * theirs:.0f} ms")
    report("times as fast as eqsig", theirs / mine, 10, at_least=True)
    peer_m = eqsig.sdof.pseudo_response_spectra(ground, DT_S, periods, 0.05)[0]
    error = np.abs(shearframe.response_spectrum(ground, DT_S, periods).sd_m / peer_m - 1).max()
    report("difference from eqsig, %", 100 * error, 0.5)
    if not (data / PEER_RECORD).exists():
        print(f"  PEER's values were not checked: there is no {data / PEER_RECORD}")
        missed.append("PEER")
        return
    record = read_record(data / PEER_RECORD)
    psa_g = shearframe.response_spectrum(record.accel_m_s2, record.dt_s, list(PEER_PSA_G)).psa_g
    report("difference from PEER's values, %", 100 * np.abs(psa_g / list(PEER_PSA_G.values()) - 1).max(), 0.5)


def scaling(name, work, ground):
    longer = np.tile(ground, 10)
    short, long = side_by_side(lambda: seconds(lambda: work(ground)), lambda: seconds(lambda: work(longer)))
    small, large = peak_bytes(lambda: work(ground)), peak_bytes(lambda: work(longer))
    print(
        f"Ten times the record, {name}: {1000 * short:.2f} to {1000 * long:.1f} ms, "
        f"{small / 1e6:.1f} to {large / 1e6:.1f} MB"
    )
    report("times the time", long / short, 12)
    report("times the memory", large / small, 12)


def main():
    data = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[3] / "shared" / "data"
    packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "openseespy", "eqsig"))
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, {packages}")
    if limits := [name for name in os.environ if name.endswith("_NUM_THREADS")]:
        print(f"BLAS threading is not at its default: {', '.join(limits)} is set.")
    quake = make_motion("quake", duration_s=60)
    ground = quake.accel_m_s2.copy()
    assert quake.dt_s == DT_S
    ground[[0, -1]] = 0  # OpenSees starts with no acceleration, and takes the load at a path's last point as zero
    with tempfile.TemporaryDirectory() as folder:
        for count in (3, 10):
            histories(count, ground, Path(folder))
    spectrum(ground, data)
    for count in (3, 10):
        scaling(f"{count} storeys", lambda record, count=count: ours(count, record), ground)
    scaling("spectrum", lambda record: shearframe.response_spectrum(record, DT_S, np.geomspace(0.1, 3, 100)), ground)
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
