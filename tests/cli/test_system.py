"""What differs between systems. tests/windows tries the same on a Windows Python."""

import errno
import io
import logging
import os
import subprocess
import sys
from pathlib import Path

import pytest

from shaketable import InputError
from shaketable.cli.terminal import expanded
from shaketable.core import log, names, places
from support.rigs import COMMAND

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1"


def test_patterns_are_expanded_but_not_in_the_users_own_words():
    for name in ("a1.csv", "a2.csv", "b[1].csv", "Why!"):
        Path(name).touch()
    words = ["import", "a?.csv", "b[1]*", "none*", "--name", "Why?", "--json", "*2.csv"]
    assert expanded(words, {"--name"}) == [
        *("import", "a1.csv", "a2.csv", "b[1].csv", "none*", "--name", "Why?", "--json", "a2.csv")
    ]


def test_every_command_expands_patterns(cli):
    assert cli("compare", FORMAT_1 / "r?n", "--json").json["run_dir"] == str(FORMAT_1 / "run")
    assert "no file matches" in cli("import", "what?.csv").err


@pytest.mark.parametrize(
    ("name", "cause"),
    [("what?.csv", "does not allow '\\?'"), ("aux.csv", "AUX"), ("runs/Com1/a.csv", "COM1"), ("12:30", "':'")],
)
def test_names_that_windows_refuses_get_the_true_cause(monkeypatch, name, cause):
    monkeypatch.setattr(sys, "platform", "win32")
    names.check_name(Path("auxiliary/com10/../con_1.csv"))
    with pytest.raises(InputError, match=cause):
        names.check_name(Path(name))


def test_the_window_falls_back_from_a_folder_that_only_seems_writable(monkeypatch, tmp_path):
    monkeypatch.setattr(places.platformdirs, "user_documents_path", lambda: tmp_path / "Documents")
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "home")
    monkeypatch.setattr(sys, "prefix", str(tmp_path))  # as if pip had installed it
    assert places.writable_runs_folder() == tmp_path / "runs"
    assert not list(tmp_path.iterdir())

    def denied(path):
        raise PermissionError(errno.EACCES, "Access is denied")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "touch", denied)
        assert places.writable_runs_folder() == tmp_path / "Documents" / "shaketable"
        (tmp_path / "home" / "shaketable-runs").mkdir(parents=True)
        assert places.writable_runs_folder() == tmp_path / "home" / "shaketable-runs"


def test_a_closed_pipe_is_no_defect():
    with subprocess.Popen([*COMMAND, "--version"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


def test_a_stray_pythonhome_does_not_reach_the_bench():
    code = "import shaketable; shaketable.Connection().close(); print('connected')"
    stray = os.environ | {"PYTHONHOME": str(Path("elsewhere").absolute())}
    assert subprocess.check_output([sys.executable, "-I", "-c", code], env=stray).strip() == b"connected"


def test_a_defect_is_logged_with_its_traceback(cli, monkeypatch):
    monkeypatch.delenv("SHAKETABLE_DEBUG")
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: 1 / 0)
    result = cli("ports")
    assert result.status == 1 and "has a defect" in result.err and "shaketable support" in result.err
    assert "Traceback" in log.log_files()[-1].read_text(encoding="utf-8")


def test_the_log_rotates_and_old_files_go(monkeypatch, tmp_path):
    monkeypatch.setattr(log, "log_folder", lambda: tmp_path)
    monkeypatch.setattr(log, "FILE_BYTES", 1000)
    for day in range(30):
        Path(f"{day}.log").touch()
        os.utime(f"{day}.log", (day, day))
    with log.logging_to_disk():
        for number in range(200):
            logging.getLogger("shaketable.bench").info("line %d", number)
    files = log.log_files()
    assert [file.stem for file in files[:20]] == [str(day) for day in range(10, 30)]
    assert len(files) == 23 and max(file.stat().st_size for file in files) <= 1100
    assert any("line 199" in file.read_text() for file in files)


def test_a_log_that_cannot_be_written_disturbs_nothing(monkeypatch):
    Path("file").touch()
    monkeypatch.setattr(log, "log_folder", lambda: Path("file/logs").absolute())
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    with log.logging_to_disk():
        logging.getLogger("shaketable.bench").error("lost")
    assert sys.stderr.getvalue() == ""
