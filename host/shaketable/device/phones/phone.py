"""One phone, polled by a thread of its own, so that a slow network holds up neither the table nor another phone."""

import logging
import threading
import time
from bisect import bisect_left
from collections import deque
from enum import Enum, auto

import numpy as np

from shaketable.core.arrays import Array
from shaketable.device.phones.clock import Change, PhoneClock
from shaketable.device.phones.remote import BadAnswer, NoAnswer, PhoneAddress, Remote, Status, WrongExperiment

MOST_SAMPLES = 8_000_000  # that are held of one phone: four hours at 500 Hz
LATE_S = 1.0  # a phone that has given nothing for this long is in trouble
_POLL_S = 0.04
_IDLE_POLL_S = 0.3
_START_AGAIN_S = 1.0  # Android takes up to 0.4 s to start
_DELAYS_KEPT = 50  # answers: a few seconds, over which the clocks do not part

_log = logging.getLogger(__name__)


class Trouble(Enum):
    """Why a phone gives no samples, or gave none for a while."""

    UNREACHABLE = auto()  # locked or off the network: which, shows only when it is back
    NOT_PHYPHOX = auto()
    WRONG_EXPERIMENT = auto()
    NO_SAMPLES = auto()
    PAUSED = auto()
    CLEARED = auto()
    LOCKED = auto()
    LINK_LOST = auto()


