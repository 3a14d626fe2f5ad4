import inspect

import pytest

from shaketable.cli.motion_options import _OPTIONS, MotionOptions
from shaketable.core.errors import InputError
from shaketable.motion import KINDS, RECORD, make_motion
from shaketable.motion.kinds import MATCH


def test_a_record_is_described_as_read_beside_its_check(cli, data):
    result = cli("motion", data / "text/elcentro_chopra.csv", "--json")
    assert result.status == 0
    assert (result.json["dt_s"], result.json["samples"]) == (pytest.approx(0.02), 1560)
    assert result.json["pga_m_s2"] == pytest.approx(0.31882 * 9.80665)
    assert not result.json["check"]["ok"]
    assert "Add --fit" in cli("motion", data / "text/elcentro_chopra.csv").out


def test_options_reach_the_motion(cli):
    result = cli(
        "motion", "stepped", "--low", 2, "--high", 4, "--tones", 3, "--spacing", "log", "--duration", 9, "--json"
    )
    expected = {"low_hz": 2, "high_hz": 4, "tones": 3, "spacing": "log", "duration_s": 9, "pga_g": 0.05}
    assert result.json["recipe"] == {"kind": "stepped", **expected}


def test_the_text_shows_every_share(cli):
    out = cli("motion").out
    assert all(word in out for word in ("stroke", "speed", "acceleration", "step rate", "sensor range", "peak drift"))


@pytest.mark.parametrize(
    "arguments", [("sine", "--seed", 1), ("--time-scale", 0), ("--time-scale", "nan"), ("missing.at2",), ("no.npz",)]
)
def test_bad_input_is_status_2(cli, arguments):
    result = cli("motion", *arguments)
    assert (result.status, result.out) == (2, "") and result.err.startswith("Error: ")


def test_a_command_that_shakes_takes_a_seed_with_any_motion():
    assert MotionOptions("sine", seed=3, shakes=True).make().recipe["kind"] == "sine"
    with pytest.raises(InputError, match="seed is -3"):
        MotionOptions("sine", seed=-3, shakes=True).make()


def test_flags_keywords_and_the_windows_options_are_the_same_set():
    described = {option.name: option.flag for kind in (*KINDS.values(), RECORD) for option in (*kind.options, MATCH)}
    assert {name: flag for name, _, flag, *_ in _OPTIONS} == described
    assert set(inspect.signature(make_motion).parameters) == {"kind_or_path", *described}
