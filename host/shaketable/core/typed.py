"""Numbers and names as students type them."""

import re
import unicodedata

from shaketable.core.errors import InputError

JOINERS = "\u200c\u200d"  # invisible, but Persian, Indian scripts and emoji need them
_UNPRINTABLE = ("Cc", "Cf", "Cs", "Co")
_NUMBER = re.compile(r"[-+]?([0-9]{1,12}([.,][0-9]*)?|[.,][0-9]+)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")  # 1,200 could be either of two numbers


def may_be_thousands(number: str) -> bool:
    """Whether its comma could as well part thousands as decimals."""
    return bool(_THOUSANDS.fullmatch(number.strip()))


def typed_number(typed: str, unit: str) -> str:
    """The digits of a number in ``unit``, which may follow it, with a point for any decimal comma."""
    typed = " ".join(typed.split())
    number = typed.casefold().removesuffix(unit.casefold()).strip()
    if not _NUMBER.fullmatch(number) or may_be_thousands(number):
        wanted = f"a number in {unit}" if unit else "a number"
        raise InputError(f'"{typed[:60]}" is not a plain number.', f"Give {wanted}, written like 2 or 2.5.")
    return number.replace(",", ".")


def typed_float(typed: str) -> float | None:
    """Any number, with a point or a comma for decimals. None if it is none, or could be either of two."""
    try:
        return None if may_be_thousands(typed) else float(typed.replace(",", "."))
    except ValueError:
        return None


def typed_name(typed: str) -> str:
    """A name on one line, without what would hide it or turn the text around it."""
    shown = (
        each for each in typed if each.isspace() or each in JOINERS or unicodedata.category(each) not in _UNPRINTABLE
    )
    return " ".join(unicodedata.normalize("NFC", "".join(shown)).split())
