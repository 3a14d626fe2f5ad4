"""Samples from phones that run phyphox, each on a clock of its own.

The feed is the live picture: the clocks are matched by the network, and a phone that is late is left out. The run
also keeps each phone's whole log, from which `workflows.phones` makes its samples again once it has ended.
"""

import io
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaketable.bench.process.messages import Stage
from shaketable.bench.process.session import SILENCE_S, Session
from shaketable.bench.sources.base import Address, Feed, Source
from shaketable.core.arrays import Array
from shaketable.core.errors import InputError, RigError
from shaketable.core.levels import TABLE, Level
from shaketable.core.messages import Message
from shaketable.core.names import phone_log
from shaketable.core.terms import PHONES
from shaketable.core.units import TICK_HZ
from shaketable.device.phones.phone import LATE_S, MOST_SAMPLES, Phone, Trouble
from shaketable.device.phones.remote import PhoneAddress
from shaketable.records.logs.axes import carries_gravity
from shaketable.rig import Rig
from shaketable.runs import RecordedChannel

PATIENCE_S = 30.0  # for a phone that is away when a recording ends, and still holds a part of it
_GREETING_S = 4.0
_STARTING_S = 8.0  # allows for the countdown of phyphox's timed run, which is 3 s unless it was changed
_LEAD_S = 0.7  # of rest before a motion, which shows each phone's steady reading
_TURN_S = 0.01
_GAP_S = 0.1  # five samples of the slowest phone
_AT_REST_S = 0.25  # from which each axis's steady reading is taken
_MOST_INCIDENTS = 5  # that are told one by one, of each phone
_HEADINGS = "Time (s),Acceleration x (m/s^2),Acceleration y (m/s^2),Acceleration z (m/s^2)"  # as phyphox exports

_UNLOCK = "Unlock it and keep phyphox open, with “Allow remote access” on"
_NOW = {  # what is wrong, and what to do
    Trouble.UNREACHABLE: (
        "does not answer",
        f"{_UNLOCK}. It must be on this computer's network; school Wi-Fi often keeps devices apart, so try a hotspot.",
    ),
    Trouble.LINK_LOST: ("lost the network", "Bring it nearer to the access point, or use a hotspot."),
    Trouble.NOT_PHYPHOX: ("does not answer as phyphox does", "Check the address, update phyphox, and clear its data."),
    Trouble.WRONG_EXPERIMENT: ("is not measuring acceleration", "Open “Acceleration with g” in phyphox."),
    Trouble.NO_SAMPLES: ("sends no samples", "Press play in phyphox, with its timed run off."),
    Trouble.PAUSED: ("is paused", "Press play in phyphox."),
    Trouble.CLEARED: ("has been cleared", "Press play in phyphox."),
    Trouble.LOCKED: ("has stopped after a lock", "Press play in phyphox."),
}
_THEN = {
    Trouble.PAUSED: "was paused at {at}. It measured nothing until it was started again.",
    Trouble.LOCKED: "was locked, or left phyphox, at {at}. It measured nothing until it was started again.",
    Trouble.CLEARED: "was cleared at {at}. What it had sent by then is kept.",
    Trouble.LINK_LOST: "lost the network at {at}. What it measured meanwhile was fetched afterwards.",
}
UNWATCHED = (
    "With phones the watch over the table is late by the network's delay, and cannot see a stalled motor, a wrong "
    "order or a frozen sensor. Keep a hand near Stop."
)
BY_THE_NETWORK = "So far only the network has matched the phones' clocks, so the drift is rough."


def trouble_words(level: str, trouble: Trouble) -> tuple[str, str]:
    """What is wrong with the phone on a level, with no full stop, and what to do."""
    problem, cure = _NOW[trouble]
    return f"{_called(level)} {problem}", cure


def _called(level: str) -> str:
    return f"The phone on {'the table' if level == TABLE else Level(level).label}"


