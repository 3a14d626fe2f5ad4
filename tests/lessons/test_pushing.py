from pathlib import Path

import numpy as np
from pytest import approx, raises
from scipy import signal

import shaketable
from shaketable.core.errors import Stopped
from shaketable.lessons import run_lesson
from support import logs, records
from support.buildings import building
from support.pages import Page, sketch_the_large_pictures


def pushed(name, frequency_hz):
    """The files of two phones that were started a second apart, on a tower with 3 % damping."""
    time_s = np.arange(0, 20, 0.002)
    band = signal.butter(2, [1, 6], "bandpass", fs=500, output="sos")
    table = 8 * signal.sosfilt(band, np.random.default_rng(1).standard_normal(len(time_s)))
    table *= np.interp(time_s, [4, 5, 9, 10], [0, 1, 1, 0])
    omega = 2 * np.pi * frequency_hz
    roof = signal.lsim(([0.06 * omega, omega**2], [1, 0.06 * omega, omega**2]), table, time_s)[1]
    records.saved(logs.phyphox(time_s[::5], table[::5], axis=1), f"{name}-table.csv")
    records.saved(logs.phyphox(time_s[:-500:4], roof[500::4], axis=1, seed=1), f"{name}-roof.csv")
    return [f"{name}-table.csv", f"{name}-roof.csv"]


def test_two_phones_measure_a_tower_that_nobody_has_described(cli, monkeypatch):
    sketch_the_large_pictures(monkeypatch)
    bare = pushed("bare", 4.4)
    loaded = pushed("loaded", 3.1)
    done = cli("lesson", "phones", "--logs", ",".join(bare), "--logs", ",".join(loaded), "--prediction", 3, "--json")
    results = done.json["results"]
    assert (results["bare_hz"], results["loaded_hz"]) == approx((4.4, 3.1), rel=0.02)
    assert results["damping_percent"] == approx(3, rel=0.25) and done.json["matched"]
    assert done.json["source"] == "imported" and "Imported data" in Page(done.json["handout"]).text
    assert cli("lesson", "phones", "--logs", ",".join(bare)).status == 2
    assert cli("lesson", "pluck", "--logs", ",".join(bare)).status == 2

    given = iter([bare[::-1], ["lost.csv", bare[1]], bare, loaded])
    refusals = []

    def ask_logs(step, refusal):
        refusals.append(refusal is not None)
        return next(given)

    with shaketable.Connection(fast=True) as connection:
        again = run_lesson("phones", connection, ask_logs=ask_logs)
    assert refusals == [False, True, True, False] and again.values == results


def test_reading_a_steps_files_shows_progress_and_can_be_stopped():
    bare = pushed("bare", 4.4)
    heard = []
    with shaketable.Connection(fast=True) as connection, raises(Stopped):

        def progress(stage, fraction):
            heard.append(stage)
            connection.stop()

        run_lesson("phones", connection, ask_logs=lambda *_: bare, progress=progress)
    assert heard == ["Reading the logs"] and not list(Path().rglob("manifest.json"))


def test_a_simulated_hand_stands_in_for_a_rehearsal(monkeypatch):
    sketch_the_large_pictures(monkeypatch)
    result = shaketable.lesson("phones", fast=True)
    springs = [540, 570, 730]
    assert result.values["bare_hz"] == approx(building([0.35, 0.35, 0.3], springs).frequencies_hz[0], rel=0.02)
    assert result.values["loaded_hz"] == approx(building([0.35, 0.35, 0.8], springs).frequencies_hz[0], rel=0.02)
    assert result.warnings == () and Path(result.handout).is_file()
