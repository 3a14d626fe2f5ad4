import copy
import pickle

import pytest

from shaketable.core.errors import InputError, RigError
from shaketable.core.messages import Message, Term, joined, option, rig_key, spell

PEAK = option("pga_g", "--pga", "Peak")
STROKE = rig_key("table", "stroke_mm", "Stroke")
DOCTOR = Term("the doctor", "`shaketable doctor`", "the wiring check")


def spellings(text):
    return [spell(text, front_end) for front_end in ("python", "terminal", "window")]


def test_each_front_end_has_its_own_spelling():
    assert spellings(Message("Lower ", PEAK, ".")) == ["Lower pga_g.", "Lower --pga.", "Lower “Peak”."]
    assert spellings(STROKE) == ["stroke_mm under [table]", "stroke_mm under [table]", "“Stroke”"]
    assert spell(rig_key("", "name", "Name"), "terminal") == "name"


def test_a_message_is_the_string_of_its_python_spelling():
    assert Message("Lower ", PEAK) == "Lower pga_g"


def test_adding_nesting_and_joining_keep_the_terms():
    inner = Message(PEAK)
    assert spell("a " + inner + " b", "terminal") == "a --pga b"
    assert spell(Message("(", inner, ")"), "terminal") == "(--pga)"
    assert spell(joined(" or ", [inner, "none", DOCTOR]), "window") == "“Peak” or none or the wiring check"
    assert joined(", ", []) == ""


@pytest.mark.parametrize("text", ["--pga pga_g", "{0} %s {pga_g}", "[table] <b>"])
def test_a_users_own_words_are_never_respelled(text):
    assert spellings(Message(text)) == [text] * 3


def test_an_error_says_where_then_what_then_the_cure():
    error = InputError("is too high.", Message("Use ", DOCTOR, "."), "a.toml", PEAK)
    assert str(error) == "a.toml, pga_g: is too high.\nUse the doctor."
    assert spell(error.message, "terminal") == "a.toml, --pga: is too high.\nUse `shaketable doctor`."
    assert str(RigError("It broke.")) == "It broke."


def test_an_errors_parameter_is_the_first_in_its_place_or_problem():
    assert InputError(Message(DOCTOR, STROKE, PEAK)).parameter == STROKE
    assert InputError(Message(STROKE), place=PEAK).parameter == PEAK
    assert InputError("No.", Message("Lower ", PEAK)).parameter is None


@pytest.mark.parametrize("carry", [copy.deepcopy, lambda error: pickle.loads(pickle.dumps(error))])
def test_an_error_crosses_a_pipe_whole(carry):
    error = InputError(Message(PEAK, " is 9."), Message("See ", STROKE), "a.csv", "line 3")
    arrived = carry(error)
    assert type(arrived) is InputError
    assert arrived.parameter == PEAK
    assert spellings(arrived.message) == spellings(error.message)
