"""What a table's values are, whose they are, how they are scaled, and what may stand beside them."""

import numpy as np
import pytest

from shaketable.core.errors import InputError
from shaketable.core.messages import spell
from shaketable.records import MissingOption, read_logs, read_record
from support.logs import csv, three_axes
from support.records import DT_S, G, block, peer, saved, shaking, text

A, B = shaking(300, 1), shaking(300, 2)
T = DT_S * np.arange(len(A))
SWAY_MM = 5 * np.sin(2 * np.pi * T)
SWAY_M_S2 = -((2 * np.pi) ** 2) * SWAY_MM / 1000
INNER = slice(5, -5)


def test_a_column_that_says_nothing_is_asked_about_before_its_unit():
    for read in (read_record, lambda path: read_logs([path])):
        with pytest.raises(MissingOption, match="what its values are") as caught:
            read(saved(csv("t,sample", T, A)))
        assert "displacement with --columns" in spell(caught.value.cure, "terminal")
        with pytest.raises(MissingOption, match="the unit of acceleration"):
            read(saved(csv("t,acc", T, A)))


@pytest.mark.parametrize(
    ("heading", "width", "words"),
    [
        ("t,x", 1, "positions"),
        ("mass_A\nt,x,y", 2, "positions"),
        ("t,x,y,v_{x}", 3, "positions"),
        ("t,vx", 1, "not an acceleration|no column"),
        ("Zeitverschiebung (s),Autokorrelation", 1, "not an acceleration|no column"),
        ("t,acc (counts)", 1, "counts"),
        ("Units: counts\nt,acc", 1, "counts"),
        ("# field_unit: UTC, Counts\nTime,Sample", 1, "counts"),
        ("TIMESERIES XX_AAA__BHZ_R, 300 samples, 50 sps, TSPAIR, INTEGER, Counts", 1, "counts"),
    ],
)
def test_a_unit_does_not_make_an_acceleration_of_something_else(heading, width, words):
    path = saved(csv(heading, T, *[A, B, A * B][:width]))
    for read in (lambda: read_record(path, unit="m/s2"), lambda: read_logs([path], unit="m/s2")):
        with pytest.raises(InputError, match=words):
            read()


@pytest.mark.parametrize("columns", ["time_s,roof (mm),table (mm)", "table_mm=3,roof_mm=2"])
def test_a_displacement_can_be_declared(columns):
    path = saved(csv("t,x,y", T, 2 * SWAY_MM, SWAY_MM))
    record = read_record(path, columns=columns)
    logs = read_logs([path], columns=columns)
    assert {record.quantity, *(sensor.unit.quantity for sensor in logs.sensors)} == {"displacement"}
    np.testing.assert_allclose(record.accel_m_s2[INNER], SWAY_M_S2[INNER], atol=1e-3)
    np.testing.assert_allclose(logs.accel_m_s2[INNER], np.outer(SWAY_M_S2, [2, 1])[INNER], atol=1e-3)
    np.testing.assert_allclose(logs.sensors[1].readings_si[:, 0], SWAY_MM / 1000, atol=1e-9)


@pytest.mark.parametrize("heading", ["t,Acc techo,Acc base", "t,acc model top,acc shake table", "t,acc A,acc Tisch"])
def test_the_table_is_played_wherever_it_stands(heading):
    np.testing.assert_allclose(read_record(saved(csv(heading, T, B, A)), unit="m/s2").accel_m_s2, A, atol=1e-6)


@pytest.mark.parametrize("place", [0, 3, 4])
def test_a_magnitude_is_no_sensor(place):
    axes = three_axes(A, axis=0)
    columns = [*zip(["acc x", "acc y", "acc z"], axes.T, strict=True), ("temp", 20 + B)]
    columns.insert(place, ("acceleration", np.linalg.norm(axes, axis=1)))
    names, values = zip(*columns, strict=True)
    assert len(read_logs([saved(csv(",".join(["t", *names]), T, *values))], unit="m/s2").sensors) == 1


@pytest.mark.parametrize(
    "pair", ["Time (s) Run #{0},Acc (m/s2) Run #{0}", "Data Set {0}: t (s),Data Set {0}: acc (m/s2)"]
)
def test_two_runs_are_not_two_levels(pair):
    path = saved(csv(f"{pair.format(1)},{pair.format(2)}", T, A, T, B))
    with pytest.raises(InputError, match="Which run"):
        read_logs([path])
    np.testing.assert_allclose(read_logs([path], columns="roof=4").accel_m_s2[:, 0], B, atol=1e-6)


@pytest.mark.parametrize("padding", ["", ",,,"])
@pytest.mark.parametrize("first", [0, 1, 2, 150])
def test_sums_beside_the_table_are_passed_over(first, padding):
    rows = csv("t,acc (m/s2)", T, A).splitlines()
    sums = dict(enumerate([",,largest value,3.0", ",,mean,0.01", ",,12,=B2"], first))
    record = read_record(saved(text(row + sums.get(index, padding) for index, row in enumerate(rows))))
    np.testing.assert_allclose(record.accel_m_s2, A, atol=1e-6)


@pytest.mark.parametrize("mark", ["\\", " \\", "&", " &", "...", " ...", ";"])
def test_a_mark_that_continues_a_row_is_no_part_of_its_last_number(mark):
    content = f"{mark}\n".join(block(A, 7, "15.6E")) + "\n"
    np.testing.assert_allclose(read_record(saved(content), unit="m/s2", dt_s=DT_S).accel_m_s2, A, atol=1e-5)


def test_a_last_point_that_holds_the_ground_still_is_left_out():
    record = read_record(saved(csv("t,acc (m/s2)", np.r_[T, 600], np.r_[A, 0])))
    np.testing.assert_allclose(record.accel_m_s2, A, atol=1e-6)
    with pytest.raises(InputError, match="time jumps"):
        read_record(saved(csv("t,acc (m/s2)", np.r_[T, 600], np.r_[A, 1])))


@pytest.mark.parametrize(
    ("title", "stored"),
    [
        ("Scale factor: 0.1", 10),
        ("ScaleFactor = 1/10", 10),
        ("Scaling factor (to g): 0,1", 10),
        ("Multiply the values by 1e-3", 1000),
        ("Divide by 1000", 1000),
        ("Scale factor: 2.5", 0.4),
        ("Scale factor applied: 2.5", 1),
        ("Scale factor: 9.81", 1),
        ("Time scale factor: 0.5", 1),
        ("Scale factor: 2.5\nPGA: 0.306 g", 1),
        ("Scale factor: 10\nPeak acceleration = 0.306", 10),
    ],
)
def test_a_stated_scale_factor(title, stored):
    path = saved(f"{title}\n" + csv("t,acc (g)", T, stored * A / G))
    np.testing.assert_allclose(read_record(path).accel_m_s2, A, atol=1e-6)
    np.testing.assert_allclose(read_logs([path]).accel_m_s2[:, 0], A, atol=1e-6)


def test_a_scale_factor_in_a_peer_header():
    content = peer(10 * A).replace("\nNPTS", "\nSCALE FACTOR = 0.1\nNPTS")
    np.testing.assert_allclose(read_record(saved(content)).accel_m_s2, A, atol=1e-6)


@pytest.mark.parametrize("title", ["Scale factor: 0.1\nScale factor: 0.2", "Scale factor: 256 LSB/g"])
def test_a_scale_factor_that_is_in_doubt_is_refused(title):
    with pytest.raises(InputError, match="scale factor could be read in two ways"):
        read_record(saved(f"{title}\n" + csv("t,acc (g)", T, A)))
