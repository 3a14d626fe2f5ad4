"""Waits in the terminal: the line that shows them, and what a command does not wait for."""

import io
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from shaketable import cli as commands
from shaketable.cli import common, waiting

HINT = "Ctrl-C stops"
ERASE = "\x1b[2K"


@pytest.fixture
def terminal(monkeypatch):
    """Call it in the test, since pytest puts its own standard error back after the fixtures."""

    class Screen(io.StringIO):
        def isatty(self):
            return True

        def wait_for(self, text):
            deadline = time.monotonic() + 20
            while text not in self.getvalue():
                assert time.monotonic() < deadline, self.getvalue()
                time.sleep(0.01)

    def attach(delay_s=0.0):
        monkeypatch.setenv("TERM", "xterm")
        monkeypatch.setattr(sys, "stderr", Screen())
        monkeypatch.setattr(waiting, "DELAY_S", delay_s)
        for module in (common, waiting):
            monkeypatch.setattr(module, "is_terminal", lambda stream: stream.isatty())
        return sys.stderr

    return attach


def test_a_short_wait_shows_nothing(terminal):
    screen = terminal(delay_s=60)
    with common.progress() as report:
        report("Fitting", 0.5)
    assert screen.getvalue() == ""


def test_a_long_wait_shows_its_stage_and_share_and_is_then_erased(terminal):
    screen = terminal()
    with common.progress() as report:
        report("Fitting [red]", 0.25)
        screen.wait_for("25%")
    assert "Fitting [red]" in screen.getvalue() and ERASE in screen.getvalue().rpartition(HINT)[2]


def test_the_line_keeps_away_from_a_question_and_comes_back(terminal, monkeypatch):
    screen = terminal()

    def answer(*_, **__):
        before = screen.getvalue()
        time.sleep(0.3)
        assert screen.getvalue() == before and ERASE in before.rpartition(HINT)[2]
        return True

    monkeypatch.setattr("typer.confirm", answer)
    with common.progress("Connecting") as report:
        screen.wait_for("Connecting")
        assert common.confirm("Are hands clear?")
        report("Homing", 0.0)
        screen.wait_for("Homing")


def test_any_silent_command_shows_it_and_its_json_stays_clean(terminal, monkeypatch, capsys):
    screen = terminal()
    monkeypatch.setattr("shaketable.device.link.discovery.find_ports", lambda: screen.wait_for(HINT) or [])
    assert commands.main(["ports", "--json"]) == 0
    assert capsys.readouterr().out == '{"ports": []}\n'


def test_no_command_prints_or_asks_behind_its_back():
    for file in Path(commands.__file__).parent.glob("*.py"):
        if file.name not in ("common.py", "terminal.py"):
            assert not re.search(r"typer\.(prompt|confirm|echo)|\b(print|input)\(", file.read_text("utf-8")), file.name


def test_a_shake_loads_no_library_that_it_has_no_use_for():
    unused = ["numba", "cv2", "PySide6", "wakepy", "scipy.signal", "scipy.stats", "shaketable.records"]
    script = (
        "import sys; from shaketable.cli import main; "
        "assert main(['run', '--fast', '--duration', '3']) == 0; "
        f"sys.exit(' '.join(set({unused}) & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