class Phone:
    """Keeps a phone's samples while they are wanted, as rows of time, x, y and z, on the phone's own clock.

    A phone that has stopped is then started again. It is never stopped or cleared, since what it holds is its owner's.

    Attributes:
        greeted: Whether it has answered as it should, at least once.
        incidents: What has happened since `listen`, each with the time of the last sample before it.
        newest_s: The time of the last sample.
        asked_s: When the last request that it answered was made, by `time.monotonic`.
        count: How many samples are held.
    """

    def __init__(self, address: PhoneAddress) -> None:
        self.address = address
        self.greeted = False
        self.incidents: list[tuple[float, Trouble]] = []
        self.newest_s = -np.inf
        self.asked_s = self._sampled_s = time.monotonic()
        self.count = 0
        self._remote = Remote(address)
        self._clock = PhoneClock()
        self._blocks: list[Array] = []
        self._delays_s: deque[float] = deque(maxlen=_DELAYS_KEPT)
        self._lock = threading.Lock()
        self._wake = threading.Event()
        self._wanted = self._closed = False
        self._in_step = False  # whether `_after_s` is where the wanted samples go on from
        self._after_s: float | None = None
        self._status: Status | None = None  # None while the experiment is not known
        self._failure: Trouble | None = None  # of the last request
        self._stopped_by: Trouble | None = None
        self._found_stopped_s = 0.0
        self._start_due_s = 0.0
        threading.Thread(target=self._serve, daemon=True).start()

    @property
    def trouble(self) -> Trouble | None:
        """What is wrong just now."""
        now_s = time.monotonic()
        if now_s > self.asked_s + LATE_S + (0 if self._wanted else _IDLE_POLL_S):
            return self._failure or Trouble.UNREACHABLE
        if self._wanted and now_s > self._sampled_s + LATE_S:
            return self._stopped_by or Trouble.NO_SAMPLES
        return None

    @property
    def offset_s(self) -> float | None:
        """What takes its times to `time.monotonic`, by the sample that came soonest. None until several have come."""
        with self._lock:
            return min(self._delays_s) if len(self._delays_s) >= _DELAYS_KEPT // 10 else None

    def listen(self) -> None:
        """Keep its samples from now on, and forget earlier ones."""
        with self._lock:
            self._blocks, self.count = [], 0
            self._delays_s.clear()
            self.incidents = []
            self._sampled_s = time.monotonic()
            self._wanted = True
        self._wake.set()

    def rest(self) -> None:
        """Keep no samples, and only see that it is still there."""
        with self._lock:
            self._wanted = False
            self._blocks, self.count = [], 0

    def since(self, time_s: float) -> Array:
        """The rows from this time on, with the one before."""
        with self._lock:
            first = max(0, bisect_left(self._blocks, time_s, key=lambda block: block[-1, 0]) - 1)
            blocks = self._blocks[first:]
        rows = np.concatenate([np.empty((0, 4)), *blocks])
        return rows[max(0, int(np.searchsorted(rows[:, 0], time_s)) - 1) :]

    def close(self) -> None:
        self._closed = True
        self._wake.set()

    def _serve(self) -> None:
        while not self._closed:
            self._wake.clear()
            try:
                self._poll()
                self._failure = None
            except NoAnswer:
                self._failure = Trouble.UNREACHABLE
            except BadAnswer as error:
                self._failure = Trouble.WRONG_EXPERIMENT if isinstance(error, WrongExperiment) else Trouble.NOT_PHYPHOX
                self._status = None
            self._wake.wait(_POLL_S if self._wanted and self._failure is None else _IDLE_POLL_S)
        self._remote.close()

    def _poll(self) -> None:
        asked_s = time.monotonic()
        wanted = self._wanted
        if self._status is None:
            self._remote.find_accelerometer()
        if not (wanted and self._in_step):
            self._skip_to_now()
        rows, status = self._remote.samples(self._after_s)
        came_s = time.monotonic()
        change = self._clock.update(self._remote.events())  # after the samples, so that it covers them all
        if change.cleared:  # what came may be from before or after, so all that it now holds is asked for
            self._after_s = None
        if self._in_step:
            self._name(change, status, was_away=self._failure is not None or came_s > self.asked_s + LATE_S)
        if len(rows) and not change.cleared:
            self._after_s = float(rows[-1, 0])
            self._keep(rows, came_s)
        self._status = status if self._status is None or status.session == self._status.session else None
        self._in_step, self.greeted, self.asked_s = wanted, True, asked_s
        if wanted and not status.measuring:
            self._start(status)

    def _skip_to_now(self) -> None:
        self._in_step = False
        if self._clock.update(self._remote.events()).cleared:
            self._after_s = None
        self._after_s = self._remote.newest_s() or self._after_s

    def _name(self, change: Change, status: Status, was_away: bool) -> None:
        """Note what has happened since the last answer. Only a lock both stops a phone and silences it."""
        before = self._status or status
        found_stopped = before.measuring and not status.measuring and self._stopped_by is None
        if change.cleared:
            self._stopped_by = Trouble.CLEARED
            self._note(self.newest_s, Trouble.CLEARED)
        elif change.paused_s or found_stopped:
            self._stopped_by = Trouble.LOCKED if was_away or status.session != before.session else Trouble.PAUSED
            for time_s in change.paused_s or [self.newest_s]:
                self._note(time_s, self._stopped_by)
            self._found_stopped_s = time.monotonic()
        elif was_away and self._stopped_by is Trouble.PAUSED and self.asked_s < self._found_stopped_s + LATE_S:
            # A lock stops it a moment before it silences it, so that was no pause.
            self._stopped_by = Trouble.LOCKED
            self.incidents = [*self.incidents[:-1], *((time_s, Trouble.LOCKED) for time_s, _ in self.incidents[-1:])]
        elif was_away:
            self._note(self.newest_s, Trouble.LINK_LOST)
        elif status.measuring:
            self._stopped_by = None

    def _note(self, time_s: float, trouble: Trouble) -> None:
        if (time_s, trouble) not in self.incidents[-1:]:
            _log.info("A phone was interrupted: %s", trouble.name)
            self.incidents.append((time_s, trouble))

    def _keep(self, rows: Array, came_s: float) -> None:
        rows[:, 0] = self._clock.times_s(rows[:, 0])
        rows = rows[rows[:, 0] > np.maximum.accumulate(np.r_[self.newest_s, rows[:-1, 0]])]
        if not len(rows):
            return
        with self._lock:
            if self._wanted and self.count < MOST_SAMPLES:
                self._blocks.append(rows)
                self.count += len(rows)
                self._delays_s.append(came_s - rows[-1, 0])
            self.newest_s, self._sampled_s = float(rows[-1, 0]), came_s

    def _start(self, status: Status) -> None:
        if time.monotonic() > self._start_due_s and not (status.timed and status.countdown_ms > 0):
            self._start_due_s = time.monotonic() + _START_AGAIN_S
            self._remote.start()
