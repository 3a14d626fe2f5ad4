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
    return runpy.run_path(str(ROOT / "installer/build.py"))["licence_preface"](Path.cwd())


def test_the_licence_page_names_the_source_of_the_bundled_qt():
    text = preface(b"MZ\0since Qt 5.15.0\0Qt 6.8.1 (x86_64-little_endian-llp64 shared (dynamic) release build)\0")
    assert "/qt/6.8/6.8.1/single/qt-everywhere-src-6.8.1.tar.xz" in text
    assert "/PySide6-6.8.0.2-src/" in text


def test_a_qt_of_unknown_version_stops_the_build():
    with pytest.raises(SystemExit, match="does not state its version"):
        preface(b"MZ")
