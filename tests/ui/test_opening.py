import sys

import pytest

from shaketable.ui.app import display


def test_the_rig_the_look_and_unsaved_edits_are_remembered(opened, tmp_path):
    with opened(tmp_path) as teacher:
        teacher.session.open_rig("damper-3")
        edited = teacher.session.rig.updated({"building": {"damping_ratio": 0.07}})
        teacher.session.set_rig(edited)
        teacher.window.dark.trigger()
    with opened(tmp_path) as teacher:
        assert teacher.window.dark.isChecked() and "damper-3" in teacher.reads() and teacher.session.rig != edited
        teacher.press("Bring them back")
        assert teacher.session.rig == edited


@pytest.fixture
def no_screen(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)


def test_no_display_is_said_in_words(cli, no_screen):
    outcome = cli("gui")
    assert outcome.status == 2 and "no display" in outcome.err


def test_a_missing_system_library_is_named_with_its_package(cli, no_screen, monkeypatch):
    def refuse(file):
        raise OSError("libxcb-cursor.so.0: cannot open shared object file: No such file or directory")

    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(display.ctypes, "CDLL", refuse)
    monkeypatch.setattr(display.Path, "is_file", lambda path: True)
    outcome = cli("gui")
    assert outcome.status == 2 and "libxcb-cursor.so.0" in outcome.err and "apt install libxcb-cursor0" in outcome.err
