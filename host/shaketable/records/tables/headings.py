"""The columns' headings: where they stand above the data, and what they say of the quantity, unit and level."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from shaketable.core.units import G_M_S2
from shaketable.records.tables.dialect import Dialect
from shaketable.records.trace import Quantity, Unit

_LENGTHS_M = {"m": 1.0, "cm": 0.01, "mm": 1e-3, "um": 1e-6, "nm": 1e-9, "in": 0.0254, "inch": 0.0254, "ft": 0.3048}
TIMES_S = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds", "seg", "sek"), 1.0),
    **dict.fromkeys(("ms", "msec", "msecs", "millis", "millisecond", "milliseconds"), 1e-3),
    **dict.fromkeys(("us", "usec", "usecs", "micros", "microsecond", "microseconds"), 1e-6),
    **dict.fromkeys(("ns", "nsec", "nsecs", "nanos", "nanosec", "nanosecond", "nanoseconds"), 1e-9),
    **dict.fromkeys(("min", "minutes"), 60.0),
    "hours": 3600.0,
}
# These are units only after a word for time. Alone they are directions, or the fields of a date.
_LONG_TIMES_S = {
    **dict.fromkeys(("mins", "minute"), 60.0),
    **dict.fromkeys(("h", "hr", "hrs", "hour"), 3600.0),
    **dict.fromkeys(("d", "days"), 86400.0),
}
_LETTERED = re.compile(r"[ _][HDd]$")  # "Time D" is the time of channel D
_GRAVITIES = {
    **dict.fromkeys(("g", "gs", "g's", "gn"), G_M_S2),
    **dict.fromkeys(("mg", "millig", "milli-g"), G_M_S2 / 1000),
    **dict.fromkeys(("gal", "gals"), 0.01),
    "%g": G_M_S2 / 100,
    "g/10": G_M_S2 / 10,
    "ug": G_M_S2 / 1e6,
    "mgal": 1e-5,
}
_SECOND = r"(?:seconds?|secs?|seg|s)"
_LENGTH = "(" + "|".join(sorted(_LENGTHS_M, key=len, reverse=True)) + ")"
_PER_S2 = re.compile(rf"{_LENGTH}(?:(?:/|_per_|_|p)?{_SECOND}(?:2|[/_*]?s|[/_*]sec)|[._*]?{_SECOND}-2)")
_PER_S = re.compile(rf"{_LENGTH}(?:(?:/|_per_|_){_SECOND}|[._*]?{_SECOND}-1)")
_BRACKETS = re.compile(r"[(\[{<]([^()\[\]{}<>]*)[)\]}>]")

_NOT_OF_MOTION = re.compile(
    r"m?v|volts?|volt\w+|m?a|amps?|deg\w*|°[cf]?|rad\w*|(deg\w*|°|rad\w*)/s\w*|dps|rpm|[cfk]|[um]?t|gauss|k?n|lbf?"
    r"|newtons?|[hkm]?pa|psi|bar|hz|%|lux|db|\w*strain|counts?|lsb|adc|a\.u\.|lx|px|pixels?"
)
_QUANTITY_WORDS: tuple[tuple[Quantity, re.Pattern[str]], ...] = (
    (
        "other",
        re.compile(
            r"\b(gyr|gy ?[xyz]|w ?[xyz]\b|euler|quat|mag ?[xyz]?\b|magnet|te?mp\b|temperat|status|angul|angle|rotat"
            r"|omega|(roll|pitch|yaw|ypr|load|(?<!g )force|strain|lost)\b|attitude|orientat|volt|batt|pressure)"
            r"|[ck]orr?ela[tcz]|\b(fft|fourier|counts)\b"
        ),
    ),
    ("time", re.compile(r"time ?stamp")),  # whichever sensor's it is
    (
        "acceleration",
        re.compile(
            r"\b((lin|free|[xyz])?acc(?!u|ess|ou)|acel|beschl|versnel|g ?force|ускор|((a|ac|gf) ?[xyz]|[xyz]a)\d?\b)"
            r"|加速度"
            r"|^([ns]\d\d[ew]|n ?s|e ?w|u ?d)$"
        ),
    ),
    ("velocity", re.compile(r"\b(vel|vitesse|geschw|speed)|^v ?[xyz]$")),
    ("displacement", re.compile(r"\b(dis\b|disp|depl|despl|drift|pos ?[xyz]?\b|position|lvdt|weg\b)")),
    (
        "time",
        re.compile(
            r"^d?t$|^t |^(delta ?t|interval)$|время|时间|時間"
            r"|\b(time|zeit|temps|tiempo|tempo|tijd|tid\b|czas|cas\b|zaman|aika|elapsed|datetime)"
        ),
    ),
)
_AXIS = re.compile(
    r"(?:(?<![a-z])|(?<=acc)|(?<=accel)|(?<=\bgf)|(?<=\bac)|(?<=\b[ag]))([xyz])(?![a-z])|\b([xyz])(?=acc|[ag]\b|raw|norm)"
)
_FLOOR = r"(?:floor|level|stor(?:e)?y|etage|piso|piano)"
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_LEVEL = re.compile(
    rf"\b(table|base|ground|raft|damper|roof|top)(?: floor)?\b|\b{_FLOOR} ?(\d{{1,2}})\b"
    rf"|\b(\d{{1,2}})(?:st|nd|rd|th) {_FLOOR}|\b({'|'.join(_ORDINALS)}) {_FLOOR}"
)
_HEIGHTS = {"table": 0.0, "bottom": 0.0, "lower": 0.0, "raft": 0.5, "mid": 50.0, "middle": 50.0}
_HEIGHTS |= {"upper": 100.0, "rf": 100.0, "roof": 100.0, "damper": 101.0}
_HEIGHTS |= dict.fromkeys(("basement", "foundation", "mesa", "suelo", "tisch", "boden"), 0.0)
_COUNTER = re.compile(r"#|n|i|no\.?|nr\.?|id|idx|index|row|step|tick|point|count(er)?|samples?( ?(no\.?|number|#))?")
_COUNT_AND_STEP = re.compile(r"\s*\d+[\s,;]+0?\.\d+\s*")
_SETTING = re.compile(r"(?<![-+]\d\d)[=:][\s,;]*[-+.]?\d")  # such as "dt = 0.02", but not a time zone
_ALONG = re.compile(r"\W*(time|t\b|period|freq)(?!.*(step|interval|rate))", re.I)  # heads a first column


@dataclass(frozen=True)
class Heading:
    text: str
    name: str  # plain lower-case words, without the unit
    quantity: Quantity | None
    unit: Unit | None
    told: bool = False  # by the user, in place of the file's own

    @property
    def is_counter(self) -> bool:
        return bool(_COUNTER.fullmatch(self.name)) or self.name.startswith(("unnamed", "packet"))


def parse_unit(text: str) -> Unit | None:
    """The unit that ``text`` spells, in any of the usual ways: ``cm/s²``, ``CM/SEC/SEC``, ``m s^-2``, ``gal``."""
    key = re.sub(r"\*\*|[\s^{}]", "", plain_words(text[:40])).rstrip(".,;:")
    key = re.sub("^cms(?=/|$)", "cm", key).replace("см", "cm").replace("м", "m").replace("с", "s")  # in Cyrillic
    if key in _GRAVITIES:
        return Unit("acceleration", _GRAVITIES[key], key)
    if key in TIMES_S:
        return Unit("time", TIMES_S[key], key)
    if key in _LENGTHS_M:
        return Unit("displacement", _LENGTHS_M[key], key)
    if match := _PER_S2.fullmatch(key):
        return Unit("acceleration", _LENGTHS_M[match[1]], f"{match[1]}/s2")
    if match := _PER_S.fullmatch(key):
        return Unit("velocity", _LENGTHS_M[match[1]], f"{match[1]}/s")
    return None


def parse_heading(text: str) -> Heading:
    text = " ".join(text[:200].split())
    plain = plain_words(re.sub(r"(?<=[a-z]{2})(?=[A-Z])(?!Gal)", " ", text))
    name, unit = _split_unit(plain)
    name = " ".join(re.sub(r"[_:,./(){}\[\]-]", " ", name).split())
    named = next((quantity for quantity, words in _QUANTITY_WORDS if words.search(name)), None)
    if named == "time" and not unit and (last := name.split()[-1]) in _LONG_TIMES_S and not _LETTERED.search(text):
        unit = Unit("time", _LONG_TIMES_S[last], last)
    # "(N)" is north, beside a name that says acceleration.
    brackets = [text for text in _BRACKETS.findall(plain)[-1:] if named != "acceleration" or text != "n"]
    if not unit and any(map(is_foreign_unit, brackets)):
        named = "other"
    if (
        len(name.split()) > 3 and plain[-1] not in ")]" and "_" not in plain
    ):  # a title, such as "Site at a depth of 30 m"
        unit = unit if unit and unit.quantity in ("acceleration", "time") else None
        named = None if named in ("velocity", "displacement") else named
    if named == "other" and unit and unit.quantity == "acceleration" and "gyr" not in name:
        named = None  # such as "Rotated record (g)"
    if unit is None or named == "other":
        return Heading(text, name, named, None)
    if named not in (None, "time", unit.quantity):
        # "acc (m/s)" may be a slip, or a lost superscript: it is safer to ask.
        return Heading(text, name, named, None)
    return Heading(text, name, unit.quantity, unit)


def axis_of(name: str) -> tuple[str, str] | None:
    """The axis in a heading's name, and the rest of the name."""
    match = _AXIS.search(name)
    return (match[1] or match[2], " ".join(_AXIS.sub(" ", name, count=1).split())) if match else None


