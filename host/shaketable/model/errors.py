"""Turns the refusals of `shearframe` into the host's own, with their parameters as terms."""

from collections.abc import Iterator
from contextlib import contextmanager

from shaketable.core.errors import InputError
from shaketable.core.messages import Message, Parameter
from shearframe import ModelError
from shearframe.response import Collapse


@contextmanager
def naming(*parameters: Parameter) -> Iterator[None]:
    """Within it, a ModelError becomes an InputError that names these parameters as each front end does."""
    try:
        yield
    except ModelError as error:
        terms = {parameter.python: parameter for parameter in parameters}
        raise InputError(Message(*error.parts(terms))) from None


def collapse_words(collapse: Collapse) -> str:
    return (
        f"In the model, storey {collapse.storey} collapses after {collapse.time_s:.2f} s: it has yielded so far that "
        "the weight above pushes it over."
    )
