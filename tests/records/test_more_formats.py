"""Volume 1 in its older layouts, keyed headers, LabVIEW, MATLAB, responses and damaged archives."""

import io

import numpy as np
import pytest

from shaketable.core.errors import InputError
from shaketable.records import read_logs, read_record
from support import records as write
from support.records import DT_S, G, block, saved, shaking, text, zipped

A, B, UP = shaking(200, 1), shaking(200, 2) / 2, shaking(200, 3) / 3
T = DT_S * np.arange(len(A))
NUMBERS = [*block([0] * 100, 16, "5d"), *block([0.0] * 50, 8, "10.3f")]


def assert_is(record, accel, atol=1e-3):
    assert record.dt_s == pytest.approx(DT_S)
    np.testing.assert_allclose(record.accel_m_s2, accel, atol=atol)


def pairs(accel, direction, times_s=T, first="UNCORRECTED ACCELEROGRAM DATA", channel="CHAN  1:", indent=""):
    head = [
        first,
        "HILL EARTHQUAKE",
        "MAY 1, 1980",
        "",
        "STATION NO. 1",
        "TOWN HALL",
        f"{channel} {direction}",
        "",
        "",
        "",
    ]
    head += [f"NO. OF POINTS = {len(accel):6d}  RECORD LENGTH = {times_s[-1]:.3f} SEC"]
    head += [f"UNITS OF UNCOR ACCEL ARE SEC AND G/10.     MAX  = {write.peak(accel) / G:6.3f} G", "RMS ACCEL = .1 G"]
    rows = block(np.column_stack([times_s, 10 * accel / G]).ravel(), 10, "7.3f")
    return text([*head, *NUMBERS, *(indent + row for row in rows), "/&"])


def bhrc(accel, component):
    head = ["* VOL1DS FILE:  1/01", "Inst Type = X", "Origin Time : 2001/02/03   04:05:06", "", component[0], ""]
    head += [f"COMP {component}", "Town      Station   1.0 N 2.0 E", "Epicenter", "INSTR PERIOD =  .020 SEC"]
    head += [
        f"NO. OF POINTS = {len(accel):6d}      DURATION = {len(accel) * DT_S:7.3f}",
        "UNITS ARE SECONDS AND G/10",
        "",
    ]
    reals = block([0.0] * 6 + [1 / DT_S] + [0.0] * 31, 6, "13.5E")
    return text([*head, *NUMBERS[:7], *reals, *block(10 * accel / G, 10, "13.5E"), "/&"])


def asa():
    gal = 100 * np.column_stack([UP, A, B])
    fields = {
        "NOMBRE DE LA ESTACION": "TORRE",
        "NUMERO DE CANALES": 3,
        "ORIENTACION C1-C6 (rumbo;orientacion)": "/V;+/N00E/N90E",
        "INTERVALO DE MUESTREO, C1-C6 (s)": "/0.02/0.02/0.02",
        "FECHA DEL SISMO [GMT]": "2001/02/03",
        "NUM. TOTAL DE MUESTRAS, C1-C6": "/200/200/200",
        "ACEL. MAX.(Gal), C1-C6": "".join(f"/{write.peak(column):.4f}" for column in gal.T),
        "ACEL. MAX., C1-C6, EN LA MUESTRA": "/90/91/92",
        "UNIDADES DE LOS DATOS": "Gal (cm/s/s)",
        "FORMATO DATOS (FORTRAN,10 campos/dato)": "3F10.5",
    }
    head = ["ARCHIVO ESTANDAR DE ACELERACION:", *(f"{key:39s}: {value}" for key, value in fields.items())]
    head += ["COMENTARIOS:", "1985", "DATOS DE ACELERACION:", "---------+", "   CANAL-1", "         V", "---------+"]
    return text([*head, *block(gal.ravel(), 3, "10.5f")])


def afad():
    gal = 100 * np.column_stack([A, B, UP])
    head = ["STRONG GROUND MOTION RECORDS OF TURKIYE", "PLACE : İZMİR ŞEHİR", "EARTHQUAKE DATE : 2001/02/03"]
    head += ["NUMBER OF DATA : 200", "SAMPLING INTERVAL (sec) : 0.02"]
    head += ["RAW PGA VALUES (gal) : (N-S) 300.000 (E-W) 150.000 (U-D) 100.000", "       N-S          E-W          U-D"]
    return text([*head, *block(gal.ravel(), 3, "13.6f")])


def itaca():
    head = ["Event Date & Time : 2001-02-03", "Station Code / Name : 7 / Borgo", "Orientation : WE"]
    head += ["Time Increment (s) : 0.02", "Number of Data : 200", "PGA (m/s/s) : 3.0E+00"]
    return text([*head, "Accelaration time series in m/s/s", *block(A, 5, "14.7E")])


