"""The base of every section of a rig file."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, field_validator

Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]


@dataclass(frozen=True)
class Usual:
    """Metadata of a field: the values that its slider spans, in the file's unit. Others may be typed."""

    low: float
    high: float


class Section(BaseModel):
    """Frozen, finite, and with no unknown keys: a mistyped limit must not fall back to a default.

    A field's title, description, bounds and `Usual` are what forms and messages show: see `labels`.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_not_a_number(cls, value: Any, info: Any) -> Any:
        items = value if isinstance(value, list | tuple) else [value]
        if any(isinstance(item, bool) for item in items):
            expected = str(cls.model_fields[info.field_name].annotation)
            if "bool" not in expected and "Any" not in expected:
                raise ValueError("true or false makes no sense here")
        return value
