"""From one gentle sweep: which sensor is on which level, and which way it faces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from shaketable.bench.jobs.survey import place_of
from shaketable.bench.jobs.trial import TrialRecord
from shaketable.core.arrays import Array
from shaketable.core.errors import RigError
from shaketable.core.messages import Message, Term
from shaketable.rig import TABLE, Rig
from shaketable.rig.spans import level_name
from shaketable.workflows.doctor.at_rest import ExaminedSensor
from shaketable.workflows.doctor.findings import Finding, listed
from shaketable.workflows.doctor.order import Order, orders_by_springs, orders_by_sway
from shaketable.workflows.doctor.signals import Spectrum, response, spectra, sweep, sweep_high_hz
from shaketable.workflows.doctor.trials import Trials, column_noise_g

_BAND_HZ = (0.4, 16.0)
_FOLLOWS = 0.4  # the fraction of the table's motion that the command explains, even on a soft belt
_ASKEW_DEGREES = 15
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
    moving, columns, remarks = _choose_axes(sensors, _in_band(record)[2], len(record.steps))
    record = record.of(columns)
    table = _find_table(moving, record)
    levels = (TABLE, *rig.building.levels)
    as_filed = sorted(
        range(len(moving)),
        key=lambda i: (i != table, levels.index(own.level) if (own := moving[i].described) else len(levels)),
    )
    moving = [moving[i] for i in as_filed]
    record = record.of(as_filed)

    mode_hz = _first_mode_hz(record)
    noise_g = column_noise_g(moving)
    signs = np.sign(response(record, _BAND_HZ[0], 0.9 * mode_hz if mode_hz else 2.0, noise_g)[0].real)
    signs[0] = np.sign(response(record, *_BAND_HZ, noise_g)[0].real[0])
    moving = [_facing(sensor, sensor.axes[0], int(sign)) for sensor, sign in zip(moving, signs, strict=True)]

    filed = tuple(range(len(moving)))
    orders = _likely_orders(trials, moving, record, mode_hz, steps_per_mm) if mode_hz else [filed]
    if len(orders) > 1 or (mode_hz is None and len(moving) > 2):
        why = "The floors move too much alike" if mode_hz else "The shake found no swaying building"
        kept = "the rig file's is kept" if filed in orders else "the likeliest is taken"
        cure = "Follow each sensor's cable by eye. If the building is isolated, lock its bearing and try again."
        remarks.append(Finding("floor order", "warning", f"{why}, so their order is not proven and {kept}.", cure))
    moving = [moving[i] for i in (filed if filed in orders else orders[0])]
    placed = zip(moving, [TABLE, *_levels(rig, moving[1:], remarks)], strict=True)
    return Wiring(tuple(_on_level(rig, sensor, level) for sensor, level in placed), mode_hz, tuple(remarks))


def _in_band(record: TrialRecord, low_hz: float = _BAND_HZ[0]) -> tuple[Array, Spectrum, Spectrum]:
    frequency_hz, command, readings = spectra(record)
    band = (frequency_hz >= low_hz) & (frequency_hz <= _BAND_HZ[1])
    return frequency_hz[band], command[band], readings[band]


def _find_table(sensors: Sequence[ExaminedSensor], record: TrialRecord) -> int:
    _, command, readings = _in_band(record)
    fractions = (
        (command.conj() @ readings).real ** 2 / np.sum(np.abs(command) ** 2) / np.sum(np.abs(readings) ** 2, axis=0)
    )
    if fractions.max(initial=0) < _FOLLOWS:
        raise RigError(
            "No sensor follows the table's steps, so none seems to be on the table itself.",
            "Fix one to the table. If one is there, tighten the belt and the pulley's screws.",
        )
    # Where nothing sways, all follow equally well, and the file's word stands.
    return int(
        np.argmax(fractions + [0.01 * (s.described is not None and s.described.level == TABLE) for s in sensors])
    )


def _first_mode_hz(record: TrialRecord) -> float | None:
    """The lowest frequency at which the building moves a quarter turn behind the command, and further than it."""
    frequency_hz, command, readings = _in_band(record)
    near = np.exp(-0.5 * ((frequency_hz[:, None] - frequency_hz) / (0.06 + 0.01 * frequency_hz[:, None])) ** 2)
    power = near @ np.abs(command) ** 2
    transfer = near @ (command.conj()[:, None] * readings) / power[:, None]
    table = np.abs(command.conj() @ readings[:, 0]) / np.sum(np.abs(command) ** 2)
    lagging = np.abs(transfer[:, 1:].imag).max(axis=1, initial=0) / table * (power > 1e-3 * power.max())
    peaks = (lagging[1:-1] > np.maximum(lagging[:-2], lagging[2:])) & (lagging[1:-1] > max(1.5, 0.3 * lagging.max()))
    if not peaks.any():
        return None
    i = int(peaks.argmax()) + 1
    below, top, above = lagging[i - 1 : i + 2]
    return float(
        frequency_hz[i] + (frequency_hz[1] - frequency_hz[0]) * (below - above) / (2 * (below - 2 * top + above))
    )


def _likely_orders(
    trials: Trials, sensors: Sequence[ExaminedSensor], record: TrialRecord, mode_hz: float, steps_per_mm: float
) -> list[Order]:
    def by_springs(orders: Sequence[Order], record: TrialRecord, low_hz: float) -> list[Order]:
        frequency_hz, _, readings = _in_band(record, low_hz)
        facing = readings * [sensor.channel.sign for sensor in sensors]
        return orders_by_springs(orders, frequency_hz, facing, column_noise_g(sensors) * len(record.steps) ** 0.5)

    frequency_hz, _, readings = spectra(record)
    sway = np.linalg.norm(readings[np.abs(frequency_hz / mode_hz - 1) < 0.1], axis=0)
    orders = by_springs(orders_by_sway(sway), record, _BAND_HZ[0])
    low_hz = 2 * mode_hz
    if len(orders) > 1 and low_hz < 0.8 * sweep_high_hz(trials.rig.table):
        # The higher modes tell floors apart, and the first sweep has shown how much more of them is safe.
        peak_g = np.abs(np.fft.irfft(readings * (frequency_hz > 0.8 * low_hz)[:, None], axis=0)).max()
        steps = sweep(trials.rig.table, steps_per_mm, low_hz, min(4.0, _SECOND_SWEEP_G / peak_g))
        orders = by_springs(orders, trials.play("Shaking faster", sensors, steps), low_hz)
    return orders


def _choose_axes(
    sensors: Sequence[ExaminedSensor], readings: Spectrum, samples: int
) -> tuple[list[ExaminedSensor], list[int], list[Finding]]:
    """The sensors that moved, each with its best axis, and that axis's column."""
    above_noise: Array = np.mean(np.abs(readings) ** 2, axis=0) / (samples * column_noise_g(sensors) ** 2)
    moving = []
    columns = []
    remarks = []
    first = 0
    for sensor in sensors:
        own = list(range(first, first + len(sensor.axes)))
        first += len(sensor.axes)
        best = max(own, key=lambda column: above_noise[column])
        if above_noise[best] < 4:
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
