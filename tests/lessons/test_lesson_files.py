import math
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shaketable.core.errors import InputError
from shaketable.core.ranges import Range
from shaketable.lessons import load_lesson
from shaketable.lessons.formulas import evaluate
from shaketable.lessons.measures import MEASURES

ROOT = Path(__file__).parents[2]
TEXT = (ROOT / "tests" / "fixtures" / "format1" / "lesson.toml").read_text(encoding="utf-8")


def opened(text, encoding="utf-8"):
    Path("mine.toml").write_bytes(text.encode(encoding))
    return load_lesson("mine.toml")


def test_a_copy_keeps_its_comments_and_replaces_nothing(cli):
    assert cli("lesson", "damper", "--copy", "mine.toml").status == 0
    assert load_lesson("mine.toml").steps == load_lesson("damper").steps
    assert "# The damper is tuned" in Path("mine.toml").read_text(encoding="utf-8")
    assert cli("lesson", "pluck", "--copy", "mine.toml").status == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_lesson_saved_by_notepad_opens(encoding):
    assert opened(TEXT.replace("Twice", "Zweimal größer,").replace("\n", "\r\n"), encoding).title.startswith(
        "Zweimal größer"
    )


@pytest.mark.parametrize(
    ("good", "bad", "words"),
    [
        ("by_hand =", "byhand =", 'Did you mean "by_hand"'),
        ("pga_g = 0.2", "pga_g = -0.2", "greater than 0"),
        ("hard.sway_mm", "hard.swy_mm", 'Did you mean "sway_mm"'),
        ("hard.sway_mm", "hrd.sway_mm", 'Did you mean "hard"'),
        ("hard.sway_mm", "hard.period_s", 'no "shake" step\'s measure'),
        ('"soft.sway_mm"', '"2 * ratio"', "no earlier result"),
        ('"soft.sway_mm"', "\"open('x')\"", "not a formula"),
        ("grew {ratio}", "grew {ration}", 'Did you mean "ratio"'),
        ('after = "soft"', 'after = "hard"', "nothing is left to predict"),
        ('name = "hard"', 'name = "Hard jolt"', "cannot be a name"),
        ('title = "A hard jolt"', "title = A hard jolt", "not valid TOML"),
    ],
)
def test_a_slip_is_named_with_its_line(good, bad, words):
    with pytest.raises(InputError, match=re.escape(words)) as caught:
        opened(TEXT.replace(good, bad))
    line = TEXT[: TEXT.index(good)].count("\n") + 1
    assert re.match(rf"mine\.toml, line {line}\b", str(caught.value))


def test_other_files_and_names_are_refused_in_words():
    with pytest.raises(InputError, match="newer shaketable"):
        opened(TEXT.replace("format = 1", "format = 2\nnovelty = true"))
    with pytest.raises(InputError, match="not a lesson"):
        load_lesson(ROOT / "rigs" / "classroom-3.toml")
    with pytest.raises(InputError, match='Did you mean "resonance"'):
        load_lesson("resonnance")
    with pytest.raises(InputError, match='cannot be drawn from the step "soft"'):
        opened(TEXT + '[[figures]]\nkind = "decay"\nsteps = ["soft"]\n')


@settings(max_examples=60)
@given(st.integers(0, len(TEXT)), st.integers(0, 30), st.text('az_.019"[]{}=()*\n\0 é', max_size=6))
def test_a_damaged_file_raises_only_our_error(start, length, typed):
    with suppress(InputError):
        assert opened(TEXT[:start] + typed + TEXT[start + length :]).steps


def test_formulas():
    values = {"a": 3.0, "step.b": 4.0, "lost": math.nan}.__getitem__
    assert evaluate("(a ** 2 + step.b ** 2) ** 0.5 - -1", values) == 6
    assert [evaluate(text, values) for text in ("2 < a < 4", "2 < a < 3", "a > 5 or a == 3", "a > 5 and a == 3")] == [
        1,
        0,
        1,
        0,
    ]
    assert all(math.isnan(evaluate(text, values)) for text in ("a / 0", "lost < 1", "9 ** 9 ** 9", "(-a) ** 0.5"))


@pytest.mark.parametrize(
    ("formula", "answer"),
    [
        ("100 * (1 - rough / 8)", Range(50, 75)),
        ("8 / open", Range(0, 1.6)),
        ("open / open", Range(0, math.inf)),
        ("1 / (rough - 3)", Range(-math.inf, math.inf)),
        ("(rough - 3) ** 2", Range(0, 1)),
        ("open > rough", 1),
        ("rough > 3", Range(0, 1)),
        ("rough == 3", Range(0, 1)),
        ("rough > 3 and open < 1", 0),
        ("rough > 3 or open > 1", 1),
        ("0 * open", 0),
    ],
)
def test_a_formula_carries_a_range_and_decides_only_what_all_of_it_decides(formula, answer):
    assert evaluate(formula, {"rough": Range(2, 4), "open": Range(5)}.__getitem__) == answer


def test_the_manual_lists_every_measure():
    manual = (ROOT / "docs" / "lessons.md").read_text(encoding="utf-8")
    assert [name for name in MEASURES if f"`{name}`" not in manual] == []
