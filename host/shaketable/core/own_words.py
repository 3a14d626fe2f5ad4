"""Text cut down to what shaketable itself wrote, for a file that leaves the school.

Nobody can list the names, titles and folders that must stay out. So this lists what may go in: the phrases of the
program's own source, numbers between them, and the forms of the log that hold only the device's values.
"""

import ast
import re
from functools import cache
from itertools import groupby
from pathlib import Path

LEFT_OUT = "…"
_SHORTEST_PHRASE = 12  # a single word of ours may be somebody's name
_VALUE = re.compile(r"-?floor ?\d+|[0-9a-f]{12}|COM\d+|/dev/(tty[A-Z]+|cu\.usb(modem|serial)-?|pts/)\d+")
_NUMBERS = re.compile(r"[-+±%\d\s.,:;()\[\]]*")
_LOG_LINE = re.compile(r"([-\d]{10} [\d:,]{12} [A-Z]+ shaketable[a-z_.]*: )(.*)")
_JOB = re.compile(r"[A-Z][A-Za-z]+ (begins$|met a defect$|ended: )")
_DEVICE_VALUES = re.compile(
    r"(^[A-Z_]+\(.*\): result \d+ after \d+ tries|\b(Identity|Status|DriveSetup|Burst)\([a-z_]+=.*"
    r"|^Run \d+ completed: \d+ setpoints)$"
)
_FRAME = re.compile(r' +File ".*[/\\](\w+\.py)", (line \d+, in [\w<>]+)')
_EXCEPTION = re.compile(r"Traceback \(most recent call last\):$|[\w.]+(Error|Exception)\b")


@cache
def _literals() -> frozenset[str]:
    """Every piece of fixed text in the source."""
    files = Path(__file__).parents[1].rglob("*.py")
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_bytes())))
    texts = (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    return frozenset(piece for text in texts for piece in re.split("%[sd]", text))


@cache
def _phrases() -> list[str]:
    return [text for text in _literals() if len(text) >= _SHORTEST_PHRASE and " " in text.strip()]


def own_words(text: str) -> str:
    """``text`` with a mark in place of each part that is not known to be the program's."""
    if _is_own(text):
        return text
    known = [False] * len(text)
    for phrase in filter(text.__contains__, _phrases()):
        for found in re.finditer(re.escape(phrase), text):
            known[found.start() : found.end()] = [True] * len(phrase)
    pieces = []
    for is_phrase, places in groupby(range(len(text)), known.__getitem__):
        piece = "".join(text[place] for place in places)
        between_phrases = any(known) and (_NUMBERS.fullmatch(piece) or _VALUE.fullmatch(piece))
        pieces.append(piece if is_phrase or between_phrases else LEFT_OUT)
    return "".join(pieces)


def _is_own(text: str) -> bool:
    return text in _literals() or bool(_VALUE.fullmatch(text))


def own_log(log: str) -> str:
    """A log of any version in `own_words`. Of a traceback, the places in the code and the kind of error are kept."""
    message = cache(_own_message)
    lines = []
    for line in log.splitlines():
        if entry := _LOG_LINE.fullmatch(line):
            lines.append(entry[1] + message(entry[2]))
        elif frame := _FRAME.fullmatch(line):
            lines.append(f"  {frame[1]}, {frame[2]}")
        elif exception := _EXCEPTION.match(line):
            lines.append(exception[0] + own_words(line[exception.end() :]))
    return "".join(f"{line}\n" for line in lines)


def _own_message(text: str) -> str:
    if job := _JOB.match(text):
        return job[0] + own_words(text[job.end() :])
    if values := _DEVICE_VALUES.search(text):
        return own_words(text[: values.start()]) + values[0]
    return own_words(text)
