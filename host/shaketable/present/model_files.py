"""Files of the model's results: a picture or a table, by extension; and the state-space matrices."""

import itertools
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from shaketable.core.errors import InputError
from shaketable.core.files import check_target, writing
from shaketable.core.formats import write_number_csv
from shaketable.present.charts import Chart
from shaketable.rig import Rig
from shaketable.workflows.predict import Prediction
from shearframe import Modes, Spectrum, Swing, state_space
from shearframe.statespace import signal_names

Columns = Mapping[str, Any]
PICTURE_ENDINGS = (".png", ".pdf", ".svg")
RESULT_ENDINGS = (*PICTURE_ENDINGS, ".csv")
MATRIX_ENDINGS = (".npz", ".mat", ".json")


def check_ending(path: Path, endings: Sequence[str], overwrite: bool) -> None:
    """Refuse a file of another kind, or one that may not be written, before any long work."""
    if path.suffix.lower() not in endings:
        *others, last = endings
        choices = f"{', '.join(others)} or {last}" if others else last
        raise InputError("this kind of file cannot be written here.", f"End the name with {choices}.", path)
    check_target(path, overwrite)


def unused_picture(stem: str) -> Path:
    """``stem.png`` in the current folder, numbered if that is taken."""
    names = itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2)))
    return next(path for name in names if not (path := Path(f"{name}.png")).exists())


def save_result(path: Path, columns: Columns, draw: Callable[[], Chart], overwrite: bool = False) -> None:
    """Write the numbers if the name ends in .csv, and else the chart that ``draw`` gives."""
    check_ending(path, RESULT_ENDINGS, overwrite)
    if path.suffix.lower() in PICTURE_ENDINGS:
        from shaketable.present.figures.drawing import save_chart

        save_chart(draw(), path, overwrite)
        return
    with writing(path, overwrite) as scratch:
        write_number_csv(scratch, columns, zip(*columns.values(), strict=True), "model")


def prediction_columns(prediction: Prediction) -> Columns:
    response = prediction.response
    levels = prediction.frame.levels
    columns = {"time_s": response.time_s, "table_m_s2": prediction.table_m_s2}
    columns |= {f"{level}_m_s2": response.level_acceleration_m_s2[:, i] for i, level in enumerate(levels)}
    columns |= {f"{level}_displacement_m": response.level_displacement_m[:, i] for i, level in enumerate(levels)}
    per_floor = {"drift{}_m": response.drift_m, "shear{}_n": response.shear_n, "force{}_n": prediction.force_n}
    for name, history in per_floor.items():
        if history is not None:
            columns |= {name.format(i + 1): column for i, column in enumerate(history.T)}
    parts = {"bearing_travel_m": response.bearing_travel_m, "damper_stroke_m": response.damper_stroke_m}
    return columns | {name: history for name, history in parts.items() if history is not None}


def modes_columns(found: Modes) -> Columns:
    return {
        "mode": np.arange(1, len(found.levels) + 1),
        "frequency_hz": found.frequencies_hz,
        "damping_ratio": found.damping_ratios,
        "participation": found.participation,
        "effective_mass_kg": found.effective_mass_kg,
    } | dict(zip(found.levels, found.shapes.T, strict=True))


def spectrum_columns(curve: Spectrum) -> dict[str, Any]:
    return {"period_s": curve.periods_s, "psa_g": curve.psa_g, "psv_m_s": curve.psv_m_s, "sd_m": curve.sd_m}


def swing_columns(swing: Swing) -> Columns:
    return {name: value for name, value in vars(swing).items() if isinstance(value, np.ndarray)}


def state_space_data(rig: Rig) -> dict[str, Any]:
    frame = rig.building.frame()
    matrices = {name: matrix.tolist() for name, matrix in state_space(frame)._asdict().items()}
    return {"source": "model", "rig": rig.name, **matrices, **signal_names(frame)}


def save_state_space(rig: Rig, path: Path, overwrite: bool = False) -> None:
    check_ending(path, MATRIX_ENDINGS, overwrite)
    data = state_space_data(rig)
    with writing(path, overwrite) as scratch, scratch.open("wb") as file:
        if path.suffix.lower() == ".json":
            file.write(json.dumps(data).encode("utf-8"))
        elif path.suffix.lower() == ".npz":
            np.savez(file, **data)
        else:
            from scipy.io import savemat

            # Arrays of objects become cell arrays, which MATLAB's ss takes as names.
            savemat(file, data | {key: np.array(data[key], dtype=object) for key in ("states", "inputs", "outputs")})
