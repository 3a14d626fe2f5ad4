"""Which accelerometer sits on which level, and how it is wired."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from shaketable.core.levels import TABLE, Level
from shaketable.core.units import ACCELERATION_UNITS, CLOCK_COLUMNS, G_M_S2, TICK_HZ
from shaketable.rig.section import NonNegative, Positive, Section

MAX_SENSORS = 6

Quantity = Literal["acceleration", "displacement"]


@dataclass(frozen=True)
class SourceTraits:
    """What a source of samples states about itself, before it is opened.

    Attributes:
        module: The one in `bench.sources` that reads it.
        words: What messages call it.
        on_ticks: Its clock: whether it samples at the table's own ticks. Tuning and hybrid tests need that.
        quantity: What it measures.
        wired: Whether the table's board reads it, as the rig's channels describe. Only then can a sensor be noticed
            to be turned, absent or frozen, and its wiring be examined. Any other source has an address of its own.
    """

    module: str
    words: str
    on_ticks: bool = False
    quantity: Quantity = "acceleration"
    wired: bool = False


SOURCES = {  # by the ``kind`` under [sensors]
    "firmware": SourceTraits("firmware", "the shaketable firmware", on_ticks=True, wired=True),
    "text": SourceTraits("sketch", "a sketch that prints text"),
    "phones": SourceTraits("phones", "a set of phones"),
}


@dataclass(frozen=True)
class Datasheet:
    """The typical values of one kind of accelerometer."""

    addresses: tuple[int, ...]
    noise_g_rthz: float
    delay_ms: float  # of its low-pass filter, as the firmware sets it
    gain_error: float  # at most, as a fraction


PARTS = {
    "mpu6050": Datasheet((0x68, 0x69), 400e-6, 4.9, 0.03),
    # 290 µg/√Hz, with 400 Hz of it folded into the 100 Hz that are sampled
    "adxl345": Datasheet((0x53, 0x1D), 580e-6, 1.25, 0.1),
    "analog": Datasheet((), 150e-6, 3.2, 0.1),  # an ADXL335 with its usual 50 Hz capacitor
}
# It is run at 100 Hz there: see docs/developing.md.
_ADXL345_ON_THE_TABLE = replace(PARTS["adxl345"], noise_g_rthz=290e-6, delay_ms=10.0)
MPU6050_IDENTITY = 0x68
_LOOK_ALIKE_DELAY_MS = 11.8  # the MPU-6500's and the MPU-9250's filter 3, by their register maps
ANALOG_COUNTS_PER_G = 67.6  # an ADXL335 on 3.3 V, read against 5 V


class Channel(Section):
    """One accelerometer: the level that it sits on, its wiring, and its range."""

    level: str
    part: Literal["mpu6050", "adxl345", "analog"] = "mpu6050"
    mux_channel: int | None = Field(None, ge=0, le=7)  # none: straight on the bus
    address: int | None = None
    pin: Literal[1, 2, 6, 7] | None = None
    axis: Literal["x", "y", "z", "-x", "-y", "-z"] = "x"  # the one that points along the table's travel
    range_g: Literal[2, 4, 8, 16] = 8
    gain: float = Field(1.0, ge=0.5, le=2.0)  # multiplies the reading
    counts_per_g: Positive | None = None
    delay_ms: Annotated[NonNegative, Field(le=1000)] | None = None

    @model_validator(mode="after")
    def _wiring_suits_the_part(self) -> Self:
        if self.part == "analog":
            on_the_bus = self.mux_channel is not None or self.address is not None
            if self.pin is None or on_the_bus or self.axis[-1] != "x":
                raise ValueError('an analog sensor needs a pin, has the axis "x" or "-x", and has no I2C address')
        elif self.pin is not None:
            raise ValueError("pin is for analog sensors only")
        elif self.address is not None and self.address not in PARTS[self.part].addresses:
            choices = " or ".join(f"0x{address:02X}" for address in PARTS[self.part].addresses)
            raise ValueError(f"the address of an {self.part} is {choices}")
        return self

    @property
    def bus_address(self) -> int:
        """The I2C address, or the pin of an analog sensor."""
        return self.pin or self.address or PARTS[self.part].addresses[0]

    @property
    def axis_index(self) -> int:
        return "xyz".index(self.axis[-1])

    @property
    def sign(self) -> int:
        return -1 if self.axis.startswith("-") else 1

    @property
    def sensitivity(self) -> float:
        """Counts per g."""
        nominal = {"mpu6050": 32768 / self.range_g, "adxl345": 256.0, "analog": ANALOG_COUNTS_PER_G}
        return self.counts_per_g or nominal[self.part]

    @property
    def count_m_s2(self) -> float:
        """One count along the table's travel, with the sign and the gain."""
        return self.sign * self.gain * G_M_S2 / self.sensitivity

    @property
    def count_limits(self) -> tuple[int, int]:
        """The readings at which the sensor clips."""
        full = {"mpu6050": 32768, "adxl345": 256 * self.range_g}.get(self.part)
        return (0, 1023) if full is None else (-full, full - 1)

    @property
    def typical(self) -> Datasheet:
        if self.part == "adxl345" and self.level == TABLE:
            return _ADXL345_ON_THE_TABLE
        return PARTS[self.part]

    @property
    def noise_m_s2(self) -> float:
        """The rms noise of one sample, by the datasheet and from rounding to counts."""
        squared_g = self.typical.noise_g_rthz**2 * TICK_HZ / 2 + 1 / (12 * self.sensitivity**2)
        return float(G_M_S2 * squared_g**0.5)

    @property
    def delay_s(self) -> float:
        return (self.typical.delay_ms if self.delay_ms is None else self.delay_ms) / 1000

    def is_look_alike(self, identity: int) -> bool:
        """Whether a part that is sold as an MPU-6050 gives the identity of another."""
        return self.part == "mpu6050" and identity != MPU6050_IDENTITY

    def identified(self, identity: int) -> "Channel":
        """With the filter delay of the part that has answered, unless the rig file gives one."""
        if self.delay_ms is None and self.is_look_alike(identity):
            return self.model_copy(update={"delay_ms": _LOOK_ALIKE_DELAY_MS})
        return self


