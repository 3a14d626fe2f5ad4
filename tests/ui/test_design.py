"""The design lab in the window."""

import numpy as np
import pytest

from shearframe import eurocode_8, modes
from support.window import wait


def test_braces_and_yielding_are_fitted_by_ticks_and_dials(teacher):
    teacher.go("Building")
    view = teacher.window.building
    bare_m = view.preview.peak_drift_m[0]
    teacher.press("Braces, yield")
    design = view.editor.design
    teacher.press("Dashpot")
    teacher.type(design.dials["braces.damping_n_s_per_m"].box, 15)
    teacher.pick(design.storey, "storey 2")
    teacher.press("Brace slips at")
    first, second = teacher.session.rig.building.braces
    assert (first.storey, first.damping_n_s_per_m, first.stiffness_n_per_m) == (1, 15, 0)
    assert second.storey == 2 and second.slip_n and design.ticks["braces.stiffness_n_per_m"].isChecked()
    assert view.preview.peak_drift_m[0] < 0.6 * bare_m and "Storey 1 has a dashpot of 15 N s/m" in teacher.reads()
    teacher.press("Loops")
    assert [panel.title for panel in view.loops.chart.panels] == ["Storey 1", "Storey 2", "Storey 3"]
    teacher.press("Energy")
    assert "dashpots" in [layer.label for layer in view.loops.chart.panels[0].layers]

    teacher.press("Brace")
    teacher.pick(design.storey, "all storeys")
    teacher.press("Dashpot")
    assert teacher.session.rig.building.braces is None
    teacher.press("Yields at")
    assert "ductility" in teacher.reads()
    teacher.type(design.dials["yield_shear_n"].box, 0.4)
    assert "storey 1 collapses" in teacher.reads()
    teacher.go("Motion")
    wait(lambda: "collapses" in teacher.reads())  # the check follows an edit a moment later
    assert not teacher.window.motion.go.isEnabled()


def test_a_new_damper_is_untuned_until_den_hartog_is_asked(teacher):
    teacher.go("Building")
    first_hz = modes(teacher.session.rig.building.frame()).frequencies_hz[0]
    teacher.press("Devices")
    teacher.press("Tuned mass damper")
    assert teacher.session.rig.building.damper.frequency_hz > 1.3 * first_hz
    teacher.press("Use Den Hartog's values")
    damper = teacher.session.rig.building.damper
    assert damper.frequency_hz == pytest.approx(first_hz / 1.05, rel=1e-3)
    assert damper.damping_ratio == pytest.approx((3 * 0.05 / (8 * 1.05**3)) ** 0.5, rel=1e-3)


def test_a_motion_is_matched_to_the_code_that_is_drawn(teacher):
    teacher.go("Motion")
    view = teacher.window.motion
    teacher.pick(view.design.code, "Eurocode 8")
    teacher.type(view.design.dials["ag"].box, 0.1)
    teacher.type(view.time_scale.box, 0.5)
    teacher.press("Match the motion to it")
    spectra = teacher.window.chosen.preview.spectra
    periods_s = spectra.curve.periods_s
    within = (periods_s > 0.1) & (periods_s < 0.8)
    assert spectra.code_psa_g == pytest.approx(eurocode_8(2 * periods_s, 0.1))
    assert spectra.curve.psa_g[within] == pytest.approx(spectra.code_psa_g[within], rel=0.1)
    assert "for teaching" in teacher.reads() and "Arias intensity" in teacher.reads()
    teacher.type(view.controls["pga_g"].box, 0.2)
    assert not view.design.match.isChecked()
    teacher.press("Draw ductility")
    spectra = teacher.window.chosen.preview.spectra
    assert np.all(spectra.yielding.yield_g < spectra.curve.psa_g)


def test_a_file_that_changes_only_the_model_says_so(teacher, tmp_path):
    stiffer = tmp_path / "stiffer.toml"
    stiffer.write_text('extends = "classroom-3"\n[building]\nstiffness_n_per_m = 1950\n')
    teacher.session.open_rig(stiffer)
    assert "changes stiffness_n_per_m only in the model" in teacher.reads()
