"""The installed product on a Windows Python. .ci/windows runs this under Wine, with the installer's own interpreter."""

import ctypes
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import winreg
from ctypes import wintypes
from importlib.metadata import distributions
from pathlib import Path

import platformdirs
import pytest

import shaketable
from shaketable.core.log import log_files
from support.classroom import LOOPBACK, TOWER_HZ, Pupil, phone_logs
from support.processes import INTERRUPTIBLE, press_ctrl_c, wait_for

INSTALLED = Path(sys.prefix)
DOCUMENTS = platformdirs.user_documents_path() / "shaketable"
SHORTCUT = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/shaketable.lnk")
APP_ENTRY = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\shaketable"
LESSON = Path(__file__).parents[1] / "fixtures" / "format1" / "lesson.toml"
WM_CLOSE = 0x10
user32 = ctypes.windll.user32


def command(*arguments, **options):
    """`shaketable` as a user types it, found on the PATH."""
    words = [shutil.which("shaketable"), *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, stdin=subprocess.DEVNULL, **options)


def registry(key, name):
    with winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
        return winreg.QueryValueEx(opened, name)[0]


def window_titled(title):
    handle = user32.FindWindowW(None, title)
    return handle if handle and user32.IsWindowVisible(handle) else None


def words_of_dialog(handle):
    text = ctypes.create_unicode_buffer(4000)
    child = None
    words = []
    while child := user32.FindWindowExW(handle, child, "Static", None):
        user32.GetWindowTextW(child, text, len(text))
        words.append(text.value)
    return " ".join(words)


def test_it_is_in_the_list_of_apps_with_its_icon_licences_and_bytecode():
    assert registry(APP_ENTRY, "DisplayVersion") == shaketable.__version__
    assert Path(registry(APP_ENTRY, "DisplayIcon")).read_bytes()[:4] == b"\0\0\1\0"
    assert Path(registry(APP_ENTRY, "UninstallString").strip('"')).is_file()
    assert registry("Environment", "Path").split(";").count(str(INSTALLED / "command")) == 1
    listing = (INSTALLED / "licences" / "README.txt").read_text(encoding="utf-8")
    packages = {each.name for each in distributions(path=[sysconfig.get_path("purelib")])}
    assert packages >= {"shaketable", "PySide6_Essentials", "opencv-python-headless", "numba", "llvmlite", "uvicorn"}
    for name in ("python", *packages):
        assert f"\n{name} " in listing
        assert {file.name for file in (INSTALLED / "licences" / name).iterdir()} - {"METADATA"}, name
    assert Path(shaketable.__file__).is_relative_to(INSTALLED)
    unchecked_hash = 1
    assert Path(shaketable.__cached__).read_bytes()[4] == unchecked_hash


def test_the_main_job_in_real_time_through_a_com_port_then_a_calibration_and_a_report():
    stray = os.environ | {"PYTHONHOME": r"C:\nowhere"}
    shaken = command("run", "--port", os.environ["SHAKETABLE_SIM_PORT"], "--json", env=stray)
    assert shaken.returncode == 0, shaken.stderr
    run = json.loads(shaken.stdout)
    assert (run["source"], run["outcome"], run["samples_lost"]) == ("simulated", "completed", 0)
    folder = Path(run["run_dir"])
    assert folder.parent == DOCUMENTS and (folder / "overlay.png").is_file()

    fitted = json.loads(command("calibrate", folder, "--save", "fitted.toml", "--json").stdout)
    assert fitted["stiffness_n_per_m"] == pytest.approx([540, 570, 730], rel=0.02)  # as classroom-3 is built
    pattern = folder.with_name(folder.name[:-2] + "*")
    assert command("report", pattern, "--rig", "fitted.toml", "--title", "Grün 地震", "--out", "a.html").returncode == 0
    assert "Grün 地震" in Path("a.html").read_text(encoding="utf-8")


