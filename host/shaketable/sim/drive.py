"""The device's states, queue, limits and braking, as docs/protocol.md sets them out."""

import math
from collections import deque
from collections.abc import Iterator, Sequence

from shaketable.device.wire.codes import IN_MOTION, DriveFlag, Ending, Fault, ReplyCode, State, StatusFlag
from shaketable.device.wire.commands import DriveSetup

QUEUE = 256
MAX_SPEED = 200
_SILENT_TICKS = 100
_LOW = int(StatusFlag.LOW_SWITCH)
_HIGH = int(StatusFlag.HIGH_SWITCH)
_STOP = int(StatusFlag.STOP_PRESSED)
_KNOWN = int(StatusFlag.POSITION_KNOWN)
_HELD = int(StatusFlag.MOTOR_HELD)
_LOSES_POSITION = {Fault.LIMIT, Fault.STOP_PRESSED, Fault.HOMING, Fault.WATCHDOG, Fault.LATE}


class Drive:
    """The motor's side of the firmware. Each public method but `trip` and `tick` is a command of the protocol."""

    def __init__(self) -> None:
        self.state = State.UNCONFIGURED
        self.setup = DriveSetup(0, 0, 0, 0, 0, 0)
        self.fault = Fault.NONE
        self.detail = 0
        self.known = False
        self.position = self.speed = 0
        self.inputs = 0
        self.run = self.received = self.played = 0
        self.ending = Ending.OPEN
        self._fitted = 0
        self._queue: deque[int] = deque()
        self._open = self._started = self._last = False
        self._ends_as: Ending | None = None
        self._goal = 0
        self._slow: Iterator[int] = iter(())

    @property
    def flags(self) -> int:
        if self.known:
            return self.inputs | _KNOWN | _HELD
        if self.state in IN_MOTION:
            return self.inputs | _HELD
        return self.inputs

    def configure(self, setup: DriveSetup) -> ReplyCode:
        if self.state not in (State.UNCONFIGURED, State.LOST, State.READY):
            return ReplyCode.BAD_STATE
        travel, speed, accel, slow_speed, slow_accel, flags = setup
        slow_fits = 1 <= slow_speed <= 256 * speed and 1 <= slow_accel <= 256 * accel
        if not (1 <= travel <= 32000 and 1 <= speed <= MAX_SPEED and slow_fits and flags < 8):
            return ReplyCode.BAD_VALUE
        self._close(Ending.STOPPED)
        self.setup = setup
        self.known = False
        self._fitted = _LOW | _HIGH if flags & DriveFlag.SWITCHES else 0
        if flags & DriveFlag.STOP_SENSE:
            self._fitted |= _STOP
        self._come_to_rest()
        return ReplyCode.OK

    def stop(self) -> ReplyCode:
        self._brake(Ending.STOPPED)
        return ReplyCode.OK

    def clear(self) -> ReplyCode:
        if self.state == State.FAULT:
            if self.inputs & _STOP:
                return ReplyCode.BLOCKED
            self.fault = Fault.NONE
            self.detail = 0
            self._come_to_rest()
        return ReplyCode.OK

    def home(self) -> ReplyCode:
        if self.state == State.HOMING:
            return ReplyCode.OK
        if self.state not in (State.LOST, State.READY):
            return ReplyCode.BAD_STATE
        if not self._fitted & _LOW:
            return ReplyCode.BAD_VALUE
        if self.inputs & _STOP or self.inputs == _LOW | _HIGH:
            return ReplyCode.BLOCKED
        self._close(Ending.STOPPED)
        self.state = State.HOMING
        self.known = False
        self._slow = self._homing()
        return ReplyCode.OK

    def centre(self) -> ReplyCode:
        if self.state not in (State.LOST, State.READY):
            return ReplyCode.BAD_STATE
        if self.inputs:
            return ReplyCode.BLOCKED
        self._close(Ending.STOPPED)
        self.position = 0
        self.known = True
        self._come_to_rest()
        return ReplyCode.OK

    def move(self, goal: int) -> ReplyCode:
        if self.state == State.MOVING and goal == self._goal:
            return ReplyCode.OK
        if self.state != State.READY:
            return ReplyCode.BAD_STATE
        if abs(goal) > self.setup.travel:
            return ReplyCode.BAD_VALUE
        self._close(Ending.STOPPED)
        self.state = State.MOVING
        self._goal = goal
        self._slow = self._glide(goal)
        return ReplyCode.OK

    def prepare(self, run: int) -> ReplyCode:
        if self.state != State.READY:
            return ReplyCode.BAD_STATE
        if run == 0:
            return ReplyCode.BAD_VALUE
        self._queue.clear()
        self.run = run
        self.received = 0
        self.played = 0
        self.ending = Ending.OPEN
        self._open = True
        self._started = False
        self._last = False
        self._ends_as = None
        return ReplyCode.OK

    def enqueue(self, run: int, index: int, last: int, positions: Sequence[int]) -> None:
        if not self._open or self._last or run != self.run or not index <= self.received <= index + len(positions):
            return
        fresh = positions[self.received - index :]
        if len(self._queue) + len(fresh) <= QUEUE:
            self._queue.extend(fresh)
            self.received += len(fresh)
            self._last = bool(last)

    def start(self, run: int) -> ReplyCode:
        if run == self.run and self._started:
            return ReplyCode.OK
        if self.state != State.READY or not self._open or run != self.run or not self._queue:
            return ReplyCode.BAD_STATE
        self.state = State.PLAYING
        self._started = True
        return ReplyCode.OK

    def rewind(self, run: int, index: int) -> ReplyCode:
        if not self._open or run != self.run:
            return ReplyCode.BAD_STATE
        if index > self.received:
            return ReplyCode.BAD_VALUE
        if index < self.played + 2:
            return ReplyCode.TOO_LATE
        while self.received > index:
            self._queue.pop()
            self.received -= 1
        self._last = False
        return ReplyCode.OK

    def trip(self, fault: Fault, detail: int = 0) -> None:
        """Latch a fault, and brake."""
        if self.fault == Fault.NONE:
            self.fault = fault
            self.detail = detail
            if self._ends_as is not None:
                self._ends_as = Ending.FAULT
        self.known &= fault not in _LOSES_POSITION
        self._brake(Ending.FAULT)

    def tick(self, inputs: int, silent_ticks: int) -> int:
        """The steps to take during this tick."""
        self.inputs = inputs & self._fitted
        if self.inputs & _STOP:
            self.trip(Fault.STOP_PRESSED)
        elif self.inputs and self.known:
            self.trip(Fault.LIMIT, int(not self.inputs & _LOW))
        if silent_ticks >= _SILENT_TICKS and self.state in IN_MOTION and self.state != State.BRAKING:
            self.trip(Fault.HOST_SILENT)

        if self.state == State.PLAYING:
            self._play()
        elif self.state in (State.HOMING, State.MOVING):
            speed = next(self._slow, None)
            if speed is not None:
                self.speed = speed
            elif not self.fault:
                self._come_to_rest()
        if self.state == State.BRAKING:
            self.speed = int(math.copysign(max(0, abs(self.speed) - self.setup.accel), self.speed))
            if self.speed == 0:
                self._come_to_rest()
        self.position += self.speed
        return self.speed

    def _play(self) -> None:
        if not self._queue:
            return self._brake(Ending.COMPLETED) if self._last else self.trip(Fault.STARVED)
        goal = self._queue[0]
        accel = self.setup.accel
        speed = goal - self.position
        if abs(speed) > self.setup.speed:
            return self.trip(Fault.SPEED)
        if abs(speed - self.speed) > accel:
            return self.trip(Fault.ACCELERATION)
        run_out = math.copysign(sum(range(abs(speed) - accel, 0, -accel)), speed)
        if max(abs(goal), abs(goal + run_out)) > self.setup.travel:
            return self.trip(Fault.TRAVEL)
        self._queue.popleft()
        self.played += 1
        self.speed = speed
        return None

    def _close(self, ending: Ending) -> None:
        self._queue.clear()
        if self._open:
            self._open = False
            self._ends_as = ending
        if self._ends_as is not None and self.state not in IN_MOTION:
            self.ending = self._ends_as
            self._ends_as = None

    def _brake(self, ending: Ending) -> None:
        self._close(ending)
        if self.state in IN_MOTION:
            self.state = State.BRAKING
        else:
            self._come_to_rest()

    def _come_to_rest(self) -> None:
        self.speed = 0
        if self._ends_as is not None:
            self.ending = self._ends_as
            self._ends_as = None
        if self.fault:
            self.state = State.FAULT
        elif self.known:
            self.state = State.READY
        else:
            self.state = State.LOST if self.setup.travel else State.UNCONFIGURED

    def _glide(self, goal: int, until: int = 0) -> Iterator[int]:
        """Steps per tick of a slow move, which slows to rest early once the input ``until`` is set."""
        sign = 1 if goal > self.position else -1
        left = 256 * abs(goal - self.position)
        speed = part = 0
        slowing = False
        while left:
            slowing |= bool(self.inputs & until)
            speed += -self.setup.slow_accel if slowing else self.setup.slow_accel
            speed = min(speed, self.setup.slow_speed, math.isqrt(2 * self.setup.slow_accel * left), left)
            if speed <= 0:
                return
            left -= speed
            steps, part = divmod(part + speed, 256)
            yield sign * steps

    def _homing(self) -> Iterator[int]:
        edges: list[int] = []
        began_on_low = self.inputs & _LOW
        for sign, switch, other in ((-1, _LOW, _HIGH), (1, _HIGH, _LOW)):
            edge = self.position if self.inputs & switch else None
            start = edges[0] if edges else self.position
            leaving = self.inputs & other
            for steps in self._glide(self.position + sign * 3 * self.setup.travel, until=switch):
                if self.inputs & other:
                    if not leaving or sign * (self.position - start) > self.setup.travel // 4:
                        self.trip(Fault.HOMING, 2)
                        return
                    if began_on_low and edges:
                        edges[0] = self.position  # that switch's edge shows only on leaving it
                if edge is None and self.inputs & switch:
                    edge = self.position
                yield steps
            if edge is None:
                self.trip(Fault.HOMING, 0)
                return
            edges.append(edge)
        if edges[1] - edges[0] < 2 * self.setup.travel:
            self.trip(Fault.HOMING, 1)
            return
        yield from self._glide(sum(edges) // 2)
        self.position = 0
        self.known = True
