"""The first test of a new table: with the belt off, prove that each way of stopping the motor works."""

from shaketable.bench.jobs.belt_off import RockMotor
from shaketable.core.errors import RigError, Stopped
from shaketable.core.messages import Message
from shaketable.core.progress import Progress
from shaketable.core.terms import FLASH
from shaketable.device.link.faults import fault_in
from shaketable.device.wire.codes import IN_MOTION, Fault
from shaketable.device.wire.reports import Status
from shaketable.rig import Rig
from shaketable.workflows.connection import Connection
from shaketable.workflows.doctor.findings import CheckStep, Finding

BELT_OFF_INTRO = (
    "Take the belt off the motor's pulley, then switch the motor's power on. In each step the motor's shaft rocks "
    "slowly to and fro, and must stop as described. Stick a flag of tape on the shaft to see it."
)
_WAIT_S = 10.0
_TURN = CheckStep("turn", "The motor turns", "Do nothing. The shaft must rock smoothly, and stop after 4 s.", True)
_LOW = CheckStep("low", "Low limit switch", "While the shaft rocks, press the low switch. It must stop at once.", True)
_HIGH = CheckStep("high", "High limit switch", "Now the high switch. The shaft must stop at once.", True)
_BUTTON = CheckStep(
    "button",
    "Emergency stop",
    "While the shaft rocks, press the emergency stop. It must stop at once, and then turn freely by hand. Release the "
    "button afterwards.",
    True,
)
_SILENCE = CheckStep(
    "silence", "Silent computer", "Do nothing. The computer falls silent, and the board must stop the motor.", True
)
_STOP = CheckStep(
    "stop", "Stop from the computer", "While the shaft rocks, stop it from the computer. It must stop at once.", True
)
_EXPECTED = {"low": (Fault.LIMIT, 0), "high": (Fault.LIMIT, 1), "button": (Fault.STOP_PRESSED, 0)}
_SWITCH_CURE = "Try again. If it holds, check that its terminals NC and COM go to the end stop {} and to GND."
_CURES = {
    "low": _SWITCH_CURE.format("X+"),
    "high": _SWITCH_CURE.format("Y+"),
    "button": "Try again. If it holds, check that its second contact, normally closed, joins Abort to GND.",
    "stop": "Try again, while the shaft still rocks.",
}


def needs_hands(step: CheckStep) -> bool:
    """Whether somebody must press something during this step."""
    return step.key in _CURES


def belt_off_steps(rig: Rig) -> tuple[CheckStep, ...]:
    """The steps for the switches and the button that this rig has."""
    switches = (_LOW, _HIGH) if rig.table.switches else ()
    button = (_BUTTON,) if rig.table.stop_sense else ()
    return (_TURN, *switches, *button, _SILENCE, _STOP)


def try_belt_off(connection: Connection, key: str, progress: Progress | None = None) -> Finding:
    """Do one of `belt_off_steps`, and say what the board saw. In the step "stop", a stop is the pass."""
    check = next(step.title.lower() for step in belt_off_steps(connection.rig) if step.key == key)
    job = RockMotor(connection.rig, 3.0 if key == "turn" else _WAIT_S, fall_silent=key == "silence")
    try:
        status = connection.call(job, progress)
    except (Stopped, KeyboardInterrupt):
        if key != "stop":
            raise
        connection.resume()
        return Finding(check, "ok", "The motor was stopped from the computer.")
    except RigError as error:
        if not connection.health.link_ok:
            raise
        return Finding(check, "failed", error.problem, error.cure)
    return _judge(check, key, status)


def _judge(check: str, key: str, status: Status) -> Finding:
    if key == "silence" and status.fault == Fault.HOST_SILENT and status.state not in IN_MOTION:
        return Finding(check, "ok", "The board stopped the motor by itself.")
    if (status.fault, status.detail) == _EXPECTED.get(key):
        return Finding(check, "ok", "The board saw it, and stopped the motor.")
    if status.fault == Fault.LIMIT and key in ("low", "high"):
        return Finding(check, "failed", "The board took it for the other switch.", "Swap the two switches' plugs.")
    if error := fault_in(status, ()):
        return Finding(check, "failed", error.problem, error.cure)
    if key == "turn":
        cure = "If the shaft stood still or only buzzed, check the motor's power, its plug and the driver's current."
        return Finding(check, "ok", "The board sent its steps. Only you can see whether the shaft followed them.", cure)
    if key == "silence":
        cure = Message("Do not use the table. Renew the firmware with ", FLASH, ", and try again.")
        return Finding(check, "failed", "The board went on while the computer was silent.", cure)
    return Finding(check, "failed", f"Nothing stopped the motor in {_WAIT_S:g} s.", _CURES[key])
