"""Blocks of numbers as Fortran programs write them: so many to a line, in fields that may run together."""

import math
import re
from collections.abc import Sequence

import numpy as np

from shaketable.core.arrays import Array
from shaketable.records.trace import MAX_SAMPLES, at_line, shown
from shaketable.signals.gaps import along_lines

NUMBER = r"[-+]?(?:\d{1,30}(?:\.\d{0,60})?|\.\d{1,60})(?:[eEdD][-+]?\d{1,3})?"

_NUMBER = re.compile(NUMBER, re.ASCII)
_LOST_E = re.compile(r"([-+]?\d?\.\d+)([-+]\d{3})", re.ASCII)  # Fortran drops the E before three digits
_SIGN_AFTER_DIGIT = re.compile(r"(?<=[\d.])(?=[-+]\d*\.)")
_FORMAT = re.compile(r"\(\s*(?:\dP,?)?(\d{0,2})\s*\(?\s*(?:\dP,?)?(?:ES|[IFEGD])(\d{1,2})(?:\.\d+)?(?:E\d)?\s*\)", re.I)
_WORD = re.compile(r"[A-Za-z]{3}")
_FILM_STEP_S = 0.005  # what the USGS itself resamples digitised film to


def number(field: str) -> float | None:
    """The finite number in a field, or None."""
    field = field.strip().replace("−", "-")
    if _NUMBER.fullmatch(field):
        value = float(field.lower().replace("d", "e"))
    elif match := _LOST_E.fullmatch(field):
        value = float(f"{match[1]}e{match[2]}")
    else:
        return None
    return value if math.isfinite(value) else None


def first_filled(lines: Sequence[str]) -> int:
    """The index of the first line that is not blank."""
    return next((index for index, line in enumerate(lines[:20]) if line.strip()), 0)


def rounding(field: str) -> float:
    """Half of the last decimal place of a number as printed."""
    return 0.0 if "e" in field.lower() else 0.5 * 10.0 ** -len(field.strip().partition(".")[2])


def field_width(line: str) -> int | None:
    """The width that a Fortran format in the line, such as ``(8f10.6)``, gives each number."""
    match = _FORMAT.search(line[:300])
    return (int(match[2]) or None) if match else None


def numbers_in(line: str, width: int | None = None) -> list[float] | None:
    """Every number in a line, or None if it holds anything else."""
    line = line.rstrip()
    if width and len(line) % width == 1 and line[0] == " " and line.count(".") == len(line) // width:
        line = line[1:]  # a first field that is one wider
    if width and len(line) % width == 0:
        values = _all_numbers([line[i : i + width] for i in range(0, len(line), width)])
        if values is not None:
            return values
    # An editor may have changed the spacing, so the width is not insisted on.
    values = _all_numbers(line.split())
    if values is not None:
        return values
    line = line.replace(";", " ").replace(",", " " if "." in line else ".")  # it has been through a spreadsheet
    return _all_numbers(_SIGN_AFTER_DIGIT.sub(" ", line).split())


def read_data(lines: Sequence[str], start: int, count: int, width: int | None, claim: int) -> tuple[Array, int]:
    """A block after which no more numbers may follow."""
    values, end = read_block(lines, start, count, width, claim)
    check_block_ended(lines, end, count, width, claim)
    return values, end


def read_block(lines: Sequence[str], start: int, count: int, width: int | None, claim: int) -> tuple[Array, int]:
    """``count`` numbers from ``lines[start]`` on, and the index of the next line. ``lines[claim]`` gave the count."""
    if not 0 < count <= MAX_SAMPLES:
        raise at_line(claim + 1, f"the header claims {count:,} values; a record may have from 2 to {MAX_SAMPLES:,}.")
    values: list[float] = []
    index = start
    while len(values) < count:
        found = numbers_in(lines[index], width) if index < len(lines) else None
        if found is None:
            raise _stopped(lines, index, len(values), count, claim)
        values += found
        index += 1
    if any(value and not str(abs(value)).startswith("9999") for value in values[count:]):  # these two fill last lines
        raise _too_many(index - 1, count, claim)
    _check_last_number(lines, start, index)
    return np.array(values[:count]), index


