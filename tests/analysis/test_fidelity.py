from dataclasses import replace

import numpy as np
import pytest

from shaketable.analysis.comparison import compare
from shaketable.analysis.fidelity import table_spectra
from shaketable.motion import make_motion
from shaketable.present.figures.run import fidelity_chart
from shaketable.rig import load_rig
from shaketable.workflows.shake import shake


@pytest.fixture(scope="module")
def short_table(tmp_path_factory):
    """A stiff table that moves only 80 % as far as it is told."""
    rig = load_rig().updated({"simulated": {"steps_per_mm": 100, "gain_error": 0}, "table": {"switches": False}})
    sine = make_motion("sine", frequency_hz=1.5, pga_g=0.15, duration_s=12)
    return shake(sine, rig, fast=True, centred=True, out=tmp_path_factory.mktemp("fidelity") / "run")


def test_spectra_show_the_target_and_what_the_table_fell_short_by(short_table):
    spectra = table_spectra(short_table)
    assert spectra.periods_s[[0, -1]] == pytest.approx([1 / 15, 2])
    ratio = 1.5 * spectra.periods_s
    steady_g = 0.15 / np.hypot(1 - ratio**2, 0.1 * ratio)
    below = ratio < 0.5
    assert spectra.target_psa_g[below] == pytest.approx(steady_g[below], rel=0.02)
    assert spectra.target_psa_g.max() == pytest.approx(0.15 / (2 * 0.05), rel=0.1)
    assert spectra.ratios[spectra.target_psa_g.argmax()] == pytest.approx(0.8, abs=0.02)
    assert f"{np.nanmin(spectra.ratios):.0%} to" in spectra.line


def test_the_picture_holds_both_spectra(short_table):
    spectra = table_spectra(short_table)
    achieved, target = fidelity_chart(short_table).panels[-1].layers[:2]
    assert np.array_equal(achieved.y, spectra.achieved_psa_g)
    assert np.array_equal(target.y, spectra.target_psa_g)


def test_there_are_no_spectra_without_a_target(short_table):
    assert table_spectra(replace(short_table, table=None)) is None
    assert fidelity_chart(replace(short_table, table=None)) is None
    assert table_spectra(compare(short_table.run, from_s=0, to_s=0.005 * 2)) is None
