"""Results as a script or a notebook gets them: their repr, table, charts and JSON, and as arguments."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import shaketable as st
import shearframe as sf
from shaketable.contests import Contest
from shaketable.core.results import Result
from shaketable.motion import plan_motion
from shaketable.present.figures.mechanics import plan_chart
from shaketable.present.figures.run import overlay_chart
from shaketable.present.values import Picture
from shaketable.present.view import view_of
from shaketable.runs.calibration_files import load_calibration
from shaketable.workflows.scoring import witnesses
from support.pages import Page

FIXTURES = Path(__file__).parents[1] / "fixtures"
LESSON = FIXTURES / "format1" / "lesson.toml"
TYPED = "<b>$x^$ & co</b>"
KINDS = "rig motion comparison run imported calibration changes pluck prediction tuning lesson contest".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """One of each, with folders that hold wherever a test runs."""
    folder = tmp_path_factory.mktemp("results")
    with chdir(folder), pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(folder))
        motion = st.make_motion("noise", duration_s=10)
        comparison = st.shake(motion, fast=True, title=TYPED, out=folder / "noise")
        run = comparison.run
        header = ",".join(["time", *run.levels])
        np.savetxt("log.csv", np.c_[run.time_s, run.acceleration_m_s2], delimiter=",", header=header, comments="")
        calibration = st.calibrate(comparison, model="shear")
        with st.Connection("soft-belt", fast=True) as table:
            table.runs_folder = folder
            tuning = st.tune("pulse", table, shakes=3)
        shutil.copytree(FIXTURES / "contest1", "contest")
        return SimpleNamespace(
            folder=folder,
            rig=st.load_rig().updated({"name": TYPED}),
            motion=motion,
            comparison=comparison,
            run=run,
            imported=st.import_logs("log.csv", unit="m/s2", out=folder / "imported"),
            calibration=calibration,
            changes=st.what_changed(calibration, comparison),
            pluck=st.pluck(seconds=8, fast=True, out=folder / "pluck"),
            prediction=st.predict("pulse"),
            tuning=tuning,
            lesson=st.lesson(LESSON, fast=True, prediction=2, out=folder / "lesson"),
            contest=Contest(folder / "contest"),
        )


@pytest.fixture(autouse=True)
def _no_windows():
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


def shown(result):
    Path("cell.html").write_text(result._repr_html_(), encoding="utf-8")
    return Page("cell.html")


def test_no_kind_of_result_is_left_out(made):
    assert {type(getattr(made, kind)) for kind in KINDS} == set(Result.__subclasses__())


@pytest.mark.parametrize("kind", KINDS)
def test_a_result_has_a_short_repr_a_table_and_plain_data(made, kind):
    result = getattr(made, kind)
    assert str(result) == repr(result) and repr(result).startswith(f"<{type(result).__name__} ")
    assert len(repr(result)) < 200 and "\n" not in repr(result)
    assert len(shown(result).rows) >= 2
    assert json.loads(json.dumps(result.summary(), allow_nan=False)) == result.summary()


def test_a_repr_stays_short_for_a_tall_building_and_a_long_name():
    building = {"mass_kg": [0.3] * 30, "stiffness_n_per_m": 9000}
    rig = st.Rig(name="ours " * 500, building=building)
    frame = rig.building.frame()
    ground = st.make_motion("pulse").accel_m_s2
    response = sf.respond(frame, ground, 0.005)
    periods_s = np.geomspace(0.1, 1, 20)
    results = [rig, st.predict("pulse", rig), frame, response, sf.modes(frame), sf.state_space(frame)]
    results += [sf.response_spectrum(ground, 0.005, periods_s), sf.energy_balance(response, ground)]
    results += [sf.swing(sf.Pendulum()), sf.intensity(ground, 0.005)]
    assert all(len(repr(result)) < 200 for result in results)
    assert f"{sf.modes(frame).frequencies_hz[0]:.4g}" in repr(sf.modes(frame))


def test_the_parts_of_a_result_have_short_reprs_too(made):
    comparison = made.comparison
    parts = [*comparison.storeys, *comparison.accelerations, comparison.table, comparison.structure, made.pluck.decay]
    measured = made.run.acceleration_m_s2
    shaking = sf.identify.Shaking(measured[:, 0], measured[:, 1:], 1 / made.run.rate_hz)
    parts += [shaking, sf.identify.identify(shaking, made.calibration.mass_kg, model="shear")]
    assert all(len(repr(part)) < 200 for part in [*parts, *made.contest.standings])


def test_a_table_has_the_results_own_figures(made):
    storey = made.comparison.storeys[0]
    row = shown(made.comparison).cells("Storey 1")[0]
    assert [float(cell) for cell in row[:2]] == pytest.approx(
        [1000 * storey.measured_peak_m, 1000 * storey.predicted_peak_m], abs=0.006
    )
    fitted = shown(made.calibration).cells("Storey 2")[0][1]
    assert float(fitted.split("±")[0]) == pytest.approx(made.calibration.stiffness_n_per_m[1], abs=0.6)
    assert ["Storey 1", "0.35", "650", "150"] in shown(made.rig).rows


@pytest.mark.parametrize("kind", ["comparison", "rig"])
def test_a_users_words_stay_text(made, kind):
    result = getattr(made, kind)
    page = shown(result)
    assert TYPED in page.text and "b" not in dict(page.tags)
    assert "mathjax_ignore" in page.tags[0][1]["class"]
    figure = result.plot()
    figure.savefig("drawn.png")  # as TeX, these words would raise
    assert any(TYPED in text.get_text() for text in figure.texts)


def test_a_notebook_names_parameters_as_python_does_and_hides_a_secret_building(made):
    assert "shaketable.calibrate" in made.comparison._repr_html_()
    assert "`shaketable calibrate`" in made.comparison.summary()["verdict"]["text"]
    secret = st.load_rig().updated({"simulated": {"secret": True, "stiffness_n_per_m": [777.7] * 3}})
    assert "777" not in secret._repr_html_() + repr(secret) + str(secret.summary())


@pytest.mark.parametrize("kind", ["imported", "calibration", "changes", "pluck", "prediction", "tuning"])
def test_plot_gives_a_figure_of_pyplots(made, kind):
    figure = getattr(made, kind).plot()
    assert isinstance(figure, Figure) and pyplot.get_fignums() == [figure.number]
    assert any(axes.has_data() for axes in figure.axes)


def test_a_lesson_draws_the_figures_of_its_handout(made):
    charts = [plan_chart(plan_motion(made.motion, made.rig)), overlay_chart(made.comparison)]
    lesson = replace(made.lesson, pictures=tuple(Picture("", b"", chart) for chart in charts))
    assert [len(figure.axes) for figure in (lesson.plot(), lesson.plot("figure 2"))] == [2, 4]


def has_curve(figure, values):
    curves = [line.get_ydata() for axes in figure.axes for line in axes.lines]
    return any(len(curve) == len(values) and np.allclose(curve, values) for curve in curves)


def test_the_curves_are_the_results_own(made):
    drawn = made.comparison.plot()
    for storey in made.comparison.storeys:
        assert has_curve(drawn, 1000 * storey.measured_m) and has_curve(drawn, 1000 * storey.predicted_m)
    assert has_curve(made.motion.plot(), made.motion.accel_m_s2 / 9.80665)
    as_played = made.motion.plot(rig="classroom-3")
    for panel in plan_chart(plan_motion(made.motion, st.load_rig())).panels:
        assert has_curve(as_played, panel.layers[0].y)


@pytest.mark.parametrize("kind", ["motion", "comparison", "calibration", "tuning"])
def test_every_other_chart_is_made_and_named_in_the_help(made, kind):
    result = getattr(made, kind)
    for name, make in view_of(result).charts.items():
        assert f'"{name}"' in type(result).__doc__ + result.plot.__doc__
        assert name == "hybrid" or make().panels


def test_a_chart_that_is_not_there_is_refused_in_words(made):
    with pytest.raises(st.InputError, match=r'no chart called "loops".\nIt has "drift".'):
        made.prediction.plot("loops")
    with pytest.raises(st.InputError, match="has no chart"):
        made.contest.plot()
    with pytest.raises(st.InputError, match="describe"):
        st.load_rig("tower").plot()
    assert shown(st.load_rig("tower")).rows and not pyplot.get_fignums()


def test_a_script_with_no_display_saves_and_shows_without_qt():
    code = """
