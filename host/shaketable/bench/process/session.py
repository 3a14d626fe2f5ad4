"""The bench's own side: the open device, and the loop that does one job at a time."""

import logging
import math
import queue
import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import ClassVar, Generic, TypeVar

from shaketable.bench.process.messages import Done, Health, JobEvent, Ports, Stage, Stop
from shaketable.bench.sources.base import Source, open_source
from shaketable.core.errors import InputError, RigError, ShakeTableError, Stopped
from shaketable.core.messages import Message
from shaketable.core.terms import LISTEN, PORT, SENSOR_PORT
from shaketable.device.link.controller import Controller
from shaketable.device.link.device import Device
from shaketable.device.link.port import Port
from shaketable.device.link.serial_port import SerialPort
from shaketable.device.wire.codes import IN_MOTION, TRIAL_RUN, State
from shaketable.rig import Rig
from shaketable.sim.port import SimulatedPort
from shaketable.sim.side_channel import SideChannel

SILENCE_S = 1.0  # a device reports 50 times a second
_HEALTH_S = 0.2
_PASS_SLEEP_S = 0.015
_TURN_S = 0.01
_SLACK_S = 0.08
Result_co = TypeVar("Result_co", covariant=True)

_log = logging.getLogger(__name__)


class Job(ABC, Generic[Result_co]):
    """Work that is sent to the bench. It is pickled, so it holds plain data."""

    keeps_awake: ClassVar[bool] = True

    @abstractmethod
    def run(self, session: "Session") -> Result_co:
        """Do the work, on the bench's own thread."""


