"""How long the window's buttons keep their user waiting, on a usual input and on one ten times the size.

    python tests/benchmarks/buttons.py [--inputs DIR] [NAME ...]

The inputs are those of waits.py. A wait lasts from the press until no work is left. The pause is the most CPU time that
the window's thread used without looking up, and so the longest that Stop could wait on a quiet machine.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import waits
from window import Watched, now, rest

from shaketable.ui.app.launch import application, responsive
from shaketable.ui.app.settings import Settings

sys.path.append(str(Path(__file__).parents[1]))
from support.window import Teacher


class User(Teacher):
    """Each case prepares its press, and returns it."""

    def settle(self):
        self.window.settle()

    def show_run(self, folder):
        self.window.open_path(folder)
        self.settle()

    def save_as(self, name):
        return lambda: self.file(Path(tempfile.mkdtemp(dir="."), name).absolute())

    def choose_a_motion(self, size):
        self.go("Motion")
        return lambda: self.window.chosen.choose("quake", duration_s=waits.USUAL_S * size)

    def edit_the_building(self, size):
        self.choose_a_motion(size)()
        self.go("Building")
        return lambda: self.window.building.editor.dials["stiffness_n_per_m"].slider.setValue(500 + size)

    def shake(self, size):
        self.go("Shake")
        self.window.chosen.choose("quake", duration_s=waits.USUAL_S * size)
        self.window.chosen.change(fit=True)
        return self.window.shake.go.click

    def open_a_run(self, size):
        folder = waits.run(size)
        return lambda: self.window.open_path(folder)

    def show_the_floors(self, size):
        self.show_run(waits.run(size))
        return lambda: (self.press("Floors"), self.press("Traces"))

    def compare_two_runs(self, size):
        self.show_run(waits.calibrated(size))
        self.show_run(waits.run(size))
        return lambda: self.pick(self.window.runs.beside, "oise")

    def export(self, size, kind="csv"):
        self.show_run(waits.run(size))
        self.pick(self.window.runs.beside, "nothing")
        self.press("Export…")
        self.pick(self.dialog.fields["Kind"], kind)
        self.press("Save…")
        return self.save_as(f"run.{kind}")

    def write_a_report(self, size):
        return self.export(size, "html")

    def calibrate_from_a_run(self, size):
        self.show_run(shutil.copytree(waits.calibrated(size), Path(f"calibrated-{size}").absolute()))
        return lambda: self.menu("Use", "Calibrate from it")

    def read_a_pluck(self, size):
        self.show_run(waits.plucked(size))
        return lambda: self.menu("Use", "Read it as a pluck test")

    def import_phones(self, size):
        self.go("Runs")
        self.drop(*waits.phones(size).iterdir())
        return lambda: self.press("Import")

    def open_a_film(self, size):
        film = waits.film(size)
        return lambda: (self.drop(film), self.dialog.close())

    def collect(self, size):
        self.go("Lessons")
        self.menu("For the teacher", "Collect and mark handouts…")
        self.file(waits.handouts(size))
        return self.save_as("results.csv")

    def list_a_term(self, size):
        self.go("Shake")
        self.session.runs_folder = waits.term(size)
        return lambda: self.go("Runs")

    def search_a_term(self, size):
        self.list_a_term(size)()
        search = self.window.runs.run_list.search
        return lambda: search.setText(search.text() + " ")


CASES = [name for name in vars(User) if name[0] != "_" and name not in ("settle", "show_run", "save_as")]


def time_press(user, name):
    line = f"{name:<22}"
    for size in (1, 10):
        press = getattr(user, name)(size)
        user.settle()
        rest(0.3)
        user.window.beats.clear()
        user.window._beat()
        began_s = now()
        press()
        rest(0.2)  # some work begins only when the controls have rested
        user.settle()
        pause_ms = 1000 * np.diff(user.window.beats, axis=0)[:, 1].max()
        line += f"{now() - began_s:8.1f} {pause_ms:6.0f}"
        assert not user.session.fault_shown, user.notice
    print(line, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--inputs", type=Path, help="keep the inputs here, for the next time")
    asked = parser.parse_args()
    qt = application()
    with waits.scratch_folder(asked.inputs) as scratch, responsive():
        settings = Settings(scratch / "window.ini")
        settings.set("runs_folder", scratch / "runs")
        window = Watched(settings, None, None, True)
        try:
            window.prepare_views()
            window.show()
            print(f"One unit is {waits.unit()[0]:.2f} s.\n{'':22}usual, s  pause, ms; and x 10")
            for name in asked.names or CASES:
                time_press(User(window), name)
        finally:
            window.close()
