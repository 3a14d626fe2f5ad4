import os
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from shaketable.core.errors import InputError, Stopped
from shaketable.core.messages import spell
from shaketable.core.offload import WorkerLost, WorkerPool
from support import heavy_work


@pytest.fixture(scope="module")
def pool():
    with closing(WorkerPool()) as pool:
        yield pool


def test_a_heavy_function_leaves_the_process_only_on_a_served_thread(pool, tmp_path, monkeypatch):
    with pool.serving():
        worker, _ = heavy_work.whereabouts()
        monkeypatch.chdir(tmp_path)
        assert heavy_work.whereabouts() == (worker, tmp_path)
    assert heavy_work.whereabouts()[0] == os.getpid() != worker


def test_progress_comes_back_cancel_goes_out_and_other_work_does_not_wait(pool):
    cancel = threading.Event()
    heard = []

    def progress(*report):
        heard.append(report)
        heavy_work.whereabouts()  # while the first worker is busy
        cancel.set()

    with pool.serving():
        assert heavy_work.wait_to_be_cancelled(progress=progress, cancel=cancel)
    assert heard == [("Waiting", 0.5)]


@pytest.mark.parametrize("by_progress", [False, True])
def test_interrupted_work_leaves_no_part_of_its_file(pool, tmp_path, by_progress):
    interrupt = threading.Event()

    def progress(*_):
        assert list(tmp_path.iterdir())
        if by_progress:
            raise Stopped("Cancelled.")
        interrupt.set()

    with pool.serving(interrupt), pytest.raises(Stopped):
        heavy_work.write_for_ever(tmp_path / "long.csv", progress=progress)
    assert not list(tmp_path.iterdir())


def test_an_error_arrives_with_its_terms(pool):
    with pool.serving(), pytest.raises(InputError) as caught:
        heavy_work.refuse()
    assert spell(caught.value.cure, "window") == "Use “Fit to the table”."


def test_a_worker_that_dies_is_reported_and_replaced(pool):
    with pool.serving():
        with pytest.raises(WorkerLost, match="try again"):
            heavy_work.crash()
        assert heavy_work.whereabouts()[0] != os.getpid()


def test_a_script_needs_no_main_guard_and_its_worker_ends_with_it(tmp_path):
    script = tmp_path / "unguarded.py"
    script.write_text(
        f"import os, sys; sys.path[:] = {sys.path!r}\n"
        "from shaketable.core.offload import WorkerPool\n"
        "from support.heavy_work import whereabouts\n"
        "print('started', flush=True)\n"
        "WorkerPool().call(whereabouts)\n"
        "os._exit(0)\n"
    )
    # The worker shares the script's standard error, so this returns only when both have ended.
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("started\n", "")