FILES = {
    "pairs": (pairs(UP, "UP") + pairs(A, "90 DEG"), 2, "HILL EARTHQUAKE, MAY 1, 1980, TOWN HALL, 90 DEG"),
    "pairs that run together": (pairs(A, "EW", T + 99), 1, "TOWN HALL, EW"),
    "usc": (pairs(A, "N08W", T + 99, "FILE  0 OF UNCORRECTED ACCELEROGRAM DATA OF VOLUME I:", "COMP", " "), 1, "N08W"),
    "bhrc": (bhrc(UP, "V2") + bhrc(A, "T3"), 2, "2001/02/03, Town, T3"),
    "asa": (asa(), 2, "2001/02/03, TORRE, N00E"),
    "afad": (afad(), 1, "2001/02/03, İZMİR ŞEHİR, N-S"),
    "itaca": (itaca(), 1, "2001-02-03, Borgo, WE"),
    "peer": (write.peer(A), 1, "Nowhere 2003, Test Site, 090"),
}


@pytest.mark.parametrize("name", FILES)
def test_each_is_read_named_and_holds_to_its_own_step(name):
    content, channel, title = FILES[name]
    record = read_record(saved(content))
    assert_is(record, A)
    assert record.channel == channel and record.title.endswith(title)
    with pytest.raises(InputError, match="dt_s says"):
        read_record(saved(content), dt_s=0.01)
    with pytest.raises(InputError, match=r"line \d+"):
        read_record(saved("\n".join(content.split("\n")[:-9])))


def test_a_turkish_file_in_its_own_code_page():
    assert_is(read_record(saved(afad().encode("cp1254"))), A)


def test_film_in_pairs_is_resampled_and_called_uncorrected():
    times_s = np.r_[0, np.cumsum(np.random.default_rng(0).integers(3, 9, 400))] / 1000
    record = read_record(saved(pairs(np.sin(9 * times_s), "EW", times_s)))
    np.testing.assert_allclose(record.accel_m_s2, np.sin(9 * 0.005 * np.arange(len(record.accel_m_s2))), atol=2e-3)
    assert "uncorrected" in record.notes[-1]


def test_evenly_spaced_volume_1_is_called_uncorrected():
    lines = write.csmip({"90 Deg": A}).split("\n")
    record = read_record(saved("\n".join(lines[1:])))
    assert record.format == "csmip_v1" and "uncorrected" in record.notes[-1]


def test_one_row_left_over_after_digitised_film_is_left_out_but_two_are_refused():
    content = write.smc(A, times_s=T + np.arange(200) % 2 * 0.001)
    row = " 9.0000E+0 1.0000E+3" * 4 + "\n"
    record = read_record(saved(content + row))
    assert np.abs(record.accel_m_s2).max() == pytest.approx(3, rel=0.01) and "left out" in record.notes[0]
    with pytest.raises(InputError, match="more values"):
        read_record(saved(content + 2 * row))


def test_an_uncorrected_channel_in_another_direction_can_be_chosen():
    path = saved(write.csmip_v1(B) + write.csmip({"360 Deg": A}))
    assert read_record(path).channels == ("360 Deg", "90 Deg (uncorrected)")
    assert_is(read_record(path), A)
    assert_is(read_record(path, channel=2), B)
    assert_is(read_record(path, columns="table=2"), B)


@pytest.mark.parametrize("bad", [write.peer(B)[:900], zipped({"inner": "1"})[:-9], "checksum"])
def test_one_bad_member_does_not_spoil_an_archive(bad):
    packed = bytearray(zipped({"a.AT2": write.peer(B) if bad == "checksum" else bad, "b.AT2": write.peer(A)}))
    if bad == "checksum":
        packed[200] ^= 0xFF
    record = read_record(saved(bytes(packed)))
    assert_is(record, A)
    assert "a.AT2" in record.notes[0]


def test_a_buildings_channels_are_a_log_once_they_are_named():
    path = saved(write.csmip({"90 Deg": A, "Up": UP, "270 Deg": B}))
    logs = read_logs([path], columns="table=1,roof=270 Deg")
    assert (logs.levels, logs.rate_hz) == (("table", "roof"), 50)
    np.testing.assert_allclose(logs.accel_m_s2, np.column_stack([A, B]), atol=1e-4)
    assert "vertical" in read_logs([path], columns="table,roof,skip").warnings[0]