class Sensors(Section):
    """The ``[sensors]`` section: our firmware's channels, or the columns of a user's sketch or of phones."""

    kind: str = "firmware"
    i2c_khz: Literal[100, 400] = 400
    channels: tuple[Channel, ...] | None = Field(None, min_length=1, max_length=MAX_SENSORS)
    spare: tuple[str, ...] | None = None  # levels whose sensors are wired but not read; the building may lack them
    lag_ms: dict[str, Annotated[float, Field(ge=-200, le=200)]] | None = None  # by level: later than the table's
    baud: int = Field(115200, gt=0)
    columns: tuple[str, ...] | None = None
    unit: Literal["g", "m/s2", "cm/s2", "mm/s2", "counts"] | None = None
    counts_per_g: Positive | None = None
    rate_hz: Positive | None = None  # what the sketch claims; only compared with what it does

    @field_validator("kind")
    @classmethod
    def _is_a_source(cls, kind: str) -> str:
        if kind not in SOURCES:
            raise ValueError(f"must be {' or '.join(map(repr, SOURCES))}, but it is {kind[:60]!r}")
        return kind

    @model_validator(mode="after")
    def _keys_suit_the_kind(self) -> Self:
        if self.kind == "phones":
            if self.channels or self.unit or self.counts_per_g or self.rate_hz or not self.columns:
                raise ValueError('kind = "phones" takes only columns, with the level of each phone')
        elif self.kind != "text":
            if self.columns or self.unit or self.counts_per_g or self.rate_hz:
                raise ValueError('columns, unit, counts_per_g and rate_hz go with kind = "text"')
        elif self.channels:
            raise ValueError("channels: a sketch that prints text has columns instead")
        elif not self.text_levels:
            raise ValueError('columns: name each number on a line, as in ["time_ms", "table", "floor1"]')
        elif self.unit is None:
            raise ValueError('unit: say what the sketch prints: "g", "m/s2", "cm/s2", "mm/s2" or "counts"')
        elif (self.unit == "counts") != (self.counts_per_g is not None):
            raise ValueError('unit = "counts" and counts_per_g go together')
        elif sum(name in CLOCK_COLUMNS for name in self.columns or ()) > 1:
            raise ValueError('columns: only one may be a time or a count; call the other "skip"')
        return self

    @property
    def traits(self) -> SourceTraits:
        """The clock and the quantity of these sensors' source, and what it can notice."""
        return SOURCES[self.kind]

    @property
    def text_levels(self) -> tuple[str, ...]:
        return tuple(name for name in self.columns or () if name not in (*CLOCK_COLUMNS, "skip", *(self.spare or ())))

    @property
    def clock_column(self) -> str | None:
        return next((name for name in self.columns or () if name in CLOCK_COLUMNS), None)

    @property
    def scale_m_s2(self) -> float:
        """One unit of what the sketch prints."""
        return G_M_S2 / self.counts_per_g if self.counts_per_g else ACCELERATION_UNITS[self.unit or "g"]


def reference_channels(levels: Sequence[str]) -> tuple[Channel, ...]:
    """One MPU-6050 on the table and on each level; spread evenly where there are more levels than sensors."""
    floors = [level for level in levels if Level(level).is_floor]
    room = min(len(floors), MAX_SENSORS - 1 - (len(levels) - len(floors)))
    kept = {floors[round(len(floors) * (i + 1) / room) - 1] for i in range(room)}
    chosen = [TABLE, *(level for level in levels if level in kept or level not in floors)]
    return tuple(
        Channel(level=level, mux_channel=i, range_g=4 if level == TABLE else 8) for i, level in enumerate(chosen)
    )


def check_channels(channels: Sequence[Channel], levels: Sequence[str], key: str) -> None:
    """Raise ValueError unless every sensor has a level and a place on the bus of its own."""
    known = (TABLE, *levels)
    for i, channel in enumerate(channels):
        if channel.level not in known:
            raise ValueError(f'{key}: there is no level "{channel.level}"; this building has {", ".join(known)}')
        for other in channels[:i]:
            if other.level == channel.level:
                raise ValueError(f"{key}: two sensors are on {channel.level}")
            branches = {other.mux_channel, channel.mux_channel}
            same_branch = len(branches) == 1 or None in branches
            if same_branch and other.bus_address == channel.bus_address:
                raise ValueError(
                    f"{key}: the sensors on {other.level} and {channel.level} share an address; "
                    "give each its own mux_channel, address or pin"
                )
