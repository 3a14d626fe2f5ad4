"""The bench's own side: the open device, and the loop that does one job at a time."""

import queue
import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Generic, TypeVar

from shaketable.bench.process.messages import Done, Health, Stage, Stop, Stopped
from shaketable.core.errors import InputError, RigError, ShakeTableError
from shaketable.device.link.controller import Controller
from shaketable.device.link.device import Device
from shaketable.device.link.port import Port, ReadingPort, SimulatedPort, SimulatedSketchPort
from shaketable.device.link.serial_port import SerialPort
from shaketable.device.wire.codes import IN_MOTION, State
from shaketable.rig import Rig

SILENCE_S = 1.0  # a device reports 50 times a second
_HEALTH_S = 0.2
_DOZE_S = 0.015
_SLACK_S = 0.08
Result_co = TypeVar("Result_co", covariant=True)


class Job(ABC, Generic[Result_co]):
    """Work that is sent to the bench. It is pickled, so it holds plain data."""

    @abstractmethod
    def run(self, session: "Session") -> Result_co: ...


class Session:
    """``receive`` may be called from any thread. All else runs on the one that calls ``serve``."""

    def __init__(self, emit: Callable[[object], None], port: Port | None = None) -> None:
        self.emit = emit
        self.stop: Stop | None = None
        self.inbox: queue.SimpleQueue[object] = queue.SimpleQueue()  # what the user changes during a job
        self.fast = False
        self.watched = True  # someone draws the samples as they come
        self.last_run = 0
        self._given_port = port
        self._jobs: queue.SimpleQueue[Job[object] | None] = queue.SimpleQueue()
        self._controller: Controller | None = None
        self._sketch: ReadingPort | None = None
        self._simulated: Rig | None = None
        self._link_error = ""
        self._health, self._health_due = Health(), 0.0

    @property
    def controller(self) -> Controller:
        if self._controller is None and self._sketch is not None:
            raise InputError(
                "this rig's port is a sketch that prints text, which cannot drive a table.",
                "Use `shaketable listen`, or give the table's board as --port and the sketch as --sensor-port.",
            )
        if self._controller is None:
            raise RigError(self._link_error or "The table is not connected.")
        return self._controller

    @property
    def has_device(self) -> bool:
        return self._controller is not None

    @property
    def sketch(self) -> ReadingPort:
        if self._sketch is None:
            raise RigError(self._link_error or "No sketch is connected.", "Connect again with this rig.")
        return self._sketch

    @property
    def device(self) -> Device:
        return self.controller.device

    @property
    def simulator(self) -> SimulatedPort | None:
        """The simulated rig, if it runs in this process."""
        port = self._controller.device.port if self._controller else None
        return port if isinstance(port, SimulatedPort) else None

    def receive(self, message: object) -> None:
        """Take a message from the main process. None means that it has gone."""
        if isinstance(message, Stop):
            self.stop = self.stop or message
        elif isinstance(message, Job):
            self.stop, self.inbox = None, queue.SimpleQueue()
            self._jobs.put(message)
        elif message is None:
            self.stop = self.stop or Stop("interrupted")
            self._jobs.put(None)
        else:
            self.inbox.put(message)

    def connect(self, rig: Rig, port_name: str | None, sensor_port: str | None = None) -> None:
        """If the rig's sensors print text and only one port is given, that port is the sketch's."""
        self.disconnect()
        given = self._given_port
        self._simulated = rig if given is None and port_name is None else None
        self._link_error = ""
        try:
            if sensor_port is not None:
                self._sketch = SerialPort(sensor_port, [rig.sensors.baud])
            elif rig.sensors.kind == "text" and self._simulated is None:
                self._sketch = given or SerialPort(port_name or "", [rig.sensors.baud])
                return
            port = given or (SimulatedPort(rig) if port_name is None else SerialPort(port_name))
            self._controller = Controller(Device(port), self.check)
            if isinstance(port, SimulatedPort) and port.machine.sketch is not None:
                self._sketch = SimulatedSketchPort(port.machine.sketch, port)
            self.device.handshake(self.check)
            self.last_run = self.device.status.run
        except BaseException:
            self.disconnect()
            raise

    def prepare(self, rig: Rig) -> None:
        """Rebuild a simulated rig whose description has changed."""
        if self._simulated is not None and (rig != self._simulated or self._controller is None):
            self.connect(rig, None)

    def use(self, rig: Rig) -> Controller:
        self.prepare(rig)
        return self.controller

    def disconnect(self) -> None:
        for port in (self.device.port if self.has_device else None, self._sketch):
            if port is not None:
                port.close()
        self._controller = self._sketch = None

    def idle(self) -> None:
        """One turn of a wait that does not concern the device, which still needs its heartbeat."""
        self.check()
        if self._controller is not None:
            self.device.poll()

    def doze(self) -> None:
        """Between passes of a run. Waking costs more than the work, so only a run that is drawn takes every tick."""
        if not self.watched and self._sketch is None and isinstance(self.device.port, SerialPort):
            time.sleep(_DOZE_S)

    def check(self) -> None:
        """Called all through every wait."""
        self.report_health()
        if self.stop is not None:
            raise Stopped("Stopped.")

    def stage(self, name: str) -> None:
        self.emit(Stage(name))

    @contextmanager
    def real_time(self) -> Iterator[None]:
        """Make the simulated rig keep to the clock, unless it was asked to be fast. Homing it wastes nobody's time."""
        simulator = self.simulator
        if simulator is not None:
            simulator.paced, simulator.slack_s = not self.fast, 0.0 if self.watched else _SLACK_S
        try:
            yield
        finally:
            if simulator is not None:
                simulator.paced = False

    def report_health(self, now: bool = False) -> None:
        if not now and time.monotonic() < self._health_due:
            return
        self._health_due = time.monotonic() + _HEALTH_S
        health = Health(self._sketch is not None, trouble=self._link_error)
        if self._controller is not None:
            device, status, trouble = self.device, self.device.status, ""
            link_ok = device.silent_s < SILENCE_S
            try:
                self.controller.raise_any_fault()
            except RigError as error:
                trouble = str(error)
            state = State(status.state).name.lower() if status.state <= max(State) else "unknown"
            trouble = trouble if link_ok else str(device.silence())
            health = Health(link_ok, state, self.controller.position_known, status.position, device.bad_frames, trouble)
        if health != self._health:
            self._health = health
            self.emit(health)

    def serve(self) -> None:
        try:
            while (job := self._next_job()) is not None:
                done = self._do(job)
                self.report_health(now=True)
                self.emit(done)
        finally:
            self._make_safe()
            self.disconnect()

    def _next_job(self) -> Job[object] | None:
        # Time stands still for a rig in this process. A real one needs its heartbeat, and may be unplugged.
        in_real_time = self._simulated is None and self._given_port is None
        while in_real_time and (self._controller or self._sketch) and self._jobs.empty():
            try:
                if self._sketch is not None:
                    self._sketch.read()
                if self._controller is not None:
                    self.device.poll()
                    self.device.take_samples()
            except RigError as error:
                self._link_error = str(error)
                self.disconnect()
            self.report_health(now=bool(self._link_error))
        return self._jobs.get()

    def _do(self, job: Job[object]) -> Done:
        try:
            self.check()
            return Done(job.run(self))
        except ShakeTableError as error:
            return Done(error=error)
        except Exception as error:
            failure = RuntimeError(f"in the bench: {type(error).__name__}: {error}")
            failure.add_note(traceback.format_exc())
            return Done(error=failure)
        finally:
            self._make_safe()

    def _make_safe(self) -> None:
        """However a job ends, the table does not go on moving. If it cannot hear this, it stops by itself."""
        if self._controller is not None and (self.device.status.state in IN_MOTION or self.stop is not None):
            with suppress(RigError):
                if self.device.silent_s < SILENCE_S:
                    self.controller.halt()
