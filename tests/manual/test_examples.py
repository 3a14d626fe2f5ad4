"""Runs every example in the manual, page by page in an empty folder. CI does this after the other tests.

Blocks fenced as sh or python run as they stand. One fenced as console needs a board, a display, a user's own file or
much time, so it gets stand-ins: the simulator or emulator, Qt's offscreen display, and files written here.
"""

import math
import shutil
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import typer
from PySide6.QtCore import QTimer

from shaketable import make_motion, shake
from shaketable.cli.app import build_app
from shaketable.rig import load_rig, save_rig
from shaketable.ui.app import launch
from shaketable.ui.app.settings import Settings
from shaketable.workflows.filming import film_run
from support import logs, records
from support.emulator import emulated, on_pty
from support.manual import PAGES, blocks, commands
from support.phones import IPhone, Tower
from support.rigs import shaken

COMMANDS = typer.main.get_command(build_app()).commands
TIMES_S = np.arange(0, 23, 0.01)
LOGS = {"table": 0, "floor1": 1, "floor2": 2, "floor3": 3, "roof": 3}


def supply(name):
    """Make the file that an example takes to be there."""
    path = Path(name)
    if name in ("my-rig.toml", "my-frame.toml"):
        save_rig(load_rig(), path)
    elif name in ("RUN", "BEFORE", "AFTER", "trial1", "trial2", "runs/my-run"):
        shaken(motion="noise", out=path, seed=len(list(Path().iterdir())))
    elif name == "handed-in":
        path.mkdir()
        for i, handout in enumerate(Path("runs").rglob("*.html")):
            shutil.copy(handout, path / f"{i}.html")
    elif path.stem in LOGS and path.suffix:
        records.saved(logs.phyphox(TIMES_S, logs.building()(TIMES_S)[:, LOGS[path.stem]]), name)
    elif name == "all-levels.csv":
        columns = logs.building()(TIMES_S).T / records.G
        records.saved(logs.csv("time,table,floor1,floor2,floor3", TIMES_S, *columns), name)
    elif name == "tower.mp4":
        film_run(shake(make_motion("quake", duration_s=8), out="to-film", fast=True).run, path, overwrite=True)
    elif name == "tracker.csv":
        table_m = 0.01 * np.sin(9 * TIMES_S) * np.sin(np.pi * TIMES_S / 23) ** 2
        records.saved(logs.csv("t,x,x", TIMES_S, table_m, 1.5 * table_m), name)
    elif path.suffix == ".AT2":
        records.saved(records.peer(records.shaking()), name)
    elif name == "numbers.txt":
        np.savetxt(path, records.shaking() / records.G)


def with_stand_ins(name, arguments, stack):
    kept = []
    tower = Tower() if "--phone" in arguments else None
    for flag, word in zip(["", *arguments], arguments, strict=False):
        if flag not in ("--out", "--save") and not Path(word).exists():
            for part in word.split(","):
                supply(part)
        if flag == "--phone":
            level = word.partition("=")[0]
            kept.append(f"{level}={stack.enter_context(IPhone(tower.feels(level))).address}")
            tower.begin(after_s=3)
        elif not {flag, word} & {"--port", "--sensor-port"}:
            kept.append(word)
    if name == "flash":
        board = emulated(bootloader="optiboot", firmware=None)
        kept += ["--port", stack.enter_context(on_pty(board, patience_s=math.inf)).name]
    elif name == "class":  # which serves until Ctrl-C
        for waits in ("_narrate", "_Keys"):
            stack.enter_context(mock.patch(f"shaketable.cli.classroom.{waits}"))
    elif name == "gui":
        stack.enter_context(mock.patch.object(launch, "Settings", lambda: Settings(Path("window.ini"))))
        QTimer.singleShot(500, launch.application().closeAllWindows)
    elif (
        kept
        and not {"--model-only", "--phone"} & {*kept}
        and any("--fast" in option.opts for option in COMMANDS[name].params)
    ):
        kept += ["--fast"] * (name != "calibrate" or "--port" in arguments)
    return kept


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_work(page, cli):
    names = {}
    for language, text in blocks(page):
        if language == "python":
            exec(text, names)
        for name, *arguments in commands(text) if language in ("sh", "console") else ():
            with ExitStack() as stack:
                result = cli(name, *(with_stand_ins(name, arguments, stack) if language == "console" else arguments))
            assert result.status == 3 * ("--fault" in arguments), f"{name} {arguments}\n{result.err}"
