"""Watching what each sensor feels, to see that it works and where it is."""

from collections.abc import Callable

from shaketable.bench.jobs.readings import ReadSensors
from shaketable.bench.process.messages import JobEvent, SensorReadings
from shaketable.workflows.connection import Connection

LONGEST_S = 300.0


def watch_sensors(connection: Connection, show: Callable[[SensorReadings], object], seconds: float = LONGEST_S) -> None:
    """Call ``show`` five times a second, until ``connection.stop()`` or for ``seconds``. Nothing is driven."""
    others = connection.on_event

    def follow(event: JobEvent) -> None:
        if isinstance(event, SensorReadings):
            show(event)
        else:
            others(event)

    connection.on_event = follow
    try:
        connection.call(ReadSensors(connection.rig, seconds))
    finally:
        connection.on_event = others
