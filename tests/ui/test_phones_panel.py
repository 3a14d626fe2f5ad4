"""Typing the phones' addresses, tapping one, and recording."""

from contextlib import closing

import numpy as np
from PySide6.QtCore import QObject, Qt
from PySide6.QtTest import QTest

from shaketable import load_rig
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.app.settings import Settings
from shaketable.ui.views.phones_panel import PhonesPanel
from shaketable.workflows.listen import listen_on
from support.phones import Android, IPhone
from support.window import foreign_syntax, wait


def peaks_g(panel):
    plots = panel.chart.chart.panels if panel.chart.chart else ()
    return {each.y.name: np.max(each.layers[0].y, initial=0) for each in plots}


def test_a_tap_shows_which_phone_is_which_and_the_rig_keeps_its_own_sensors(qtbot, workers, tmp_path):
    settings, parent, rig = Settings(tmp_path / "window.ini"), QObject(), load_rig()
    settings.set("runs_folder", tmp_path)
    with (
        Android() as table,
        IPhone(axis=2) as roof,
        closing(RigSession(parent, settings, rig, "", True, workers)) as session,
    ):
        session.keep_pictures = lambda comparison: None
        qtbot.addWidget(panel := PhonesPanel(session))
        panel.show()
        assert list(panel.fields) == ["roof", "floor2", "floor1", "table"] and not panel.record.isEnabled()
        QTest.keyClicks(panel.fields["roof"], "my phone\r")
        assert "is not a phone's address" in panel.problem.text() and not foreign_syntax(panel.problem.text())

        panel.fields["roof"].setText(f"http://{roof.address}")
        QTest.keyClicks(panel.fields["table"], f"{table.address}\r")
        wait(lambda: len(peaks_g(panel)) == 2 and all(peaks_g(panel).values()))
        roof.feels = lambda at_s: 2.0 * (at_s % 0.5 < 0.05)
        wait(lambda: peaks_g(panel)["Roof"] > 0.15)
        assert peaks_g(panel)["Table"] < 0.02
        table.away = True
        wait(lambda: "The phone on the table does not answer" in panel.state.text())
        table.away = False

        with qtbot.waitSignal(panel.record_asked):
            QTest.mouseClick(panel.record, Qt.MouseButton.LeftButton)
        panel.hide()
        wait(lambda: not session.job)
        runs = []
        session.start_table_job("Listening", lambda connection: listen_on(connection, 1), runs.append)
        wait(lambda: runs and not session.tasks.pending)
        assert runs[0].levels == ("table", "floor3") and session.traces.count and session.rig == rig

        qtbot.addWidget(next_day := PhonesPanel(session))
        assert next_day.fields["table"].text() == table.address
