"""The providers' formats: real files against their published figures, and written ones for the other variants."""

import gzip
import io
import json
import shutil
import sys
import tarfile

import numpy as np
import pytest

from shaketable.core.errors import InputError
from shaketable.core.messages import spell
from shaketable.records import MissingOption, read_record
from support import records as write
from support.records import DT_S, G, saved, shaking

A, B, UP = shaking(200, 1), shaking(190, 2), shaking(210, 3)
FILES = write.every_text_format(A)


def assert_is(record, accel, atol=2e-4):
    assert record.dt_s == pytest.approx(DT_S)
    np.testing.assert_allclose(record.accel_m_s2, accel, atol=atol)


def test_every_real_acceleration_matches_its_published_figures(data):
    rows = json.loads((data / "expected.json").read_text(encoding="utf-8"))
    rows = [row for row in rows if row["quantity"] == "acceleration"]
    assert len(rows) >= 22
    for row in rows:
        unit = row["unit"] if row["path"].startswith("text/") else None
        dt_s = row["dt_s"] if row["format"] == "wrapped" else None
        record = read_record(data / row["path"], channel=row["channel"], unit=unit, dt_s=dt_s)
        found = record.format, len(record.accel_m_s2), record.dt_s, np.abs(record.accel_m_s2).max()
        wanted = row["format"], row["samples"], pytest.approx(row["dt_s"]), pytest.approx(row["pga_m_s2"], rel=0.002)
        assert found == wanted, row["path"]


def test_manjil_velocity_and_displacement_give_the_table_motion_of_its_acceleration(data):
    from shaketable.motion import make_motion, plan_motion
    from shaketable.rig import load_rig

    paths = [data / f"peer_new/RSN1633_MANJIL_ABBAR--L.{kind}T2" for kind in "AVD"]
    first, *others = (plan_motion(make_motion(str(path)), load_rig(), fit=True) for path in paths)
    for plan in others:
        for name in ("displacement_m", "target_m_s2"):
            wanted = getattr(first, name)
            assert np.linalg.norm(getattr(plan, name) - wanted) < 0.01 * np.linalg.norm(wanted)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("encoding", "ending"), [("utf-8", "\n"), ("utf-16", "\r\n"), ("utf-8-sig", "\r")])
def test_each_format_is_told_by_its_content(name, encoding, ending):
    record = read_record(saved(("\n" * (ending == "\r") + FILES[name]).replace("\n", ending).encode(encoding)))
    assert record.format == name
    assert_is(record, A - A.mean() if name == "knet" else A)


@pytest.mark.parametrize(
    "counts",
    ["NPTS= {n}, DT= .02000 SEC", "{n}    0.0200    NPTS, DT", "npts={n} dt=2.0E-02", "NPTS= {n}, DT= 0,02 SEC"],
)
def test_peer_header_styles(counts):
    assert_is(read_record(saved(write.peer(A, counts) + "*** End Data ***\n")), A)


def test_a_peak_in_a_peer_header_is_checked():
    assert_is(read_record(saved(write.peer(A, unit="G, PGA= .30591 G, PGV= 39.6 CM/SEC, PGD= 14.3 CM"))), A)
    with pytest.raises(InputError, match=r"line 3: the header gives a peak of 0\.5"):
        read_record(saved(write.peer(A, unit="G, PGA= .50000 G")))


def test_peer_velocity_and_displacement_are_differentiated_without_losing_high_frequencies():
    from scipy.integrate import cumulative_trapezoid

    accel = np.sin(2 * np.pi * 12 * DT_S * np.arange(300)) * np.hanning(300)
    velocity = cumulative_trapezoid(accel, dx=DT_S, initial=0)
    displacement = cumulative_trapezoid(velocity, dx=DT_S, initial=0)
    for values, kind, unit in ((velocity, "VELOCITY", "CM/SEC"), (displacement, "DISPLACEMENT", "CM")):
        assert_is(read_record(saved(write.peer(values, kind=kind, unit=unit, scale=100))), accel, atol=2e-3)


