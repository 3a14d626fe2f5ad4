"""How a result shows itself to a script or a notebook. See `core.results`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import singledispatch
from typing import TYPE_CHECKING, Any

from shaketable.core.errors import InputError
from shaketable.present.charts import Chart
from shaketable.present.values import Sheet

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Charts = Mapping[str, Callable[[], Chart | None]]


@dataclass(frozen=True)
class View:
    """What there is to show of one result. Each part is made only when it is asked for.

    Attributes:
        data: What its command prints as JSON.
        sheet: Its tables and sentences.
        charts: By name, the usual one first. One that does not apply to this result gives None.
    """

    data: Callable[[], Mapping[str, Any]]
    sheet: Callable[[], Sheet]
    charts: Charts = field(default_factory=dict)

    def html(self) -> str:
        """The sheet, for a notebook's cell."""
        from shaketable.present.html.pages import notebook_html

        return notebook_html(self.sheet())

    def figure(self, name: str | None) -> "Figure":
        """The chart called ``name``, or else the first."""
        from shaketable.present.figures.drawing import pyplot_figure

        name = next(iter(self.charts), "") if name is None else str(name)
        chart = self.charts[name]() if name in self.charts else None
        if chart is None:
            drawable = ", ".join(f'"{other}"' for other, make in self.charts.items() if make())
            if not drawable:
                raise InputError("This result has no chart.", "Its numbers are in .summary().")
            raise InputError(f'This result has no chart called "{name}".', f"It has {drawable}.")
        # A page writes these beside its pictures, and a figure stands alone.
        title = chart.title or name.capitalize() + (f" ({chart.source})" if chart.source else "")
        return pyplot_figure(replace(chart, title=title, footer=chart.footer or chart.caption))


@singledispatch
def view_of(result: object, **options: Any) -> View:
    """`present.results` registers the results of the layers below, and those above register their own."""
    raise NotImplementedError(f"no view is registered for {type(result).__name__}")
