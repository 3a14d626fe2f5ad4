"""Expanding floor*.csv, which Windows leaves to the program."""

import glob
import os
from collections.abc import Collection


def expanded(words: list[str], flags_with_values: Collection[str]) -> list[str]:
    """A command's words, with each argument that is a pattern replaced by the names that match it.

    An option's value is left alone, since it may be the user's own text, as in --name "Why?".
    """
    result: list[str] = []
    for before, word in zip(["", *words], words, strict=False):
        is_pattern = any(wildcard in word for wildcard in "*?") and not os.path.lexists(word)
        matches = []
        if is_pattern and not word.startswith("-") and before not in flags_with_values:
            matches = sorted(glob.glob(word.replace("[", "[[]")))  # noqa: PTH207 (it may be absolute)
        result += matches or [word]
    return result