def test_a_film_is_written_and_measured_under_any_name():
    assert command("run", "quake", "--duration", "3", "--fast", "--out", "shaken").returncode == 0
    assert command("film", "shaken", "Grün 塔.mp4").returncode == 0
    filmed = command("import", "Grün 塔.mp4", "--marks", "Grün 塔.toml", "--json")
    assert json.loads(filmed.stdout)["structure"]["frequency_hz"] == pytest.approx(2.957, rel=0.003), filmed.stderr


def test_a_frame_that_yields_finds_its_solver_compiled():
    Path("weak.toml").write_text('extends = "classroom-3"\nbuilding = { yield_shear_n = 2, hardening_ratio = 0.1 }\n')
    telling = os.environ | {"NUMBA_DEBUG_CACHE": "1"}
    for arguments in (("predict", "quake", "--rig", "weak.toml"), ("spectrum", "quake", "--ductility", "4")):
        done = command(*arguments, env=telling)
        assert done.returncode == 0 and "data loaded" in done.stdout and "data saved" not in done.stdout, done.stderr


def test_the_class_page_is_served_and_measures_a_tower():
    words = [shutil.which("shaketable"), "class", "--host", LOOPBACK, "--http-port", "0"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, **INTERRUPTIBLE) as process:
        try:
            pupil = Pupil(process.stdout.readline().strip())
            assert "<title>" in pupil.get("").text
            (measured,) = pupil.join().measure("Straws", **phone_logs())["measured"]
        finally:
            press_ctrl_c(process)
    assert float(dict(measured["table"]["rows"])["Natural frequency, Hz"]) == pytest.approx(TOWER_HZ, rel=0.02)


def test_ctrl_c_passes_through_the_command_and_stops_the_table():
    words = [shutil.which("shaketable"), "run", "sine", "--duration", "100", "--out", "run"]
    with subprocess.Popen(words, **INTERRUPTIBLE) as process:
        samples = Path("run/samples.bin")
        wait_for(lambda: samples.exists() and samples.stat().st_size > 10_000)
        press_ctrl_c(process)
    assert (process.returncode, shaketable.open_run("run").outcome) == (130, "interrupted")


def test_nul_is_no_terminal():
    words = [shutil.which("shaketable"), "lesson", str(LESSON), "--fast", "--json"]
    done = subprocess.run(words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    assert done.returncode == 0 and "results" in json.loads(done.stdout)


@pytest.mark.parametrize(("name", "cause"), [("what?.csv", "does not allow '?'"), ("aux.csv", "the name AUX")])
def test_a_name_that_windows_refuses(name, cause):
    done = command("export", LESSON.with_name("run"), name)
    assert done.returncode == 2 and cause in done.stderr


def test_an_error_at_start_up_gets_a_dialog_and_the_log():
    # With no handles given, as a shortcut starts it.
    words = [INSTALLED / "pythonw.exe", "-I", "-m", "shaketable", "gui", "--rig", "no-such-rig.toml"]
    with subprocess.Popen(words, creationflags=subprocess.DETACHED_PROCESS) as process:
        dialog = wait_for(lambda: window_titled("shaketable"))
        said = words_of_dialog(dialog)
        user32.PostMessageW(dialog, WM_CLOSE, 0, 0)
    assert process.returncode == 2 and "no-such-rig.toml" in said and str(log_files()[-1].parent) in said
    assert "no-such-rig.toml" in log_files()[-1].read_text(encoding="utf-8")


def test_the_shortcut_opens_the_window(monkeypatch):
    monkeypatch.delenv("QT_QPA_PLATFORM")
    os.startfile(SHORTCUT)
    window = wait_for(lambda: window_titled("shaketable"))
    kind = ctypes.create_unicode_buffer(100)
    user32.GetClassNameW(window, kind, len(kind))
    area = wintypes.RECT()
    user32.GetWindowRect(window, ctypes.byref(area))
    user32.PostMessageW(window, WM_CLOSE, 0, 0)
    assert kind.value.startswith("Qt") and area.right - area.left > 900
    wait_for(lambda: not window_titled("shaketable"))
