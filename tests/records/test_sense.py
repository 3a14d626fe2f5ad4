"""What was read is checked for physical sense, whatever the format."""

import numpy as np
import pytest

from shaketable.records import read_logs, read_record
from shaketable.records.sense import stopped_rows
from support.logs import csv, three_axes
from support.records import DT_S, G, peer, saved, shaking

A = shaking(300)
T = DT_S * np.arange(len(A))


def test_an_impossible_peak_names_the_unit_in_records_and_logs():
    path = saved(csv("t,acc", T, 1000 * A))
    for words in (read_record(path, unit="m/s2").notes[0], read_logs([path], unit="m/s2").warnings[0]):
        assert "306 g" in words and "really m/s2" in words and "0.31 g in mm/s2" in words
    assert "really g" in read_record(saved(peer(100 * A))).notes[0]


def test_a_steady_1_g_is_named_as_gravity():
    assert "gravity" in read_logs([saved(csv("t,floor1 (m/s2)", T, A / 9 - G))]).warnings[0]
    assert "gravity" in read_record(saved(peer(A / 9 + G))).notes[0]


def test_a_spectrum_that_nothing_names_is_doubted():
    assert "spectrum" in read_record(saved(csv("", T, 1 / (1 + 9 * (T - 0.3) ** 2))), unit="g").notes[0]
    assert not read_record(saved(csv("", T, 0.5 + A / 30)), unit="m/s2").notes  # a tilted sensor


@pytest.mark.parametrize("sign", [1, -1])
def test_identical_channels_are_named(sign):
    logs = read_logs([saved(csv("t,table (g),floor1 (g),floor2 (g)", T, A / G, A / 5, sign * A / G))])
    assert len(logs.warnings) == 1 and "'table (g)'" in logs.warnings[0] and "identical" in logs.warnings[0]


@pytest.mark.parametrize("held", [False, True])
def test_a_sensor_that_stops_is_named_and_its_step_is_not_the_shaking(held):
    values = three_axes(A / 3, axis=1)
    values[140:] = values[139] if held else 0
    path = saved(csv("t,x (m/s2),y (m/s2),z (m/s2)", T, values))
    logs = read_logs([path])
    assert logs.axes == ("y",) and "stopped" in logs.warnings[0]
    np.testing.assert_allclose(logs.accel_m_s2[:139, 0], values[:139, 1], atol=1e-6)
    assert len(logs.accel_m_s2) <= 140
    record = read_record(path)
    assert record.channel == 2 and any("stopped" in note for note in record.notes)


def test_a_coarse_sensor_at_rest_has_not_stopped():
    decay = np.round(3 * np.exp(-np.arange(900) / 100) * np.sin(np.arange(900) / 3) / 0.04) * 0.04
    assert not stopped_rows(np.r_[np.zeros(99), decay][:, None]).any()


def test_the_axis_is_chosen_for_all_sensors_together(data):
    """In this run the roof sways further sideways than along the shaking."""
    logs = read_logs(sorted(data.glob("lab/mdof/flexible_3_story/sine_1.5_*")))
    assert logs.axes == ("x",) * 4 and "sideways" in logs.warnings[0]
