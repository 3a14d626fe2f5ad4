import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shaketable.core.ranges import Range


@pytest.mark.parametrize(
    ("low", "high", "words"),
    [
        (4.94, math.inf, "at least 4.9 mm"),
        (3.18, 4.91, "3.1 to 5.0 mm"),
        (0.29, 0.37, "0.29 to 0.37 mm"),
        (128.4, 151.2, "128 to 152 mm"),
        (0.05, 2.18, "at most 2.2 mm"),
        (-12.5, 30.1, "-13 to 31 mm"),
        (-math.inf, 40.2, "at most 41 mm"),
        (0.002, math.inf, "not known"),
        (-math.inf, math.inf, "not known"),
    ],
)
def test_the_words_of_a_range(low, high, words):
    assert Range(low, high).words("mm") == words
    assert Range.from_data(*Range(low, high).as_data()) == Range(low, high)


@given(st.floats(1e-4, 1e4), st.floats(1e-4, 1e4))
def test_the_words_hold_all_of_the_range(low, width):
    *written_low, written_high = map(float, re.findall(r"[\d.]+", str(Range(low, low + width))))
    assert max(written_low, default=0) <= low * (1 + 1e-8) and (low + width) * (1 - 1e-8) <= written_high
