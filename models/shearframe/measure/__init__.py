"""What samples show by themselves, with no description of the building: values with their errors, and no sentences.

Each quantity has one module, and callers differ only in what they do with the answer. The bench and every run load
these modules, so none imports scipy.signal, which takes most of a second.
"""

from dataclasses import dataclass
from typing import Generic, TypeVar

from shearframe.arguments import Array

TINY = 1e-300  # keeps a silent channel from dividing by zero

Value = TypeVar("Value", float, Array)


@dataclass(frozen=True, eq=False)
class Estimate(Generic[Value]):
    """A measured value, or one for each sensor, and its standard error in the same unit."""

    value: Value
    error: Value
