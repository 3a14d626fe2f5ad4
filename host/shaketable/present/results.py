"""Which of the tables and charts belong to each result that a script can get."""

from dataclasses import replace
from functools import partial
from typing import Any

from shaketable.analysis.comparison import Comparison, compare
from shaketable.core.units import DISCLAIMER
from shaketable.model import required_model
from shaketable.motion import Motion, plan_motion
from shaketable.present.calibration import calibration_sheet, changes_sheet, pluck_sheet
from shaketable.present.charts import Chart
from shaketable.present.figures.calibration import (
    amplitude_chart,
    calibration_chart,
    changes_chart,
    fitted_run_chart,
    pluck_chart,
    shapes_chart,
)
from shaketable.present.figures.hysteresis import energy_chart, loops_chart, measured_loops_chart, predicted_loops
from shaketable.present.figures.mechanics import modes_chart, motion_chart, plan_chart, prediction_chart, spectrum_chart
from shaketable.present.figures.run import (
    FEWEST_SAMPLES,
    fidelity_chart,
    hybrid_chart,
    overlay_chart,
    spectra_chart,
    table_chart,
)
from shaketable.present.model import modes_data, prediction_results
from shaketable.present.motion import motion_data, motion_sheet
from shaketable.present.report_tables import rig_sheet
from shaketable.present.run import comparison_data, comparison_sheet
from shaketable.present.tuning import tuning_sheet
from shaketable.present.values import Sheet
from shaketable.present.view import Charts, View
from shaketable.present.view import view_of as view_of
from shaketable.rig import Rig, RigLike, load_rig
from shaketable.runs import Run
from shaketable.runs.calibration import Calibration
from shaketable.workflows.changes import Changes
from shaketable.workflows.importing import Imported
from shaketable.workflows.pluck import Pluck
from shaketable.workflows.predict import Prediction, absorbs
from shaketable.workflows.spectrum import motion_spectrum
from shaketable.workflows.tune import TuneResult


@view_of.register
def _comparison(comparison: Comparison) -> View:
    makers = {
        "drift": overlay_chart,
        "table": table_chart,
        "spectra": spectra_chart,
        "loops": measured_loops_chart,
        "hybrid": hybrid_chart,
    }

    def chart(name: str) -> Chart | None:
        comparison.run.require_lengths()
        return makers[name](comparison) if comparison.run.samples >= FEWEST_SAMPLES else None

    charts = {name: partial(chart, name) for name in makers}
    return View(partial(comparison_data, comparison), partial(comparison_sheet, comparison), charts)


@view_of.register
def _run(run: Run) -> View:
    return view_of(compare(run))


@view_of.register
def _imported(imported: Imported) -> View:
    of_run = view_of(imported.run)

    def data() -> dict[str, Any]:
        return {**of_run.data(), "assumptions": imported.assumptions}

    def sheet() -> Sheet:
        shown = of_run.sheet()
        return replace(shown, notes=[*shown.notes, *("Assumed: " + each for each in imported.assumptions)])

    return View(data, sheet, of_run.charts)


@view_of.register
def _calibration(calibration: Calibration) -> View:
    charts: Charts = {
        "fit": partial(calibration_chart, calibration),
        "before-after": partial(fitted_run_chart, calibration, calibration.run_dir),
        "shapes": partial(shapes_chart, calibration),
        "amplitude": partial(amplitude_chart, calibration),
    }
    return View(calibration.summary, partial(calibration_sheet, calibration), charts)


@view_of.register
def _pluck(pluck: Pluck) -> View:
    return View(pluck.summary, partial(pluck_sheet, pluck), {"decay": partial(pluck_chart, pluck)})


@view_of.register
def _changes(changes: Changes) -> View:
    return View(changes.summary, partial(changes_sheet, changes), {"changes": partial(changes_chart, changes)})


@view_of.register
def _tuning(result: TuneResult) -> View:
    shakes = dict(zip(result.tuning.shakes, result.comparisons, strict=True))
    named = {"tuned": result.tuning.best, "untuned": result.tuning.untuned}
    charts = {name: partial(fidelity_chart, shakes[shake]) for name, shake in named.items() if shake}
    return View(result.summary, partial(tuning_sheet, result), charts)


@view_of.register
def _prediction(prediction: Prediction) -> View:
    def sheet() -> Sheet:
        peaks = prediction_results(prediction)
        return replace(peaks, notes=[*peaks.notes, DISCLAIMER])

    charts: Charts = {
        "drift": partial(prediction_chart, prediction),
        "loops": lambda: loops_chart(predicted_loops(prediction), "model") if absorbs(prediction.frame) else None,
        "energy": partial(energy_chart, prediction),
    }
    return View(prediction.summary, sheet, charts)


@view_of.register(Motion)
def _motion(motion: Motion, rig: RigLike | None = None) -> View:
    def history() -> Chart:
        return motion_chart(motion) if rig is None else plan_chart(plan_motion(motion, load_rig(rig)))

    def spectrum() -> Chart:
        described = load_rig(rig)
        played = motion if rig is None else plan_motion(motion, described).as_played
        return spectrum_chart(motion_spectrum(played, described))

    def data() -> dict[str, Any]:
        described = load_rig(rig)
        return motion_data(motion, described, plan_motion(motion, described))

    return View(data, partial(motion_sheet, motion), {"motion": history, "spectrum": spectrum})


@view_of.register
def _rig(rig: Rig) -> View:
    charts = {"modes": lambda: modes_chart(required_model(rig.building).modes, rig.name)}
    return View(partial(modes_data, rig), partial(rig_sheet, rig), charts)
