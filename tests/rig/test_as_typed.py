"""Rig files as word processors and web pages leave them."""

import pytest

from shaketable.core.errors import InputError
from shaketable.rig import load_rig
from support.records import saved


def test_curly_quotes_and_hard_spaces_are_read_as_typed():
    rig = load_rig(saved("extends\xa0= “classroom-3”\n[building]\nheight_m =\xa00.2\ndamping_model = „rayleigh“\n"))
    assert rig.building == load_rig().updated({"building": {"height_m": 0.2, "damping_model": "rayleigh"}}).building


def test_curly_quotes_inside_a_sound_file_are_kept():
    assert load_rig(saved('extends = "classroom-3"\ndescription = "the “tall” one"\n')).description == "the “tall” one"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("{\\rtf1\\ansi [building]}", "Make Plain Text"),
        ("[building]\nmass_kg = [1]\n", "stiffness_n_per_m"),
        ("# to do\n", "extends"),
    ],
)
def test_the_cure_is_named(content, words):
    with pytest.raises(InputError, match=words):
        load_rig(saved(content))
