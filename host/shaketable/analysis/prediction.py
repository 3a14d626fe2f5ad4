"""A model's answer to what the table did in a stored run."""

from dataclasses import dataclass

import numpy as np

from shaketable.analysis.hybrid import is_hybrid, whole_system_of
from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.messages import Message
from shaketable.core.terms import RIG
from shaketable.model import model_of, respond_to_samples
from shaketable.rig import Rig
from shaketable.rig.spans import Span, differences, spans_between
from shaketable.runs import Run
from shearframe.response import Collapse


@dataclass(frozen=True, eq=False)
class PredictedSpans:
    """The model's response before any filter, as (samples, spans), and the motion of its table."""

    table_m_s2: Array
    top_m_s2: Array
    drift_m: Array
    yields: bool


def spans_in(run: Run, rig: Rig) -> tuple[Span, ...]:
    """The spans between a run's sensors in the building of ``rig``, which is refused if they may be elsewhere in it."""
    own = run.rig.building
    if not own.described and own.floors < rig.building.floors:
        raise InputError(
            f"this run was made with no model, so its floor {own.floors} may be the roof of {rig.name}, which has "
            f"{rig.building.floors} floors.",
            Message("Import or record it again with ", RIG, ", so that each sensor is on its own floor."),
            run.folder,
        )
    return spans_between(run.levels, rig.building)


def predicted_spans(run: Run, rig: Rig, table_m_s2: Array, spans: tuple[Span, ...]) -> PredictedSpans | Collapse | None:
    """Drive the rig's model with the table's measured acceleration. None if the rig has no model, or its collapse.

    Of a hybrid run, the prediction is that of the whole numerical system on the stored ground motion.
    """
    model = model_of(rig)
    if model is None:
        return None
    if is_hybrid(run):
        model, table_m_s2 = whole_system_of(run, rig)
    response, _ = respond_to_samples(model, table_m_s2, run.rate_hz, _forces_on(model.levels, run))
    if response.collapse:
        return response.collapse
    acceleration = response.level_acceleration_m_s2
    return PredictedSpans(
        table_m_s2=table_m_s2,
        top_m_s2=acceleration[:, [model.levels.index(span.upper) for span in spans]],
        drift_m=response.level_displacement_m @ differences(spans, model.levels),
        yields=response.slip_m is not None and bool(response.slip_m.any()),
    )


def _forces_on(levels: tuple[str, ...], run: Run) -> Array | None:
    """The forces stored with a run, as (samples, levels) for a model that may have other levels than the run's."""
    stored_n = run.motion.get("force_n")
    if stored_n is None:
        return None
    force_n = np.zeros((run.samples, len(levels)))
    for level, column in zip(run.rig.building.levels, stored_n[: run.samples].T, strict=True):
        if level in levels:
            force_n[: len(column), levels.index(level)] = column
    return force_n
