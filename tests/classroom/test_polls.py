import math

from hypothesis import given
from hypothesis import strategies as st

from shaketable import make_motion, shake
from shaketable.analysis.run_traces import StoredTraces
from shaketable.classroom.polls import Answer, Bar, Poll, Question
from shaketable.classroom.questions import sway_answer
from shaketable.core.ranges import Range

HOW_FAR = Question("How far?", unit="mm")


def guessed(guesses, answer=None):
    return Poll(1, HOW_FAR, {str(i): float(guess) for i, guess in enumerate(guesses)}, True, answer)


def test_one_wild_guess_does_not_squash_the_spread():
    poll = guessed([12, 15, 20, 20, 22, 28, 30, 35, 41, 99999], Answer("33 mm", measured=Range(33, 33)))
    assert poll.spread == (
        Bar("10 to 20 mm", 2, False),
        Bar("20 to 30 mm", 4, False),
        Bar("30 to 40 mm", 2, True),
        Bar("40 to 50 mm", 1, False),
        Bar("from 50 mm", 1, False),
    )


def test_a_measurement_beyond_every_guess_gets_a_bar_and_a_range_marks_all_that_it_touches():
    assert guessed([0.3, 0.7], Answer("", measured=Range(0.1, 0.1))).spread[:2] == (
        Bar("under 0.3 mm", 0, True),
        Bar("0.3 to 0.4 mm", 1, False),
    )
    marked = [bar.measured for bar in guessed([10, 45], Answer("", measured=Range(32, math.inf))).spread]
    assert marked == [False, False, True, True, True]


@given(st.lists(st.decimals(-(10**12), 10**12, places=9) | st.integers(0, 50), min_size=1, max_size=40))
def test_every_guess_is_counted_once_in_a_few_bars(guesses):
    spread = guessed(guesses).spread
    assert sum(bar.pupils for bar in spread) == len(guesses)
    assert len({bar.label for bar in spread}) == len(spread) <= 9


def test_nothing_is_judged_without_a_measurement():
    assert guessed([5], Answer("It fell")).matched("0") is None
    assert guessed([5], Answer("", matching=Range(4.5, 5.5))).matched("absent") is None


def test_a_sway_that_is_not_resolved_is_answered_with_its_range_and_judges_nobody():
    comparison = shake(make_motion("sine", frequency_hz=0.6, pga_g=0.02, duration_s=8), fast=True)
    sway = comparison.structure.sway
    assert not sway.resolved
    answer = sway_answer(StoredTraces(comparison))
    assert answer.measured.low == 1000 * sway.low_m
    assert answer.text.lower() == answer.measured.words("mm")
    assert guessed([1000 * sway.value_m], answer).matched("0") is None
