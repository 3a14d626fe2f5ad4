"""A sine that the teacher turns while it runs."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.tracing import aligned_acceleration
from shaketable.bench.jobs.live_sine import PlayLiveSine, SineDemand
from shaketable.bench.jobs.recorder import Label
from shaketable.core.levels import DAMPER
from shaketable.core.offload import heavy
from shaketable.model import model_of
from shaketable.rig import Rig
from shaketable.runs import Manifest, Run
from shaketable.runs.manifest import RecordedMotion
from shaketable.workflows.connection import Connection
from shearframe.measure.peaks import peaks
from shearframe.measure.spectra import Segment, welch


def live_sine(connection: Connection, *, frequency_hz: float, amplitude_g: float) -> Run:
    """Play and record a sine until it ends. Another thread steers it with ``connection.send(SineDemand(...))``."""
    rig = connection.rig
    first = SineDemand(frequency_hz, amplitude_g)
    seed = connection.fresh_seed()
    label = Label(motion=RecordedMotion(name="live sine", recipe={"kind": "live sine"}))

    def work(folder: Path) -> Manifest:
        return connection.drive(lambda centred: PlayLiveSine(rig, folder, {}, label, seed, centred, first))

    return connection.record(None, "live sine", work)


@heavy
def measured_modes(comparison: Comparison) -> dict[int, float]:
    """The natural frequencies in Hz that a run showed, by the mode's place from 0.

    A higher mode is known by how often its shape changes sign, which takes a sensor on every level.
    """
    run = comparison.run
    if comparison.structure is None or math.isnan(comparison.structure.frequency_hz):
        return {}
    found = {}
    if run.levels == run.rig.building.sensor_levels:
        for peak in peaks(welch([Segment(aligned_acceleration(run), 1 / run.rate_hz)])):
            found[int(np.count_nonzero(np.diff(peak.shape > 0)))] = peak.frequency_hz
    if DAMPER in run.rig.building.levels:  # it splits the first mode into two, which may show as one between them
        return found if {0, 1} <= found.keys() else {mode: hz for mode, hz in found.items() if mode > 1}
    return found | {0: comparison.structure.frequency_hz}


def playable_modes(rig: Rig, measured_hz: Mapping[int, float]) -> list[float]:
    """The frequency in Hz of each mode, from the first: as measured, or else the model's.

    It is NaN for one that is not known, or outside the table's band.
    """
    model = model_of(rig)
    known_hz = dict(enumerate([] if model is None else model.modes.frequencies_hz.tolist())) | dict(measured_hz)
    modes_hz = [known_hz.get(mode, math.nan) for mode in range(max(known_hz, default=-1) + 1)]
    low_hz, high_hz = rig.table.band_hz
    return [each if low_hz <= each <= high_hz else math.nan for each in modes_hz]
