import json
import os
from dataclasses import dataclass
from pathlib import Path

# Before numpy and Qt load: tests run side by side, and need no screen.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("SHAKETABLE_DEBUG", "1")

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"
NO_SHARED = "the real records in ../shared are not beside this checkout"


def pytest_addoption(parser):
    parser.addoption("--port", help="also run the conformance suite on the real board at this port; the table moves")
    parser.addoption("--rig", help="the rig on --port; classroom-3 by default")


def _fail_if_skipped_in_ci(report):
    """CI installs every tool, so only the lack of ../shared excuses a skip there."""
    if report.skipped and os.environ.get("CI", "").lower() == "true" and NO_SHARED not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"CI allows no skips: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped_in_ci((yield))


@pytest.fixture(scope="session")
def data():
    return _shared("data")


@pytest.fixture(scope="session")
def cases():
    return _shared("cases")


def _shared(name):
    if not SHARED.is_dir():
        pytest.skip(NO_SHARED)
    return SHARED / name


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    """Runs made with no --out must not land in the checkout, nor logs among the user's own."""
    monkeypatch.setenv("XDG_STATE_HOME", f"{tmp_path}-state")
    monkeypatch.chdir(tmp_path)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """The command line, in this process. A run's pictures take half its time, so they are drawn only on request."""
    from shaketable.cli import main

    def call(*arguments, pictures=False):
        capsys.readouterr()
        with pytest.MonkeyPatch.context() as patch:
            for saver in () if pictures else ("save_run_pictures", "save_analysis_pictures"):
                patch.setattr(f"shaketable.present.figures.run_folder.{saver}", lambda result: [])
            status = main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return call
