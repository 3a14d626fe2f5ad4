"""The class view, the strength control, and help."""

import re

import numpy as np
import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtTest import QTest

from shaketable.analysis.comparison import compare
from shaketable.analysis.live_traces import LiveTraces
from shaketable.present.run import acceleration_table
from shaketable.rig import load_rig
from shaketable.sim.as_built import built_frame
from shaketable.ui.widgets.theme import theme
from shearframe import modes
from support.rigs import faulty
from support.window import focus, inked, wait

JARGON = ("nrmse", "seed", "causal", "zero-phase", "unresolved", "nan")


@pytest.fixture(scope="module")
def shared(opened, tmp_path_factory):
    with opened(tmp_path_factory.mktemp("class")) as teacher:
        yield teacher


@pytest.fixture
def teacher(shared):
    shared.session.open_rig("classroom-3")
    shared.session.show(None)
    shared.window.chosen.choose("quake")
    shared.window.chosen.set_options(duration_s=6)
    shared.window.class_view.setChecked(True)
    shared.go("Shake")
    return shared


def assert_plain(teacher):
    assert not set(JARGON) & set(re.findall(r"[a-z-]+", teacher.reads().lower()))


def height(widget, colour):
    return np.ptp(np.nonzero(inked(widget, colour))[0])


def test_the_one_large_number_is_the_reports_and_follows_the_strength(teacher):
    display = teacher.window.shake.class_display
    sways_mm = []
    for strength_g in (0.1, 0.2):
        teacher.type(teacher.window.shake.motion.strength.box, strength_g)
        teacher.press("Shake")
        sways_mm.append(1000 * compare(teacher.session.traces.folder).summary()["structure"]["sway_peak_m"])
        assert float(display.number.words.text.removesuffix(" mm")) == pytest.approx(sways_mm[-1], abs=0.5)
    assert sways_mm[1] == pytest.approx(2 * sways_mm[0], rel=0.1)
    assert height(display.number.words, theme().measured) > 55
    assert height(display.picture, theme().measured) > 330
    assert "Calibrate" in display.match.text.text and display.match.words.text
    assert_plain(teacher)


def test_the_strength_slider_ends_within_the_limits(teacher):
    slider = teacher.window.shake.motion.strength.slider
    focus(slider)
    QTest.keyClick(slider, Qt.Key.Key_End)
    teacher.settle()
    check = teacher.window.chosen.preview.plan.check
    assert check.ok and check.amplitude_fraction > 0.85
    teacher.go("Motion")
    assert teacher.window.motion.controls["pga_g"].value == teacher.window.shake.motion.strength.value


def test_from_another_view_the_class_views_button_leads_back_to_it(teacher):
    teacher.go("Motion")
    teacher.press("Class view")
    wait(teacher.button("Class view").isChecked)
    assert teacher.window.shake.class_display.isVisible()


def test_a_tower_that_nobody_described_gets_no_prediction(teacher):
    teacher.session.open_rig("tower")
    teacher.press("Shake")
    display = teacher.window.shake.class_display
    built = load_rig("tower").simulated
    true_hz = np.sqrt(built.stiffness_n_per_m[0] / built.mass_kg[0]) / (2 * np.pi)
    assert f"It sways {true_hz:.1f} times a second" in teacher.reads()
    assert not inked(display, theme().predicted).any()
    assert_plain(teacher)
    teacher.press("Class view")
    assert not inked(teacher.window.shake.display.overlay, theme().predicted).any()
    assert ", predicted" not in teacher.reads() and "The table stops if" in teacher.reads()
    assert_plain(teacher)
    teacher.press("Class view")


def test_a_fallen_building_is_drawn_fallen_and_not_told_to_calibrate(teacher):
    teacher.session.set_rig(faulty({"kind": "fallen-building", "at_s": 3.0}))
    teacher.press("Shake")
    display = teacher.window.shake.class_display
    display.picture.set_names("", "")
    heap = height(display.picture, theme().measured)
    assert "It fell" in teacher.reads() and "alibrate" not in teacher.reads()
    display.playback.scrub(1.0)
    assert height(display.picture, theme().measured) > 2 * heap
    teacher.press("Close")


def test_a_gentle_sine_looks_like_one_and_has_the_reports_peak(teacher):
    watched = []
    teacher.session.traces_changed.connect(lambda: watched.append(teacher.session.traces))
    teacher.window.chosen.choose("sine")
    teacher.window.chosen.set_options(pga_g=0.03, duration_s=5)
    teacher.press("Class view")
    teacher.press("Shake")
    live, stored = watched[:2]
    assert isinstance(live, LiveTraces) and np.abs(live.unfiltered_table_g).max() > 0.06
    for traces in (live, stored):
        assert np.abs(traces.table_g).max() == pytest.approx(0.03, abs=0.012)
    in_report = acceleration_table(compare(stored.folder)).texts[0][1]
    assert f"peak {in_report} " in teacher.window.shake.display.overlay.strips[0].figures.text
    teacher.press("Class view")


def test_the_mode_buttons_play_what_was_measured_of_this_building(teacher):
    sine = teacher.window.shake.sine
    teacher.session.open_rig("tower")
    teacher.session.open_rig("classroom-3")

    def played_hz():
        teacher.press("Live sine")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sine, "start", lambda: None)
            return [(mode.click(), sine.frequency.value)[1] for mode in sine.modes[:3]]

    described_hz = played_hz()
    assert described_hz[0] == 3.18
    teacher.press("Motion")
    teacher.press("Shake")
    assert played_hz() == pytest.approx(modes(built_frame(load_rig())).frequencies_hz, rel=0.01)
    teacher.session.set_rig(load_rig().updated({"simulated": {"damping_ratio": 0.05}}))
    assert played_hz() == described_hz
    teacher.press("Motion")


def test_the_models_resonance_curve_waits_until_the_class_has_looked(teacher):
    chart = teacher.window.shake.class_display.resonance
    teacher.press("Live sine")
    assert chart.isVisible() and not inked(chart, theme().predicted).any()
    teacher.press("Start", settle=False)
    wait(lambda: len(chart.measured.xs))
    assert not inked(chart, theme().predicted).any()
    teacher.press("Finish")
    assert inked(chart.plot, theme().predicted).sum() > 100
    teacher.press("Motion")


def test_f1_opens_the_manual_at_the_view_on_show(teacher):
    window = teacher.window
    for tab in window.tabs.buttons:
        teacher.go(tab.text())
        focus(window)
        QTest.keyClick(window, Qt.Key.Key_F1)
        heading = window.help.browser.textCursor().block().text()
        assert heading == ("Class view" if tab.text() == "Shake" else tab.text())
        assert window.help.isVisible() and not window.help.isModal()
    assert window.help.browser.horizontalScrollBar().maximum() == 0
    window.help.browser.anchorClicked.emit(QUrl("results.md"))
    assert "nrmse" in window.help.browser.toPlainText() and window.help.contents.currentItem().text() == "Results"
    window.help.contents.setCurrentItem(window.help.contents.findItems("Build", Qt.MatchFlag.MatchStartsWith)[0])
    assert window.help.browser.toPlainText().startswith("Build a table")
    teacher.press("What the words mean")
    assert window.help.browser.textCursor().block().text() == "Words"
    teacher.press("Close")
    wait(lambda: not window.help.isVisible())
