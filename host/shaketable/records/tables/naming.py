"""The user's own word on what each column is. It takes the place of the file's headings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from shaketable.core.errors import InputError
from shaketable.core.messages import Message, Term
from shaketable.records.options import COLUMNS
from shaketable.records.tables.clock import find_time_columns
from shaketable.records.tables.headings import Heading, axis_of, is_only_a_level, parse_heading, plain_words
from shaketable.records.tables.table import DataTable
from shaketable.records.trace import shown

Columns = str | Sequence[str] | Mapping[str, str | int]

SKIP = "skip"
_TRAILING_TEXT = 2  # columns of words after the last of numbers
_WORDS = "a level (table, floor1, roof, roof_g, roof_mm), x, y or z, time_s, time_ms, time_us, step_ms, count or skip"


def as_text(columns: Columns) -> str:
    """A list of words, or a mapping from words to headings, as the text that a user would type."""
    if isinstance(columns, Mapping):
        return ",".join(f"{word}={heading}" for word, heading in columns.items())
    return columns if isinstance(columns, str) else ",".join(columns)


def named(table: DataTable, text: str) -> DataTable:
    """The table with the user's headings: "time_s,skip,roof,table" in order, or "table=Acc 1F,roof=4" by name."""
    entries = [entry.strip() for entry in text.split(",")]
    words = _by_heading(table, entries) if "=" in text else _in_order(table, entries)
    times = find_time_columns(table).times
    has_time = any(_heading(word, table.headings[column]).quantity == "time" for column, word in words.items())
    only_skips = set(words.values()) == {SKIP} and "=" in text
    headings = list(table.headings)
    for column, heading in enumerate(headings):
        if column in words:
            headings[column] = _heading(words[column], heading)
        elif not only_skips and (has_time or column not in times):
            headings[column] = _heading(SKIP, heading)
    # A word that is missing shifts the rest, so a list may stop early only if the headings bear it out.
    stops_early = "=" not in text and len(headings) - 1 not in (*words, *times)
    before, after = ([heading.quantity == "acceleration" for heading in each] for each in (table.headings, headings))
    if stops_early and before != after:
        raise _refusal(f"it names only {len(entries)} columns. Write skip for each one that is not used.", table)
    for word in set(words.values()):
        same = [c for c in words if words[c] == word and headings[c].quantity not in ("other", "time")]
        if len(same) == 3 and not any(axis_of(headings[column].name) for column in same):
            for column, axis in zip(same, "xyz", strict=True):
                headings[column] = replace(headings[column], name=f"{headings[column].name} {axis}")
    return replace(table, headings=tuple(headings))


def listing(table: DataTable) -> str:
    """The columns with their numbers, for a message."""
    pairs = zip(table.places, table.headings, strict=True)
    return ", ".join(f"{place + 1} {shown(h.text) if h.text else '(no heading)'}" for place, h in pairs if place >= 0)


def settle_with(table: DataTable, levels: Mapping[int, str]) -> Message:
    """The cure for an ambiguous table: the option, filled in with these levels for these columns."""
    words = [SKIP] * (max(table.places) + 1)
    for column, place in enumerate(table.places):
        unit = table.headings[column].unit
        if place >= 0 and column in levels:
            words[place] = levels[column]
        elif place >= 0 and column == find_time_columns(table).best:
            words[place] = f"time_{unit.name if unit and unit.name in ('ms', 'us') else 's'}"
    example = ",".join(words)
    way = Term(
        f', for example with columns="{example}"', f", for example with --columns {example}", " under “Columns”."
    )
    return Message(f"The columns are {listing(table)}. Say what each one is", way)


def _in_order(table: DataTable, entries: list[str]) -> dict[int, str]:
    """Columns of text, and a serial monitor's stamps, may be counted or not."""
    in_file = {column: entries[place] for column, place in enumerate(table.places) if 0 <= place < len(entries)}
    meant = [entry for entry in entries if entry.lower() != SKIP]
    fits_file = len(meant) == sum(word.lower() != SKIP for word in in_file.values())
    counts_numbers = len(entries) == len(table.places) > len(in_file)
    if fits_file and not counts_numbers and len(entries) <= max(table.places) + 1 + _TRAILING_TEXT:
        return in_file
    if len(entries) > len(table.places):
        raise _refusal(f"it names {len(entries)} columns, which is more than there are.", table)
    return dict(enumerate(entries))


def _by_heading(table: DataTable, entries: list[str]) -> dict[int, str]:
    words: dict[int, str] = {}
    for entry in entries:
        word, equals, wanted = (part.strip() for part in entry.partition("="))
        if not equals:
            raise _refusal(f"{shown(entry)} names no heading. Name all by heading, or all in order.", table)
        key = _key(wanted)
        headings = table.headings
        found = (
            [c for c, heading in enumerate(headings) if _key(heading.text) == key]
            or [c for c, place in enumerate(table.places) if wanted == str(place + 1)]
            or [c for c, heading in enumerate(headings) if _key(heading.name) == key]
        )
        if len(found) > 1 and word.lower() != SKIP:
            raise _refusal(f"more than one column is headed {shown(wanted)}. Give its number.", table)
        found = found or [c for c, h in enumerate(headings) if (axis := axis_of(h.name)) and _key(axis[1]) == key]
        if not found or not key or any(column in words for column in found):
            raise _refusal(f"no column is headed {shown(wanted)}, or it is named twice.", table)
        words |= dict.fromkeys(found, word)
    return words


def _heading(word: str, old: Heading) -> Heading:
    """What a word makes of a column. The column keeps its unit and axis unless the word gives others."""
    new = parse_heading(re.sub(r"(?i)^(step|dt)(?![a-z])", "time", word))
    if word.lower() in (SKIP, "count"):
        return replace(old, quantity="other", unit=None, told=True)
    if new.quantity == "time":
        return replace(new, text=old.text, unit=new.unit or (old.unit if old.quantity == "time" else None), told=True)
    axis, rest = axis_of(new.name) or ("", new.name)
    known = is_only_a_level(rest) or rest in ("", "a", "acc", "accel", "acceleration")
    if not (known and new.name) or new.quantity not in (None, "acceleration", "velocity", "displacement"):
        raise InputError(f"{shown(word)} is not a word for a column.", f"Use {_WORDS}.", place=COLUMNS)
    name = f"{rest} {axis or (axis_of(old.name) or [''])[0]}".strip()
    unit = new.unit or (old.unit if old.quantity != "time" else None)
    if unit is None and old.quantity in ("velocity", "displacement"):
        problem = f"{shown(old.text)} is a {old.quantity} in no known unit."
        raise InputError(problem, "Give its unit with its level, as in table_mm or table_mm_s.", place=COLUMNS)
    return Heading(old.text, name, unit.quantity if unit else "acceleration", unit, told=True)


def _key(text: str) -> str:
    return re.sub(r"[\W_]", "", plain_words(text))


def _refusal(problem: str, table: DataTable) -> InputError:
    return InputError(problem, f"The columns are {listing(table)}.", place=COLUMNS)
