"""A run's traces, as the pupils' page draws them. Lengths are whole micrometres, which are short in JSON."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from shaketable.analysis.run_traces import RunTraces
from shaketable.classroom.messages import Sight
from shaketable.core.arrays import Array
from shaketable.present.plain import run_title, sway_headline

_RATE_HZ = 100  # at least, where the run has it: more than a phone's frames a second
_PAGE_S = 60  # the most of a run that is sent at once
_POSED_S = 1  # the building is drawn in the present, so earlier samples need no pose


class Watching:
    """Follows one run, or none. With ``figures`` false it gives no peak: the class is to read that from a plot."""

    def __init__(self, traces: RunTraces | None, figures: bool = True) -> None:
        self._traces = traces
        self._figures = figures
        self._begun = False
        self._next = 0

    def sights(self) -> Iterator[Sight]:
        """What is new since the last call. Any thread may ask, since rows are written before they are counted.

        Rows that a live run works out again are not sent again, which would fill the Wi-Fi: the stored run follows.
        """
        traces = self._traces
        fresh = not self._begun
        self._begun = True
        if fresh:
            yield Sight("scene", _packed(traces and _scene(traces)))
        if traces is None:
            return
        stride = _stride(traces)
        if fresh:
            self._next = max(0, traces.count - round(_PAGE_S * traces.rate_hz)) // stride * stride
        if rows := range(self._next, traces.count, stride):
            self._next = rows[-1] + stride
            headline = sway_headline(traces, None if traces.comparison else rows[-1])
            samples = {**_samples(traces, rows), "headline": asdict(headline) if self._figures else None}
            yield Sight("samples", _packed(samples))


def _stride(traces: RunTraces) -> int:
    return max(1, int(traces.rate_hz // _RATE_HZ))


def _scene(traces: RunTraces) -> dict[str, Any]:
    building = traces.rig.building
    return {
        "title": run_title(traces),
        "live": traces.comparison is None,
        "levels": building.levels,
        "heights": building.heights_m,
        "rate": traces.rate_hz / _stride(traces),
        "seconds": min(traces.expected / traces.rate_hz, _PAGE_S) if traces.expected else None,
    }


def _samples(traces: RunTraces, rows: range) -> dict[str, Any]:
    kinds = 2 if traces.has_model else 1
    posed = rows[-round(_POSED_S * traces.rate_hz / rows.step) :]
    poses = [[pose.displacement_m for pose in traces.poses(row)[:kinds]] for row in posed]
    return {
        "start": rows.start // rows.step,
        "roof": [_micrometres(sway_m[rows]) for sway_m in traces.roof_sway_m()[:kinds]],
        "table": _micrometres(traces.table_m[posed]),
        "poses": _micrometres(np.array(poses)),
        "reach": _micrometres(np.array(traces.sway_m)),
    }


def _micrometres(lengths_m: Array) -> Any:
    return np.rint(1e6 * np.nan_to_num(lengths_m, posinf=0, neginf=0)).astype(np.int64).tolist()


def _packed(data: object) -> str:
    return json.dumps(data, separators=(",", ":"))
