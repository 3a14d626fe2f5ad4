"""The shakes that tuned a drive, and what they gained."""

from shaketable.present.values import Cell, Reading, ResultTable, Verdict
from shaketable.workflows.tune import TuneResult


def tuning_table(result: TuneResult, rig_name: str) -> ResultTable:
    """How closely the table followed its target in each shake."""
    rows: list[list[Cell]] = [
        [f"{number} {shake['role']}", Reading(shake["table_nrmse"], ".3f"), shake["run_dir"]]
        for number, shake in enumerate(result.summary()["shakes"], 1)
    ]
    title = f"Tuning on {rig_name}: {result.source}, {result.outcome}"
    return ResultTable(("Shake", "Table's nrmse", "Run"), rows, title)


def tuning_verdict(result: TuneResult) -> Verdict:
    """Whether there is a tuned drive: "none", "no better" or "better"."""
    if not result.motion:
        return Verdict("none")
    if result.tuning.best is result.tuning.untuned:
        return Verdict("no better", "No correction did better than the untuned drive, so that is the one saved.")
    return Verdict(
        "better", f"The table's nrmse fell from {result.untuned_table_nrmse:.3f} to {result.table_nrmse:.3f}."
    )
