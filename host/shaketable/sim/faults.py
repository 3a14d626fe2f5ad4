"""Injected faults: when each is in force, and what it does to the line."""

import math
import random
import re
from collections import deque
from collections.abc import Callable, Sequence
from typing import get_args

from shaketable.core.errors import InputError
from shaketable.core.messages import option
from shaketable.device.wire.codes import StatusFlag
from shaketable.rig import Rig
from shaketable.rig.simulated import FaultKind, InjectedFault

_FAULT = option("faults", "--fault", "Fault")
_OPENS = {"limit-switch": StatusFlag.HIGH_SWITCH, "stop-button": StatusFlag.STOP_PRESSED}
_BRIEF_S = {"stall-link": 2.0, "board-reset": 1.2}  # unless told otherwise; a reset waits in the bootloader


def with_faults(rig: Rig, specs: Sequence[str]) -> Rig:
    """The rig with more faults, each written KIND[:LEVEL][@SECONDS]."""
    faults = rig.as_data()["simulated"]["faults"]
    for spec in specs:
        parts = re.fullmatch(r"([a-z-]+)(?::(\w+))?(?:@(\d+\.?\d*))?", spec)
        if parts is None or parts[1] not in get_args(FaultKind):
            cure = f"Write KIND@SECONDS or KIND:LEVEL@SECONDS, with one of: {', '.join(get_args(FaultKind))}."
            raise InputError(f'"{spec}" is not a fault.', cure, place=_FAULT)
        faults.append({"kind": parts[1], "level": parts[2], "at_s": float(parts[3] or 0)})
    return rig.updated({"simulated": {"faults": faults}}) if specs else rig


def in_force(faults: Sequence[InjectedFault], time_s: float) -> tuple[InjectedFault, ...]:
    """The faults that hold at this time in a run."""
    if not faults:
        return ()
    return tuple(f for f in faults if 0 <= time_s - f.at_s < (f.for_s or _BRIEF_S.get(f.kind, math.inf)))


def forced_inputs(faults: Sequence[InjectedFault]) -> int:
    """The status flags of the switches that these faults hold open."""
    return sum({int(_OPENS[fault.kind]) for fault in faults if fault.kind in _OPENS})


class SerialLine:
    """One direction of the serial line.

    Args:
        latency_ms: The least and the most time for a round trip, of which this direction takes half; or None.
        clock: The rig's time, in s.
    """

    def __init__(self, latency_ms: tuple[float, float] | None = None, clock: Callable[[], float] = float) -> None:
        self._latency_ms = latency_ms
        self._clock = clock
        self._under_way: deque[tuple[float, bytes]] = deque()  # each with the time when it is due
        self._waiting = bytearray()
        self._rng = random.Random(0)

    def reseed(self, seed: str) -> None:
        self._rng.seed(seed)

    def put(self, data: bytes, faults: Sequence[InjectedFault]) -> None:
        """Send bytes, which the faults may lose or damage."""
        for fault in faults:
            if fault.kind in ("cut-link", "board-reset"):
                return
            if fault.kind in ("corrupt-bytes", "drop-bytes"):
                data = self._damaged(data, fault)
        if self._latency_ms is None:
            self._waiting += data
        elif data:
            self._under_way.append((self._clock() + self._rng.uniform(*self._latency_ms) / 2000, data))

    def take(self, faults: Sequence[InjectedFault], most: int | None = None) -> bytes:
        """The bytes that have arrived, at most ``most``."""
        while self._under_way and self._under_way[0][0] <= self._clock():  # bytes never overtake
            self._waiting += self._under_way.popleft()[1]
        if not self._waiting or (faults and any(fault.kind == "stall-link" for fault in faults)):
            return b""
        data = bytes(self._waiting[:most])
        del self._waiting[:most]
        return data

    def _damaged(self, data: bytes, fault: InjectedFault) -> bytes:
        damaged = bytearray(data)
        for _ in range(data.count(0)):
            if damaged and self._rng.random() < fault.share:
                place = self._rng.randrange(len(damaged))
                if fault.kind == "drop-bytes":
                    del damaged[place]
                else:
                    damaged[place] ^= self._rng.randrange(1, 256)
        return bytes(damaged)
