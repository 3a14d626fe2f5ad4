"""Random frames that yield, shaken in OpenSeesPy and read by imperfect sensors. It shares no code with the model."""

from dataclasses import dataclass

import numpy as np
import openseespy.opensees as ops
from scipy import linalg, signal

RATE_HZ = 200
SUBSTEPS = 10
SECONDS = 20
NOISE_M_S2 = 0.02
GAIN_ERROR = 0.02


@dataclass
class Made:
    mass_kg: np.ndarray
    stiffness_n_per_m: np.ndarray
    yield_shear_n: np.ndarray
    hardening_ratio: float
    damping_ratio: float
    material: str
    logs: list  # of two quakes: (samples, table and floors)
    ductility: np.ndarray  # in the first


def quake(random, first_hz):
    time_s = np.arange(SECONDS * RATE_HZ * SUBSTEPS) / (RATE_HZ * SUBSTEPS)
    centre_hz = first_hz * random.uniform(0.6, 1.5)
    band = signal.butter(2, [centre_hz / 2.5, centre_hz * 2.5], "band", fs=RATE_HZ * SUBSTEPS, output="sos")
    ground = signal.sosfilt(band, random.normal(size=time_s.size)) * np.interp(time_s, [1, 3, 9, 16], [0, 1, 1, 0])
    return random.uniform(3, 4) * ground / np.abs(ground).max()


def omegas(mass, springs):
    matrix = np.diag(springs + np.r_[springs[1:], 0]) - np.diag(springs[1:], 1) - np.diag(springs[1:], -1)
    return np.sqrt(linalg.eigh(matrix, np.diag(mass), eigvals_only=True))


def shaken(mass, springs, strengths, hardening, ratio, material, ground):
    """The floors' absolute accelerations, and the storeys' drifts."""
    dt_s = 1 / (RATE_HZ * SUBSTEPS)
    floors = range(1, len(mass) + 1)
    ops.wipe()
    ops.model("basic", "-ndm", 1, "-ndf", 1)
    ops.node(0, 0.0)
    ops.fix(0, 1)
    for i in floors:
        ops.node(i, 0.0, "-mass", mass[i - 1])
        rounding = (5.0, 0.0, 0.15) if material == "Steel02" else ()
        ops.uniaxialMaterial(material, i, strengths[i - 1], springs[i - 1], hardening, *rounding)
        ops.element("zeroLength", i, i - 1, i, "-mat", i, "-dir", 1, "-doRayleigh", 1)
    low, high = omegas(mass, springs)[[0, -1]]
    ops.rayleigh(2 * ratio * low * high / (low + high), 0.0, 2 * ratio / (low + high), 0.0)
    ops.timeSeries("Path", 1, "-dt", dt_s, "-values", *ground.tolist())
    ops.pattern("UniformExcitation", 1, 1, "-accel", 1)
    ops.constraints("Plain")
    ops.numberer("Plain")
    ops.system("BandGeneral")
    ops.test("NormDispIncr", 1e-12, 50)
    ops.algorithm("Newton")
    ops.integrator("Newmark", 0.5, 0.25)
    ops.analysis("Transient")
    rows = []
    for _ in ground[::SUBSTEPS]:
        rows.append([[read(i, 1) for i in floors] for read in (ops.nodeAccel, ops.nodeDisp)])
        ops.analyze(SUBSTEPS, dt_s)
    accel, places = np.transpose(rows, (1, 0, 2))
    return accel + ground[::SUBSTEPS, None], np.diff(places, prepend=0)


def made_frame(seed):
    """1 to 5 storeys, of which the weakest has about 0.1 to 0.6 of the strength that would keep it elastic."""
    random = np.random.default_rng(seed)
    floors = 1 + seed % 5
    mass = random.uniform(0.3, 0.6, floors)
    springs = random.uniform(0.7, 1.3, floors)
    first_hz = random.uniform(2, 5)
    springs *= (2 * np.pi * first_hz / omegas(mass, springs)[0]) ** 2
    ratio = random.uniform(0.008, 0.04)
    hardening = random.choice([0.0, 0.02, 0.05, 0.1, 0.3])
    material = "Steel02" if seed % 4 == 3 else "Steel01"
    quakes = [quake(random, first_hz) for _ in range(2)]
    elastic = shaken(mass, springs, np.full(floors, 1e6), 0.1, ratio, "Steel01", quakes[0])[1]
    strengths = springs * np.abs(elastic).max(axis=0) * 0.6 * 6 ** -random.uniform()
    strengths *= random.uniform(1, 1.25, floors)
    gains = 1 + random.uniform(-GAIN_ERROR, GAIN_ERROR, floors + 1)
    logs, drifts = [], []
    for ground in quakes:
        accel, drift = shaken(mass, springs, strengths, hardening, ratio, material, ground)
        levels = np.column_stack([ground[::SUBSTEPS], accel])
        logs.append(gains * levels + random.normal(0, NOISE_M_S2, levels.shape))
        drifts.append(drift)
    ductility = np.abs(drifts[0]).max(axis=0) * springs / strengths
    return Made(mass, springs, strengths, hardening, ratio, material, logs, ductility)
