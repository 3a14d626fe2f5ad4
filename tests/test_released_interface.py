"""A program that follows a release's manual keeps working. What the manual does not show is free to change."""

import json
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest

import shaketable
import shearframe as sf
from support import interface

pytestmark = pytest.mark.slow

RELEASES = sorted((Path(__file__).parent / "fixtures" / "released").glob("*.json"))
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD", "VAR_POSITIONAL")
# The manual shows these as results or errors. It names their attributes, and never calls them.
NEVER_CALLED = set(
    """Calibration Comparison Motion Rig Run InputError RigError ShakeTableError
    ModelError Modes Response Spectrum StateSpace Swing""".split()  # noqa: SIM905
)
JSON_KEYS_NOT_IN_THE_MANUAL = set(
    """after_n_per_m amplitude_m_s2 amplitude_n before_n_per_m class_code damping_n_m_s_per_rad drift_band forcing
    frequencies_after_hz frequencies_before_hz frequency_ci95_hz from_s gain_doubt length_m log_decrement
    measured_peak_m_s2 mode_periods_s mode_psa_g ok peak_acceleration_m_s2 peak_angle_rad peak_bearing_travel_m
    peak_damper_stroke_m peak_drift_ratio peak_exact_angle_rad predicted_peak_m_s2 roots_per_s run_dirs significant
    soft_mm stiffness_n_m_per_rad to_s usages usb_id window_s""".split()  # noqa: SIM905
)


@pytest.fixture(params=RELEASES, ids=lambda path: path.stem)
def release(request):
    return json.loads(request.param.read_bytes())


def broken_calls(released, current):
    """The parameters on which a call that suited ``released`` would now fail, or mean something else."""
    by_name = {each["name"]: each for each in current}
    for position, old in enumerate(released):
        new = by_name.get(old["name"])
        if old["kind"] == "VAR_KEYWORD":
            kept = any(each["kind"] == "VAR_KEYWORD" for each in current)
        elif new is None or old["default"] not in (None, new["default"]):
            kept = False
        elif old["kind"] in POSITIONAL:
            kept = new["kind"] == old["kind"] and current.index(new) == position
        else:
            kept = True
        if not kept:
            yield old["name"]
    old_names = {each["name"] for each in released}
    for new in current:
        if new["name"] not in old_names and new["default"] is None and not new["kind"].startswith("VAR"):
            yield new["name"]


@pytest.mark.parametrize(
    ("changed", "broken"),
    [
        (lambda run, rig=None, title="", *, fast=False, port=None: None, []),
        (lambda folder, rig=None, *, fast=False: None, ["run", "folder"]),
        (lambda run, title="", rig=None, *, fast=False: None, ["rig"]),
        (lambda run, *, rig=None, fast=False: None, ["rig"]),
        (lambda run, rig=None, *, fast=True: None, ["fast"]),
        (lambda run, rig=None, *, port, fast=False: None, ["port"]),
    ],
)
def test_the_guard_tells_an_addition_from_a_break(changed, broken):
    released = interface.parameters(lambda run, rig=None, *, fast=False: None)
    assert list(broken_calls(released, interface.parameters(changed))) == broken


def test_functions_and_classes_take_the_same_calls(release):
    current = interface.signatures()
    assert not release["signatures"].keys() - current.keys()
    for name, released in release["signatures"].items():
        if released is not None and name.split(".")[-1] not in NEVER_CALLED:
            assert not list(broken_calls(released, current[name])), name


def test_commands_take_the_same_arguments_and_flags(release):
    current = interface.commands()
    for command, released in release["commands"].items():
        assert not released.keys() - current[command].keys(), command
        for name, new in current[command].items():
            old = released.get(name, new | {"required": False})
            assert new["takes_value"] == old["takes_value"], f"{command} {name}"
            assert new["required"] <= old["required"], f"{command} {name}"
            assert new["many"] >= old["many"], f"{command} {name}"


def test_rig_and_lesson_files_have_the_same_keys(release):
    current = interface.file_keys()
    for kind, released in release["file_keys"].items():
        assert not set(released) - set(current[kind]), kind


def test_commands_print_the_same_json_keys():
    releases = [json.loads(path.read_bytes())["json_keys"] for path in RELEASES]
    current = interface.json_keys(dict.fromkeys(line for release in releases for line in release))
    for release in releases:
        for line, released in release.items():
            shown = {key for key in released if JSON_KEYS_NOT_IN_THE_MANUAL.isdisjoint(key.split("."))}
            assert not shown - set(current[line]), line


def has(value, attributes):
    attrgetter(*attributes.split())(value)
    return True


def test_the_results_of_shaketable_have_the_attributes_that_the_manual_names():
    motion = shaketable.make_motion("noise", duration_s=12)
    assert has(motion, "accel_m_s2 dt_s name")
    comparison = shaketable.shake(motion, fast=True)
    assert has(comparison, "run rig time_s table_m_s2 table_nrmse warnings storeys summary")
    assert has(comparison.rig, "updated building.frame building.mass_kg table.stroke_mm sensors simulated")
    assert has(comparison.run, "folder source outcome rate_hz levels time_s acceleration_m_s2 lost samples_lost")
    storey = comparison.storeys[0]
    assert has(storey, "measured_m predicted_m measured_peak_m predicted_peak_m nrmse noise_floor_m resolved")
    fitted = shaketable.calibrate(comparison.run)
    assert has(fitted, "stiffness_n_per_m stiffness_ci95_n_per_m frequencies_hz damping_ratios shapes warnings")
    assert has(shaketable.what_changed(fitted, fitted), "verdict weakened")
    assert has(shaketable.predict("pulse"), "response peak_drift_m summary")
    assert has(shaketable.tune("pulse", "soft-belt", shakes=3, fast=True), "motion table_nrmse outcome save")
    assert has(shaketable.lesson(interface.FORMAT_1 / "lesson.toml", fast=True, prediction="2"), "values handout")


def test_the_results_of_shearframe_have_the_attributes_that_the_manual_names():
    frame = sf.ShearFrame([0.3, 0.3], 600)
    assert has(frame, "mass_kg stiffness_n_per_m floors levels mass_matrix stiffness_matrix damping_matrix")
    assert has(sf.design_damper(frame, 0.05), "mass_kg stiffness_n_per_m damping_n_s_per_m")
    modes = sf.modes(frame)
    assert has(modes, "levels frequencies_hz periods_s shapes participation damping_ratios")
    assert has(modes, "modal_mass_kg effective_mass_kg")
    response = sf.respond(frame, np.ones(10), 0.002)
    assert has(response, "frame time_s displacement_m velocity_m_s acceleration_m_s2 drift_m")
    assert has(response, "level_displacement_m level_velocity_m_s level_acceleration_m_s2 level_drift_m")
    assert has(response, "shear_n bearing_travel_m damper_stroke_m energy_j")
    assert has(sf.response_spectrum(np.ones(10), 0.002, [0.1]), "periods_s damping_ratio sd_m psv_m_s psa_g")
    assert has(sf.state_space(frame), "A B C D")
    pendulum = sf.PENDULUM_CASES["undamped"]
    assert has(pendulum, "case roots natural_frequency_rad_s damping_ratio practical_resonance_rad_s")
    swing = sf.swing(pendulum, sf.Forcing("sine"))
    assert has(swing, "time_s force_n angle_rad rate_rad_s homogeneous_rad particular_rad exact_angle_rad")
    assert has(swing, "exact_rate_rad_s resonant steady_amplitude_rad phase_lag_rad warnings")
