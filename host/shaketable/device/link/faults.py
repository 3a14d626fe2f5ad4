"""What the device's faults and refusals mean, and what to do about them."""

from collections.abc import Sequence

from shaketable.core.errors import RigError
from shaketable.device.wire.codes import Fault, Result, State, StatusFlag
from shaketable.device.wire.reports import Reply, Status

_LIMITS = "Check the limits under [table] in the rig file."
_LINK = "Check the USB cable, close busy programs, and keep the computer awake."
_ADVICE = {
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
        "When it is safe, release the button. If none is fitted, set stop_sense = false under [table].",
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
    ("Homing found no limit switch.", "Check the motor's power, the belt, the switches, and steps_per_mm."),
    ("Homing found the switches closer together than the stroke.", "Move them apart, or lower stroke_mm in [table]."),
    ("Homing reached the wrong limit switch.", "Change reverse under [table], or swap the two switches' plugs."),
)


def fault_in(status: Status, levels: Sequence[str]) -> RigError | None:
    """The trouble that a configured device's status shows, if any. ``levels`` names its sensors."""
    if status.fault == Fault.HOMING:
        return RigError(*_HOMING[min(status.detail, 2)])
    if status.fault:
        problem, cure = _ADVICE.get(Fault(status.fault) if status.fault <= max(Fault) else Fault.NONE) or (
            f"The table stopped with fault {status.fault}.",
            "Update shaketable, which does not know this fault.",
        )
        sensor = levels[status.detail] if status.detail < len(levels) else f"input {status.detail + 1}"
        return RigError(problem.format(side="high" if status.detail else "low", sensor=sensor), cure)
    if status.state == State.UNCONFIGURED:
        return RigError(
            "The board was reset, so the table stopped. Its position is lost.",
            "Check the USB cable and the board's power: a starting motor can pull it down.",
        )
    return None


def refusal(reply: Reply, status: Status, levels: Sequence[str]) -> RigError:
    sensor = levels[reply.detail] if reply.detail < len(levels) else "the table"
    if reply.result == Result.NO_ANSWER:
        return RigError(f"The sensor on {sensor} does not answer.", "Check its cable, or run `shaketable doctor`.")
    if reply.result == Result.BUS_STUCK:
        return RigError("The I2C bus is stuck.", _ADVICE[Fault.BUS][1])
    if reply.result == Result.BUS_FULL:
        return RigError("The I2C bus cannot read these sensors in time.", "Use i2c_khz = 400, or fewer sensors.")
    if reply.result == Result.LINK_FULL:
        return RigError("The serial link is too slow for these sensors.", "Use fewer, or another USB driver.")
    if reply.result == Result.BLOCKED and status.flags & StatusFlag.STOP_PRESSED:
        return RigError(*_ADVICE[Fault.STOP_PRESSED])
    if reply.result == Result.BLOCKED:
        return RigError(
            "A limit switch is open, or its wire is broken.",
            "Slide the table clear and check the switches. If none are fitted, set switches = false under [table].",
        )
    return fault_in(status, levels) or RigError(
        f"The table refused command {reply.command} (result {reply.result}, state {status.state}).",
        "Connect again. If it happens again, write the firmware with `shaketable flash`.",
    )
