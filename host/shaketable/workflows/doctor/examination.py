"""The doctor's steps in order, and the rig that they arrive at."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from shaketable.bench.jobs.positioning import NotCentred
from shaketable.bench.jobs.survey import FindSensors, ReadAtRest
from shaketable.bench.jobs.trial import TrialHome
from shaketable.core.errors import InputError, RigError
from shaketable.core.messages import Message
from shaketable.core.progress import Progress
from shaketable.core.terms import LISTEN
from shaketable.device.firmware_notes import RENEW_FIRMWARE, known_defect
from shaketable.device.terms import REVERSE, STROKE
from shaketable.rig import Channel, Rig, save_rig
from shaketable.rig.sensors import MAX_SENSORS
from shaketable.workflows.connection import Connection
from shaketable.workflows.doctor import ruler, scale
from shaketable.workflows.doctor.at_rest import ExaminedSensor, judge_found, judge_rest, noise_trouble, sort_found
from shaketable.workflows.doctor.findings import STEPS, Finding
from shaketable.workflows.doctor.pins import bound_by_pins, holds_a_sensor
from shaketable.workflows.doctor.trials import Trials
from shaketable.workflows.doctor.wiring import Wiring, judge_direction, judge_wiring, read_wiring

_KEYS = [step.key for step in STEPS]
_HOMED_MM = 30.0  # the stroke in the file is believed only once the switches have proved it
_CENTRED_MM = 10.0
_ROUGH = 0.1


@dataclass(frozen=True)
class _Known:
    """What the steps so far have shown."""

    reverse: bool
    sensors: tuple[ExaminedSensor, ...] = ()
    pins: tuple[ExaminedSensor, ...] = ()  # analog pins that may hold a sensor
    wiring: Wiring | None = None
    steps_per_mm: float = 0.0  # only a cautious bound until the table has been homed
    gain_uncertainty: float | None = None  # at 95 %; known once the scale has been measured


_Outcome = tuple[_Known | None, Iterable[Finding]]  # None: the later steps have nothing to stand on


class Doctor:
    """Examines ``connection.rig`` and leaves it as it is: ``rig`` is the corrected one."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.described = connection.rig
        traits = self.described.sensors.traits
        if not traits.wired:
            raise InputError(
                "the doctor checks the sensors that the shaketable firmware reads, "
                f"and this rig's come from {traits.words}.",
                Message("Use ", LISTEN, " to try them."),
            )
        self._done: list[tuple[_Known | None, tuple[Finding, ...]]] = []
        self._swing: ruler.RulerTravel | None = None
        self._ruler: tuple[Finding, ...] = ()

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What the steps so far have found, in order."""
        kept: list[Finding] = []
        reverse = self.described.table.reverse
        for known, findings in self._done:
            if known is not None and known.reverse != reverse:  # the axes were judged by a motor that ran backwards
                reverse = known.reverse
                kept = [one for one in kept if one.check != "direction" or one.verdict in ("warning", "failed")]
            if any(one.check == "sensors" for one in findings):  # once the pins are tried, the count is made anew
                kept = [one for one in kept if one.check != "sensors"]
            kept += findings
        return (*kept, *self._ruler)

    @property
    def ok(self) -> bool:
        """Whether the rig is as its file says, and no check has failed."""
        return not any(finding.verdict in ("failed", "corrected") for finding in self.findings)

    @property
    def passed(self) -> bool:
        """Whether every step is done and none has failed, so that `rig` describes the wiring truly."""
        return len(self._done) == len(STEPS) and not any(finding.verdict == "failed" for finding in self.findings)

    @property
    def can_go_on(self) -> bool:
        """False once a step has failed so that the later ones will be skipped."""
        return not self._done or self._done[-1][0] is not None

    @property
    def gain_uncertainty(self) -> float | None:
        """The fraction by which a gain of `rig` may be off, or None before the gains are measured."""
        return next((known.gain_uncertainty for known, _ in reversed(self._done) if known), None)

    @property
    def changed(self) -> bool:
        """Whether there is something to save: a correction, or the pass."""
        return self.rig != self.described

    @property
    def rig(self) -> Rig:
        """The rig with all corrections so far, and with its pass once it has `passed`. A failure ends an old pass."""
        rig = self._corrected()
        if self.passed:
            return rig.with_wiring_passed(self.connection.source)
        if any(finding.verdict == "failed" for finding in self.findings):
            return rig.updated({"wiring_check": None})
        return rig

    def _corrected(self) -> Rig:
        known = next((known for known, _ in reversed(self._done) if known), None)
        if known is None or known.wiring is None:
            return self.described
        rig = self.described
        channels = [sensor.channel for sensor in known.wiring.sensors]
        table = {"reverse": known.reverse} | ({"steps_per_mm": known.steps_per_mm} if known.gain_uncertainty else {})
        changes: dict[str, Any] = {"table": table}
        if tuple(channels) != rig.channels:
            changes["sensors"] = {"channels": [channel.model_dump(exclude_none=True) for channel in channels]}
        if rig.simulated.faults and rig.simulated.channels is None:  # they name sensors that may now be left out
            changes["simulated"] = {"channels": [channel.model_dump(exclude_none=True) for channel in rig.channels]}
        return rig.updated(changes)

    def do(self, key: str, progress: Progress | None = None) -> tuple[Finding, ...]:
        """Do a step, and any before it that are not done. Doing one again forgets the later ones."""
        index = _KEYS.index(key)
        if len(self._done) < index:
            self.do(_KEYS[index - 1], progress)
        del self._done[index:]
        self._swing = None
        self._ruler = ()
        step = STEPS[index]
        known = self._done[-1][0] if index else _Known(self.described.table.reverse)
        findings: Iterable[Finding] = [Finding(step.title.lower(), "skipped", "It needs the checks before it.")]
        if known is not None:
            trials = self._trials(known, progress)
            trials.progress(step.title, 0.0)
            work: Callable[[Trials, _Known], _Outcome] = getattr(self, f"_{key}")
            try:
                known, findings = work(trials, known)
            except (RigError, InputError) as error:
                if isinstance(error, NotCentred) or not self.connection.health.link_ok:
                    raise
                known = None
                findings = [Finding(step.title.lower(), "failed", _sentence(error.problem), error.cure)]
        self._done.append((known, tuple(findings)))
        return self._done[-1][1]

    def do_all(self, progress: Progress | None = None) -> tuple[Finding, ...]:
        """Do every step from the first."""
        for key in _KEYS:
            self.do(key, progress)
        return self.findings

    @property
    def can_swing(self) -> bool:
        """Whether the ruler check can be done."""
        known = self._done[-1][0] if len(self._done) == len(STEPS) else None
        return known is not None and known.wiring is not None and len(known.wiring.sensors) > 1

    def swing(self, progress: Progress | None = None) -> ruler.RulerTravel:
        """Sway the table for the ruler check."""
        known = self._done[-1][0] if self.can_swing else None
        if known is None or known.wiring is None:
            raise InputError("the ruler check needs a sensor on a floor, and every other check.", "Do those first.")
        self._swing = ruler.swing(self._trials(known, progress), known.wiring, known.steps_per_mm)
        return self._swing

    def judge_ruler(self, table_mm: float, top_mm: float) -> Finding:
        """Judge the ruler's readings of the last `swing`, in mm from end to end."""
        if self._swing is None:
            raise InputError("the table has not swung for the ruler yet.", "Call swing first.")
        self._ruler = (ruler.judge_ruler(self._swing, table_mm, top_mm),)
        return self._ruler[0]

    @property
    def can_save(self) -> bool:
        """Whether the shake has shown where the sensors are."""
        return any(known and known.wiring for known, _ in self._done)

    def save(self, path: str | Path, like: str | Path | None = None, force: bool = False) -> None:
        """Write the corrected rig, keeping the comments of the file ``like``."""
        save_rig(self.rig, path, like=like, overwrite=force)

    def summary(self) -> dict[str, Any]:
        """The results as plain data, for JSON."""
        rig = self.rig
        info = self.connection.info
        return {
            "ok": self.ok,
            "passed": self.passed,
            "source": info.source,
            "port": info.port,
            "firmware": info.firmware,
            "checks": [asdict(finding) for finding in self.findings],
            "steps_per_mm": rig.table.steps_per_mm,
            "channels": [channel.model_dump(exclude_none=True) for channel in rig.channels],
            "gain_doubt": self.gain_uncertainty,
            "ruler": self._swing and asdict(self._swing),
            "warnings": [finding.text for finding in self.findings if finding.verdict == "warning"],
        }

    def _trials(self, known: _Known, progress: Progress | None) -> Trials:
        return Trials(self.connection, self.described, progress or (lambda stage, fraction: None), known.reverse)

    def _board(self, trials: Trials, known: _Known) -> _Outcome:
        info = self.connection.info
        text = f"Firmware {info.firmware} answers on {info.port} ({info.source})."
        return known, self._firmware_defect(self.described.channels) or [Finding("board", "ok", text)]

    def _firmware_defect(self, channels: Sequence[Channel], look_alikes: bool = False) -> list[Finding]:
        defect = known_defect(self.connection.info.firmware, channels, look_alikes)
        return [Finding("board", "warning", defect, RENEW_FIRMWARE)] if defect else []

    def _sensors(self, trials: Trials, known: _Known) -> _Outcome:
        sensors, pins = sort_found(self.described, trials.call(lambda _: FindSensors(self.described), moves=False))
        findings = judge_found(self.described, sensors, pins)
        findings += self._firmware_defect((), any(each.channel.is_look_alike(each.identity) for each in sensors))
        if len(sensors) > MAX_SENSORS or not (sensors or pins):
            return None, findings
        return replace(known, sensors=tuple(sensors), pins=tuple(pins)), findings

    def _rest(self, trials: Trials, known: _Known) -> _Outcome:
        every = (*known.sensors, *known.pins)
        job = ReadAtRest(self.described, tuple(sensor.channel for sensor in every))
        examined, findings = judge_rest(every, trials.call(lambda _: job, moves=False))
        if any(finding.verdict == "failed" for finding in findings):
            return None, findings  # the shakes are sized by what the sensors say, so they must first be believable
        count = len(known.sensors)
        return replace(known, sensors=tuple(examined[:count]), pins=tuple(examined[count:])), findings

    def _shake(self, trials: Trials, known: _Known) -> _Outcome:
        cautious = trials.bound_steps_per_mm(known.sensors) if known.sensors else bound_by_pins(trials, known.pins)
        if cautious is None:
            cure = "Check the motor's power and the belt, and the sensors' power and wires: SDA to A4, SCL to A5."
            return None, [Finding("sensors", "failed", "No sensor answers, and no analog pin felt the motor.", cure)]
        analog = [pin for pin in known.pins if holds_a_sensor(trials, pin, cautious)]
        sensors = (*known.sensors, *analog)
        findings = judge_found(self.described, sensors) if known.pins else []
        findings += [finding for sensor in analog for finding in noise_trouble(sensor)]
        if not self._firmware_defect(self.described.channels):
            findings += self._firmware_defect([sensor.channel for sensor in analog])
        if not 0 < len(sensors) <= MAX_SENSORS:
            return None, findings
        wiring = read_wiring(trials, sensors, cautious)
        return replace(known, wiring=wiring, steps_per_mm=cautious), [*findings, *judge_wiring(wiring)]

    def _travel(self, trials: Trials, known: _Known) -> _Outcome:
        table = self.described.table
        wiring = known.wiring
        assert wiring is not None
        rough = scale.rough_steps_per_mm(trials, wiring, known.steps_per_mm)
        steps_per_mm = scale.settled_steps_per_mm(table.steps_per_mm, rough, wiring, _ROUGH)
        known = replace(known, steps_per_mm=steps_per_mm)
        if not table.switches:
            text = "The rig has no limit switches, so its stroke is not checked."
            cure = Message("Measure the free travel, and set ", STROKE, " below it.")
            return known, [Finding("travel", "skipped", text, cure)]
        job = TrialHome(self.described, table.model_copy(update={"steps_per_mm": steps_per_mm}))
        reverse = trials.call(lambda _: job)
        text = f"Both limit switches work, and leave room for the stroke of ±{table.stroke_mm:g} mm."
        if reverse == table.reverse:
            return known, [Finding("travel", "ok", text)]
        text += Message(" The motor runs the other way, so ", REVERSE, f" is {'on' if reverse else 'off'}")
        text += " and each axis changes sign."
        wiring = wiring.turned()
        findings = [Finding("travel", "corrected", text), *judge_direction(wiring)]
        return replace(known, reverse=reverse, wiring=wiring), findings

    def _scale(self, trials: Trials, known: _Known) -> _Outcome:
        table = self.described.table
        wiring = known.wiring
        assert wiring is not None
        measured = scale.measure_scale(trials, wiring, known.steps_per_mm, _HOMED_MM if table.switches else _CENTRED_MM)
        settled = scale.settled_steps_per_mm(
            table.steps_per_mm, 1 / measured.mm_per_step[0], wiring, 0.03 + 3 * measured.errors[0]
        )
        wiring, gains, left = scale.match_gains(wiring, settled, measured)
        known = replace(known, wiring=wiring, steps_per_mm=settled, gain_uncertainty=left)
        return known, [scale.judge_steps(table.steps_per_mm, settled, measured), gains]


def _sentence(problem: str) -> Message:
    """An error's problem with a capital letter, and its terms kept."""
    first, *rest = Message(problem).parts
    return Message(first[:1].upper() + first[1:] if isinstance(first, str) else first, *rest)
