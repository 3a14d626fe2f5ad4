"""Phones as live sensors, against mocks on loopback. They run by the clock, so recordings are made side by side."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

import shaketable
from shaketable import Connection, load_rig
from shaketable.bench.process.messages import Block
from shaketable.bench.sources import phones as source
from shaketable.core.errors import InputError, RigError
from shaketable.core.units import TICK_HZ
from shaketable.sim.port import SimulatedPort
from shaketable.workflows import connection as connecting
from shaketable.workflows.listen import listen_on
from support.phones import Android, IPhone, Tower, script


def away(phone, is_away=True):
    return lambda: setattr(phone, "away", is_away)


def held(phone, is_held=True):
    """Paused by someone who does not let it be started again."""

    def act():
        phone.refuses_to_start = is_held
        if is_held:
            phone.pause()

    return act


MISHAPS = {
    "none": lambda table, roof: [],
    "dropped link": lambda table, roof: [
        (1.5, away(roof)),
        (4, away(roof, False)),
        (7, away(table)),
        (9.5, away(table, False)),
    ],
    "pause and dropped link": lambda table, roof: [
        (1, away(table)),
        (3, away(table, False)),
        (5, held(roof)),
        (6.2, held(roof, False)),
    ],
    "android locked, iphone cleared": lambda table, roof: [
        (1.2, roof.clear),
        (6, held(table)),  # as it locks, it stops a moment before it falls silent
        (6.12, table.lock),
        (7.1, held(table, False)),
        (7.2, table.unlock),
    ],
    "iphone locked, android cleared": lambda table, roof: [(1.0, table.clear), (6, roof.lock), (7.2, roof.unlock)],
    "gone for good": lambda table, roof: [(6.5, away(roof))],
}


@pytest.fixture(scope="module")
def in_this_process():
    """A bench on a thread starts at once, and sees what a test has patched."""
    bench = connecting.Bench
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(connecting, "Bench", lambda in_thread, port: bench(True, port))
        patch.setattr(source, "PATIENCE_S", 4.0)
        yield


@pytest.fixture(scope="module")
def recorded(tmp_path_factory, in_this_process):
    def record(name, folder):
        tower = Tower()
        blocks = []
        with Android(tower.feels("table"), axis=1) as table, IPhone(tower.feels("roof"), axis=1) as roof:
            phones = {"Roof": f"http://{roof.address}/", "table": table.address}
            with Connection(phones=phones, on_event=blocks.append) as connection:
                progress = script((0.3, tower.begin), *MISHAPS[name](table, roof))
                run = listen_on(connection, 8, folder, progress=progress)
        live = np.concatenate([block.records for block in blocks if isinstance(block, Block)])
        return SimpleNamespace(run=run, tower=tower, stages=progress.stages, live=live, table=table, roof=roof)

    folders = [tmp_path_factory.mktemp("run") for _ in MISHAPS]
    with ThreadPoolExecutor(len(MISHAPS)) as pool:
        return dict(zip(MISHAPS, pool.map(record, MISHAPS, folders), strict=True))


def said(run):
    return "\n".join(run.manifest.warnings)


@pytest.mark.parametrize("mishap", MISHAPS)
def test_frequency_and_sway_are_right_through_a_mishap(recorded, mishap):
    made = recorded[mishap]
    comparison = shaketable.compare(made.run)
    assert not comparison.has_model and made.run.levels == ("table", "floor1")
    assert comparison.structure.frequency_hz == pytest.approx(made.tower.frequency_hz, rel=0.02)
    assert comparison.structure.sway_peak_m == pytest.approx(made.tower.peak_sway_m, rel=0.1)
    assert made.run.outcome == ("fault" if mishap == "gone for good" else "completed")


@pytest.mark.parametrize(
    ("mishap", "words"),
    [
        ("dropped link", ["floor 1 lost the network at 1.", "the table lost the network"]),
        ("pause and dropped link", ["floor 1 was paused at", "the table lost the network"]),
        ("android locked, iphone cleared", ["floor 1 was cleared", "the table was locked"]),
        ("iphone locked, android cleared", ["floor 1 was locked", "the table was cleared"]),
    ],
)
def test_each_mishap_is_named_and_no_other(recorded, mishap, words):
    made = recorded[mishap]
    assert all(each in said(made.run) for each in words)
    assert [each for each in ("paused", "locked", "cleared") if (each in said(made.run)) != (each in str(words))] == []


def test_trouble_is_shown_while_it_lasts(recorded):
    stages = recorded["pause and dropped link"].stages
    assert stages[stages.index("The phone on the table does not answer") + 1] == "Listening"
    assert "The phone on floor 1 is paused" in stages
    assert (
        "floor 1 does not answer, so the end of its samples is missing" in recorded["gone for good"].run.manifest.reason
    )


def test_a_dropped_link_loses_no_sample_even_past_the_end(recorded):
    made = recorded["dropped link"]
    assert made.live["missing"].any() and not made.run.samples_lost
    assert made.run.samples / made.run.rate_hz == pytest.approx(8, abs=0.3)
    for level, phone in (("table", made.table), ("floor1", made.roof)):
        kept = np.loadtxt(made.run.folder / "phones" / f"{level}.csv", delimiter=",", skiprows=1)
        first = np.abs(phone.rows[:, 1:] - kept[0, 1:]).sum(axis=1).argmin()
        assert kept[:, 1:] == pytest.approx(phone.rows[first : first + len(kept), 1:], abs=1e-6)


def test_a_run_is_what_importing_its_logs_gives(recorded, tmp_path):
    run = recorded["none"].run
    logs = [run.folder / "phones" / name for name in ("table.csv", "floor1.csv")]
    imported = shaketable.import_logs(logs, out=tmp_path).run
    assert np.array_equal(run.raw, imported.raw) and run.rate_hz == imported.rate_hz
    assert [channel.clock for channel in run.manifest.channels] == ["shared", "aligned"]
    assert source.BY_THE_NETWORK not in said(run)
    assert run.source == "hardware" and "127.0.0.1" not in (run.folder / "manifest.json").read_text()


def test_the_live_picture_finds_the_axis_and_phones_are_only_ever_started(recorded):
    made = recorded["none"]
    peaks_m_s2 = [np.abs(made.tower.table).max(), np.abs(made.tower.roof).max()]
    assert np.abs(made.live["values"]).max(axis=0) == pytest.approx(peaks_m_s2, rel=0.05)
    assert {path for path in made.table.requests if "control" in path} == {"/control?cmd=start"}


def test_one_phone_on_the_roof_serves_a_pluck(tmp_path, in_this_process):
    tower = Tower(frequency_hz=4.4, plucked=True)
    with IPhone(tower.feels("roof")) as roof:
        progress = script((0.5, tower.begin))
        result = shaketable.pluck(phones={"roof": roof.address}, seconds=4, out=tmp_path, progress=progress)
    assert result.decay.frequency_hz == pytest.approx(4.4, rel=0.005)
    assert result.decay.damping_ratio == pytest.approx(0.03, rel=0.1)


def test_the_trigger_keeps_the_second_before_and_ctrl_c_still_lines_up(tmp_path, in_this_process):
    tower = Tower(plucked=True)

    def interrupt(stage, fraction):
        if stage == "Waiting for a shake" and np.isinf(tower.began_s):
            tower.begin(after_s=1.6)
        if fraction > 0.02:
            raise KeyboardInterrupt

    with Android(tower.feels("roof")) as roof, pytest.raises(KeyboardInterrupt):
        shaketable.listen(80, phones={"roof": roof.address}, trigger_g=0.1, out=tmp_path, progress=interrupt)
    run = shaketable.open_run(tmp_path)
    assert run.outcome == "interrupted" and run.rate_hz == pytest.approx(Android.rate_hz, rel=1e-3)
    assert run.time_s[np.argmax(np.abs(run.raw[:, 0]) > 2)] == pytest.approx(1.0, abs=0.05)


class Table:
    """A simulated table on a port, in real time, whose motion phones can feel."""

    name = "table"

    def __init__(self, rig):
        self._port = SimulatedPort(rig)
        self._port.pace(True)
        self.write, self.read, self.now = self._port.write, self._port.read, self._port.now
        self.next_baud, self.close = self._port.next_baud, self._port.close
        self._felt = [np.zeros(len(rig.channels))]
        plant = self._port.machine.plant
        self._port.machine.sketch = SimpleNamespace(tick=lambda state: self._felt.append(state[plant.readings].copy()))

    def feels(self, sensor, sign=1):
        def felt(at_s):
            first = max(0, int(at_s[0] * TICK_HZ) - 1)
            rows = np.array(self._felt[first:])
            return sign * np.interp(at_s * TICK_HZ, first + np.arange(len(rows)), rows[:, sensor])

        return felt


def test_beside_a_driven_table_they_measure_and_a_silent_one_stops_it(tmp_path, in_this_process):
    rig = load_rig().updated({"table": {"switches": False}})
    motion = shaketable.make_motion("quake", duration_s=4, pga_g=0.2)
    table = Table(rig)
    with (
        Android(table.feels(0, -1), now=table.now) as low,
        IPhone(table.feels(3, -1), now=table.now) as high,
        Connection(rig, table, phones={"table": low.address, "roof": high.address}, centred=True) as connection,
    ):
        whole = shaketable.compare(connection.shake(motion, tmp_path / "whole", fit=True))
        progress = script((0.3, away(high)), (3.5, away(high, False)))
        cut = connection.shake(motion, tmp_path / "cut", fit=True, progress=progress)
        assert connection.health.state != "running"
    wired = shaketable.shake(motion, rig, out=tmp_path / "wired", fit=True, fast=True)
    assert whole.run.outcome == "completed" and source.UNWATCHED in whole.warnings
    assert whole.structure.sway_peak_m == pytest.approx(wired.structure.sway_peak_m, rel=0.1)
    assert whole.summary()["table_nrmse"] < 0.3  # though the phones face backwards
    assert cut.outcome == "fault" and "floor 3 does not answer, so the table was stopped" in cut.manifest.reason
    assert not cut.samples_lost and cut.samples / cut.rate_hz > 2.5


def test_the_command_takes_a_flag_for_each_phone(cli, tmp_path, in_this_process):
    with Android() as table, IPhone() as roof:
        flags = ["--phone", f"roof={roof.address}", "--phone", f"table={table.address}"]
        result = cli("listen", *flags, "--seconds", "1", "--rig", "classroom-3", "--json")
        assert result.status == 0 and shaketable.open_run(result.json["run_dir"]).levels == ("table", "floor3")
        for flag, words in ((roof.address, "does not say where"), (f"roof={table.address}", "two phones are on roof")):
            refused = cli("pluck", *flags, "--phone", flag)
            assert refused.status == 2 and words in refused.err


def test_what_phones_cannot_do_is_refused_before_anything_moves(in_this_process):
    rig = load_rig()
    with IPhone() as roof:
        with pytest.raises(InputError, match="phones cannot drive a table"):
            shaketable.shake(phones={"roof": roof.address})
        with Connection(rig, Table(rig), phones={"roof": roof.address}) as connection:
            with pytest.raises(InputError, match="Put a sensor on the table"):
                connection.shake()
            assert not connection.health.position_known


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"phones": {"roof": "127.0.0.1:1", "table": "http://127.0.0.1:1"}}, "same address"),
        ({"phones": {"attic": "127.0.0.1:1"}}, "no level 'attic'"),
        ({"phones": {"roof": "127.0.0.1:1", "floor 3": "127.0.0.1:2"}, "rig": "classroom-3"}, "two phones"),
        ({"phones": {"floor4": "127.0.0.1:1"}, "rig": "classroom-3"}, "no level"),
        ({"phones": {f"floor{n}": f"127.0.0.1:{n}" for n in range(1, 8)}}, "up to 6"),
        ({"phones": {"roof": "127.0.0.1:1"}, "fast": True}, "does not go with phones"),
        ({"rig": load_rig().updated({"sensors": {"kind": "phones", "columns": ["roof"]}})}, "their addresses"),
    ],
)
def test_bad_options_are_refused_with_nothing_contacted(options, words, in_this_process, monkeypatch):
    monkeypatch.setattr(source, "Phone", None)
    with pytest.raises(InputError, match=words):
        Connection(**options)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"away": True}, "does not answer at 127.0.0.1"),
        ({"source": "gyroscope"}, "is not measuring acceleration"),
        ({"forced": (200, {}, b"<html>")}, "does not answer as phyphox does"),
    ],
)
def test_a_phone_that_cannot_serve_is_named(change, words, in_this_process, monkeypatch):
    monkeypatch.setattr(source, "_GREETING_S", 1.5)
    with Android() as phone:
        vars(phone).update(change)
        with pytest.raises(RigError, match=f"The phone on floor 1 {words}"):
            Connection(phones={"roof": phone.address})
