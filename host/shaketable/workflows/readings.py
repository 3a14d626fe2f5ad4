"""Watching what each sensor feels, to see that it works and where it is."""

from collections.abc import Callable
from typing import TypeVar

from shaketable.bench.jobs.phone_traces import WatchPhones
from shaketable.bench.jobs.readings import ReadSensors
from shaketable.bench.process.messages import JobEvent, PhoneTraces, SensorReadings
from shaketable.bench.process.session import Job
from shaketable.workflows.connection import Connection

LONGEST_S = 300.0
Shown = TypeVar("Shown")


def watch_sensors(connection: Connection, show: Callable[[SensorReadings], object], seconds: float = LONGEST_S) -> None:
    """Call ``show`` five times a second, until ``connection.stop()`` or for ``seconds``. Nothing is driven."""
    _watch(connection, ReadSensors(connection.rig, seconds), SensorReadings, show)


def watch_phones(connection: Connection, show: Callable[[PhoneTraces], object], seconds: float = LONGEST_S) -> None:
    """The same for a connection to phones, with each one's last seconds."""
    _watch(connection, WatchPhones(connection.rig, seconds), PhoneTraces, show)


def _watch(connection: Connection, job: Job[None], kind: type[Shown], show: Callable[[Shown], object]) -> None:
    def follow(event: JobEvent) -> None:
        if isinstance(event, kind):
            show(event)
        else:
            connection.on_event(event)

    connection.call(job, on_event=follow)
