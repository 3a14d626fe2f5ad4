"""The shakes that tuned a drive, and what they gained."""

from shaketable.present.values import Cell, Reading, ResultTable, Sheet, Verdict
from shaketable.workflows.tune import TuneResult


def tuning_sheet(result: TuneResult) -> Sheet:
    """How closely the table followed its target in each shake, and why tuning ended."""
    shakes = zip(result.tuning.shakes, result.comparisons, strict=True)
    rows: list[list[Cell]] = [
        [f"{number} {shake.role}", Reading(shake.table_nrmse, ".3f"), str(comparison.run.folder)]
        for number, (shake, comparison) in enumerate(shakes, 1)
    ]
    tables = []
    if rows:
        title = f"Tuning on {result.comparisons[0].rig.name}: {result.source}, {result.outcome}"
        tables.append(ResultTable(("Shake", "Table's nrmse", "Run"), rows, title))
    return Sheet(tables, [result.reason, tuning_verdict(result).text], result.warnings)


def tuning_verdict(result: TuneResult) -> Verdict:
    """Whether there is a tuned drive: "none", "no better" or "better"."""
    if not result.motion:
        return Verdict("none")
    if result.tuning.best is result.tuning.untuned:
        return Verdict("no better", "No correction did better than the untuned drive, so that is the one saved.")
    return Verdict(
        "better", f"The table's nrmse fell from {result.untuned_table_nrmse:.3f} to {result.table_nrmse:.3f}."
    )
