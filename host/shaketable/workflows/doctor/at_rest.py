"""Judges which sensors answer, and what they read while nothing moves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from shaketable.bench.jobs.survey import Found, place_of
from shaketable.core.arrays import Array
from shaketable.core.levels import Level
from shaketable.core.units import TICK_HZ
from shaketable.rig import Channel, Rig
from shaketable.rig.sensors import MAX_SENSORS, PARTS
from shaketable.workflows.doctor.findings import Finding, Verdict, listed
from shearframe.measure.noise import noise_rms

PART_NAMES = {"mpu6050": "MPU-6050", "adxl345": "ADXL345", "analog": "analog sensor"}
_GRAVITY_TOLERANCE = {"mpu6050": 0.15, "adxl345": 0.35}  # the datasheets' gain error plus the z axis's offset
_WORKING_G = (0.62, 1.6)  # a wrong range gives a half or twice
_TILT_DEGREES = {"mpu6050": 12, "adxl345": 20}  # their offsets alone look like 4 and 12 degrees
_NOISY = 2.5  # times the datasheet's noise
_USELESS = 8.0


@dataclass(frozen=True)
class ExaminedSensor:
    """A sensor that answered. ``channel`` is named for its place; ``described`` is what the rig file has there."""

    channel: Channel
    described: Channel | None
    axes: tuple[int, ...] = (0,)  # those that lie level
    noise_g: float = 0.0
    identity: int = 0

    @property
    def name(self) -> str:
        return f"the {PART_NAMES[self.channel.part]} on {self.channel.level}"


def sort_found(rig: Rig, found: Sequence[Found]) -> tuple[list[ExaminedSensor], list[ExaminedSensor]]:
    """The sensors that answered on the bus, and the analog pins that may hold one, which only a shake can prove.

    A pin that the rig file does not list is of interest only while some level lacks a sensor.
    """
    described = {place_of(channel): channel for channel in rig.channels}
    examined = []
    for one in found:
        own = described.get(one.channel.level)
        channel = own.model_copy(update={"level": one.channel.level}) if own else one.channel
        examined.append(ExaminedSensor(channel, own, identity=one.identity))
    sensors = [sensor for sensor in examined if sensor.channel.part != "analog"]
    has_room = len(sensors) < min(MAX_SENSORS, 1 + len(rig.building.levels))
    pins = [pin for pin in examined if pin.channel.part == "analog" and (has_room or pin.described)]
    return sensors, pins


def judge_found(rig: Rig, sensors: Sequence[ExaminedSensor], pins: Sequence[ExaminedSensor] = ()) -> list[Finding]:
    """Compare the sensors that were found with the rig file's. While ``pins`` are untried, a lack is no failure yet."""
    if len(sensors) > MAX_SENSORS:
        text = f"{len(sensors)} sensors answer, and the firmware reads at most {MAX_SENSORS}."
        return [Finding("sensors", "failed", text, "Unplug some.")]
    said = [f"Found {listed(sensor.name for sensor in sensors)}."] if sensors else []
    if pins:
        said.append(f"The shake will show whether a sensor is on {listed(pin.channel.level for pin in pins)}.")
    findings = [Finding("sensors", "ok", " ".join(said))] if said else []
    findings += _lack(rig, [*sensors, *(pin for pin in pins if pin.described)], "warning" if pins else "failed")
    for sensor in sensors:
        if sensor.channel.is_look_alike(sensor.identity):
            text = f"{_start(sensor.name)} is a look-alike: it answers 0x{sensor.identity:02X}, not 0x68."
            findings.append(Finding("sensors", "warning", text, "It will serve if it passes the other checks."))
    if len({sensor.identity for sensor in sensors if sensor.channel.part == "mpu6050"}) > 1:
        text = "The modules are of two kinds, whose filters' delays are known only from their datasheets."
        findings.append(Finding("sensors", "warning", text, "Calibrate, which measures the rest, or use one kind."))
    return findings


