"""From one gentle sweep: which sensor is on which level, and which way it faces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from shaketable.bench.jobs.survey import place_of
from shaketable.core.errors import RigError
from shaketable.core.messages import Message, Term
from shaketable.rig import TABLE, Rig
from shaketable.rig.spans import level_name
from shaketable.workflows.doctor.at_rest import ExaminedSensor
from shaketable.workflows.doctor.findings import Finding, listed
from shaketable.workflows.doctor.signals import lines_of, sweep, sweep_high_hz
from shaketable.workflows.doctor.trials import Trials, column_noise_g
from shearframe.measure.peaks import resonances, summit
from shearframe.measure.wiring import Lines, estimate_wiring

_BAND_HZ = (0.4, 16.0)
_FOLLOWS = 0.4  # the fraction of the table's motion that the command explains, even on a soft belt
_ASKEW_DEGREES = 15
_FELT = 4.0  # times the noise's power
_UNMATCHED_GAIN_ERROR = 0.08  # the gains are measured only after this
_SLOW_HZ = 2.0  # where no mode is found, the building is carried along up to here at least
_LAGGING = 1.5  # times the table's motion, a quarter turn behind it, at a resonance
_OF_STRONGEST = 0.3  # a weaker resonance is the belt's, or a twist
_SECOND_SWEEP_G = 0.35
_IN_BUILDING = Term("under [building]", "under [building]", "under Building")
_SENSOR_LEVELS = Term("level under [[sensors.channels]]", "level under [[sensors.channels]]", "the sensors' levels")


@dataclass(frozen=True)
class Wiring:
    """``sensors`` run from the table upward. Each has its true level and axis, and streams only that axis."""

    sensors: tuple[ExaminedSensor, ...]
    first_mode_hz: float | None
    remarks: tuple[Finding, ...]

    def turned(self) -> "Wiring":
        """The same wiring, for the motor running the other way."""
        return replace(self, sensors=tuple(_facing(s, s.channel.axis_index, -s.channel.sign) for s in self.sensors))


def read_wiring(trials: Trials, sensors: Sequence[ExaminedSensor], steps_per_mm: float) -> Wiring:
    """Sweep gently, and work out each sensor's level, axis and sign."""
    rig = trials.rig
    record = trials.play("Shaking gently", sensors, sweep(rig.table, steps_per_mm))
    whole = lines_of(record, column_noise_g(sensors))
    lines = whole.between(*_BAND_HZ)
    moving, columns, remarks = _choose_axes(sensors, lines)
    lines = lines.of(columns)
    table = _find_table(moving, lines)
    levels = rig.building.sensor_levels
    as_filed = sorted(
        range(len(moving)),
        key=lambda i: (i != table, levels.index(own.level) if (own := moving[i].described) else len(levels)),
    )
    moving = [moving[i] for i in as_filed]
    lines = lines.of(as_filed)

    mode_hz = _first_mode_hz(lines)
    found = estimate_wiring(lines, mode_hz or _SLOW_HZ, gain_error=_UNMATCHED_GAIN_ERROR)
    # Every sensor must be given a sign, so the likelier one stands where there is no proof.
    signs = np.where(found.signs != 0, found.signs, np.sign(found.slow.value.real))
    signs[0] = np.sign(lines.gains.value[0].real)  # the table follows at every frequency
    moving = [_facing(sensor, sensor.axes[0], int(sign)) for sensor, sign in zip(moving, signs, strict=True)]

    filed = tuple(range(len(moving)))
    orders = found.orders(lines) if mode_hz else [filed]
    if mode_hz and len(orders) > 1 and 2 * mode_hz < 0.8 * sweep_high_hz(rig.table):
        higher = _shake_faster(trials, moving, whole.of(columns), 2 * mode_hz, steps_per_mm)
        orders = [order for order in found.orders(higher) if order in orders] or orders
    if len(orders) > 1 or (mode_hz is None and len(moving) > 2):
        why = "The floors move too much alike" if mode_hz else "The shake found no swaying building"
        kept = "the rig file's is kept" if filed in orders else "the likeliest is taken"
        cure = "Follow each sensor's cable by eye. If the building is isolated, lock its bearing and try again."
        remarks.append(Finding("floor order", "warning", f"{why}, so their order is not proven and {kept}.", cure))
    moving = [moving[i] for i in orders[0]]
    placed = zip(moving, [TABLE, *_levels(rig, moving[1:], remarks)], strict=True)
    return Wiring(tuple(_on_level(rig, sensor, level) for sensor, level in placed), mode_hz, tuple(remarks))


def _find_table(sensors: Sequence[ExaminedSensor], lines: Lines) -> int:
    fractions = (lines.gains.value.real * np.linalg.norm(lines.drive) / np.linalg.norm(lines.motion, axis=0)) ** 2
    if fractions.max(initial=0) < _FOLLOWS:
        raise RigError(
            "No sensor follows the table's steps, so none seems to be on the table itself.",
            "Fix one to the table. If one is there, tighten the belt and the pulley's screws.",
        )
    # Where nothing sways, all follow equally well, and the file's word stands.
    return int(
        np.argmax(fractions + [0.01 * (s.described is not None and s.described.level == TABLE) for s in sensors])
    )


def _first_mode_hz(lines: Lines) -> float | None:
    """The lowest frequency at which the building moves a quarter turn behind the command, and further than it."""
    frequency_hz = lines.frequency_hz
    near = np.exp(-0.5 * ((frequency_hz[:, None] - frequency_hz) / (0.06 + 0.01 * frequency_hz[:, None])) ** 2)
    power = near @ np.abs(lines.drive) ** 2
    transfer = near @ (lines.drive.conj()[:, None] * lines.motion) / power[:, None]
    lagging = np.abs(transfer[:, 1:].imag).max(axis=1, initial=0) / lines.gains.size[0] * (power > 1e-3 * power.max())
    for line in resonances(lagging**2, lagging > max(_LAGGING, _OF_STRONGEST * lagging.max())):
        return float(np.interp(summit(lagging, line)[0], np.arange(len(lagging)), frequency_hz))
    return None


