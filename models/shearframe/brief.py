"""The repr of a result: one line, however many samples or storeys it has."""

import reprlib

import numpy as np

_MOST_ITEMS = 4
_TEXT = reprlib.Repr()
_TEXT.maxstring = 44


def brief(result: object, /, **facts: object) -> str:
    """As in ``<Modes frequencies_hz=[3.16, 8.73, 12.4]>``. A fact that is None is left out."""
    told = ", ".join(f"{name}={_short(value)}" for name, value in facts.items() if value is not None)
    return f"<{type(result).__name__} {told}>"


def _short(value: object) -> str:
    if isinstance(value, np.ndarray | tuple | list):
        items = [_short(item) for item in value[:_MOST_ITEMS]]
        return f"[{', '.join(items)}{', ...' if len(value) > _MOST_ITEMS else ''}]"
    if isinstance(value, float):
        return f"{value:.4g}"
    return _TEXT.repr(value) if isinstance(value, str) else str(value)