class Phones(Source):
    """The phones at the addresses that the user gave, in the order of the rig's ``columns``."""

    def __init__(self, session: Session, rig: Rig, address: Address) -> None:
        super().__init__(session, rig, address)
        if not isinstance(address, tuple):
            raise InputError("this rig's sensors are phones.", Message("Give their addresses with ", PHONES, "."))
        self._phones = [Phone(PhoneAddress.parse(each)) for each in address]
        self._rig = rig
        try:
            self._await(lambda phone: phone.greeted, _GREETING_S, self._sleep)
        except BaseException:
            self.close()
            raise

    @property
    def by_level(self) -> dict[str, Phone]:
        """Each level's phone, from the table upward."""
        placed = dict(zip(self._rig.sensors.text_levels, self._phones, strict=True))
        return {channel.level: placed[channel.level] for channel in self._rig.channels}

    @property
    def trouble(self) -> str:
        for level, phone in self.by_level.items():
            if trouble := phone.trouble:
                return ". ".join(trouble_words(level, trouble))
        return ""

    def listen(self, rig: Rig) -> None:
        """Have every phone measure, and keep its samples from now on."""
        self._rig = rig
        for phone in self._phones:
            phone.listen()

    def start(self, rig: Rig, run: int | None = None) -> Feed:
        self.listen(rig)
        self._await(lambda phone: phone.offset_s is not None, _STARTING_S, self.session.idle)
        feed = _PhoneFeed(self.session, rig, self.by_level, driven=run is not None)
        moves_at_s = time.monotonic() + _LEAD_S
        while run is not None and time.monotonic() < moves_at_s:
            self.session.idle()
        return feed

    def discard(self) -> None:
        for phone in self._phones:
            phone.rest()

    def close(self) -> None:
        for phone in self._phones:
            phone.close()

    def _sleep(self) -> None:
        """A turn of a wait in which the table's board, not yet greeted, must be left alone."""
        self.session.check()
        time.sleep(_TURN_S)

    def _await(self, ready: Callable[[Phone], bool], patience_s: float, turn: Callable[[], None]) -> None:
        until_s = time.monotonic() + patience_s
        while waiting := [(level, phone) for level, phone in self.by_level.items() if not ready(phone)]:
            if time.monotonic() > until_s:
                level, phone = waiting[0]
                problem, cure = trouble_words(level, phone.trouble or Trouble.NO_SAMPLES)
                raise RigError(f"{problem} at {phone.address}.", cure)
            turn()


SOURCE = Phones


class _Track:
    """One phone in a feed: its samples on the feed's clock, along the level axis on which it has moved most."""

    def __init__(self, level: str, phone: Phone, began_s: float) -> None:
        self.level = level
        self.phone = phone
        self._shift_s = (phone.offset_s or 0.0) - began_s
        self._steady_m_s2 = np.median(phone.since(phone.newest_s - _AT_REST_S)[:, 1:], axis=0)
        self._motion = np.where(carries_gravity(self._steady_m_s2), -np.inf, 0.0)

    @property
    def newest_s(self) -> float:
        return self.phone.newest_s + self._shift_s

    def since(self, time_s: float) -> Array:
        return np.asarray(self.phone.since(time_s - self._shift_s) + np.array([self._shift_s, 0, 0, 0]))

    def at(self, times_s: Array) -> Array:
        """Its acceleration at the feed's next times, less its steady reading. NaN where it has no samples."""
        rows = self.since(times_s[0])
        after = np.searchsorted(rows[:, 0], times_s)
        known = np.diff(rows[:, 0], prepend=-np.inf, append=np.inf)[after] <= _GAP_S
        axes_m_s2 = np.column_stack([np.interp(times_s, rows[:, 0], axis) for axis in rows[:, 1:].T])
        axes_m_s2 -= self._steady_m_s2
        self._motion += (axes_m_s2[known] ** 2).sum(axis=0)
        return np.where(known, axes_m_s2[:, self._motion.argmax()], np.nan)

    def incidents(self, from_s: float) -> Iterator[str]:
        """What has happened to it, in words, with times that count from ``from_s``."""
        incidents = [(time_s + self._shift_s - from_s, trouble) for time_s, trouble in self.phone.incidents]
        incidents = [incident for incident in incidents if incident[0] > -LATE_S]
        for time_s, trouble in incidents[:_MOST_INCIDENTS]:
            yield f"{_called(self.level)} {_THEN[trouble].format(at=f'{max(time_s, 0):.1f} s')}"
        if len(incidents) > _MOST_INCIDENTS:
            yield f"{_called(self.level)} was interrupted {len(incidents)} times in all."
        if self.phone.trouble is Trouble.UNREACHABLE:
            yield f"{_called(self.level)} was out of reach when the run ended. To get the rest, export it in phyphox."


