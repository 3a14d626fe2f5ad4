"""The bench as a real process, in real time. These tests wait for events, never for a length of time."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from shaketable.runs import open_run
from support.processes import INTERRUPTIBLE, WINDOWS, frozen, press_ctrl_c, wait_for
from support.rigs import COMMAND, needs_pty, served, shaken

HAND_CENTRED = 'extends = "classroom-3"\n[table]\nswitches = false\n'


@contextmanager
def shaking(*arguments, **options):
    """`shaketable run`, once two seconds of it are on the disk."""
    command = [*COMMAND, "run", *map(str, arguments), "--out", "run", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            samples = Path("run/samples.bin")
            wait_for(lambda: process.poll() is not None or (samples.exists() and samples.stat().st_size > 400 * 28))
            assert process.poll() is None, process.stderr.read()
            yield process
        finally:
            process.kill()


def frozen_for_two_seconds(process):
    with frozen(process):
        time.sleep(2)
    return json.loads(process.communicate()[0])


@needs_pty
def test_el_centro_through_pyserial_loses_nothing_when_the_main_process_freezes(data):
    record = data / "text/elcentro_chopra.csv"
    with served() as sim, shaking(record, "--fit", "--port", sim.port) as process:
        result = frozen_for_two_seconds(process)
    assert (process.returncode, result["source"], result["outcome"]) == (0, "simulated", "completed")
    assert result["samples_lost"] == 0
    assert result["samples"] > 31 * 200
    assert result["warnings"] == []
    assert Path("run/overlay.png").stat().st_size > 20_000


def test_in_real_time_and_frozen_the_samples_are_those_of_fast():
    with shaking("sine", "--duration", 3) as process:
        assert frozen_for_two_seconds(process)["outcome"] == "completed"
    assert np.array_equal(open_run("run").raw, shaken(motion="sine", duration_s=3).raw)


def test_ctrl_c_stops_the_table_and_keeps_the_data():
    with shaking("sine", "--duration", 100, **INTERRUPTIBLE) as process:
        press_ctrl_c(process)
        out, err = process.communicate()
    run = open_run("run")
    assert (process.returncode, json.loads(out)["outcome"], run.outcome) == (130, "interrupted", "interrupted")
    assert "Traceback" not in err
    assert 400 < run.samples < 15_000
    assert run.position_steps[-1] == run.position_steps[-2]


@pytest.mark.skipif(WINDOWS, reason="Windows has no Ctrl-Z")
def test_ctrl_z_stops_the_table_while_the_command_is_suspended():
    with shaking("sine", "--duration", 100, process_group=0) as process:  # as a shell starts a job
        os.killpg(process.pid, signal.SIGTSTP)
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        wait_for(lambda: open_run("run").manifest.samples is not None)
        run = open_run("run")
        os.killpg(process.pid, signal.SIGCONT)
        out, _ = process.communicate()
    assert (process.returncode, json.loads(out)["outcome"], run.outcome) == (130, "interrupted", "interrupted")
    assert 400 < run.samples < 15_000
    assert run.position_steps[-1] == run.position_steps[-2]


def test_the_bench_stops_the_table_when_its_parent_is_killed():
    with shaking("sine", "--duration", 100) as process:
        process.kill()
    wait_for(lambda: open_run("run").manifest.samples is not None)
    run = open_run("run")
    assert run.outcome == "interrupted"
    assert 400 < run.samples < 15_000
    assert run.position_steps[-1] == run.position_steps[-2]


@needs_pty
def test_a_port_that_vanishes_is_a_fault():
    Path("rig.toml").write_text(HAND_CENTRED)
    options = ("sine", "--duration", 100, "--rig", "rig.toml", "--centred")
    with served("--rig", "rig.toml") as sim, shaking(*options, "--port", sim.port) as process:
        sim.kill()
        out, err = process.communicate()
    assert (process.returncode, json.loads(out)["outcome"]) == (3, "fault")
    assert "cable" in err


def test_a_script_with_no_main_guard_runs_once_and_without_qt():
    Path("script.py").write_text(
        "import sys, shaketable\nprint('started')\nprint(shaketable.listen(1).run.outcome, 'PySide6' in sys.modules)\n"
    )
    assert subprocess.check_output([sys.executable, "script.py"], text=True).split() == [
        "started",
        "completed",
        "False",
    ]
