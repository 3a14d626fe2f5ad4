"""A new source enters by one module and one entry; and a channel that measures displacement is read as one."""

import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from shaketable import Connection, load_rig, open_run
from shaketable.analysis.live import EvenSamples
from shaketable.bench.sources.base import Feed, Source
from shaketable.core.errors import InputError
from shaketable.rig import sensors
from shaketable.rig.problems import read_stored
from shaketable.runs import Manifest, RecordedChannel, store_run
from shaketable.workflows.listen import listen_on

RATE_HZ = 30
OMEGA = 2 * np.pi * 5


def place_mm(time_s):
    return 7 + 2 * np.sin(OMEGA * time_s)


def acceleration_m_s2(time_s):
    return -0.002 * OMEGA**2 * np.sin(OMEGA * time_s)


def ruler(level):
    return RecordedChannel(level=level, quantity="displacement", scale_m=0.001)


class RulerFeed(Feed):
    count = 0

    def take(self):
        records = np.zeros(3, self.manifest.record_type)
        records["index"] = self.count + np.arange(3)
        records["values"] = place_mm(records["index"] / RATE_HZ)[:, None]
        self.count += 3
        return records


class Rulers(Source):
    def start(self, rig, run=None):
        channels = [ruler(channel.level) for channel in rig.channels]
        return RulerFeed(self.session, rig, channels, RATE_HZ, "lines", "simulated")


@pytest.fixture
def rulers(monkeypatch):
    monkeypatch.setitem(sys.modules, "shaketable.bench.sources.rulers", SimpleNamespace(SOURCE=Rulers))
    monkeypatch.setitem(sensors.SOURCES, "rulers", sensors.SourceTraits("rulers", "a ruler", quantity="displacement"))
    with Connection(load_rig().updated({"sensors": {"kind": "rulers"}}), fast=True) as connection:
        yield connection


def test_a_new_source_is_listened_to_and_stored_as_newer(rulers):
    run = listen_on(rulers, 4)
    assert 1000 * run.displacement_m[:, 2] == pytest.approx(place_mm(run.time_s), abs=1e-5)
    assert run.samples == 4 * RATE_HZ and not run.clipped.any()
    with pytest.raises(InputError, match="newer shaketable"):
        read_stored(Manifest, run.folder / "manifest.json", supported=1)


def test_what_needs_accelerometers_refuses_displacements_before_anything_moves(rulers):
    for attempt in (rulers.shake, rulers.home, lambda: listen_on(rulers, 4, trigger_g=0.05)):
        with pytest.raises(InputError, match="needs accelerometers"):
            attempt()
    assert not rulers.health.position_known and not list(rulers.runs_folder.glob("*"))


def stored(folder, channels, values, lost=None, rig=None):
    manifest = Manifest(source="imported", rate_hz=RATE_HZ, highpass_hz=1, channels=channels, rig=load_rig(rig))
    store_run(folder, manifest, values, lost)
    return open_run(folder)


def test_a_run_of_accelerations_stays_in_the_first_format(tmp_path):
    run = stored(tmp_path, [RecordedChannel(level="table")], np.ones((9, 1)))
    assert json.loads((tmp_path / "manifest.json").read_text())["format"] == 1
    assert np.isnan(run.displacement_m).all()


@pytest.mark.parametrize(("sway_mm", "version"), [(100, 1), (40, 2)])
def test_a_key_that_the_first_format_lacks_is_stored_only_in_the_second(tmp_path, sway_mm, version):
    rig = load_rig().updated({"aborts": {"sway_mm": sway_mm}})
    run = stored(tmp_path, [RecordedChannel(level="table")], np.ones((9, 1)), rig=rig)
    assert run.manifest.format == version and run.rig == rig
    assert ("sway_mm" in (tmp_path / "manifest.json").read_text()) == (version == 2)


def test_a_displacement_gives_its_acceleration_stored_and_live(tmp_path):
    time_s = np.arange(120) / RATE_HZ
    true_m_s2 = acceleration_m_s2(time_s)
    run = stored(tmp_path, [RecordedChannel(level="table"), ruler("floor1")], np.c_[true_m_s2, place_mm(time_s)])
    within = 0.015 * true_m_s2.max() / np.sin(np.pi / 3)  # of the amplitude, at six samples a cycle
    assert run.manifest.format == 2 and np.isnan(run.displacement_m[:, 0]).all()
    assert run.acceleration_m_s2[5:-5, 1] == pytest.approx(true_m_s2[5:-5], abs=within)

    live = EvenSamples(run.manifest)
    records = np.fromfile(tmp_path / "samples.bin", run.manifest.record_type)
    rows = np.vstack([live.push(record) for record in np.array_split(records, 120)])
    assert rows[5:, 1] == pytest.approx(true_m_s2[5 : len(rows)], abs=within)
    assert np.ptp(rows[:, 0] - true_m_s2[: len(rows)]) < 1e-5 and len(rows) == 118


def test_lost_places_are_bridged_and_held_at_the_ends(tmp_path):
    lost = np.isin(np.arange(40), [0, 1, 20, 39])[:, None]
    run = stored(tmp_path, [ruler("floor1")], np.arange(40.0)[:, None], lost)
    assert 1000 * run.displacement_m[:, 0] == pytest.approx(np.arange(40).clip(2, 38))
    assert run.acceleration_m_s2 == pytest.approx(0, abs=1e-6)
