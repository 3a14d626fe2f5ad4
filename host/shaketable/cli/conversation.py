"""For commands that ask questions between shakes: a progress bar that makes way for them."""

from collections.abc import Callable
from contextlib import ExitStack

from shaketable.cli.common import progress
from shaketable.cli.results import centring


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

    def centring(self, centred: bool) -> bool | Callable[[], bool]:
        """The ``centred`` of a Connection."""
        confirm = centring(centred)
        if isinstance(confirm, bool):
            return confirm

        def ask() -> bool:
            self.hide_bar()
            return confirm()

        return ask
