import math
import subprocess
import sys

import pytest

from shaketable.present.calibration import damping_cell
from shaketable.present.values import Estimate, Reading, ResultTable


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (Estimate(541.237, 3.21), "541.2 ± 3.2"),
        (Estimate(2.9512345, 1e-7), "2.9512 ± 0.0001"),
        (Estimate(123456.0, 789.0), "123456 ± 789"),
        (Estimate(-0.001, 0.5, signed=True), "+0.00 ± 0.50"),
        (Estimate(5.0, math.inf), "5 ± ?"),
        (Estimate(math.nan, 1.0), "–"),
        (Reading(math.nan), "–"),
        (Reading(-12.34, "+.1f", " %"), "-12.3 %"),
        (damping_cell(0.02, 0.001), "2.00 ± 0.10"),
        (damping_cell(0.02, 0.05), "2 (up to 7.0)"),
    ],
)
def test_a_value_is_shown_no_more_exactly_than_it_is_known(cell, text):
    assert str(cell) == text


def test_a_table_can_be_narrowed():
    table = ResultTable(("", "A", "B"), [["one", Reading(1.0), Reading(2.0)]]).only("B")
    assert (table.headings, table.texts) == (["", "B"], [["one", "2.00"]])


def test_tables_need_nothing_that_draws():
    modules = ", ".join(f"shaketable.present.{name}" for name in ("run", "calibration", "model", "tuning"))
    check = f"import sys, {modules}; assert not {{'matplotlib', 'PySide6'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
