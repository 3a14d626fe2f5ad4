"""The requests of phyphox's remote interface. Anything may answer at an address, so no answer is trusted.

`http.client` follows no redirect and knows no proxy, so nothing but the given address is ever contacted.
"""

import http.client
import re
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Annotated, Self, TypeVar
from urllib.parse import urlencode

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.terms import PHONES

MOST_BYTES = 32_000_000  # of one answer: about twenty minutes at 500 Hz
_TIMEOUT_S = 3.0
_LONGEST_S = 1e7  # of an experiment
_LARGEST_M_S2 = 1000.0  # a phone's range ends at 16 or 32 g
_ADDRESS = re.compile(
    r"(http://)?((?P<name>[a-z][a-z0-9.-]{0,252})|(?P<number>[0-9.]+|\[[0-9a-f:.]+\]))(:(?P<port>[0-9]{1,5}))?/?"
)
_HTTP_PORT = 80  # an iPhone's, which phyphox does not show
_SENSORS = ("accelerometer", "linear_acceleration")
_STOCK_BUFFERS = {"t": "acc_time", "x": "accX", "y": "accY", "z": "accZ"}

Answer = TypeVar("Answer")


class NoAnswer(Exception):
    """The phone is locked, has left phyphox, or is off the network."""


class BadAnswer(Exception):
    """Something answered, but not as phyphox does."""


class WrongExperiment(BadAnswer):
    """phyphox is open, but does not record the accelerometer."""


@dataclass(frozen=True)
class PhoneAddress:
    """Where a phone serves."""

    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """From the text that phyphox shows, with or without its http://. Raises InputError."""
        match = _ADDRESS.fullmatch(str(text).strip().lower())
        if match and 0 < (port := int(match["port"] or _HTTP_PORT)) < 2**16:
            # The system would take a mistyped 192.168.1 for 192.168.0.1, which is somebody else.
            with suppress(ValueError):
                return cls(match["name"] or str(ip_address(match["number"].strip("[]"))), port)
        cure = "Type it as phyphox shows it after “Allow remote access”, such as 192.168.0.42:8080."
        raise InputError(f"{str(text)[:60]!r} is not a phone's address.", cure, place=PHONES)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class TimeEvent(BaseModel, frozen=True):
    """A start or a pause, by the experiment's clock, which stands still in a pause, and by the phone's own."""

    event: str
    experiment_s: FiniteFloat = Field(alias="experimentTime")
    system_s: FiniteFloat = Field(alias="systemTime")


class Status(BaseModel):
    """What the experiment is doing. ``session`` changes with the experiment, and on an iPhone after a lock."""

    session: str | int
    measuring: bool
    timed: bool = Field(False, alias="timedRun")
    countdown_ms: float = Field(0.0, alias="countDown")


class _Input(BaseModel):
    source: str = ""
    outputs: list[dict[str, object]] = []


class _Config(BaseModel):
    inputs: list[_Input]


class _Buffer(BaseModel):
    buffer: list[float | None] = Field(fail_fast=True)


class _Data(BaseModel):
    buffer: dict[str, _Buffer] = {}
    status: Status


_CONFIG = TypeAdapter(_Config)
_DATA = TypeAdapter(_Data)
_EVENTS = TypeAdapter(Annotated[list[TimeEvent], Field(fail_fast=True)])
_ANYTHING = TypeAdapter(object)


class Remote:
    """One phone, asked one thing at a time. Each request may raise `NoAnswer` or `BadAnswer`."""

    def __init__(self, address: PhoneAddress) -> None:
        self._http = http.client.HTTPConnection(address.host, address.port, timeout=_TIMEOUT_S)
        self._buffers = list(_STOCK_BUFFERS.values())

    def find_accelerometer(self) -> None:
        """Learn which of the experiment's buffers hold the time and the three axes."""
        inputs = self._ask(_CONFIG, "config").inputs
        sensor = next((each for name in _SENSORS for each in inputs if each.source == name), None)
        if sensor is None:
            raise WrongExperiment
        named = {part: name for output in sensor.outputs for part, name in output.items()}
        self._buffers = [str(named.get(part, stock))[:100] for part, stock in _STOCK_BUFFERS.items()]

    def newest_s(self) -> float | None:
        """The time of the last sample, if the phone tells it. Asking for the whole buffer can take it minutes."""
        clock = self._buffers[0]
        with suppress(NoAnswer, BadAnswer, KeyError, IndexError):
            newest_s = self._ask(_DATA, "get", {clock: ""}).buffer[clock].buffer[-1]
            return newest_s if newest_s is not None and 0 < newest_s < _LONGEST_S else None
        return None

    def samples(self, after_s: float | None) -> tuple[Array, Status]:
        """Rows of time, x, y and z whose times rise, from after ``after_s`` or else from the first."""
        clock, *axes = self._buffers
        if after_s is None:  # a threshold of 0 would drop samples
            query = dict.fromkeys(self._buffers, "full")
        else:
            query = {clock: repr(after_s)} | dict.fromkeys(axes, f"{after_s!r}|{clock}")
        answer = self._ask(_DATA, "get", query)
        if not answer.buffer.keys() >= set(self._buffers):
            raise WrongExperiment
        columns = [answer.buffer[name].buffer for name in self._buffers]
        count = min(map(len, columns))  # an iPhone goes on measuring while it answers; the rest comes next time
        rows = np.array([column[:count] for column in columns], float).T
        rows = rows[(np.abs(rows[:, 0]) < _LONGEST_S) & (np.abs(rows[:, 1:]) < _LARGEST_M_S2).all(axis=1)]
        latest_s = np.maximum.accumulate(np.r_[-np.inf if after_s is None else after_s, rows[:, 0]])
        return rows[rows[:, 0] > latest_s[:-1]], answer.status

    def events(self) -> list[TimeEvent]:
        """The starts and pauses, oldest first."""
        return list(self._ask(_EVENTS, "time"))

    def start(self) -> None:
        """Ask it to measure. Only a later status shows that it does."""
        self._ask(_ANYTHING, "control", {"cmd": "start"})

    def close(self) -> None:
        self._http.close()

    def _ask(self, form: TypeAdapter[Answer], path: str, query: dict[str, str] | None = None) -> Answer:
        try:
            self._http.request("GET", f"/{path}?{urlencode(query)}" if query else f"/{path}")
            with self._http.getresponse() as response:
                wanted = response.status == http.HTTPStatus.OK and (response.length or 0) <= MOST_BYTES
                body = response.read(MOST_BYTES + 1) if wanted else b""
                cut_short = wanted and bool(response.length)
        except (OSError, UnicodeError, http.client.IncompleteRead):
            self.close()
            raise NoAnswer from None
        except (http.client.HTTPException, ValueError):
            self.close()
            raise BadAnswer from None
        if cut_short:
            self.close()
            raise NoAnswer
        with suppress(ValidationError):
            if len(body) <= MOST_BYTES:
                return form.validate_json(body)
        self.close()
        raise BadAnswer
