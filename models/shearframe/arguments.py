"""Checks on what callers pass in. Every refusal names the argument."""

import re
from collections.abc import Mapping
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
ComplexArray = NDArray[np.complex128]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Sign = Literal["any", "positive", "non-negative", "limit"]  # a limit is positive, and may be infinite
Term = TypeVar("Term")

GRAVITY_M_S2 = 9.80665
MAX_STOREYS = 30

_WANTED = {
    "any": "finite",
    "positive": "finite and above zero",
    "non-negative": "finite and not negative",
    "limit": "above zero",
}


class ModelError(ValueError):
    """A value makes no physical sense, or the data cannot answer what was asked.

    Args:
        message: What is wrong, and what to do about it.
        *parameters: The arguments that the message names, the one at fault first.

    Attributes:
        parameters: Those names, so that a caller can speak of them in its own words.
    """

    def __init__(self, message: str = "", *parameters: str) -> None:
        super().__init__(message)
        self.parameters = parameters

    def parts(self, terms: Mapping[str, Term]) -> list[str | Term]:
        """Cut the message into pieces, with the caller's own term in place of each parameter.

        Args:
            terms: What to put for each parameter's name. Any other name stays as it is.

        Returns:
            Pieces of text and terms, in order.
        """
        names = [re.escape(name) for name in self.parameters if name in terms]
        if not names:
            return [str(self)]
        pieces = re.split(rf"\b({'|'.join(names)})\b", str(self))
        return [terms[piece] if place % 2 else piece for place, piece in enumerate(pieces)]


def numbers(name: str, value: ArrayLike, sign: Sign = "any") -> Array:
    """``value`` as finite floats, of any shape."""
    try:
        raw = np.asarray(value)
    except ValueError:
        raise ModelError(f"{name} must hold numbers, in rows of equal length.", name) from None
    if raw.dtype.kind not in "iuf":
        raise ModelError(f"{name} must hold real numbers, not {value!r:.60}.", name)
    array = raw.astype(np.float64, copy=False)
    good = array > 0 if sign == "limit" else np.isfinite(array)
    if sign in ("positive", "non-negative"):
        good &= array > 0 if sign == "positive" else array >= 0
    if not good.all():
        where = np.argwhere(~np.atleast_1d(good))[0]
        place = f" (value {where[0] + 1})" if array.size > 1 else ""
        raise ModelError(f"{name} must be {_WANTED[sign]}, not {np.atleast_1d(array)[tuple(where)]:g}{place}.", name)
    return array


def number(name: str, value: float, sign: Sign = "any") -> float:
    """``value`` as one finite float."""
    array = numbers(name, value, sign)
    if array.ndim:
        raise ModelError(f"{name} must be one number, not a list.", name)
    return float(array)


def series(name: str, value: ArrayLike, sign: Sign = "any", *, empty: bool = False) -> Array:
    """A flat list of numbers; a lone number counts as a list of one."""
    array = np.atleast_1d(numbers(name, value, sign))
    if array.ndim != 1:
        raise ModelError(f"{name} must be a flat list of numbers, not an array of shape {array.shape}.", name)
    if not (array.size or empty):
        raise ModelError(f"{name} is empty.", name)
    return array


def one_each(name: str, value: ArrayLike, count: int, each: str, sign: Sign = "positive") -> Array:
    """One number for all, or a list with one for each storey, floor or mode."""
    array = series(name, value, sign)
    if np.ndim(value) == 0:
        return np.full(count, array[0])
    if array.size != count:
        raise ModelError(f"{name} has {array.size} values, but needs one per {each}: {count}.", name)
    return array


def whole(name: str, value: int, lowest: int, highest: int) -> int:
    """``value`` as a whole number from ``lowest`` to ``highest``."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not lowest <= value <= highest:
        raise ModelError(f"{name} must be a whole number from {lowest} to {highest}, not {value!r}.", name)
    return int(value)


def frozen(array: Array) -> Array:
    """A copy that cannot be changed, for arrays on which cached results depend."""
    array = array.copy()
    array.flags.writeable = False
    return array
