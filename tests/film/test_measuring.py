"""Whole films, from the file to the result."""

import numpy as np
import pytest

from shaketable.core.errors import InputError
from shaketable.film.camera import Camera
from shaketable.film.findings import Kind
from shaketable.film.marks import Marks
from shaketable.film.measuring import measure_film
from shaketable.film.rendering import Scene, render_film
from support.film_truth import drift_scores, pluck, quake

NRMSE = [0.05, 0.05, 0.12]


def filmed(tmp_path, truth, scene=None, **camera):
    path = tmp_path / "a.mp4"
    return measure_film(path, render_film(path, *truth, scene, Camera(size=(400, 320), **camera)))


def kinds(result):
    assert all(finding.problem for finding in result.findings)
    return {finding.kind for finding in result.findings}


def test_wrong_marks(shaken):
    path, marks, _ = shaken
    with pytest.raises(InputError, match="outside the picture"):
        measure_film(path, Marks(levels={"roof": (900, 10)}))
    with pytest.raises(InputError, match="blank"):
        measure_film(path, Marks(levels={"roof": (30, 200)}))
    with pytest.raises(InputError, match="frames can be measured"):
        measure_film(path, marks.model_copy(update={"end_s": 0.2}))


def test_by_hand_from_the_side(tmp_path):
    truth = quake(5, 3.5, 0.03)
    result = filmed(tmp_path, truth, hand_held=True, oblique_deg=20)
    assert np.all(drift_scores(result, *truth)[0] < NRMSE)
    assert kinds(result) <= {Kind.READOUT}
    three = result.marks.model_copy(update={"background": result.marks.background[:3]})
    assert Kind.FEW_FIXED_MARKS in kinds(measure_film(result.film.path, three))
    unsteadied = result.marks.model_copy(update={"still": (), "background": ()})
    assert Kind.CAMERA_MOVED in kinds(measure_film(result.film.path, unsteadied))


def test_the_swing_after_a_hand_is_kept(tmp_path):
    truth = pluck(duration_s=3)
    result = filmed(tmp_path, truth, Scene(hand_s=(0.4, 1.0)))
    assert [(finding.kind, finding.name) for finding in result.findings] == [(Kind.HIDDEN, "floor3")]
    assert 1.0 < result.time_s[0] < 1.1
    assert np.all(drift_scores(result, *truth)[0] < NRMSE)


@pytest.mark.parametrize(("scene", "kind"), [(Scene(collapse_s=2), Kind.COLLAPSE), (Scene(hand_s=(2, 9)), Kind.LOST)])
def test_what_came_before_the_end_is_kept(tmp_path, scene, kind):
    result = filmed(tmp_path, pluck(duration_s=2.6), scene)
    assert kind in kinds(result)
    assert result.time_s[0] == 0 and 1.9 < result.time_s[-1] < 2.15
    assert not result.shows_set


def test_equal_markers_are_followed_or_given_up(tmp_path):
    truth = pluck(duration_s=2, sway_m=0.03)
    result = filmed(tmp_path, truth, Scene(equal_markers=5), rate_hz=60, readout_s=0.01)
    assert result.findings == () and np.all(drift_scores(result, *truth)[0] < NRMSE)
    (tmp_path / "a.mp4").unlink()
    result = filmed(tmp_path, pluck(6, 2, 0.03), Scene(equal_markers=5))
    assert Kind.HOPPED in kinds(result) and result.time_s[-1] < 1.1
