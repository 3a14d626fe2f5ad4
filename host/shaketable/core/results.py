"""What every public result can do: give its JSON, show itself in a notebook, and draw its charts."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shaketable.core.messages import Message, spell

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from shaketable.present.view import View


class Result:
    """A mixin. `present.results` says what is shown of each class, and each class has its own short repr."""

    def summary(self) -> dict[str, Any]:
        """The result as plain data, exactly as its command prints it with --json: in SI, with None for unknown."""
        return plain(self._view().data())

    def plot(self, chart: str | None = None) -> "Figure":
        """Draw one of the window's charts with matplotlib.

        Args:
            chart: Its name, which the help of this class lists. By default the first.

        Returns:
            A new figure of pyplot's. A notebook shows it, and so does ``plt.show()``; ``.savefig()`` needs no display.

        Raises:
            InputError: This result has no such chart.
        """
        return self._view().figure(chart)

    def __str__(self) -> str:
        return repr(self)

    def _repr_html_(self) -> str:
        return self._view().html()

    def _view(self, **options: Any) -> "View":
        # The one import against the layers: results are made below the code that presents them.
        from shaketable.present.results import view_of

        return view_of(self, **options)


def plain(data: Mapping[str, Any]) -> dict[str, Any]:
    """As JSON holds it: arrays are lists, paths and messages are text, and a number that is not finite is None."""
    return {str(key): _plain_value(value) for key, value in data.items()}


def _plain_value(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Message):
        return spell(value, "terminal")
    if isinstance(value, Mapping):
        return plain(value)
    if isinstance(value, list | tuple):
        return [_plain_value(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value
