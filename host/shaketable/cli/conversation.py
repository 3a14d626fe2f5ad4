"""For commands that ask questions between shakes: a progress bar that makes way for them."""

from collections.abc import Callable
from contextlib import ExitStack

from shaketable.cli.common import progress
from shaketable.cli.table_options import TableOptions


class Conversation:
    """The bar appears with the first report, and goes whenever there is something to read or type."""

    def __init__(self) -> None:
        self._bar = ExitStack()
        self._report: Callable[[str, float], None] | None = None

    def progress(self, stage: str, fraction: float) -> None:
        self._report = self._report or self._bar.enter_context(progress())
        self._report(stage, fraction)

    def hide_bar(self) -> None:
        self._bar.close()
        self._report = None

    def ask_with_no_bar(self, table: TableOptions) -> None:
        """Have the bar hidden before the question whether the table is centred."""
        confirm = table["centred"]
        if isinstance(confirm, bool):
            return

        def ask() -> bool:
            self.hide_bar()
            return confirm()

        table["centred"] = ask
