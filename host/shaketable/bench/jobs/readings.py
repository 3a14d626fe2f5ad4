"""The job that shows what each sensor feels. It moves nothing and stores nothing."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shaketable.bench.jobs.listen import undriven_feed
from shaketable.bench.jobs.recorder import Label
from shaketable.bench.process.messages import SensorReadings
from shaketable.bench.process.session import Job, Session
from shaketable.bench.sources.base import Feed
from shaketable.core.errors import Stopped
from shaketable.core.units import G_M_S2
from shaketable.rig import Rig

_EVERY_S = 0.2


@dataclass(frozen=True)
class ReadSensors(Job[None]):
    """Emit `SensorReadings` until stopped, or for ``seconds``. A simulated hand pushes a simulated rig."""

    rig: Rig
    seconds: float

    def run(self, session: Session) -> None:
        with suppress(Stopped), undriven_feed(session, self.rig, Label(), 0) as feed:
            self._read(session, feed)

    def _read(self, session: Session, feed: Feed) -> None:
        session.stage("Reading the sensors")
        manifest = feed.manifest
        scales_g = (manifest.scales_m_s2 / G_M_S2).tolist()
        for _ in range(round(self.seconds / _EVERY_S)):
            records = feed.take()
            while len(records) < max(2, _EVERY_S * manifest.rate_hz):
                session.check()
                records = np.concatenate([records, feed.poll()])
            session.emit(_readings(records, manifest.levels, scales_g))


def _readings(records: NDArray[np.void], levels: tuple[str, ...], scales_g: list[float]) -> SensorReadings:
    means = []
    swings = []
    for i, scale_g in enumerate(scales_g):
        values_g = scale_g * records["values"][records["missing"] >> i & 1 == 0, i]
        means.append(float(values_g.mean()) if len(values_g) else np.nan)
        swings.append(float(np.ptp(values_g) / 2) if len(values_g) else np.nan)
    return SensorReadings(levels, tuple(means), tuple(swings))
