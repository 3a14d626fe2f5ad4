"""The tower of the team that is up: at rest, in its shake, or fallen."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from shaketable.analysis.run_traces import RunTraces
from shaketable.contests import Standing
from shaketable.rig import Rig
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.animated_run import AnimatedRun, Series
from shaketable.ui.widgets.basic import column

_TABLE = "Table, g"
_LEAST_G = 0.05


class TowerDisplay(AnimatedRun):
    """Of the session's runs it shows only this team's, so that no tower is seen with another's shaking."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._rig_session = session
        self._no_model = Rig.model_validate({})
        self._standing: Standing | None = None
        self._folder = Path()
        self._shaking = False
        self.setLayout(column((self.picture, 7), (self.overlay, 3), self.warnings, gap=0))
        session.traces_changed.connect(self._choose)

    def show_team(self, standing: Standing, folder: Path, shaking: bool) -> None:
        """Show the team of ``standing``, whose runs are in ``folder``."""
        self._standing = standing
        self._folder = folder
        self._shaking = shaking
        self._choose()

    def _choose(self) -> None:
        if (standing := self._standing) is None:
            return
        traces = self._rig_session.traces
        last = standing.last and self._folder / standing.last.run
        if traces is not None and (self._shaking or traces.folder == last):
            if traces is not self.traces:
                self.show_traces(traces)
        else:
            self.show_empty(self._no_model)
        self.picture.set_names(standing.team.name)
        self.picture.set_fallen(standing.status == "collapsed")

    def _empty_series(self, rig: Rig) -> Sequence[Series]:
        return [Series(_TABLE, "table", 1, _LEAST_G / 2, np.zeros(0))]

    def _series(self, traces: RunTraces) -> Sequence[Series]:
        return [Series(_TABLE, "table", 1, _LEAST_G, traces.table_g, kind="table")]

    def _planned_reach(self, traces: RunTraces) -> dict[str, float]:
        level_g = self._standing and self._standing.next_g
        return {"table": 1.2 * level_g} if level_g and self._shaking else {}

    def _charts(self, traces: RunTraces) -> Sequence[Callable[[], object]]:
        return [lambda: None]