def is_foreign_unit(text: str) -> bool:
    """Whether ``text`` is a unit of something other than motion, such as volts."""
    return bool(_NOT_OF_MOTION.fullmatch(plain_words(text).replace(" ", "")))


def level_named(name: str) -> str | None:
    """The level in some plain words: "table", "floor2", "roof" and so on."""
    match = _LEVEL.search(name)
    if match is None:
        return None
    if match[1]:
        return {"base": "table", "ground": "table", "top": "roof"}.get(match[1], match[1])
    floor = _ORDINALS.index(match[4]) + 1 if match[4] else int(match[2] or match[3])
    return f"floor{floor}" if floor else "table"


def is_only_a_level(name: str) -> bool:
    """Whether a name is that of a level, with or without an axis."""
    rest = (axis_of(name) or ("", name))[1]
    return bool(_LEVEL.fullmatch(rest)) or rest in _HEIGHTS


def height_of(name: str) -> float | None:
    """A number that sorts sensors from the bottom up. "1F" gives the order only: it may be the ground floor."""
    level = level_named(name) or name
    if match := re.search(r"^floor(\d+)$|\b(\d\d?) ?f\b", level):
        return float(match[1] or match[2])
    return next((_HEIGHTS[word] for word in level.split() if word in _HEIGHTS), None)