@pytest.mark.parametrize(
    "content",
    [
        write.csmip({"Up": UP, "90 Deg": A, "360 Deg": B}),
        write.csmip({"Up": UP, "90 Deg": A, "360 Deg": B}, old=True),
        write.geonet({"Up    Vertical Accelerometer Axis": UP, "N28W": A, "S62W": B}),
        write.cosmos(UP, azimuth=400) + write.cosmos(A) + write.cosmos(B),
        write.smc(UP, from_vertical=0) + write.smc(A) + write.smc(B),
        write.zipped({"1": write.esm(UP, "HNZ"), "2": write.esm(A), "3": write.esm(B, "HNN")}),
        write.esm(UP, "HNZ") + write.esm(A) + write.esm(B, "HNN"),
        write.peer(UP, component="UP") + write.peer(A) + write.peer(B),
    ],
    ids=["csmip", "old csmip", "geonet", "cosmos", "smc", "zipped esm", "joined esm", "joined peer"],
)
def test_channels_of_unequal_length_are_listed_and_the_vertical_is_not_the_default(content):
    path = saved(content)
    default = read_record(path)
    assert (default.channel, len(default.channels)) == (2, 3)
    assert "vertical" in default.channels[0] and "--channel" in spell(default.notes[0], "terminal")
    assert_is(default, A)
    assert_is(read_record(path, channel=3), B)
    assert_is(read_record(path, channel=1), UP)
    with pytest.raises(InputError, match=r"no channel 4.\nChoose from 1: "):
        read_record(path, channel=4)


@pytest.mark.parametrize(
    ("content", "vertical"),
    [(write.peer(A, component=name), True) for name in ("UP", "DWN", "V", "HNZ", "UD", "UP (A, B)", "HNZ, a.AT2")]
    + [(write.peer(A, component=name), False) for name in ("L", "140", "HNE", "N76W")]
    + [(write.knet(A, "U-D"), True), (write.knet(A, "6"), True), (write.knet(A, "4"), False)],
    ids=lambda value: "",
)
def test_a_lone_vertical_channel_is_read_with_a_note(content, vertical):
    assert any("vertical" in note for note in read_record(saved(content)).notes) == vertical


def test_kiknets_surface_sensor_is_preferred_to_its_borehole():
    assert_is(read_record(saved(write.knet(UP[:200], "2") + write.knet(A, "5"))), A - A.mean())


def test_the_peak_of_a_csmip_volume_1_is_checked():
    stated = "Units of uncor data are sec and g .        Max  =   {} g , at  1.830 sec.\nChan"
    assert_is(read_record(saved(FILES["csmip_v1"].replace("Chan", stated.format(".306"), 1))), A)
    with pytest.raises(InputError, match=r"peak of 0\.2"):
        read_record(saved(FILES["csmip_v1"].replace("Chan", stated.format(".200"), 1)))


def test_geonets_uncorrected_volume_has_no_velocity_or_displacement():
    lines = FILES["geonet_v2a"].replace("Corrected", "Uncorrected").splitlines()[:46]
    lines[19] = write.block([200, 0, 0, 200, 0, 0, 0, 0, 0, 0], 10, "8d")[0]
    record = read_record(saved(write.text(lines)))
    assert record.format == "geonet_v1a" and "uncorrected" in record.notes[0]
    assert_is(record, A)


def test_cosmos_counts_are_scaled():
    assert_is(read_record(saved(write.cosmos(A, counts=True))), A - A.mean())


def test_smc_film_digitised_at_uneven_times():
    times_s = np.r_[0, np.cumsum(np.random.default_rng(0).uniform(0.001, 0.004, 800))]
    record = read_record(saved(write.smc(np.sin(10 * times_s), times_s=times_s)))
    np.testing.assert_allclose(
        record.accel_m_s2, np.sin(10 * record.dt_s * np.arange(len(record.accel_m_s2))), atol=2e-3
    )


