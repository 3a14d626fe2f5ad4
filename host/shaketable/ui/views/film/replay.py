"""A filmed run: the film with the tracks and the model on it, in step with the traces."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

from shaketable.analysis.run_traces import RunTraces
from shaketable.present.structure import structure_lines
from shaketable.runs.film import open_filmed
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.app.tasks import LatestTask
from shaketable.ui.views.film.opening import choose_film
from shaketable.ui.views.film.screen import Screen
from shaketable.ui.views.run_display import RunDisplay
from shaketable.ui.widgets.basic import button, column, group, label, row, set_lines
from shaketable.ui.widgets.dialogs import save_file
from shaketable.ui.widgets.notices import explain
from shaketable.ui.widgets.waiting import Wait

if TYPE_CHECKING:
    from shaketable.present.film_replay import Replay

_IDLE_MS = 700


class FilmReplay(RunDisplay):
    """The film stands in place of the drawn building. ``films`` has those that runs do not keep, by run folder."""

    def __init__(self, session: RigSession, films: dict[Path, Path]) -> None:
        super().__init__(compact=True)
        self._owner = session
        self._films = films
        self.replay: Replay | None = None
        self.film = Screen()
        self.mode = label(role="heading")
        self.remark = label(role="note")
        self.find_film = button("Find the film…", lambda: choose_film(self, session, self._open))
        self.save = button("Save as a film…", self._save, hint="At the speed that is chosen for the replay")
        holder = group(column((self.film, 1), self.mode, self.remark, row(self.find_film, None, self.save), gap=3))
        card = self.picture.parentWidget()
        assert card is not None
        layout = card.layout()
        assert layout is not None
        layout.replaceWidget(self.picture, holder)
        self.picture.hide()
        self._opening = LatestTask(session.tasks, self._opened, self._failed)
        self._drawing = LatestTask(session.tasks, self.film.show_picture, self._failed)
        self.playback.moved.connect(self._draw)
        self._idle = QTimer(self, singleShot=True, interval=_IDLE_MS)
        self._idle.timeout.connect(self._release)

    def show_traces(self, traces: RunTraces) -> None:
        self.replay = None
        self._drawing.ask(lambda: None)
        super().show_traces(traces)
        self.save.setEnabled(False)
        self.find_film.hide()
        if traces.comparison is not None:
            set_lines(self.mode, " · ".join(structure_lines(traces.comparison)[-2:]))
        set_lines(self.remark)
        known = self._films.get(traces.folder.absolute())
        self._open(known if known and known.is_file() else None)

    def _open(self, film: Path | None) -> None:
        if self.traces is None or (comparison := self.traces.comparison) is None:
            return

        def work() -> "Replay":
            from shaketable.present.film_replay import Replay

            filmed = open_filmed(comparison.run)
            return Replay(comparison, film or (filmed.kept if filmed else None))

        self._opening.ask(work)

    def _opened(self, replay: "Replay") -> None:
        if self._opening.working:
            return
        self.replay = replay
        if replay.film is not None:
            self._films[replay.comparison.run.folder.absolute()] = replay.film.path
        self.save.setEnabled(True)
        self.find_film.setVisible(replay.film is None)
        absent = "The film is not kept, so this is its first picture, bent to follow the tracks."
        set_lines(self.remark, "" if replay.film else absent)
        self.playback.scrub(replay.peak_s)

    def _failed(self, error: Exception) -> None:
        set_lines(self.remark, explain(error).text)
        self.find_film.show()

    def _draw(self, time_s: float) -> None:
        if (replay := self.replay) is not None:
            self._drawing.ask(lambda: replay.picture(time_s))
            self._idle.start()

    def _release(self) -> None:
        if self._drawing.working:
            self._idle.start()
        elif self.replay is not None:
            self.replay.release()

    def _save(self) -> None:
        if (replay := self.replay) is None:
            return
        speed = self.playback.rate
        name = f"{replay.comparison.run.folder.name}-replay.mp4"
        wait = Wait(self._owner)
        write = partial(replay.write, speed=speed, overwrite=True, progress=wait.report)
        save_file(self, self._owner, "Save as a film", name, "Film (*.mp4)", write, wait=wait)