def _shake_faster(
    trials: Trials, sensors: Sequence[ExaminedSensor], first: Lines, low_hz: float, steps_per_mm: float
) -> Lines:
    """The higher modes tell floors apart, and the ``first`` sweep has shown how much more of them is safe."""
    peak_g = np.abs(np.fft.irfft(first.motion * (first.frequency_hz > 0.8 * low_hz)[:, None], axis=0)).max()
    steps = sweep(trials.rig.table, steps_per_mm, low_hz, min(4.0, _SECOND_SWEEP_G / peak_g))
    return lines_of(trials.play("Shaking faster", sensors, steps), column_noise_g(sensors)).between(low_hz, _BAND_HZ[1])


def _choose_axes(
    sensors: Sequence[ExaminedSensor], lines: Lines
) -> tuple[list[ExaminedSensor], list[int], list[Finding]]:
    """The sensors that moved, each with its best axis, and that axis's column."""
    readings = lines.motion
    above_noise = np.mean(np.abs(readings) ** 2, axis=0) / lines.noise**2
    moving = []
    columns = []
    remarks = []
    first = 0
    for sensor in sensors:
        own = list(range(first, first + len(sensor.axes)))
        first += len(sensor.axes)
        best = max(own, key=lambda column: above_noise[column])
        if above_noise[best] < _FELT:
            cure = "Fix it to its floor, with an axis along the table's travel. If it is there, replace it."
            remarks.append(Finding("direction", "failed", f"Nothing was felt by {sensor.name}.", cure))
            continue
        overlap = np.abs((readings[:, best].conj() @ readings[:, own]).real)
        if len(own) > 1 and (turn := np.degrees(np.arctan2(overlap.min(), overlap.max()))) > _ASKEW_DEGREES:
            text = f"The axes of {sensor.name} are about {turn:.0f} degrees off the table's travel."
            remarks.append(
                Finding("direction", "warning", text, "Turn it square, or it will feel sideways wobble too.")
            )
        moving.append(replace(sensor, axes=(sensor.axes[own.index(best)],)))
        columns.append(best)
    return moving, columns, remarks


def _levels(rig: Rig, upper: Sequence[ExaminedSensor], remarks: list[Finding]) -> list[str]:
    """The levels of these sensors. A shake gives their order, but not which floors have none."""
    levels: tuple[str, ...] = rig.building.levels
    for described in ([own.level for own in rig.channels], [s.described.level for s in upper if s.described], levels):
        if len(chosen := [level for level in levels if level in described]) == len(upper):
            return chosen
    if len(upper) > len(levels):
        raise RigError(
            f"{len(upper)} sensors sway with the building, but the rig file's building has {len(levels)} levels.",
            Message("Describe your building ", _IN_BUILDING, ", with one mass for each floor."),
        )
    chosen = [levels[round(len(levels) * (i + 1) / len(upper)) - 1] for i in range(len(upper))]
    text = f"Not every level has a sensor. They are taken to be on {listed(map(level_name, chosen))}."
    remarks.append(Finding("floor order", "warning", text, Message("If they are not, change ", _SENSOR_LEVELS, ".")))
    return chosen


def _facing(sensor: ExaminedSensor, axis: int, sign: int) -> ExaminedSensor:
    return replace(sensor, channel=sensor.channel.model_copy(update={"axis": ("-" if sign < 0 else "") + "xyz"[axis]}))


def _on_level(rig: Rig, sensor: ExaminedSensor, level: str) -> ExaminedSensor:
    """The sensor on this level, with the range that the rig file gives that level."""
    channel = sensor.channel
    usual = 4 if level == TABLE else 8
    range_g = next((own.range_g for own in rig.channels if own.level == level), usual)
    changes = {"level": level} | ({} if channel.part == "analog" else {"range_g": range_g})
    return replace(sensor, channel=channel.model_copy(update=changes))


def judge_wiring(wiring: Wiring) -> Iterator[Finding]:
    """Say where the wiring that was found differs from the rig file's."""
    sensors = wiring.sensors
    remarked = {remark.check for remark in wiring.remarks}
    moved = [s for s in sensors if s.described is None or s.described.level != s.channel.level]
    if moved:
        truth = listed(f"{level_name(s.channel.level)} is on {place_of(s.channel)}" for s in moved)
        yield Finding("floor order", "corrected", f"The sensors are not where the rig file has them: {truth}.")
    elif "floor order" not in remarked:
        mode = f" The first mode is near {wiring.first_mode_hz:.1f} Hz." if wiring.first_mode_hz else ""
        yield Finding("floor order", "ok", f"Each sensor is on the level that the rig file gives it.{mode}")
    yield from judge_direction(wiring)
    yield from wiring.remarks


def judge_direction(wiring: Wiring) -> Iterator[Finding]:
    """Say which sensors face otherwise than the rig file has them."""
    turned = [s for s in wiring.sensors if s.channel.axis != (s.described.axis if s.described else "x")]
    if turned:
        truth = listed(f"{s.channel.axis} on {level_name(s.channel.level)}" for s in turned)
        yield Finding("direction", "corrected", f"The axis along the table's travel is {truth}.")
    elif all(remark.check != "direction" for remark in wiring.remarks):
        yield Finding("direction", "ok", "Each sensor faces the way that the rig file says.")
