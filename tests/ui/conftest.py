from contextlib import closing, contextmanager

import pytest

from shaketable.core.offload import WorkerPool
from shaketable.ui.app.launch import responsive
from shaketable.ui.app.settings import Settings
from shaketable.ui.app.window import MainWindow
from support.window import Teacher, wait


@pytest.fixture(scope="session")
def workers():
    """All windows share these, since each takes seconds to start."""
    with closing(WorkerPool()) as pool:
        yield pool


@pytest.fixture(scope="session")
def opened(qapp, workers):
    """Opens a window that keeps its settings and runs in a folder."""
    qapp.setStyle("Fusion")

    @contextmanager
    def open_window(folder, fast=True, **options):
        settings = Settings(folder / "window.ini")
        settings.set("runs_folder", folder)
        settings.set("last_folder", folder)
        with responsive():
            window = MainWindow(settings, fast=fast, workers=workers, **options)
            window.session.keep_pictures = lambda comparison: None  # they cost more than the runs
            try:
                window.show()
                teacher = Teacher(window)
                teacher.settle()
                yield teacher
            finally:
                window.close()
                window.deleteLater()
                wait(lambda: True)

    return open_window


@pytest.fixture
def teacher(opened, tmp_path):
    with opened(tmp_path) as teacher:
        yield teacher
