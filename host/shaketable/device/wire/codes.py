"""The numbers of the protocol."""

from enum import IntEnum, IntFlag

PROTOCOL = 1
BAUD_RATES = (500_000, 115_200)
SETPOINTS_PER_FRAME = 16
NO_MUX = 255
TRIAL_RUN = 255  # the number of the first trial's runs, which a simulator's injected faults do not count from
SOURCES = ("hardware", "emulated", "simulated")
SENSOR_KINDS = {"mpu6050": 1, "adxl345": 2, "analog": 3}
SLOW_ADXL345 = 4  # a kind too: at 100 Hz, for the table, whose ripple would alias at 800 Hz


class Command(IntEnum):
    """The type byte of a frame from the host."""

    HELLO = 0x01
    HEARTBEAT = 0x02
    STOP = 0x03
    CLEAR = 0x04
    SET_DRIVE = 0x05
    SET_SENSORS = 0x06
    PROBE = 0x07
    HOME = 0x08
    CENTRE = 0x09
    MOVE = 0x0A
    PREPARE = 0x0B
    SETPOINTS = 0x0C
    START = 0x0D
    REWIND = 0x0E


class ReplyCode(IntEnum):
    """What a reply says of its command."""

    OK = 0
    BAD_STATE = 1
    BAD_VALUE = 2
    BUS_FULL = 3
    LINK_FULL = 4
    NO_ANSWER = 5
    TOO_LATE = 6
    UNKNOWN = 7
    BLOCKED = 8
    BUS_STUCK = 9


class State(IntEnum):
    """What the device is doing."""

    UNCONFIGURED = 0
    LOST = 1
    READY = 2
    HOMING = 3
    MOVING = 4
    PLAYING = 5
    BRAKING = 6
    FAULT = 7


IN_MOTION = frozenset({State.HOMING, State.MOVING, State.PLAYING, State.BRAKING})


class Fault(IntEnum):
    """Why the device stopped by itself."""

    NONE = 0
    HOST_SILENT = 1
    STARVED = 2
    TRAVEL = 3
    SPEED = 4
    ACCELERATION = 5
    LIMIT = 6
    STOP_PRESSED = 7
    SENSOR = 8
    BUS = 9
    HOMING = 10
    WATCHDOG = 11
    LATE = 12


class Ending(IntEnum):
    """How the last run ended; OPEN while it has not."""

    OPEN = 0
    COMPLETED = 1
    STOPPED = 2
    FAULT = 3


class StatusFlag(IntFlag):
    """The bits of a status's ``flags``."""

    POSITION_KNOWN = 1
    LOW_SWITCH = 2
    HIGH_SWITCH = 4
    STOP_PRESSED = 8
    MOTOR_HELD = 16


class DriveFlag(IntFlag):
    """What is fitted to the drive, and which way it runs."""

    SWITCHES = 1
    STOP_SENSE = 2
    REVERSE = 4
