"""Describes the public interface as plain data.

At a release, run this file with that release's Python, in an empty folder, and keep what it prints as
tests/fixtures/released/COMMIT.json. Never edit such a file.
"""

import contextlib
import inspect
import io
import json
import shlex
import shutil
from pathlib import Path
from unittest import mock

import numpy as np
import typer
from serial.tools.list_ports_common import ListPortInfo

import shaketable
import shearframe
from shaketable.cli.app import build_app, main
from shaketable.lessons.description import Lesson
from shaketable.rig import Rig

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1"

# In order: later ones use what earlier ones wrote. `gui` and `sim` print no JSON, and `flash` needs a board.
COMMANDS = (
    "run noise --duration 12 --fast --out first",
    "run pulse --rig isolated-3 --fast --out raft",
    "compare raft",
    "run pulse --rig damper-3 --fast --out damper",
    "run pulse --fast --fault stop-button@1.5 --out stopped",
    "repeat raft --fast",
    "listen --seconds 4 --fast",
    "import log.csv --unit m/s2",
    "export first first.csv",
    "report raft --out report.html",
    "calibrate first",
    "pluck --fast --seconds 10",
    "changes first first",
    "tune pulse --rig soft-belt --shakes 3 --fast --out tuned.npz",
    "lesson",
    "lesson lesson.toml --fast --prediction 2 --out handed-in/a.html",
    "lesson lesson.toml --copy copy.toml",
    "collect handed-in --out marks.csv",
    "answer-key lesson.toml --phrase oak --groups 1 --out key.html",
    "motion quake",
    "motion sine --out sine.gcode --rig printer --pga 0.02",
    "predict pulse --rig damper-3",
    "predict pulse --rig isolated-3",
    "modes",
    "spectrum pulse",
    "state-space",
    "motor --rig motor-3 --model-only --duration 4",
    "motor --rig motor-3 --fast --duration 4",
    "wind --duration 4",
    "pendulum --forcing sine",
    "verify",
    "ports",
    "doctor --yes",
    "hybrid pulse --pga 0.1 --duration 2 --rig soil-3 --fast",
    "contest contest --fast",
)


def parameters(function):
    return [
        {
            "name": each.name,
            "kind": each.kind.name,
            "default": None if each.default is each.empty else repr(each.default),
        }
        for each in inspect.signature(function).parameters.values()
    ]


def signatures():
    """Every public name, with its parameters if it takes any."""
    found = {}
    for package in (shaketable, shearframe):
        for name in package.__all__:
            found[f"{package.__name__}.{name}"] = None
            with contextlib.suppress(TypeError, ValueError):
                found[f"{package.__name__}.{name}"] = parameters(getattr(package, name))
    found["shearframe.Stepper.advance"] = parameters(shearframe.Stepper.advance)
    return found


def commands():
    """Each command's arguments by position, and its options by flag."""
    found = {}
    for name, command in typer.main.get_command(build_app()).commands.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        options = [each for each in command.params if each.param_type_name == "option"]
        found[name] = {f"argument {i + 1}": _usage(each) for i, each in enumerate(arguments)}
        found[name] |= {flag: _usage(each) for each in options for flag in (*each.opts, *each.secondary_opts)}
    return found


def _usage(parameter):
    return {
        "required": parameter.required,
        "takes_value": not getattr(parameter, "is_flag", False),
        "many": parameter.multiple or parameter.nargs != 1,
    }


def file_keys():
    """The keys of rig and lesson files, as paths."""
    found = {}
    for name, model in {"rig": Rig, "lesson": Lesson}.items():
        schema = model.model_json_schema()
        found[name] = sorted(set(_schema_keys(schema, schema["$defs"])))
    return found


def _schema_keys(schema, definitions, prefix=""):
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rsplit("/", 1)[1]]
    for key, inner in schema.get("properties", {}).items():
        yield prefix + key
        yield from _schema_keys(inner, definitions, f"{prefix}{key}.")
    for inner in (*schema.get("anyOf", ()), schema.get("items")):
        if isinstance(inner, dict):
            yield from _schema_keys(inner, definitions, prefix)


def json_keys(lines):
    """Run each command line here, and give the paths of the keys that it prints."""
    shutil.copy(FORMAT_1 / "lesson.toml", "lesson.toml")
    shutil.copytree(FORMAT_1.with_name("contest1"), "contest")
    stored = shaketable.open_run(FORMAT_1 / "run")
    header = ",".join(["time", *stored.levels])
    np.savetxt("log.csv", np.c_[stored.time_s, stored.acceleration_m_s2], delimiter=",", header=header, comments="")
    found = {}
    for line in lines:
        with contextlib.redirect_stdout(io.StringIO()) as printed, undrawn(), _one_port():
            main([*shlex.split(line), "--json"])
        assert printed.getvalue(), f"{line} printed nothing"
        found[line] = sorted(set(_keys(json.loads(printed.getvalue()))))
    return found


def undrawn():
    """Figures are saved empty, since drawing them takes most of a command's time."""
    return mock.patch("matplotlib.figure.Figure.draw", lambda figure, renderer: None)


def _one_port():
    listed = [ListPortInfo("COM99", skip_link_detection=True)]
    return mock.patch("serial.tools.list_ports.comports", return_value=listed)


def _keys(value, prefix=""):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield prefix + key
            yield from _keys(inner, f"{prefix}{key}.")
    elif isinstance(value, list):
        for inner in value:
            yield from _keys(inner, prefix)


if __name__ == "__main__":
    release = {
        "signatures": signatures(),
        "commands": commands(),
        "file_keys": file_keys(),
        "json_keys": json_keys(COMMANDS),
    }
    print(json.dumps(release, indent=1))
