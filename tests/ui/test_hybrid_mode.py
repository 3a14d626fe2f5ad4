import numpy as np

from shaketable.analysis.live_traces import LiveTraces
from shaketable.ui.widgets.theme import theme
from support.window import inked


def test_a_hybrid_test_is_chosen_run_and_drawn_with_its_virtual_part(teacher):
    shake = teacher.window.shake
    picture = shake.display.picture
    teacher.window.chosen.set_options(duration_s=4, pga_g=0.15)
    before = inked(picture, theme().good).sum()
    teacher.press("Hybrid")
    teacher.pick(shake.hybrid.part, "Podium")
    assert "3 kg in 3 storeys" in teacher.reads() and "Calibrate first" in teacher.reads()
    assert inked(picture, theme().good).sum() > before + 100

    shown = []
    teacher.session.traces_changed.connect(lambda: shown.append(teacher.session.traces))
    teacher.press("Shake")
    live, stored = shown
    assert isinstance(live, LiveTraces) and stored.manifest.outcome == "completed"
    assert np.abs(stored.virtual_m[:, -1] - stored.table_m).max() < 0.1 * np.abs(stored.table_m).max()
    assert np.allclose(live.virtual_m[:-4], stored.virtual_m[:-4])
    assert "followed the virtual part" in teacher.reads()
    assert teacher.session.rig.virtual is None


def test_a_tower_that_nobody_described_is_refused_in_words(teacher):
    teacher.session.open_rig("tower")
    teacher.press("Hybrid")
    teacher.press("Shake")
    assert "describe" in teacher.notice and teacher.session.traces is None
