"""Groups measure their own towers, within the limits."""

import asyncio
import io
import json
import os
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from shaketable import open_run
from shaketable.classroom.limits import Limits
from shaketable.classroom.workers import CappedWorkers
from shaketable.core.errors import InputError
from shaketable.runs.catalogue import catalogue
from support import hoarding
from support.classroom import TOWER_DAMPING, Pupil, phone_logs, pushed_tower
from support.processes import wait_for


def zipped(log):
    """As phyphox exports CSV."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("Raw Data.csv", log)
        archive.writestr("meta/device.csv", '"property","value"\n"version","1.1.16"\n')
    return data.getvalue()


def test_groups_measure_at_the_same_time_and_each_reads_only_its_own(shared_class):
    towers = {"Straws": 2.6, "../Sticks": 4.3}
    pupils = {group: Pupil(shared_class.address).join() for group in towers}

    def measure(group):
        return pupils[group].measure(group, **{level: zipped(log) for level, log in phone_logs(towers[group]).items()})

    with ThreadPoolExecutor() as together:
        views = dict(zip(towers, together.map(measure, towers), strict=True))
    for group, frequency_hz in towers.items():
        (measured,) = views[group]["measured"]
        found = dict(measured["table"]["rows"])
        true_sway_mm = 1000 * abs(pushed_tower(frequency_hz)[3]).max()
        assert float(found["Natural frequency, Hz"]) == pytest.approx(frequency_hz, rel=0.02)
        assert float(found["Damping, %"]) == pytest.approx(100 * TOWER_DAMPING, rel=0.15)
        assert float(found["Roof sway, mm"]) == pytest.approx(true_sway_mm, rel=0.1)
        report = pupils[group].get("reports/1")
        assert report.headers["content-disposition"].startswith("attachment")
        assert group in report.text and found["Natural frequency, Hz"] in report.text
        for told in (report.text, json.dumps(views[group])):
            assert str(shared_class.folder.parent) not in told and shared_class._scratch.name not in told
        assert pupils[group].get("reports/2").status == pupils[group].get("reports/0").status == 404

    runs = {entry.group: entry.folder for entry in catalogue(shared_class.folder.parent) if entry.group in towers}
    assert set(runs) == set(towers)
    assert all(run.parent == shared_class.folder and open_run(run).source == "imported" for run in runs.values())
    assert not [path for path in shared_class._scratch.rglob("*") if path.is_file()]

    namesake = Pupil(shared_class.address).join()
    view = namesake.measure("Straws", roof=b"not a log")
    assert (view["group"], view["measured"]) == ("Straws", [])
    assert namesake.get("reports/1").status == namesake.get("frame").status == 404


@pytest.mark.parametrize("data", [b"", b"\xff\xd8\xff\xe0" + bytes(range(256)), b"PK\x03\x04 cut short", b"a,b\n1,2\n"])
def test_a_file_that_cannot_be_read_is_explained_without_a_path_and_leaves_no_run(shared_class, data):
    before = set(shared_class.folder.iterdir())
    problem = Pupil(shared_class.address).join().measure("Bad", roof=data)["desk"]["problem"]
    assert problem.startswith("The roof's file: ") and shared_class._scratch.name not in problem
    assert set(shared_class.folder.iterdir()) <= before | {shared_class.folder / "class.csv"}


def test_measuring_needs_a_group_and_the_roof(shared_class):
    pupil = Pupil(shared_class.address).join()
    assert "roof" in pupil.post("measure", group="A").text
    assert "group's name" in pupil.post("measure", group=" ").text


def test_a_file_past_its_limit_is_refused_before_it_is_sent(shared_class):
    pupil = Pupil(shared_class.address).join()
    for kind, size, words in (("film", 300_000_001, "300 MB"), ("roof", 20_000_001, "20 MB")):
        reply = pupil.request("PUT", f"files/{kind}", headers={"Content-Length": str(size)})
        assert reply.status == 413 and words in reply.text


def test_uploads_share_a_limit_on_the_disk_and_give_it_back(invite):
    invitation = invite(disk_bytes=1000)
    ada, ben = (Pupil(invitation.address).join() for _ in range(2))

    def has_room():
        return ben.request("PUT", "files/roof", bytes(500)).status == 200 and ben.request("DELETE", "files")

    unfinished = ada.send("PUT", "files/roof", bytes(10), {"Content-Length": "600"})
    wait_for(lambda: list(invitation._scratch.glob("*/roof")))
    assert ben.request("PUT", "files/roof", bytes(500)).status == 507
    assert ada.request("PUT", "files/table", bytes(1)).status == 409
    unfinished.close()
    wait_for(has_room)
    assert ada.request("PUT", "files/roof", bytes(600)).status == 200
    assert not has_room()
    invitation.remove(ada.nickname)
    wait_for(has_room)
    assert not list(invitation._scratch.glob("*/roof"))


@pytest.mark.parametrize(
    ("limit", "words"), [({"spare_disk_bytes": 10**18}, "no room"), ({"measurements": 0}, "limit")]
)
def test_nothing_is_taken_on_a_full_disk_or_past_a_pupils_share(invite, limit, words):
    invitation = invite(**limit)
    assert words in Pupil(invitation.address).join().request("PUT", "files/roof", b"1").text
    assert not list(invitation._scratch.glob("*/roof"))


@pytest.mark.parametrize(
    ("limit", "size_bytes", "words"),
    [({"reading_s": 2.0}, 0, "limit of 2 s"), ({"reading_bytes": 150_000_000}, 200_000_000, "150 MB of memory")],
)
def test_a_worker_past_its_time_or_memory_is_ended_and_the_next_file_is_read(limit, size_bytes, words):
    async def overwork():
        workers = CappedWorkers(1, Limits(**limit))
        try:
            first = await workers.call(os.getpid)
            with pytest.raises(InputError, match=words):
                await workers.call(hoarding.hold, size_bytes, 60)
            wait_for(lambda: not psutil.pid_exists(first))
            assert await workers.call(os.getpid) not in (first, os.getpid())
        finally:
            workers.close()

    began_s = time.monotonic()
    asyncio.run(overwork())
    assert time.monotonic() - began_s < 60
