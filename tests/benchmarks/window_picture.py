"""Makes docs/images/window.png: the first shake that a new user sees, at its strongest moment.

QT_QPA_PLATFORM=offscreen python tests/benchmarks/window_picture.py
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from shaketable.ui.app.launch import application, responsive
from shaketable.ui.app.settings import Settings
from shaketable.ui.app.window import MainWindow
from support.window import Teacher, wait

PICTURE = Path(__file__).parents[2] / "docs" / "images" / "window.png"


def main():
    application()
    with tempfile.TemporaryDirectory() as folder, responsive():
        settings = Settings(Path(folder, "window.ini"))
        settings.set("runs_folder", folder)
        window = MainWindow(settings, fast=True)
        try:
            window.show()
            teacher = Teacher(window)
            window.session.keep_pictures = lambda comparison: None
            teacher.press("Shake")
            traces = window.session.traces
            strongest_s = np.abs(traces.roof_sway_m()[0]).argmax() / traces.rate_hz
            display = window.shake.display
            display.playback.scrub(strongest_s)
            display.overlay.zoom((max(0, strongest_s - 4), strongest_s + 4))
            window.session.notify(None)
            wait(lambda: True)
            window.grab().save(str(PICTURE))
        finally:
            window.close()
    print(PICTURE)


if __name__ == "__main__":
    main()
