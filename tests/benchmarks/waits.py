"""How long each command and function keeps its user waiting, on a usual input and on one ten times the size.

    python tests/benchmarks/waits.py [--python | --interrupt] [--inputs DIR] [NAME ...]

Times are in units of `python -c "import scipy.signal"`, by the clock and by the processor, children included. Each
command runs on a pseudo-terminal, so this needs Linux or macOS. "Silent" is the longest time for which the terminal got
nothing. With --interrupt, each large input gets Ctrl-C halfway through. Sources are compiled first, as an installation
has them. calibration_speed.py has the fit of tall frames, and buttons.py the window's buttons.
"""

import argparse
import compileall
import os
import re
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import wraps
from pathlib import Path

import numpy as np

import shaketable
import shearframe

USUAL_S = 20
HEAVY = ("numba", "cv2", "matplotlib", "PySide6")
PROGRAM = f"""
import sys
from shaketable.cli import main
status = main()
print("Loaded:", *(name for name in {HEAVY} if name in sys.modules))
sys.exit(status)
"""
INPUTS = Path()


def command(*words):
    done = subprocess.run([sys.executable, "-m", "shaketable", *map(str, words)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def kept(suffix=""):
    """An input is made once for each size, by a function that is given the size and the path."""

    def decorate(make):
        @wraps(make)
        def path_of(size):
            path = INPUTS / f"{make.__name__}-{size}{suffix}"
            if not path.exists():
                make(size, path)
            return path

        return path_of

    return decorate


def quake(size):
    return ["quake", "--duration", USUAL_S * size]


@kept()
def run(size, path):
    command("run", *quake(size), "--fit", "--fast", "--out", path)


@kept()
def calibrated(size, path):
    command("run", "noise", "--duration", USUAL_S * size, "--fit", "--fast", "--out", path)
    command("calibrate", path)


@kept()
def plucked(size, path):
    command("pluck", "--seconds", 15 * size, "--fast", "--out", path)


@kept()
def short_run(size, path):
    command("run", "quake", "--duration", 4 * size, "--fast", "--out", path)


@kept(".mp4")
def film(size, path):
    command("film", short_run(size), path)


@kept(".csv")
def log(size, path):
    stored = shaketable.open_run(run(size))
    headings = ",".join(["time (s)", *(f"{level} (m/s^2)" for level in stored.levels)])
    np.savetxt(path, np.c_[stored.time_s, stored.acceleration_m_s2], "%.5f", ",", header=headings, comments="")


@kept()
def phones(size, path):
    """Two logs, each on a clock of its own."""
    path.mkdir()
    stored = shaketable.open_run(run(size))
    for name, column, start in (("table", 0, 0), ("roof", -1, 130)):
        values = stored.acceleration_m_s2[start::2, column]
        rows = np.c_[np.arange(len(values)) / 100, values]
        np.savetxt(path / f"{name}.csv", rows, "%.5f", ",", header="time (s),acceleration (m/s^2)", comments="")


@kept()
def term(size, path):
    """A term's runs."""
    for number in range(300 * size):
        shutil.copytree(run(1), path / f"run-{number}", ignore=shutil.ignore_patterns("*.png", "*.npz", "*.bin"))


@kept()
def handouts(size, path):
    """No two have the same evidence, so each is measured again."""
    path.mkdir()
    done = [
        shaketable.lesson("read-the-plots", out=INPUTS / f"lesson-{size}-{n}", fast=True, phrase="otter", number=n)
        for n in (1, 2, 3)
    ]
    pages = [re.sub(r'"data:image[^"]*"', '""', each.handout.read_text("utf-8")) for each in done]  # to spare the disk
    for number in range(300 * size):
        page, changed = re.subn(r'"evidence": ?\{', f'"evidence": {{"copy": {number}, ', pages[number % 3])
        assert changed == 1
        (path / f"{number}.html").write_text(page, "utf-8")


@kept(".toml")
def task(size, path):
    command("assignment", "--set", path, "--phrase", "otter")


@kept(".toml")
def design(size, path):
    command("assignment", task(1), *GROUP, "--design", path)
    with path.open("a") as file:
        file.write("\n[[building.braces]]\nstorey = 1\nstiffness_n_per_m = 300\nslip_n = 1\n")


@kept()
def designs(size, path):
    path.mkdir()
    command("assignment", task(1), *GROUP, "--design", design(1), "--reasons", "A brace", "--out", path / "1.html")
    page = (path / "1.html").read_text("utf-8")
    for number in range(2, 300 * size + 1):
        own, changed = re.subn(r'"group_number": ?1\b', f'"group_number": {1 + number % 999}', page)
        assert changed == 1
        (path / f"{number}.html").write_text(own, "utf-8")


@kept(".toml")
def towers(size, path):
    teams = "".join(f'[[teams]]\nname = "Team {number}"\n' for number in range(3 * size))
    rules = 'motion = { kind = "quake", duration_s = 8 }\nlevels_g = [0.05, 0.1, 0.2, 0.4]\nroof_sensor = true'
    path.write_text(f'format = 1\ntitle = "Towers"\n{rules}\n{teams}')


@kept(".toml")
def tall(size, path):
    masses = [0.3] * 3 * size
    path.write_text(f"[building]\nmass_kg = {masses}\nstiffness_n_per_m = {650 * size**2}\ndamping_ratio = 0.02\n")


@kept(".toml")
def yielding(size, path):
    path.write_text('extends = "classroom-3"\n[building]\nyield_shear_n = [3, 2.5, 2]\nhardening_ratio = 0.05\n')


CODE = "ec8,type=1,ground=C,ag=0.25"
GROUP = ["--phrase", "otter", "--number", 1]
COMMANDS = {
    "run": lambda n: ["run", *(quake(n) if n > 1 else []), "--fit", "--fast"],
    "repeat": lambda n: ["repeat", run(n), "--fast"],
    "hybrid": lambda n: ["hybrid", *quake(n), "--pga", 0.1, "--rig", "soil-3", "--fast"],
    "listen": lambda n: ["listen", "--seconds", USUAL_S * n, "--fast"],
    "pluck": lambda n: ["pluck", "--seconds", 15 * n, "--fast"],
    "motor": lambda n: ["motor", "--rig", "motor-3", "--duration", USUAL_S * n, "--fast"],
    "tune": lambda n: ["tune", *quake(n), "--rig", "soft-belt", "--fit", "--fast"],
    "contest": lambda n: ["contest", towers(n), "--fast"],
    "compare": lambda n: ["compare", run(n)],
    "calibrate": lambda n: ["calibrate", calibrated(n)],
    "changes": lambda n: ["changes", calibrated(n), calibrated(n)],
    "export csv": lambda n: ["export", run(n), "out.csv"],
    "export mat": lambda n: ["export", run(n), "out.mat"],
    "export png": lambda n: ["export", run(n), "out.png"],
    "report": lambda n: ["report", run(n)],
    "report of six": lambda n: ["report", *[run(n)] * 6],
    "import log": lambda n: ["import", log(n), "--rig", "classroom-3"],
    "import phones": lambda n: ["import", phones(n) / "table.csv", phones(n) / "roof.csv"],
    "import film": lambda n: ["import", film(n), "--marks", film(n).with_suffix(".toml"), "--rig", "classroom-3"],
    "film": lambda n: ["film", short_run(n), "out.mp4"],
    "runs": lambda n: ["runs", "--in", term(n)],
    "label": lambda n: ["label", run(n), "--group", "Otters"],
    "motion": lambda n: ["motion", *quake(n), "--fit"],
    "motion --match": lambda n: ["motion", *quake(n), "--match", CODE, "--fit"],
    "motion gcode": lambda n: ["motion", *quake(n), "--rig", "printer", "--fit", "--out", "out.gcode"],
    "predict": lambda n: ["predict", *quake(n)],
    "predict yielding": lambda n: ["predict", *quake(n), "--rig", yielding(1)],
    "spectrum": lambda n: ["spectrum", *quake(n)],
    "spectrum --ductility": lambda n: ["spectrum", *quake(n), "--ductility", 4],
    "modes": lambda n: ["modes", "--rig", tall(n)],
    "state-space": lambda n: ["state-space", "--rig", tall(n)],
    "wind": lambda n: ["wind", "--duration", 60 * n],
    "pendulum": lambda n: ["pendulum", "--duration", USUAL_S * n],
    "answer-key": lambda n: ["answer-key", "pluck", "--phrase", "otter", "--groups", 10 * n],
    "collect": lambda n: ["collect", handouts(n)],
    "collect designs": lambda n: ["collect", designs(n)],
}
OF_ONE_SIZE = {
    "--help": lambda n: ["--help"],
    "lesson list": lambda n: ["lesson"],
    "lesson": lambda n: ["lesson", "resonance", "--fast"],
    "assignment model": lambda n: ["assignment", task(1), *GROUP, "--design", "new.toml"],
    "assignment try": lambda n: ["assignment", task(1), *GROUP, "--design", design(1)],
    "calibrate live": lambda n: ["calibrate", "--fast"],
    "verify": lambda n: ["verify"],
    "doctor": lambda n: ["doctor"],
    "ports": lambda n: ["ports"],
    "support": lambda n: ["support"],
}


def motion(size):
    return shaketable.make_motion("quake", duration_s=USUAL_S * size)


FUNCTIONS = {
    "load_rig": lambda n: shaketable.load_rig(tall(n)),
    "make_motion": motion,
    "write_motion": lambda n: shaketable.write_motion(motion(n), "classroom-3", "out.csv", fit=True, overwrite=True),
    "shake": lambda n: shaketable.shake(motion(n), fit=True, fast=True),
    "repeat": lambda n: shaketable.repeat(run(n), fast=True),
    "hybrid": lambda n: shaketable.hybrid(motion(n), "soil-3", fit=True, fast=True),
    "listen": lambda n: shaketable.listen(seconds=USUAL_S * n, fast=True),
    "tune": lambda n: shaketable.tune(motion(n), "soft-belt", fit=True, fast=True),
    "contest": lambda n: shaketable.contest(towers(n), fast=True),
    "open_run": lambda n: shaketable.open_run(run(n)),
    "compare": lambda n: shaketable.compare(run(n)).summary(),
    "calibrate": lambda n: shaketable.calibrate(calibrated(n)),
    "what_changed": lambda n: shaketable.what_changed(calibrated(n), calibrated(n)),
    "pluck": lambda n: shaketable.pluck(plucked(n)),
    "predict": lambda n: shaketable.predict(motion(n)),
    "import_logs": lambda n: shaketable.import_logs([log(n)], "classroom-3"),
    "export": lambda n: shaketable.export(run(n), "out.csv", overwrite=True),
    "write_report": lambda n: shaketable.write_report(run(n), "out.html", overwrite=True),
}


@dataclass
class Timed:
    wall_s: float
    cpu_s: float
    silent_s: float
    memory_mb: float
    status: int
    printed: str


def on_a_terminal(arguments, folder, interrupt_s=np.inf):
    """Run Python with these arguments. Its input is no terminal, so nothing is asked."""
    ours, its = os.openpty()
    began_s = last_s = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        stdout=its,
        stderr=its,
        cwd=folder,
        env=os.environ | {"TERM": "xterm"},
    )
    os.close(its)
    printed, silent_s = b"", 0.0
    with suppress(OSError):  # how Linux says that the other end has closed
        while True:
            if time.perf_counter() - began_s > interrupt_s:
                child.send_signal(signal.SIGINT)
                interrupt_s = np.inf
            if select.select([ours], [], [], 0.02)[0]:
                silent_s, last_s = max(silent_s, time.perf_counter() - last_s), time.perf_counter()
                if not (more := os.read(ours, 65536)):
                    break
                printed = printed[-2000:] + more
    _, status, used = os.wait4(child.pid, 0)
    os.close(ours)
    child.returncode = os.waitstatus_to_exitcode(status)
    cpu_s = used.ru_utime + used.ru_stime
    memory_mb = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    wall_s = time.perf_counter() - began_s
    return Timed(wall_s, cpu_s, silent_s, memory_mb, child.returncode, printed.decode(errors="replace"))


def unit():
    tries = [on_a_terminal(["-c", "import scipy.signal"], None) for _ in range(3)]
    return np.median([(each.wall_s, each.cpu_s) for each in tries], axis=0)


def time_command(name, words_of, sizes, interrupt):
    wall_unit_s, cpu_unit_s = UNIT
    line, silent_s = f"{name:<22}", 0.0
    for size in sizes[-1:] if interrupt else sizes:
        arguments = ["-c", PROGRAM, *words_of(size)]
        with tempfile.TemporaryDirectory() as folder:
            timed = on_a_terminal(arguments, folder)
        assert timed.status == 0, f"{name}: {timed.printed}"
        line += f"{timed.wall_s / wall_unit_s:7.1f} {timed.cpu_s / cpu_unit_s:5.1f}"
        silent_s = max(silent_s, timed.silent_s)
    line = f"{line:<48}  silent {silent_s:.1f} s {timed.printed.rpartition('Loaded:')[2].rstrip()}"
    if interrupt:
        with tempfile.TemporaryDirectory() as folder:
            cut = on_a_terminal(arguments, folder, timed.wall_s / 2)
            left = sorted({path.name for path in Path(folder).rglob("*") if path.is_file()})
        line += f"\n    Ctrl-C: status {cut.status} after {cut.wall_s - timed.wall_s / 2:.1f} s, leaving {left}"
    print(line, flush=True)


def time_function(name, call):
    line = f"{name:<22}"
    for size in (1, 10):
        call(size)  # which makes the input, and loads the libraries
        began_s = np.array([time.perf_counter(), time.process_time()])
        call(size)
        wall, cpu = (np.array([time.perf_counter(), time.process_time()]) - began_s) / UNIT
        line += f"{wall:7.2f} {cpu:5.2f}"
    print(line, flush=True)


@contextmanager
def scratch_folder(inputs):
    """Work in a folder that is then removed. So are the inputs, unless they are given one of their own."""
    global INPUTS
    with tempfile.TemporaryDirectory() as scratch:
        INPUTS = (inputs or Path(scratch) / "inputs").absolute()
        INPUTS.mkdir(exist_ok=True)
        os.environ["XDG_STATE_HOME"] = os.environ["XDG_DATA_HOME"] = str(INPUTS / "home")  # for logs and keys
        os.chdir(scratch)
        yield Path(scratch)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--python", action="store_true", help="time the functions, with their libraries loaded")
    parser.add_argument("--interrupt", action="store_true")
    parser.add_argument("--inputs", type=Path, help="keep the inputs here, for the next time")
    asked = parser.parse_args()
    for package in (shaketable, shearframe):
        compileall.compile_dir(Path(package.__file__).parent, quiet=1)
    UNIT = unit()
    print(f"One unit is {UNIT[0]:.2f} s, and {UNIT[1]:.2f} s of CPU.\n{'':22}  usual   CPU   x 10   CPU")
    with scratch_folder(asked.inputs):
        for name, case in (FUNCTIONS if asked.python else OF_ONE_SIZE | COMMANDS).items():
            if asked.names and name not in asked.names:
                continue
            if asked.python:
                time_function(name, case)
            else:
                time_command(name, case, (1,) if name in OF_ONE_SIZE else (1, 10), asked.interrupt)