import sys, shaketable, matplotlib.pyplot as plt
shaketable.load_rig().plot().savefig("modes.png")
plt.show()
assert "PySide6" not in sys.modules
"""
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "MPLBACKEND")
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    if sys.platform != "linux":  # which always has a display, where show() would wait
        env["MPLBACKEND"] = "agg"
    subprocess.run([sys.executable, "-c", code], check=True, env=env)
    assert Path("modes.png").stat().st_size > 10_000


FILES = {"pictures", "saved", "out"}  # what a command wrote, which a function leaves to its caller


def test_a_summary_is_what_the_command_prints(made, cli, monkeypatch):
    monkeypatch.setattr("shaketable.present.figures.run_folder.save_analysis_pictures", lambda result: [])
    monkeypatch.setattr("shaketable.present.figures.run_folder.save_run_pictures", lambda comparison: [])
    noise = made.run.folder
    twins = [
        (made.comparison, ["compare", noise]),
        (made.run, ["compare", noise]),
        (st.compare(made.imported), ["compare", made.imported.run.folder]),
        (made.calibration, ["calibrate", noise, "--model", "shear"]),
        (made.changes, ["changes", noise, noise]),
        (made.pluck, ["pluck", made.pluck.run_dir]),
        (made.prediction, ["predict", "pulse"]),
        (made.motion, ["motion", "noise", "--duration", 10]),
        (st.load_rig("damper-3"), ["modes", "--rig", "damper-3"]),
        (st.contest(made.contest.folder, fast=True), ["contest", made.contest.folder, "--fast"]),
    ]
    for result, command in twins:
        printed = cli(*command, "--json").json
        assert result.summary() == {key: printed[key] for key in printed.keys() - FILES}, command
    assert {"verdict", "table_spectra"} <= made.comparison.summary().keys()


def test_so_it_is_of_the_commands_that_make_runs(made, cli, monkeypatch):
    monkeypatch.setattr("shaketable.present.figures.run_folder.save_run_pictures", lambda comparison: [])

    def nowhere(data):
        """Two runs have two folders, and two times of making."""
        if isinstance(data, dict):
            return {key: nowhere(data[key]) for key in data.keys() - {"run_dir", "run_dirs", "handout", "created"}}
        return list(map(nowhere, data)) if isinstance(data, list) else data

    pulse = st.shake("pulse", fast=True)
    twins = [
        (pulse, ["run", "pulse", "--fast"]),
        (st.repeat(pulse, fast=True), ["repeat", pulse.run.folder, "--fast"]),
        (st.hybrid("pulse", fast=True), ["hybrid", "pulse", "--fast"]),
        (st.listen(seconds=4, fast=True), ["listen", "--seconds", 4, "--fast"]),
        (made.imported, ["import", made.folder / "log.csv", "--unit", "m/s2"]),
        (made.tuning, ["tune", "pulse", "--rig", "soft-belt", "--shakes", 3, "--fast"]),
        (made.lesson, ["lesson", LESSON, "--fast", "--prediction", 2]),
    ]
    for result, command in twins:
        printed = cli(*command, "--json").json
        kept = printed.keys() - FILES - {"motion"}  # the check before a shake, which `Motion.summary` has
        assert nowhere(result.summary()) == nowhere({key: printed[key] for key in kept}), command


@pytest.mark.parametrize("kind", ["comparison", "imported", "calibration", "pluck", "tuning"])
def test_a_result_stands_for_its_run(made, kind):
    folders = {"imported": "imported", "pluck": "pluck", "tuning": made.tuning.best.run.folder}
    result = getattr(made, kind)
    folder = made.folder / folders.get(kind, "noise")
    assert st.open_run(result).folder == st.compare(result).run.folder == folder
    assert st.export(result, "a.csv").read_bytes() == st.export(folder, "b.csv").read_bytes()


def test_every_function_that_takes_runs_takes_results(made, monkeypatch):
    again = st.calibrate([made.comparison, made.calibration], model="shear")
    assert again.run_dirs == (made.run.folder,) and again.stiffness_n_per_m == made.calibration.stiffness_n_per_m
    assert st.what_changed(made.run, made.comparison).summary() == made.changes.summary()
    assert st.pluck(st.compare(made.pluck)).summary() == made.pluck.summary()
    assert witnesses(made.comparison, made.imported).second.run is made.imported.run
    reported = []
    monkeypatch.setattr("shaketable.present.html.run_report.report_html", lambda runs, *_: reported.extend(runs) or "")
    st.write_report(iter([made.imported, made.lesson]), "report.html")
    assert [each.run for each in reported] == [made.imported.run, *made.lesson.runs]


def test_a_comparison_keeps_its_model_window_and_filter_unless_others_are_given(made):
    options = {"from_s": 1, "to_s": 6, "highpass_hz": 1.5}
    own = st.compare(made.run, made.calibration, **options)
    assert st.compare(pickle.loads(pickle.dumps(own))).summary() == own.summary()
    assert st.compare(own, "classroom-3").summary() == st.compare(made.run, **options).summary()
    assert st.compare(own, to_s=4).window_s == (0, 4) and st.compare(own, to_s=4).rig is own.rig
    assert np.array_equal(np.load(st.export(own, "own.npz"))["drift1_predicted_m"], own.storeys[0].predicted_m)


def test_a_calibration_stands_for_its_rig_unless_it_failed(made):
    fitted = made.calibration.calibrated_rig
    assert st.predict("pulse", made.calibration).summary() == st.predict("pulse", fitted).summary()
    assert st.shake("pulse", made.calibration, fast=True).rig.building == fitted.building
    st.write_motion("pulse", made.calibration, "pulse.csv")
    failed = load_calibration(made.run.folder).model_copy(update={"failures": ("It fits nothing.",)})
    with pytest.raises(st.InputError, match=r"failed, so it gives no rig.\nIt fits nothing"):
        st.compare(made.run, failed)


def test_an_argument_of_the_wrong_type_is_refused_in_words_and_nothing_is_made(made):
    takers = [st.open_run, st.compare, st.calibrate, st.pluck, st.repeat, lambda run: st.what_changed(run, made.run)]
    takers += [lambda run: st.export(run, "a.csv"), lambda run: st.write_report([made.run, run], "a.html")]
    for take in takers:
        for wrong in (made.prediction, made.rig, made.motion, made.changes, 3, b"noise"):
            with pytest.raises(st.InputError, match=f"needs one run, .* type {type(wrong).__name__}"):
                take(wrong)
    with pytest.raises(st.InputError, match="needs one run"):
        st.compare([made.run, made.run])
    for take in (st.compare, st.repeat):
        with pytest.raises(st.InputError, match=r"needs a rig, .* type Comparison"):
            take(made.comparison, made.comparison)
    for take in (st.shake, st.predict, st.tune):
        with pytest.raises(st.InputError, match="needs a rig"):
            take("pulse", made.motion)
        with pytest.raises(st.InputError, match="needs a motion"):
            take(made.rig)
    assert not list(Path().iterdir())
