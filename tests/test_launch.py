"""The set-up where a pinned version has no wheel, with the real pip and a folder of tiny packages."""

import importlib.util
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from support.manual import ROOT

pytestmark = pytest.mark.slow

PINS = {"numpy": "2.0", "rich": "1.0", "PySide6_Essentials": "6.2", "shiboken6": "6.2"}


def wheel(name, version, tag="py3-none-any", requires=""):
    with zipfile.ZipFile(f"index/{name}-{version}-{tag}.whl", "w") as archive:
        info = f"{name}-{version}.dist-info"
        needs = f"Requires-Dist: {requires}\n" if requires else ""
        archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}")
        archive.writestr(f"{info}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n")
        archive.writestr(f"{info}/RECORD", "")


def source(name, version):
    """Its backend leaves a mark if pip so much as loads it."""
    Path("backend.py").write_text(f"open({str(Path('compiled').absolute())!r}, 'w')")
    Path("pyproject.toml").write_text('[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]')
    with tarfile.open(f"index/{name}-{version}.tar.gz", "w:gz") as archive:
        for file in ("backend.py", "pyproject.toml"):
            archive.add(file, f"{name}-{version}/{file}")


@pytest.fixture
def launch(tmp_path, monkeypatch):
    spec = importlib.util.spec_from_file_location("launch", ROOT / "launch.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.VENV = tmp_path
    monkeypatch.delenv("CI", raising=False)
    return module


def test_only_the_pins_without_a_wheel_are_loosened_and_nothing_is_compiled(launch, tmp_path):
    Path("index").mkdir()
    wheel("pip", "1.0")
    source("numpy", "2.0")
    wheel("numpy", "2.1")
    source("numpy", "2.2")
    for version in ("1.0", "9.0"):
        wheel("rich", version)
    wheel("PySide6_Essentials", "6.2", "py3-none-macosx_99_0_arm64", "shiboken6==6.2")
    wheel("PySide6_Essentials", "6.1", requires="shiboken6==6.1")
    for version in ("6.1", "6.2"):
        wheel("shiboken6", version)
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--find-links", str(tmp_path / "index")]
    assert launch.install([*pip, "--target", str(tmp_path / "site")], ["numpy", "rich", "PySide6_Essentials"], PINS)
    installed = {path.stem for path in Path("site").glob("*.dist-info")}
    assert installed == {"numpy-2.1", "rich-1.0", "PySide6_Essentials-6.1", "shiboken6-6.1"}
    assert not Path("compiled").exists()


def test_with_no_internet_no_pin_is_blamed(launch, monkeypatch):
    calls = []
    monkeypatch.setattr(launch, "succeeds", lambda *command, quiet=False: calls.append(command))
    assert not launch.install(["pip"], ["."], PINS)
    assert len(calls) == 2