class Session:
    """The open ports, and the loop that does one job at a time on them.

    ``receive`` may be called from any thread. All else runs on the one that calls ``serve``.

    Args:
        emit: Hands an event to the main process. It must not block.
        port: A port to use in place of any that is named.
    """

    def __init__(self, emit: Callable[[JobEvent | Done | Health], None], port: Port | None = None) -> None:
        self.emit = emit
        self.stop: Stop | None = None
        self.inbox: queue.SimpleQueue[object] = queue.SimpleQueue()  # what the user changes during a job
        self.fast = False
        self.stage_name = ""
        self.watched = True  # someone draws the samples as they come
        self.tried_wiring: object = None  # what has passed the first trial
        self.belt_s2 = math.inf  # how much the belt stretched in that trial, for a unit of acceleration
        self._last_run = 0
        self._moved = False  # in this job
        self._given_port = port
        self._jobs: queue.SimpleQueue[Job[object] | None] = queue.SimpleQueue()
        self._controller: Controller | None = None
        self._source: Source | None = None
        self._simulated: Rig | None = None
        self._has_phones = False
        self._link_error: str = ""
        self._health = Health()
        self._health_due = 0.0

    @property
    def controller(self) -> Controller:
        if self._controller is None and self._source is not None:
            cure = Message("Use ", LISTEN, ", or give the table's board as ", PORT)
            if self._has_phones:
                raise InputError("phones cannot drive a table.", cure + ".")
            raise InputError(
                f"this rig's port is {self._source.traits.words}, which cannot drive a table.",
                cure + Message(" and this one as ", SENSOR_PORT, "."),
            )
        if self._controller is None:
            raise RigError(self._link_error or "The table is not connected.")
        return self._controller

    @property
    def has_device(self) -> bool:
        return self._controller is not None

    @property
    def device(self) -> Device:
        return self.controller.device

    @property
    def side_channel(self) -> SideChannel | None:
        """What bytes cannot carry to the rig, if it is a simulated one in this process."""
        port = self._controller.device.port if self._controller else None
        return port if isinstance(port, SideChannel) else None

    def next_run(self) -> int:
        """A number from 1 to 254 that tells the next run's samples from the last one's."""
        self._last_run = self._last_run % (TRIAL_RUN - 1) + 1
        return self._last_run

    def receive(self, message: object) -> None:
        """Take a message from the main process. None means that it has gone."""
        if isinstance(message, Stop):
            self.stop = self.stop or message
        elif isinstance(message, Job):
            self.stop = None
            self.inbox = queue.SimpleQueue()
            self._jobs.put(message)
        elif message is None:
            self.stop = self.stop or Stop("interrupted")
            self._jobs.put(None)
        else:
            self.inbox.put(message)

    def connect(self, rig: Rig, ports: Ports) -> None:
        """Open the ports and greet the device. If the rig's sensors are not wired to it, they may stand alone."""
        self.disconnect()
        table = self._given_port or ports.table
        sensors = tuple(address for _, address in ports.phones) or ports.sensors
        self._has_phones = bool(ports.phones)
        self._simulated = rig if table is None and sensors is None else None
        self._link_error = ""
        if (table is None) != (sensors is None) and not rig.sensors.traits.wired:
            self._source = open_source(self, rig, sensors or table)
            return
        try:
            port = SerialPort(table) if isinstance(table, str) else table or SimulatedPort(rig)
            self._controller = Controller(Device(port), self.check)
            self._controller.on_move = self._note_move
            self._source = open_source(self, rig, sensors)
            self.device.handshake(self.check)
            self._last_run = self.device.status.run
        except BaseException:
            self.disconnect()
            raise

    def source(self, rig: Rig) -> Source:
        """Where this rig's samples come from. The rig may have been replaced since the ports were opened."""
        if self._source is not None and self._source.traits == rig.sensors.traits:
            return self._source
        if rig.sensors.traits.wired:
            return open_source(self, rig, None)
        raise RigError(self._link_error or "This rig's sensors are not connected.", "Connect again with this rig.")

    def prepare(self, rig: Rig) -> None:
        """Rebuild a simulated rig whose description has changed."""
        if self._simulated is not None and (rig != self._simulated or self._controller is None):
            self.connect(rig, Ports())

    def use(self, rig: Rig) -> Controller:
        """The controller for a job on this rig."""
        self.prepare(rig)
        return self.controller

    def disconnect(self) -> None:
        if self._controller is not None:
            self.device.port.close()
            _log.info("Closed %s", self.device.port.name)
        if self._source is not None:
            self._source.close()
        self._controller = self._source = None

    def idle(self) -> None:
        """One turn of a wait that does not concern the device, which still needs its heartbeat."""
        self.check()
        if self._controller is not None:
            self.device.poll()
        else:
            self._pause()

    def _pause(self) -> None:
        """With no board's port to wait on, a loop would spin."""
        if self._source is not None and not self._source.waits:
            time.sleep(_TURN_S)

    def sleep_between_passes(self) -> None:
        """Save the CPU in a run. Waking costs more than the work, so only a run that is drawn takes every tick."""
        wired = self._source is not None and self._source.traits.wired
        if not self.watched and wired and isinstance(self.device.port, SerialPort):
            time.sleep(_PASS_SLEEP_S)

    def check(self) -> None:
        """Raise Stopped if the user has asked for a stop. It is called all through every wait."""
        self.report_health()
        if self.stop is not None:
            raise Stopped("Stopped.")

    def stage(self, name: str) -> None:
        """Tell the user what the bench is now busy with."""
        _log.info("%s", name)
        self.stage_name = name
        self.emit(Stage(name))

    @contextmanager
    def real_time(self) -> Iterator[None]:
        """Make the simulated rig keep to the clock, unless it was asked to be fast. Homing it wastes nobody's time."""
        side_channel = self.side_channel
        if side_channel is not None:
            side_channel.pace(not self.fast, 0.0 if self.watched else _SLACK_S)
        try:
            yield
        finally:
            if side_channel is not None:
                side_channel.pace(False)

    def report_health(self, now: bool = False) -> None:
        """Emit the rig's health if it has changed; unless ``now``, at most five times a second."""
        if not now and time.monotonic() < self._health_due:
            return
        self._health_due = time.monotonic() + _HEALTH_S
        if self._controller is None:
            health = Health(link_ok=self._source is not None, trouble=self._link_error)
        else:
            health = _health_of(self._controller)
        if self._source is not None and not health.trouble:
            health = replace(health, trouble=self._source.trouble)
        if health.bad_frames > self._health.bad_frames:
            _log.info("%d frames have been damaged so far", health.bad_frames)
        if health != self._health:
            self._health = health
            self.emit(health)

    def serve(self) -> None:
        """Do jobs until the main process has gone, and leave the table at rest."""
        try:
            while (job := self._next_job()) is not None:
                done = replace(self._do(job), moved=self._moved)
                self.report_health(now=True)
                self.emit(done)
        finally:
            self._make_safe()
            self.disconnect()

    def _next_job(self) -> Job[object] | None:
        # Time stands still for a rig in this process. A real one needs its heartbeat, and may be unplugged.
        in_real_time = self._simulated is None and self._given_port is None
        while in_real_time and (self._controller or self._source) and self._jobs.empty():
            try:
                if self._source is not None:
                    self._source.discard()
                if self._controller is not None:
                    self.device.poll()
                    self.device.take_samples()
                else:
                    self._pause()
            except RigError as error:
                _log.error("The link was lost while idle: %s", error.problem)
                self._link_error = error.message
                self.disconnect()
            self.report_health(now=bool(self._link_error))
        return self._jobs.get()

    def _do(self, job: Job[object]) -> Done:
        name = type(job).__name__
        _log.debug("%s begins", name)
        self._moved = False
        try:
            self.check()
            with self._awake(job):
                return Done(job.run(self))
        except ShakeTableError as error:
            _log.warning("%s ended: %s", name, error.problem)
            if self._moved and isinstance(error, InputError):  # which would say that nothing has moved
                return Done(error=RigError(error.problem, error.cure, error.file, error.place))
            return Done(error=error)
        except Exception as error:
            _log.exception("%s met a defect", name)
            failure = RuntimeError(f"in the bench: {type(error).__name__}: {error}")
            failure.add_note(traceback.format_exc())
            return Done(error=failure)
        finally:
            self._make_safe()

    def _awake(self, job: Job[object]) -> AbstractContextManager[object]:
        """Keeps the computer from sleeping: a busy port does not count as activity."""
        if self.fast or not job.keeps_awake:
            return nullcontext()
        from wakepy import keep

        return keep.running(on_fail="pass")

    def _note_move(self) -> None:
        self._moved = True

    def _make_safe(self) -> None:
        """However a job ends, the table does not go on moving. If it cannot hear this, it stops by itself."""
        if self._controller is not None and (self.device.status.state in IN_MOTION or self.stop is not None):
            with suppress(RigError):
                if self.device.silent_s < SILENCE_S:
                    self.controller.halt()


def _health_of(controller: Controller) -> Health:
    device = controller.device
    status = device.status
    link_ok = device.silent_s < SILENCE_S
    error = controller.fault() if link_ok else device.silence()
    return Health(
        link_ok=link_ok,
        state=State(status.state).name.lower() if status.state <= max(State) else "unknown",
        position_known=controller.position_known,
        position_steps=status.position,
        bad_frames=device.bad_frames,
        trouble="" if error is None else error.message,
    )
