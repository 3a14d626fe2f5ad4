import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

from support.classroom import LOOPBACK, Pupil
from support.processes import INTERRUPTIBLE, press_ctrl_c, wait_for


@contextmanager
def serving(*arguments, stdin=subprocess.PIPE):
    command = [sys.executable, "-m", "shaketable", "class", "--host", LOOPBACK, "--http-port", "0", *arguments]
    with subprocess.Popen(command, stdin=stdin, stdout=subprocess.PIPE, text=True, **INTERRUPTIBLE) as process:
        try:
            yield process, Pupil(process.stdout.readline().strip())
        finally:
            process.kill()


def is_closed(pupil):
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, pupil.address.port)) != 0


def test_enter_asks_and_then_shakes(tmp_path):
    with serving("pulse", "--duration", "1", "--pga", "0.2", "--out", "monday") as (process, pupil):
        pupil.join("Ada")
        print(file=process.stdin, flush=True)
        assert pupil.predict("5").status == 200
        assert not list(tmp_path.glob("monday/*/manifest.json"))
        print(file=process.stdin, flush=True)
        answer = pupil.view(lambda view: "answer" in view["poll"])["poll"]["answer"]
        assert f"Measured: {answer}\n" in process.stdout
        press_ctrl_c(process)
        assert process.wait() == 130
        assert is_closed(pupil)
    assert f"Ada,,5,mm,{answer}" in (tmp_path / "monday/class.csv").read_text(encoding="utf-8-sig")
    assert len(list(tmp_path.glob("monday/*/manifest.json"))) == 1


def test_it_serves_with_no_keyboard_and_the_page_closes_even_if_it_is_killed():
    with serving(stdin=subprocess.DEVNULL) as (process, pupil):
        assert "Join the class" in pupil.get("").text
        process.kill()
        wait_for(lambda: is_closed(pupil))


@pytest.mark.parametrize("arguments", [("--http-port", "70000"), ("--pga", "50"), ("--rig", "no-such-rig")])
def test_bad_options_are_refused_before_anything_listens(cli, tmp_path, arguments):
    outcome = cli("class", "--host", LOOPBACK, *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert not list(tmp_path.iterdir())