def skip_block(lines: Sequence[str], start: int, count: int, width: int, claim: int) -> int:
    """The index of the line after a block that is not needed, having made sure that it is all there."""
    found, index = 0, start
    while found < count:
        if index >= len(lines) or _WORD.search(lines[index]):
            raise _stopped(lines, index, found, count, claim)
        found += max(lines[index].count("."), len(lines[index].rstrip()) // width)
        index += 1
    return index


def check_block_ended(lines: Sequence[str], index: int, count: int, width: int | None, claim: int) -> None:
    """Refuse numbers after the last one that the header counted."""
    for i in range(index, len(lines)):
        found = numbers_in(lines[i], width)
        if found is None:
            return
        if any(found):
            raise _too_many(i, count, claim)


def from_pairs(pairs: Array, start: int) -> tuple[Array, float, tuple[str, ...]]:
    """Even values, their step and any note, from times and values in turn that begin at ``lines[start]``."""
    times_s = np.maximum.accumulate(pairs[0::2])  # digitising by hand lets time slip back by a hair
    slip_s = (times_s - pairs[0::2]).max()
    span_s = float(times_s[-1] - times_s[0])
    if len(pairs) % 2 or slip_s > 0.05 or not 0 < span_s < min(len(pairs), MAX_SAMPLES * _FILM_STEP_S):
        raise at_line(start + 1, "the header gives no sampling rate, and the data is not pairs of time and value.")
    step_s = span_s / (len(times_s) - 1)
    if np.abs(np.diff(times_s) - step_s).max() < 0.01 * step_s:
        return pairs[1::2], float(f"{step_s:.10g}"), ()
    note = f"The record was digitised at uneven times, and was resampled every {_FILM_STEP_S:g} s."
    return along_lines(times_s, pairs[1::2], _FILM_STEP_S), _FILM_STEP_S, (note,)


def _all_numbers(fields: list[str]) -> list[float] | None:
    try:
        quick = list(map(float, fields))
        if math.isfinite(sum(quick)) and "_" not in "".join(fields):
            return quick
    except ValueError:
        pass
    values = [value for value in map(number, fields) if value is not None]
    return values if len(values) == len(fields) else None


def _check_last_number(lines: Sequence[str], start: int, end: int) -> None:
    """A download cut inside its last number has the right count, but 0.12E-03 has become 0.12."""
    if end < len(lines) or end - start < 2:
        return
    last, before = lines[end - 1].split()[-1], lines[end - 2].lower()
    exponents = re.findall(r"e[-+](\d+)", before)
    if exponents and len(exponents) == before.count(".") and not re.search(rf"[eE][-+]\d{{{len(exponents[0])}}}", last):
        raise at_line(end, f"the file is cut short in the middle of the number {shown(last)}.")


def _too_many(index: int, count: int, claim: int) -> Exception:
    return at_line(index + 1, f"there are more values than the {count:,} that line {claim + 1} announces.")


def _stopped(lines: Sequence[str], index: int, found: int, count: int, claim: int) -> Exception:
    if index < len(lines):
        words = lines[index][:1000].split()
        bad = [word for word in words if numbers_in(word) is None]
        more_follow = index + 1 < len(lines) and numbers_in(lines[index + 1])
        if bad and (len(bad) <= len(words) / 2 or not _WORD.search(lines[index]) or (more_follow and len(bad) < 3)):
            return at_line(index + 1, f"{shown(bad[0])} is not a number.", "Correct it, or download the record again.")
    problem = f"the data is cut short: it ends after {found:,} of the {count:,} values that line {claim + 1} announces."
    return at_line(min(index + 1, len(lines)), problem)