def plain_words(text: str) -> str:
    """Lower case, with no accents or superscripts."""
    text = text.replace("Â", "")  # UTF-8 that a spreadsheet took for Windows text
    text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return text.lower().translate({ord("μ"): "u", ord("−"): "-", ord("·"): ".", ord("⋅"): "."}).strip()


def _split_unit(plain: str) -> tuple[str, Unit | None]:
    brackets = list(_BRACKETS.finditer(plain))
    for match in reversed(brackets):
        if unit := parse_unit(match[1].removeprefix("in ").removeprefix("en ")):
            rest = plain[: match.start()] + plain[match.end() :]
            # "acc (g) x 1000" and "acc (g) /100" are not in g.
            return rest, None if re.search(r"[x*×/]\s*10|\de-\d", rest) else unit
    if brackets and brackets[-1].end() == len(plain):
        return plain, None
    # The longest ending that is a unit, so that "table_m_s2" is in m/s².
    for start in [0, *(match.end() for match in re.finditer(r"[\s_,/:]+", plain))]:
        unit = parse_unit(plain[start:]) if plain != "ug" else None  # the usual symbol for the ground's motion
        if unit and not re.search(r"(?:[x*×/]\s*10+|0\.\d+|\de-\d)\s*$", plain[:start]):
            # "EW S" or "acc in" end in a word, not in a unit.
            name = re.sub(r" (in|en)$", "", plain[:start].rstrip(" _,/:"))
            if unit.name != "in" and (unit.name not in ("ns", "min") or _QUANTITY_WORDS[-1][1].search(name)):
                return name, unit
    return plain, None


