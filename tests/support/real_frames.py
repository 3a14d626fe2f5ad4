"""Frames as people build them, simulated with none of shearframe's code, to test calibration against."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, signal

from shearframe.identify import Shaking, identify
from shearframe.identify.change import Condition, compare_frames
from support.buildings import NOISE_M_S2_PER_ROOT_HZ

G = 9.80665
HEIGHT_M = 0.15
FINE_HZ = 1000
MISFITS = ("bending", "friction", "softening", "tilt", "loose")


@dataclass(frozen=True)
class Built:
    mass_kg: np.ndarray
    columns_n_per_m: np.ndarray  # 12 EI / h³
    damping_ratios: np.ndarray
    joints_n_m: np.ndarray | None = None  # a rotational spring at the base and at each floor
    wall_mass_kg: float = 0.0
    gravity: bool = False
    bending_n_m2: np.ndarray | None = None  # each storey's EI as part of one cantilever
    friction_n: float = 0.0  # a slider in each storey, which sticks on a spring ten times the storey's
    softening: float = 0.0  # of a storey's stiffness, well beyond a drift of knee_m
    knee_m: float = 0.002
    tilt: np.ndarray | float = 0.0  # each sensor's rotation over its storey's drift angle
    loose: tuple[int, float] | None = None  # a floor from 0, and the frequency at which its sensor's fixing rings

    @property
    def to_drift(self):
        return np.eye(len(self.mass_kg)) - np.eye(len(self.mass_kg), k=-1)

    def stiffness_matrix(self):
        count, h = len(self.mass_kg), HEIGHT_M
        matrix = self.to_drift.T @ np.diag(self.columns_n_per_m) @ self.to_drift
        if self.joints_n_m is not None:
            beam = np.array([[12, 6 * h, -12, 6 * h], [6 * h, 4 * h * h, -6 * h, 2 * h * h]])
            beam = np.vstack([beam, -beam[0], [6 * h, 2 * h * h, -6 * h, 4 * h * h]])
            whole = np.diag(np.kron(self.joints_n_m, [0, 1]))
            for storey, stiffness in enumerate(self.columns_n_per_m):
                whole[2 * storey : 2 * storey + 4, 2 * storey : 2 * storey + 4] += beam * stiffness / 12
            matrix = linalg.inv(linalg.inv(whole[1:, 1:])[1::2, 1::2])
        if self.bending_n_m2 is not None:  # virtual work, by the midpoint rule
            along = (np.arange(100 * count) + 0.5) * h / 100
            moments = np.maximum(h * np.arange(1, count + 1)[:, None] - along, 0)
            bending = moments / np.repeat(self.bending_n_m2, 100) @ moments.T * h / 100
            matrix = linalg.inv(linalg.inv(matrix) + bending)
        if self.gravity:
            matrix = matrix - self.to_drift.T @ np.diag(G * np.cumsum(self.mass_kg[::-1])[::-1] / h) @ self.to_drift
        return matrix

    def eigen(self):
        mass = np.diag(self.mass_kg) - 9 / 70 * self.wall_mass_kg * self.to_drift.T @ self.to_drift
        return linalg.eigh(self.stiffness_matrix(), mass)

    @property
    def frequencies_hz(self):
        return np.sqrt(self.eigen()[0]) / (2 * np.pi)

    @property
    def hanging_n_per_m(self):
        """A pull on the roof over each storey's drift, for a small pull and without friction."""
        return 1 / (self.to_drift @ linalg.inv(self.stiffness_matrix())[:, -1])

    def weakened(self, storey, loss):
        """Only that storey's columns change. ``storey`` counts from 1."""
        columns = self.columns_n_per_m.copy()
        columns[storey - 1] *= 1 - loss
        return replace(self, columns_n_per_m=columns)


def _plain(rng, storeys):
    """Uneven storeys whose highest mode is between 9 and 15 Hz."""
    mass = rng.uniform(0.2, 0.5) * rng.uniform(0.8, 1.2, storeys)
    frame = Built(mass, rng.uniform(0.7, 1.3, storeys), rng.uniform(0.008, 0.025, storeys))
    return replace(frame, columns_n_per_m=frame.columns_n_per_m * (rng.uniform(9, 15) / frame.frequencies_hz[-1]) ** 2)


def jointed_frame(seed):
    """2 to 5 storeys with a joint ratio of 10 to 100. In some the joints follow their storeys, or walls weigh."""
    rng = np.random.default_rng([seed, 3])
    frame = _plain(rng, 2 + seed % 4)
    beside = np.convolve(np.pad(frame.columns_n_per_m, 1, mode="edge"), [0.5, 0.5], "valid")
    if seed % 3:
        beside[:] = frame.columns_n_per_m.mean()
    return replace(
        frame,
        joints_n_m=10 ** rng.uniform(1, 2) * beside * HEIGHT_M**2 / 12,
        wall_mass_kg=rng.uniform(0.05, 0.25) * frame.mass_kg.min() * (seed % 5 == 0),
        gravity=seed % 7 < 3,
    )


