"""The job that shows what each phone feels, so that a tap tells which is which. It moves and stores nothing."""

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

import numpy as np

from shaketable.bench.process.messages import PhoneTrace, PhoneTraces
from shaketable.bench.process.session import Job, Session
from shaketable.bench.sources.phones import Phones, trouble_words
from shaketable.core.errors import Stopped
from shaketable.core.units import G_M_S2
from shaketable.device.phones.phone import Phone
from shaketable.rig import Rig

SHOWN_S = 6.0
_EVERY_S = 0.1


@dataclass(frozen=True)
class WatchPhones(Job[None]):
    """Emit `PhoneTraces` until stopped, or for ``seconds``."""

    rig: Rig
    seconds: float

    def run(self, session: Session) -> None:
        phones = cast(Phones, session.source(self.rig))
        phones.listen(self.rig)
        session.stage("Reading the phones")
        with suppress(Stopped):
            for _ in range(round(self.seconds / _EVERY_S)):
                due_s = time.monotonic() + _EVERY_S
                while time.monotonic() < due_s:
                    session.idle()
                session.emit(PhoneTraces(tuple(_trace(level, phone) for level, phone in phones.by_level.items())))


def _trace(level: str, phone: Phone) -> PhoneTrace:
    trouble = ". ".join(trouble_words(level, now)) if (now := phone.trouble) else ""
    if (offset_s := phone.offset_s) is None:
        return PhoneTrace(level, np.empty(0), np.empty(0), trouble)
    now_s = time.monotonic() - offset_s
    rows = phone.since(now_s - SHOWN_S)
    moved_m_s2 = np.linalg.norm(rows[:, 1:] - np.median(rows[:, 1:], axis=0), axis=1)
    return PhoneTrace(level, rows[:, 0] - now_s, moved_m_s2 / G_M_S2, trouble)
