"""What the device's faults and refusals mean, and what to do about them."""

from collections.abc import Sequence

from shaketable.core.errors import RigError
from shaketable.core.messages import Message
from shaketable.core.terms import FLASH, WIRING_CHECK
from shaketable.device.terms import I2C_RATE, REVERSE, STEPS_PER_MM, STOP_SENSE, SWITCHES, TABLE_LIMITS
from shaketable.device.wire.codes import Fault, ReplyCode, State, StatusFlag
from shaketable.device.wire.reports import Reply, Status

_LIMITS = Message("Check ", TABLE_LIMITS, " in the rig file.")
_LINK = "Check the USB cable, close busy programs, and keep the computer awake."
SCALE_CURE = Message(
    "The driver's microstepping jumpers and ",
    STEPS_PER_MM,
    " must agree: look for a missing or loose jumper, and count the pulley's teeth. Then use ",
    WIRING_CHECK,
    ", which measures the table.",
)
_ADVICE: dict[int, tuple[str, str]] = {
    Fault.HOST_SILENT: ("The table heard nothing from this computer for half a second, and stopped.", _LINK),
    Fault.STARVED: ("The table ran out of setpoints before the end of the motion, and stopped.", _LINK),
    Fault.TRAVEL: ("The motion would have passed the travel limit, so the table stopped.", _LIMITS),
    Fault.SPEED: ("The motion would have passed the speed limit, so the table stopped.", _LIMITS),
    Fault.ACCELERATION: ("The motion would have passed the acceleration limit, so the table stopped.", _LIMITS),
    Fault.LIMIT: (
        "The {side} limit switch opened, so the table stopped. Its position is lost.",
        "Look for a slipping belt, an obstacle or a loose wire at that switch. The next run homes first.",
    ),
    Fault.STOP_PRESSED: (
        "The emergency stop was pressed. The table's position is lost.",
        Message("When it is safe, release the button. If none is fitted, turn off ", STOP_SENSE, "."),
    ),
    Fault.SENSOR: ("The sensor on {sensor} stopped answering, so the table stopped.", "Check its cable and plug."),
    Fault.BUS: (
        "The I2C bus stuck while the sensor on {sensor} was read, so the table stopped.",
        "Look for a pinched or shorted sensor cable, then switch the board off and on.",
    ),
    Fault.WATCHDOG: (
        "The board's watchdog reset it. The table's position is lost.",
        "Keep the motor's wires away from the sensors' and the USB cable.",
    ),
    Fault.LATE: (
        "The board could not keep up with the motion, and stopped. The table's position is lost.",
        "Use fewer sensors, or a lower speed limit.",
    ),
}
_HOMING = (
    (
        "Homing found no limit switch.",
        Message("Check the motor's power, the belt, the switches, and ", STEPS_PER_MM, "."),
    ),
    (
        "Homing found the switches closer together than the stroke, so the table may move further than it is told.",
        SCALE_CURE + " Only if a ruler shows that the switches are too close, move them apart.",
    ),
    ("Homing reached the wrong limit switch.", Message("Change ", REVERSE, ", or swap the two switches' plugs.")),
)


def fault_in(status: Status, levels: Sequence[str]) -> RigError | None:
    """The trouble that a configured device's status shows, if any. ``levels`` names its sensors."""
    if status.fault == Fault.HOMING:
        return RigError(*_HOMING[min(status.detail, 2)])
    if status.fault:
        if status.fault not in _ADVICE:
            cure = "Update shaketable, which does not know this fault."
            return RigError(f"The table stopped with fault {status.fault}.", cure)
        problem, cure = _ADVICE[status.fault]
        sensor = levels[status.detail] if status.detail < len(levels) else f"input {status.detail + 1}"
        return RigError(problem.format(side="high" if status.detail else "low", sensor=sensor), cure)
    if status.state == State.UNCONFIGURED:
        return RigError(
            "The board was reset, so the table stopped. Its position is lost.",
            "Check the USB cable and the board's power: a starting motor can pull it down.",
        )
    return None


def refusal(reply: Reply, status: Status, levels: Sequence[str]) -> RigError:
    """Why the device refused a command. ``levels`` names its sensors."""
    sensor = levels[reply.detail] if reply.detail < len(levels) else "the table"
    if reply.result == ReplyCode.NO_ANSWER:
        return RigError(
            f"The sensor on {sensor} does not answer.", Message("Check its cable, or use ", WIRING_CHECK, ".")
        )
    if reply.result == ReplyCode.BUS_STUCK:
        return RigError("The I2C bus is stuck.", _ADVICE[Fault.BUS][1])
    if reply.result == ReplyCode.BUS_FULL:
        return RigError(
            "The I2C bus cannot read these sensors in time.",
            Message("Set ", I2C_RATE, " to 400, or use fewer sensors."),
        )
    if reply.result == ReplyCode.LINK_FULL:
        return RigError("The serial link is too slow for these sensors.", "Use fewer, or another USB driver.")
    if reply.result == ReplyCode.BLOCKED and status.flags & StatusFlag.STOP_PRESSED:
        return RigError(*_ADVICE[Fault.STOP_PRESSED])
    if reply.result == ReplyCode.BLOCKED:
        return RigError(
            "A limit switch is open, or its wire is broken.",
            Message("Slide the table clear and check the switches. If none are fitted, turn off ", SWITCHES, "."),
        )
    return fault_in(status, levels) or RigError(
        f"The table refused command {reply.command} (result {reply.result}, state {status.state}).",
        Message("Connect again. If it happens again, renew the firmware with ", FLASH, "."),
    )