def misfit_frame(seed):
    """2 to 5 storeys with one of the MISFITS, ``MISFITS[seed % 5]``, which no fitted frame can hold."""
    rng = np.random.default_rng([seed, 4])
    storeys = 2 + seed % 4
    frame = _plain(rng, storeys)
    kind = MISFITS[seed % len(MISFITS)]
    if kind == "bending":
        in_shear = np.sum(1 / frame.columns_n_per_m)
        uniform = (storeys * HEIGHT_M) ** 3 / (3 * rng.uniform(0.03, 0.4) * in_shear)
        return replace(frame, bending_n_m2=uniform * rng.uniform(0.7, 1.3, storeys))
    if kind == "friction":
        return replace(frame, friction_n=rng.uniform(0.01, 0.15) * frame.mass_kg.mean())
    if kind == "softening":
        return replace(frame, softening=rng.uniform(0.03, 0.25), knee_m=rng.uniform(0.001, 0.005))
    if kind == "tilt":
        return replace(frame, tilt=rng.uniform(0.1, 0.6) * rng.uniform(0.5, 1.5, storeys))
    return replace(frame, loose=(int(rng.integers(storeys)), rng.uniform(20, 50)))


def shaken(frame, seed=0, *, rms_m_s2=0.6, seconds=25.0, rate_hz=200, band_hz=(0.7, 17.0), gain=0.02):
    """Noise that swells and fades, read through sensors with gain errors, offsets and noise."""
    rng = np.random.default_rng([seed, 5])
    count = int(seconds * FINE_HZ)
    bins_hz = np.fft.rfftfreq(count, 1 / FINE_HZ)
    inside = (bins_hz >= band_hz[0]) & (bins_hz <= band_hz[1])
    table = np.fft.irfft(inside * np.exp(2j * np.pi * rng.random(len(bins_hz))), count)
    table *= rms_m_s2 / table.std() * np.pad(signal.windows.tukey(count - 3 * FINE_HZ, 0.3), (FINE_HZ, 2 * FINE_HZ))
    respond = _stepped if frame.friction_n or frame.softening else _superposed
    sway, relative = respond(frame, table)
    floors = relative + table[:, None] + G * frame.tilt * (sway @ frame.to_drift.T) / HEIGHT_M
    if frame.loose:
        floor, ringing_hz = frame.loose
        omega = 2 * np.pi * ringing_hz
        floors[:, floor] = signal.lfilter(
            *signal.bilinear([omega**2], [1, 0.2 * omega, omega**2], FINE_HZ), floors[:, floor]
        )
    read = signal.resample_poly(np.column_stack([table, floors]), rate_hz, FINE_HZ, axis=0, window=("kaiser", 9.0))
    sensors = np.random.default_rng(len(frame.mass_kg) + int(1e6 * frame.mass_kg[0]))  # the same in every shake
    read = read * sensors.uniform(1 - gain, 1 + gain, read.shape[1]) + sensors.uniform(-0.5, 0.5, read.shape[1])
    read += rng.normal(0, NOISE_M_S2_PER_ROOT_HZ * np.sqrt(rate_hz / 2), read.shape)
    return Shaking(read[:, 0], read[:, 1:], 1 / rate_hz)


def _superposed(frame, table):
    """Each mode exactly, through an FFT long enough for the ringing to die."""
    squares, shapes = frame.eigen()
    size = 4 * len(table)
    s = 2j * np.pi * np.fft.rfftfreq(size, 1 / FINE_HZ)[:, None]
    modal = -np.fft.rfft(table, size)[:, None] / (s**2 + 2 * frame.damping_ratios * np.sqrt(squares) * s + squares)
    sway = modal @ (shapes * (frame.mass_kg @ shapes)).T
    return (np.fft.irfft(bins, size, axis=0)[: len(table)] for bins in (sway, sway * s**2))


def _stepped(frame, table):
    """Central differences in the storeys' drifts, with exact damping of the linear part."""
    squares, shapes = frame.eigen()
    dt_s = 1 / FINE_HZ
    count = len(squares)
    half = frame.damping_ratios * np.sqrt(squares) * dt_s
    drifts = frame.to_drift @ shapes
    back = linalg.inv(drifts)
    push = drifts * (dt_s**2 / (1 + half))
    step = np.hstack(
        [
            drifts * ((2 - squares * dt_s**2) / (1 + half)) @ back,
            drifts * ((half - 1) / (1 + half)) @ back,
            -push @ drifts.T,
        ]
    )
    loads = np.outer(table, -push @ (frame.mass_kg @ shapes))
    state = np.zeros(3 * count)
    now, before, extra = state.reshape(3, count)
    stuck = 10 * frame.columns_n_per_m
    lost = frame.softening * frame.columns_n_per_m
    history = np.zeros((len(table) + 2, count))
    for index, load in enumerate(loads):
        if frame.friction_n:
            extra[:] = np.minimum(np.maximum(extra + stuck * (now - before), -frame.friction_n), frame.friction_n)
        else:
            extra[:] = lost * (frame.knee_m * np.tanh(now / frame.knee_m) - now)
        history[index + 2] = step @ state + load
        before[:] = now
        now[:] = history[index + 2]
    sway = np.cumsum(history, axis=1)
    return sway[1:-1], np.diff(sway, 2, axis=0) / dt_s**2


def calibrated(frame, seed=0, **shaking):
    """As an imported log would be, with nothing known but the masses."""
    return identify(shaken(frame, seed, **shaking), frame.mass_kg, shared_clock=False)


def change_between(before, after):
    conditions = (Condition.of(found, found.undetermined_storeys, found.force_misfit) for found in (before, after))
    return compare_frames(*conditions)


def named(change):
    """The storeys that are said to have changed, each with the sign of its change."""
    return [(storey.storey, np.sign(storey.change)) for storey in change.storeys if storey.significant]