def find_headings(above: Sequence[str], dialect: Dialect, width: int, used: list[int]) -> tuple[list[str], str]:
    """A heading for each column, and the last line of headings. A row of units joins the row of names above it."""
    rows = [(line, cells) for line in above[-4:] if (cells := _heading_cells(line, dialect, width, used))]
    if not rows:
        return [""] * width, ""
    line, lower = rows[-1]
    if len(rows) == 1:
        return lower, line
    upper = rows[-2][1]
    stated = [cell.strip("()[]-") for cell in lower]
    units = [parse_unit(stated[i]) or is_foreign_unit(stated[i]) for i in used if stated[i]]
    if sum(map(bool, units)) > len(units) / 2:
        return [_with_unit(name, unit) for name, unit in zip(upper, stated, strict=True)], line

    def meaning(cells: list[str]) -> int:
        return sum(parse_heading(cells[i]).quantity is not None for i in used)

    return upper if meaning(upper) == len(used) > 1 and not meaning(lower) else lower, line


def _with_unit(name: str, unit: str) -> str:
    own = parse_heading(name).unit
    return name if not unit or (own and own == parse_unit(unit)) else f"{name} ({unit})"


def _heading_cells(line: str, dialect: Dialect, width: int, used: list[int]) -> list[str] | None:
    line = line[: 200 * width]
    if re.match(r"\s*(#|%|//|!)\s*\w", line):
        line = line.lstrip().lstrip("#%/!")
    if line.startswith("DataSequence:"):  # Taiwan's weather administration
        line = line.partition(":")[2].replace("(+)", "").replace(";", " ")
    first_cell = re.split(r"[,;\t]|\s{2}|(?<=[)\]])\s+(?![=:])", line.strip())[0]
    is_setting = _SETTING.search(line) and (re.search("[=:]", first_cell) or not _ALONG.match(first_cell))
    if is_setting or line.lower().startswith("sep=") or _COUNT_AND_STEP.fullmatch(line):
        return None
    if width == 1:
        return [line.strip(' \t",;')]
    phrases = re.findall(r"[\s,;]*([^()\[\]]+[(\[][^)\]]*[)\]])", line) if line.rstrip()[-1:] in ")]" else []
    splits = [dialect.split(line)]
    if dialect.separator is None:
        # A space may part two headings, or a name from its unit.
        words = re.findall(r'"[^"]*"|[^\s(\[]+(?:\s?[(\[][^)\]]*[)\]])?|[(\[][^)\]]*[)\]]', line)
        splits = [re.split(r"\s{2,}|\t", line.strip()), words, phrases, *splits]
    splits += [Dialect(separator).split(line) for separator in ",;\t"]
    for cells in [*splits, phrases]:
        cells = [cell.strip(' "') for cell in cells]
        while len(cells) > width and not cells[-1]:
            cells.pop()
        if used[-1] < len(cells) <= width or (len(cells) > width and dialect.separator and cells == splits[0]):
            cells = (cells + [""] * width)[:width]
            if sum(bool(cells[i]) for i in used) >= min(2, len(used)) or parse_heading(cells[used[-1]]).unit:
                return cells
    return None