def test_a_providers_zip_gives_its_corrected_accelerations_first():
    station = {"A.V1": write.csmip_v1(B), "A.V2": FILES["csmip_v2"], "A.V3": "Response and Fourier amplitude spectra\n"}
    station |= {"plot.pdf": b"%PDF-1.4", "readme.txt": "Thanks\n1 2\n", "__MACOSX/._A.V2": b"\0\5"}
    record = read_record(saved(write.zipped({"station.zip": write.zipped(station)})))
    assert record.channels == ("A.V2 90 Deg", "A.V1 90 Deg (uncorrected)")
    assert_is(record, A)


def test_knet_as_served_in_a_tar_gz_agrees_with_obspy():
    obspy = pytest.importorskip("obspy")
    content, packed = FILES["knet"].encode(), io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        entry = tarfile.TarInfo("TST.EW")
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    trace = obspy.read(io.BytesIO(content), format="KNET")[0]
    wanted = (trace.data - trace.data.mean()) * trace.stats.calib
    assert_is(read_record(saved(gzip.compress(packed.getvalue()))), wanted, atol=1e-9)


@pytest.fixture
def seismic():
    """Write channels in miniSEED or SAC, and the StationXML that scales them."""
    obspy = pytest.importorskip("obspy")
    from obspy.core import inventory as xml

    def files(format, channels, units=None, **header):
        header |= {"network": "XX", "station": "TEST", "delta": DT_S}
        traces = [obspy.Trace(values, header | {"channel": code}) for code, values in channels.items()]
        obspy.Stream(traces).write("record.dat", format=format)
        if units:
            response = xml.Response(instrument_sensitivity=xml.InstrumentSensitivity(2e5, 1, units, "COUNTS"))
            listed = [xml.Channel(code, "", 0, 0, 0, 0, response=response) for code in channels]
            network = xml.Network("XX", [xml.Station("TEST", 0, 0, 0, listed)])
            xml.Inventory([network]).write("station.xml", format="STATIONXML")
        return "record.dat"

    return files


def counts(accel):
    return np.round(accel * 2e5 + 5000).astype(np.int32)


@pytest.mark.parametrize("format", ["MSEED", "SAC"])
def test_counts_are_scaled_by_the_stationxml_beside_them(seismic, format):
    channels = {"HNZ": counts(UP), "HNE": counts(A)} if format == "MSEED" else {"HNE": counts(A)}
    with pytest.raises(InputError, match="StationXML"):
        read_record(seismic(format, channels), unit="g")
    assert_is(read_record(seismic(format, channels, "M/S**2")), A - A.mean())


def test_a_seismometers_velocity_is_differentiated(seismic):
    t = DT_S * np.arange(400)
    record = read_record(seismic("MSEED", {"HHE": counts(np.sin(5 * t))}, "M/S"))
    assert_is(record, 5 * np.cos(5 * t), atol=0.01)


def test_scaled_sac_data_is_not_scaled_again(seismic):
    assert_is(read_record(seismic("SAC", {"HNE": A * 1e9}, "M/S**2", sac={"idep": 8})), A)
    path = seismic("SAC", {"HNE": A / G}, "M/S**2")
    with pytest.raises(MissingOption):
        read_record(path)
    assert_is(read_record(path, unit="g"), A)


def test_real_miniseed_cut_short_or_without_obspy(data, monkeypatch):
    whole = next((data / "binary").glob("*.mseed")).read_bytes()
    shutil.copy(data / "binary/BK.CMB.xml", ".")
    for size in (5000, 4096 + 512 + 128):
        with pytest.raises(InputError, match="cut short"):
            read_record(saved(whole[:size]))
    monkeypatch.setitem(sys.modules, "obspy", None)
    monkeypatch.setattr("importlib.util.find_spec", lambda name: object())
    with pytest.raises(InputError, match="seismic") as refusal:
        read_record(saved(whole))
    assert f"{sys.executable} -m pip" in str(refusal.value)
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(InputError, match="as text") as refusal:
        read_record(saved(whole))
    assert "pip" not in str(refusal.value)
