"""Tables of numbers that would read without a fault, but are not one sample to a row."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from shaketable.core.arrays import Array
from shaketable.records.tables.headings import Heading, parse_heading
from shaketable.records.trace import at_line, shown

_SENSOR = re.compile(
    r"((sensor|device|node|channel|floor|level|imu|mac) ?)(name|id|tag|address|type|no|number)?|id|address"
)
_SPECTRUM = re.compile(r"(natural )?(period|periode|periodo|freq|frequency|frequence|frequenz|frecuencia|tn)|.*\bhz")
_ORDINATE = re.compile(r"p?s[avd]\b|spectral|pseudo")
_WEIGHT = re.compile(r"\b(mass[ae]?|weight|gewicht|poids|peso)\b")
_OTHER_BLOCK = re.compile(r"\b(velocit|displacement)", re.I)


def check_is_a_series(headings: Sequence[str], rows: Sequence[Sequence[str]], line: int) -> None:
    """``rows`` are the cells of the first rows, which begin at ``line``."""
    names = [parse_heading(text).name for text in headings]
    unsigned = not any(cell.startswith("-") for row in rows for cell in row)
    if len(names) > 1 and (_SPECTRUM.fullmatch(names[0]) or (unsigned and _ORDINATE.match(names[1]))):
        problem = f"its columns are {shown(headings[0])} and {shown(headings[1])}, so this is a spectrum, not a motion."
        raise at_line(line, problem, "Use the file of acceleration against time.")
    for column, name in enumerate(names):
        cells = [row[column] for row in rows if column < len(row) and row[column]]
        labels = set(cells)
        is_label = _SENSOR.fullmatch(name) and not any(re.fullmatch(r"[-+]?\d*[.,]\d+|-\d+", cell) for cell in labels)
        is_word = not any(re.search(r"\d[.,]\d|^[-+]?\d+$|^nan$", cell, re.I) for cell in labels)
        # Labels take turns, where a quiet sensor's whole numbers would wander.
        turns = sum(a != b for a, b in pairwise(cells))
        if (is_label or is_word) and 1 < len(labels) <= min(8, len(cells) / 8) and turns > 0.3 * len(cells):
            problem = f"the rows take turns between several sensors ({', '.join(map(shown, sorted(labels)))})."
            raise at_line(line, problem, "Save each sensor's rows as a file of its own, or give each its own column.")


def is_shaking(values: Array) -> bool:
    """Whether a column swings about zero, as no time does."""
    return bool(np.mean(values < 0) > 0.1 and np.mean(np.diff(values) < 0) > 0.1)


def is_in_grams(heading: Heading, values: Array) -> bool:
    """Whether a column's "g" is a weight. The acceleration of a mass would swing below zero."""
    in_g = heading.unit is not None and heading.unit.name in ("g", "mg")
    is_weight = _WEIGHT.search(heading.name) and parse_heading(heading.name).quantity is None
    return bool(in_g and is_weight and np.mean(values < 0) < 0.1)


def check_comment(comment: str, line: int) -> None:
    if _OTHER_BLOCK.search(comment):
        problem = f"another block of data seems to begin here: {shown(comment)}."
        raise at_line(line, problem, "Keep only the acceleration, or delete this line if it is just a remark.")
