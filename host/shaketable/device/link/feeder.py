"""Keeps the device's queue of setpoints filled, and repeats what the line loses."""

import logging
from collections import deque
from collections.abc import Callable, Iterable

from shaketable.device.link.device import ANSWER_S, Device
from shaketable.device.wire.codes import SETPOINTS_PER_FRAME, Command

_log = logging.getLogger(__name__)


def frame_bytes(setpoints: int = SETPOINTS_PER_FRAME) -> int:
    """The size on the line of a frame that holds so many setpoints."""
    return 12 + 2 * setpoints


class Feeder:
    """Sends a run's setpoints. ``steps`` may grow as it plays; ``complete`` says that its last entry ends the run.

    While it grows, no frame has fewer than ``batch`` new setpoints. With ``repeats``, each also has the ``batch``
    before them, for a queue too short to wait until a lost frame is sent again.
    """

    def __init__(
        self,
        device: Device,
        run: int,
        steps: Iterable[int],
        complete: bool = True,
        batch: int = 1,
        repeats: bool = False,
    ) -> None:
        self.steps = list(steps)
        self.complete = complete
        self._device = device
        self._run = run
        self._known = len(self.steps)
        self._batch = batch
        self._repeated = batch if repeats else 0
        self._next = 0
        self._in_flight: deque[tuple[int, int]] = deque()  # a frame's number, and the index after it

    @property
    def primed(self) -> bool:
        """Whether enough is queued to start."""
        device = self._device
        return device.status.received >= min(len(self.steps), device.identity.queue - SETPOINTS_PER_FRAME)

    def feed(self) -> None:
        """Send as many setpoints as the device has room for."""
        device = self._device
        status = device.status
        expected = 0
        while self._in_flight and self._in_flight[0][0] <= device.acknowledged:
            expected = self._in_flight.popleft()[1]
        if status.received < expected:  # the device ignores all that followed the lost frame
            _log.debug("Repeating setpoints from %d", status.received)
            self._next = status.received
            self._in_flight.clear()
        fewest = 1 if self.complete or self._next < self._known else self._batch
        while self._next + fewest <= len(self.steps):
            first = max(0, self._next - self._repeated)
            end = min(first + SETPOINTS_PER_FRAME, len(self.steps))
            if device.room < frame_bytes(end - first) or end > status.played + device.identity.queue:
                return
            last = self.complete and end == len(self.steps)
            device.send(Command.SETPOINTS, self._run, first, last, *self.steps[first:end])
            self._next = end
            self._in_flight.append((device.sent, end))

    def rewind(self, index: int, meanwhile: Callable[[], None] = lambda: None) -> bool:
        """Drop the setpoints from ``index`` on, so that others can be appended. If False, nothing has changed."""
        device = self._device
        if index < self._next:
            if device.room < frame_bytes():
                return False
            # The queue is now short, so there is no time to ask twice: any status that echoes either frame tells.
            device.send(Command.REWIND, self._run, index)
            asked = device.sent
            deadline = device.port.now() + ANSWER_S
            device.send(Command.HEARTBEAT)
            while device.acknowledged < asked:
                meanwhile()
                if device.port.now() > deadline:
                    raise device.silence()
                device.poll()
            self._next = device.status.received
            self._in_flight.clear()
            if self._next > index:
                return False
        del self.steps[index:]
        self.complete = False
        return True
