"""A classroom shake table: drive it, measure the building, and compare with a model.

The names in ``__all__`` are the public interface; see docs/commands.md. They load on first use, and none loads Qt.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from shaketable.core.errors import InputError, RigError, ShakeTableError

if TYPE_CHECKING:
    from shaketable.analysis.comparison import Comparison, compare
    from shaketable.contests.judging import contest
    from shaketable.lessons.engine import lesson
    from shaketable.motion import Motion, make_motion
    from shaketable.motion.writers import write_motion
    from shaketable.present.export import export
    from shaketable.present.html.run_report import write_report
    from shaketable.rig import Rig, load_rig
    from shaketable.runs import Run, open_run
    from shaketable.runs.calibration import Calibration
    from shaketable.workflows.calibrate import calibrate
    from shaketable.workflows.changes import what_changed
    from shaketable.workflows.connection import Connection
    from shaketable.workflows.hybrid import hybrid
    from shaketable.workflows.importing import import_logs
    from shaketable.workflows.listen import listen
    from shaketable.workflows.pluck import pluck
    from shaketable.workflows.predict import predict
    from shaketable.workflows.shake import repeat, shake
    from shaketable.workflows.tune import tune

__version__ = "0.2.0"
__all__ = [
    "Calibration",
    "Comparison",
    "Connection",
    "InputError",
    "Motion",
    "Rig",
    "RigError",
    "Run",
    "ShakeTableError",
    "calibrate",
    "compare",
    "contest",
    "export",
    "hybrid",
    "import_logs",
    "lesson",
    "listen",
    "load_rig",
    "make_motion",
    "open_run",
    "pluck",
    "predict",
    "repeat",
    "shake",
    "tune",
    "what_changed",
    "write_motion",
    "write_report",
]

_HOMES = {
    "Calibration": "runs.calibration",
    "Comparison": "analysis.comparison",
    "Connection": "workflows.connection",
    "Motion": "motion",
    "Rig": "rig",
    "Run": "runs",
    "calibrate": "workflows.calibrate",
    "compare": "analysis.comparison",
    "contest": "contests.judging",
    "export": "present.export",
    "hybrid": "workflows.hybrid",
    "import_logs": "workflows.importing",
    "lesson": "lessons.engine",
    "listen": "workflows.listen",
    "load_rig": "rig",
    "make_motion": "motion",
    "open_run": "runs",
    "pluck": "workflows.pluck",
    "predict": "workflows.predict",
    "repeat": "workflows.shake",
    "shake": "workflows.shake",
    "tune": "workflows.tune",
    "what_changed": "workflows.changes",
    "write_motion": "motion.writers",
    "write_report": "present.html.run_report",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'shaketable' has no attribute {name!r}")
    return getattr(import_module(f"shaketable.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