@pytest.mark.parametrize(("times", "separator", "mark"), [("No", "\t", ","), ("One", ",", "."), ("Multi", "\t", ".")])
def test_labview_in_segments(times, separator, mark):
    def cells(tag, first, second):
        return [tag, first, *([""] if times == "Multi" else []), second]

    rows = [["LabVIEW Measurement", ""], ["X_Columns", times], ["Date", "2020/01/02"], ["***End_of_Header***"]]
    for part in (slice(0, 100), slice(100, 200)):
        rows += [
            [""],
            ["Channels", "2"],
            cells("Time", "10:11:12.5", "10:11:12.5"),
            cells("Y_Unit_Label", "Volts", "g"),
        ]
        rows += [cells("Delta_X", "0.020000", "0.020000"), ["***End_of_Header***"]]
        rows += [["X_Value", "Drive", *(["X_Value"] if times == "Multi" else []), "Untitled", "Comment"]]
        for t, b, a in zip(T[part], B[part], A[part], strict=True):
            stamp = "" if times == "No" else f"{t:.6f}"
            rows += [[stamp, f"{9 * b:.6f}", *([stamp] if times == "Multi" else []), f"{a / G:.6f}"]]
    path = saved(text(separator.join(row).replace(".", mark) for row in rows))
    assert_is(read_record(path), A)
    np.testing.assert_allclose(read_logs([path]).accel_m_s2, A[:, None], atol=1e-4)


@pytest.mark.parametrize("times", ["No", "One"])
def test_labview_with_no_timing_asks_for_it_and_comments_are_no_data(times):
    head = ["LabVIEW Measurement\t", f"X_Columns\t{times}", "Delta_X\t1.000000", "X_Value\tUntitled\tComment"]
    rows = [f"{i if times == 'One' else ''}\t{a:.6f}" + ("" if i % 9 else "\trun 2 of 3") for i, a in enumerate(A)]
    path = saved(text(head + rows))
    with pytest.raises(InputError, match="dt_s"):
        read_record(path, unit="m/s2")
    assert_is(read_record(path, unit="m/s2", dt_s=DT_S), A)


@pytest.mark.parametrize(
    ("variables", "options"),
    [
        ({"acc": np.column_stack([T, A])}, {"unit": "m/s2"}),
        ({"frequency": 2.5, "rate": 5, "dt": DT_S, "acc": A}, {"unit": "m/s2"}),
        ({"one": {"dt": 0.005}, "two": {"dt": DT_S, "acc": A}}, {"unit": "m/s2", "dt_s": DT_S}),
        ({"t": T, "disp": 9 * B, "acc": A}, {"unit": "m/s2"}),
        ({"ag": A[:, None] / G, "dt": DT_S, "units": "g"}, {}),
        ({"test": {"Fs": 50, "data": np.vstack([B, A])}}, {"unit": "m/s2", "columns": "skip,table"}),
        ({"data": np.column_stack([T, A]), "window": np.hanning(17)}, {"unit": "m/s2"}),
    ],
)
def test_matlab_files(variables, options):
    from scipy.io import savemat

    file = io.BytesIO()
    savemat(file, variables, do_compression=True)
    path = saved(file.getvalue())
    assert_is(read_record(path, **options), A, atol=1e-9)
    np.testing.assert_allclose(read_logs([path], **options).accel_m_s2, A[:, None], atol=1e-9)
    with pytest.raises(InputError, match="damaged"):
        read_record(saved(file.getvalue()[:400]), **options)


@pytest.mark.parametrize(("unit", "zeros"), [("M", 2), ("M/S", 1), ("M", 0)])
def test_an_accelerometer_whose_sensitivity_is_stated_in_another_quantity(unit, zeros):
    obspy = pytest.importorskip("obspy")
    from obspy.core import inventory as xml

    omega = 2 * np.pi * 3.0
    gain = 1e5 * omega ** (1 if unit == "M/S" else 2)
    response = xml.Response(instrument_sensitivity=xml.InstrumentSensitivity(gain, 3.0, unit, "COUNTS"))
    if zeros:
        kind = "LAPLACE (RADIANS/SECOND)"
        stage = (1, gain, 3.0, unit, "COUNTS", kind, 3.0, [0j] * zeros, [])
        response.response_stages = [xml.PolesZerosResponseStage(*stage, normalization_factor=omega**-zeros)]
    station = xml.Station("TEST", 0, 0, 0, [xml.Channel("HNE", "", 0, 0, 0, 0, response=response)])
    xml.Inventory([xml.Network("XX", [station])]).write("station.xml", format="STATIONXML")
    header = {"network": "XX", "station": "TEST", "channel": "HNE", "delta": DT_S}
    obspy.Trace(np.round(1e5 * A).astype(np.int32), header).write("record.dat", format="MSEED")
    assert_is(read_record("record.dat"), A - A.mean(), atol=0.02)