class _PhoneFeed(Feed):
    """Rows on this computer's clock. Beside a moving table, every phone must be in every row."""

    def __init__(self, session: Session, rig: Rig, phones: dict[str, Phone], driven: bool) -> None:
        self._began_s = time.monotonic()
        self._tracks = [_Track(level, phone, self._began_s) for level, phone in phones.items()]
        self._driven = driven
        self._count = 0
        self._first_s = self._end_s = 0.0
        self._told = ""
        channels = [
            RecordedChannel(level=level, part="phone", clock="rough" if i else "shared")
            for i, level in enumerate(phones)
        ]
        warnings = [UNWATCHED] * driven + [BY_THE_NETWORK] * (len(phones) > 1)
        super().__init__(session, rig, channels, TICK_HZ, "lines", "hardware", warnings)

    @property
    def _now_s(self) -> float:
        return time.monotonic() - self._began_s

    def take(self) -> NDArray[np.void]:
        slowest = min(self._tracks, key=lambda track: track.newest_s)
        if self._driven and slowest.newest_s < self._now_s - 2 * SILENCE_S:
            raise _lost(slowest, ", so the table was stopped.")
        if any(track.phone.count >= MOST_SAMPLES for track in self._tracks):
            raise RigError(f"A phone has sent {MOST_SAMPLES:,} samples, which is all that one run holds.")
        self._tell()
        until_s = min(slowest.newest_s, self._now_s)
        if not self._driven:
            until_s = max(until_s, self._now_s - LATE_S)
        index = np.arange(self._count, int(until_s * TICK_HZ))
        records = np.zeros(len(index), self.manifest.record_type)
        if len(index):
            values = np.column_stack([track.at(index / TICK_HZ) for track in self._tracks])
            if self._driven and (blind := np.isnan(values).any(axis=0)).any():
                raise _lost(self._tracks[blind.argmax()], ", so the table was stopped.")
            records["index"] = index
            records["values"] = np.nan_to_num(values)
            records["missing"] = np.isnan(values) @ (1 << np.arange(len(self._tracks)))
            self._count += len(index)
        return records

    def await_late_samples(self) -> None:
        end_s = self._end_s = self._now_s if self._driven else self._count / TICK_HZ
        give_up_s = self._now_s + PATIENCE_S
        for track in self._tracks:
            while track.newest_s < end_s:
                if self._now_s > give_up_s:
                    raise _lost(track, ", so the end of its samples is missing.")
                self._tell()
                self.session.idle()

    def logs(self, first: int) -> dict[str, bytes]:
        self._first_s = first / TICK_HZ
        end_s = max(self._end_s, self._count / TICK_HZ)
        logs = {}
        for track in self._tracks:
            rows = track.since(self._first_s)
            rows = rows[: np.searchsorted(rows[:, 0], end_s) + 1] - [self._first_s, 0, 0, 0]
            text = io.BytesIO()
            np.savetxt(text, rows, ["%.6f", "%.8g", "%.8g", "%.8g"], ",", header=_HEADINGS, comments="")
            logs[phone_log(track.level)] = text.getvalue()
        return logs

    def closing(self) -> dict[str, Any]:
        return {"warnings": [words for track in self._tracks for words in track.incidents(self._first_s)]}

    def _tell(self) -> None:
        """Show a phone's trouble in place of the stage, for as long as it lasts."""
        troubles = (trouble_words(track.level, now)[0] for track in self._tracks if (now := track.phone.trouble))
        words = next(troubles, "")
        if words != self._told:
            self._told = words
            self.session.emit(Stage(words or self.session.stage_name))


def _lost(track: _Track, so: str) -> RigError:
    last = next((trouble for _, trouble in reversed(track.phone.incidents)), Trouble.NO_SAMPLES)
    problem, cure = trouble_words(track.level, track.phone.trouble or last)
    return RigError(problem + so, cure)
