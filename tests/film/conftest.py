import pytest

from shaketable.film.camera import Camera
from shaketable.film.rendering import render_film
from support.film_truth import quake


@pytest.fixture(scope="session")
def shaken(tmp_path_factory):
    """A small film of an earthquake with a slip of 2 mm: its path, its marks, and the true time and motion."""
    path = tmp_path_factory.mktemp("film") / "Türmchen 塔.mp4"
    truth = quake(3, 6.5, slip_m=0.002)
    return path, render_film(path, *truth, camera=Camera(size=(480, 400), readout_s=0.028)), truth
