"""The installer's recipe, as far as it can be tried without building it."""

import runpy
from pathlib import Path

import pytest

from support.manual import ROOT


def preface(library):
    Path("PySide6").mkdir()
    Path("PySide6/Qt6Core.dll").write_bytes(library)
    Path("pyside6_essentials-6.8.0.2.dist-info").mkdir()
    Path("pyside6_essentials-6.8.0.2.dist-info/METADATA").write_text("Name: PySide6_Essentials\nVersion: 6.8.0.2\n")
    Path("opencv_python_headless-4.12.0.88.dist-info").mkdir()
    metadata = "Name: opencv-python-headless\nVersion: 4.12.0.88\n"
    Path("opencv_python_headless-4.12.0.88.dist-info/METADATA").write_text(metadata)
    return runpy.run_path(str(ROOT / "installer/build.py"))["licence_preface"](Path.cwd())


def test_the_licence_page_names_the_source_of_the_bundled_qt():
    text = preface(b"MZ\0since Qt 5.15.0\0Qt 6.8.1 (x86_64-little_endian-llp64 shared (dynamic) release build)\0")
    assert "/qt/6.8/6.8.1/single/qt-everywhere-src-6.8.1.tar.xz" in text
    assert "/PySide6-6.8.0.2-src/" in text
    assert "FFmpeg" in text and "/opencv/tree/4.12.0\n" in text


@pytest.mark.parametrize("library", [None, b"libswscale license: GPL version 2 or later", b"MZ"])
def test_only_an_ffmpeg_under_the_lgpl_is_bundled(library):
    check = runpy.run_path(str(ROOT / "installer/build.py"))["check_ffmpeg"]
    path = Path("cv2/opencv_videoio_ffmpeg510_64.dll")
    path.parent.mkdir()
    if library:
        path.write_bytes(library)
    with pytest.raises(SystemExit, match="LGPL"):
        check(Path.cwd())
    path.write_bytes(b"MZ\0libswscale license: LGPL version 2.1 or later\0")
    check(Path.cwd())


def test_a_qt_of_unknown_version_stops_the_build():
    with pytest.raises(SystemExit, match="does not state its version"):
        preface(b"MZ")
