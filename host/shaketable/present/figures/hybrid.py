"""The picture of a hybrid test: the ground, the table against the virtual part, and what feedback changed."""

import numpy as np

from shaketable.analysis.comparison import Comparison
from shaketable.core.units import G_M_S2
from shaketable.present.figures.saving import picture
from shaketable.present.figures.style import heading, legend_above, line_style, panels
from shaketable.present.values import Picture

_CAPTION = (
    "The table was to follow the top of the virtual part, which the ground and the building's measured base shear move."
)
_NO_FEEDBACK = (
    " With no feedback it would have played the model's motion instead; that drift is worked out from this run, for "
    "a linear building."
)


def hybrid_picture(comparison: Comparison) -> Picture | None:
    """None unless the run is a hybrid one."""
    scores = comparison.hybrid
    if scores is None:
        return None
    time_s = comparison.time_s
    figure, grid = panels(2 if scores.no_feedback_m is None else 3, 1.3, sharex=True)
    ground, tracking, *rest = grid[::-1, 0]
    ground.plot(time_s, scores.ground_m_s2 / G_M_S2, color="0.25", linewidth=0.6)
    ground.set(xlabel="Time, s", ylabel="g", xlim=(0, time_s[-1]))
    heading(ground, "Ground, under the virtual part")
    tracking.plot(time_s, 1000 * scores.table_m, label="table, measured", **line_style(0))
    tracking.plot(time_s, 1000 * scores.interface_m, label="virtual top", **line_style(2))
    tracking.set_ylabel("mm")
    heading(tracking, "Tracking")
    legend_above(tracking)
    if scores.no_feedback_m is None:
        return picture(figure, _CAPTION)

    largest = int(np.argmax([drift.measured_peak_m for drift in comparison.drifts]))
    drift = comparison.drifts[largest]
    rest[0].plot(time_s, 1000 * drift.measured_m, label="measured", **line_style(0))
    rest[0].plot(time_s, 1000 * scores.no_feedback_m[:, largest], label="with no feedback", **line_style(3, 0.9))
    rest[0].set_ylabel("mm")
    heading(rest[0], f"Drift of {drift.span.name.lower()}")
    legend_above(rest[0])
    return picture(figure, _CAPTION + _NO_FEEDBACK)
