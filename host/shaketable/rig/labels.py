"""A rig file's keys as the window and its messages show them. All of it is read from the fields' own definitions."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, get_args

from pydantic import BaseModel, TypeAdapter
from pydantic.fields import FieldInfo

from shaketable.core.messages import Message, Parameter, Term
from shaketable.rig.section import Usual

# By a key's ending: the unit that is shown, and how many of it make one of the file's.
_UNITS = {
    "_kg": ("kg", 1),
    "_n_s_per_m": ("N s/m", 1),
    "_n_per_m": ("N/m", 1),
    "_per_mm": ("", 1),
    "_per_g": ("", 1),
    "_mm_s": ("mm/s", 1),
    "_mm": ("mm", 1),
    "_m": ("mm", 1000),
    "_ms": ("ms", 1),
    "_s": ("s", 1),
    "_hz": ("Hz", 1),
    "_khz": ("kHz", 1),
    "_g": ("g", 1),
    "_n": ("N", 1),
    "_pa": ("Pa", 1),
    "_ratio": ("%", 100),
}
_ANY_NUMBER = (1e-4, 1e11)  # what can be typed where a field sets no bound of its own
_QUOTED_OR_KEY = re.compile(r'("[^"]*"|\b[a-z0-9]+(?:[_.][a-z0-9]+)+\b)')


@dataclass(frozen=True)
class FormField:
    """What a form needs to know of a key. The ranges are in ``unit``.

    Attributes:
        label: Its name on screen.
        about: A line of help, or nothing.
        unit: The unit on screen.
        scale: The value on screen over that in the file.
        kind: "number", "integer" or "boolean", as JSON Schema has them.
        allowed: What may be typed.
        usual: The span of a slider, or None if that depends on the rig.
    """

    label: str
    about: str
    unit: str
    scale: float
    kind: str
    allowed: tuple[float, float]
    usual: tuple[float, float] | None

    def stored(self, shown: float) -> float:
        """A value on screen as the file has it, without the stray digits of a division."""
        return float(f"{shown / self.scale:.9g}")


@cache
def form_field(key: str) -> FormField:
    """Describe a dotted key that holds a number, one for each storey, or a tick."""
    field = _fields()[key]
    unit, scale = _UNITS.get(_ending(key), ("", 1))
    bounded: Any = Annotated[field.annotation, field]
    schema = TypeAdapter(bounded).json_schema()
    one = schema.get("anyOf", [schema])[0]
    one = one.get("items", one)
    allowed = (
        scale * one["minimum"] if "minimum" in one else _ANY_NUMBER[0],
        scale * one["maximum"] if "maximum" in one else _ANY_NUMBER[1],
    )
    usual = next(((scale * each.low, scale * each.high) for each in field.metadata if isinstance(each, Usual)), None)
    return FormField(key_label(key), field.description or "", unit, scale, one["type"], allowed, usual)


def key_label(key: str) -> str:
    """The window's label for a dotted key: its field's title, or else its words without the unit."""
    names = key.strip(".").split(".")
    tail = "." + ".".join(names[-2:])
    titles = (field.title for path, field in _fields().items() if f".{path}".endswith(tail))
    ending = _ending(key)
    is_unit = ending in _UNITS and _UNITS[ending][0] not in ("", "%")  # else it is a part of the name
    words = names[-1].removesuffix(ending if is_unit else "").replace("_", " ").capitalize()
    return next(titles, None) or words


def _ending(key: str) -> str:
    return next((ending for ending in _UNITS if key.endswith(ending)), "")


def models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    """The sections that a field of this type can hold."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from models_in(argument)


def fields_of(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Every field at any depth, by its dotted key."""
    for name, field in model.model_fields.items():
        yield prefix + name, field
        for inner in models_in(field.annotation):
            yield from fields_of(inner, f"{prefix}{name}.")


@cache
def _fields() -> dict[str, FieldInfo]:
    from shaketable.rig.description import Rig  # whose own messages need labels

    return dict(fields_of(Rig))


def key_term(key: str, section: str = "") -> Parameter:
    """A key as it is written, which stands under the dotted ``section``."""
    label = key_label(f"{section}.{key}")
    return Parameter(key, key, f"“{label}”")


def section_term(section: str) -> Term:
    """A section's heading."""
    return Term(f"[{section}]", f"[{section}]", f"the heading “{section}”")


def with_key_terms(text: str, keys: Collection[str], section: Sequence[str]) -> Message:
    """A validator's words, with each of ``keys`` as a term. What stands in quotes is the user's, and stays."""
    pieces: list[str | Term] = []
    for piece in _QUOTED_OR_KEY.split(text):
        if _QUOTED_OR_KEY.fullmatch(piece) and piece.split(".")[-1] in keys:
            pieces.append(key_term(piece, ".".join(section)))
        else:
            pieces.append(piece)
    return Message(*pieces)
