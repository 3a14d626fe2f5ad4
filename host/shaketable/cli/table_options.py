"""The options that say where the table is, and the questions that go with them, for the commands that open it."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypedDict

import typer

from shaketable.cli.common import CentredOption, Command, FastOption, PortOption, confirm, interactive, with_parameters
from shaketable.core.errors import InputError
from shaketable.core.terms import PHONES

_SensorPortOption = Annotated[
    str | None, typer.Option("--sensor-port", metavar="PORT", help="A second board, whose sketch prints the sensors.")
]
PhoneOption = Annotated[
    list[str] | None,
    typer.Option("--phone", metavar="LEVEL=ADDRESS", help="A phone with phyphox: roof=192.168.0.42:8080."),
]
_FLAGS: dict[str, tuple[object, object]] = {  # each with its default
    "port": (PortOption, None),
    "sensor_port": (_SensorPortOption, None),
    "fast": (FastOption, False),
    "centred": (CentredOption, False),
}


class TableOptions(TypedDict):
    """Keyword arguments for `Connection`, or for a workflow that opens one."""

    port: str | None
    sensor_port: str | None
    fast: bool
    centred: bool | Callable[[], bool]


def phones_given(flags: list[str] | None) -> dict[str, str] | None:
    """The ``phones`` of a Connection, from the flags."""
    phones: dict[str, str] = {}
    for flag in flags or ():
        level, equals, address = flag.partition("=")
        if not equals or level in phones:
            problem = (
                f"two phones are on {level[:40]}." if equals else f"{flag[:60]!r} does not say where the phone is."
            )
            raise InputError(
                problem, "Give each phone's level and address, as in roof=192.168.0.42:8080.", place=PHONES
            )
        phones[level] = address
    return phones or None


def with_table(**offered: bool) -> Callable[[Command], Command]:
    """Turn a command's parameter ``table: TableOptions`` into flags. ``centred=False`` leaves that one out."""
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=option)
        for name, (option, default) in _FLAGS.items()
        if offered.get(name, True)
    ]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**values: Any) -> Any:
            table = {name: values.pop(name, default) for name, (_, default) in _FLAGS.items()}
            return command(table=table | {"centred": centring(table["centred"])}, **values)

        own = inspect.signature(command, eval_str=True).parameters.values()
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in own if p.name != "table"]
        after_rig = [p.name for p in parameters].index("rig") + 1
        return with_parameters(wrapper, [*parameters[:after_rig], *added, *parameters[after_rig:]])

    return decorate


def centring(centred: bool) -> bool | Callable[[], bool]:
    """The ``centred`` of a Connection: the flag, or at a terminal a question."""
    if centred or not interactive():
        return centred
    question = (
        "The table has no limit switches. Slide it to the middle of its travel. Is it there, and are hands clear?"
    )
    return lambda: confirm(question)