def _lack(rig: Rig, sensors: Sequence[ExaminedSensor], verdict: Verdict) -> Iterator[Finding]:
    if not sensors:
        cure = "Check the sensors' power, and SDA to A4 and SCL to A5. A mux's RESET pin goes to A3."
        yield Finding("sensors", verdict, "No sensor answers.", cure)
    elif len(sensors) < len(rig.channels):
        absent = [own for own in rig.channels if own not in [sensor.described for sensor in sensors]]
        places = listed(f"{Level(own.level).label} ({place_of(own)})" for own in absent)
        yield Finding(
            "sensors",
            verdict,
            f"The rig has {len(rig.channels)} sensors, but only {len(sensors)} answer. Nothing is there for {places}.",
            "Check each cable and plug. If the rig really has fewer sensors, save the rig file that this check makes.",
        )


def judge_rest(
    sensors: Sequence[ExaminedSensor], readings_g: Sequence[Array]
) -> tuple[list[ExaminedSensor], list[Finding]]:
    """Check each sensor's gravity and noise, and learn which of its axes lie level."""
    gravity: list[Finding] = []
    noise: list[Finding] = []
    known = []
    weights_g = []
    for sensor, reading in zip(sensors, readings_g, strict=True):
        mean_g = reading.mean(axis=0)
        digital = sensor.channel.part != "analog"
        axes = tuple(sorted(np.argsort(np.abs(mean_g))[:2].tolist()))
        noise_g = float(noise_rms(reading[:, axes], apart=2).value.max())
        known.append(replace(sensor, axes=axes, noise_g=noise_g))
        if digital and not mean_g.any():
            cure = "Check its power wires. If they are sound, replace it."
            gravity.append(Finding("gravity", "failed", f"{_start(sensor.name)} reads nothing but zero.", cure))
        elif digital:
            weights_g.append(float(np.linalg.norm(mean_g)))
            gravity += _gravity_trouble(sensor, mean_g)
        if digital:  # an analog pin's is judged once it has proved to hold a sensor
            noise += noise_trouble(known[-1])
    if not gravity and weights_g:
        gravity = [Finding("gravity", "ok", f"The sensors feel {min(weights_g):.2f} to {max(weights_g):.2f} g.")]
    elif not gravity:
        gravity = [Finding("gravity", "skipped", "An analog sensor has no upright axis to feel gravity with.")]
    if weights_g and not noise:
        loudest = 1000 * max(sensor.noise_g for sensor in known if sensor.channel.part != "analog")
        noise = [Finding("noise", "ok", f"At most {loudest:.1f} mg rms, as these parts should.")]
    return known, gravity + noise


def _gravity_trouble(sensor: ExaminedSensor, mean_g: Array) -> Iterator[Finding]:
    size_g = float(np.linalg.norm(mean_g))
    part = sensor.channel.part
    text = f"{_start(sensor.name)} feels {size_g:.2f} g at rest, not 1 g."
    if not _WORKING_G[0] < size_g < _WORKING_G[1]:
        yield Finding("gravity", "failed", text, "It is faulty, or a copy with other ranges. Replace it.")
    elif abs(size_g - 1) > _GRAVITY_TOLERANCE[part]:
        yield Finding("gravity", "warning", text, "If its gain passes, that is an offset, which does no harm.")
    elif (tilt := np.degrees(np.arccos(np.abs(mean_g).max() / size_g))) > _TILT_DEGREES[part]:
        text = f"{_start(sensor.name)} is tilted by about {tilt:.0f} degrees."
        yield Finding("gravity", "warning", text, "Fix it flat, with one edge along the table's travel.")


def noise_trouble(sensor: ExaminedSensor) -> Iterator[Finding]:
    """Whether the sensor was much noisier at rest than its datasheet says."""
    channel = sensor.channel
    noise_g = sensor.noise_g
    usual_g = float(np.hypot(PARTS[channel.part].noise_g_rthz * (TICK_HZ / 2) ** 0.5, 0.3 / channel.sensitivity))
    if noise_g > _NOISY * usual_g:
        yield Finding(
            "noise",
            "failed" if noise_g > _USELESS * usual_g else "warning",
            f"{_start(sensor.name)} shows {1000 * noise_g:.0f} mg rms at rest, where {1000 * usual_g:.0f} is usual.",
            "Let the building come to rest, move fans off the desk, and keep its wires away from the motor's.",
        )


def _start(text: str) -> str:
    return text[0].upper() + text[1:]
