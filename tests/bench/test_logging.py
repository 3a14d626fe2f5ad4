"""What the link and the bench log, from the bench's own process."""

import json
import logging
import os
import threading

from shaketable.core.messages import spell
from shaketable.motion import make_motion, plan_motion
from shaketable.rig import load_rig
from shaketable.runs import open_run
from shaketable.workflows.connection import Connection
from support.rigs import faulty, shaken


def test_the_bench_process_logs_here_at_the_level_that_is_set(caplog):
    with caplog.at_level(logging.INFO, "shaketable"), Connection() as connection:
        connection.home()
    said = {(record.name, record.getMessage()) for record in caplog.records if record.process != os.getpid()}
    assert ("shaketable.bench.process.session", "Homing") in said
    assert any(name == "shaketable.device.link.device" and "tick_hz=200" in text for name, text in said)
    assert min(record.levelno for record in caplog.records) == logging.INFO


def test_a_log_that_blocks_does_not_hold_up_the_run(caplog):
    run_closed = threading.Event()

    class Blocking(logging.Handler):
        def emit(self, record):
            while record.getMessage() == "Shaking" and not run_closed.wait(0.1):
                if open_run("run").manifest.samples is not None:
                    run_closed.set()

    rig, logger, handler = load_rig(), logging.getLogger("shaketable"), Blocking()
    logger.addHandler(handler)
    try:
        with caplog.at_level(logging.INFO, "shaketable"), Connection(rig) as connection:
            run = connection.shake(plan_motion(make_motion("pulse"), rig), "run")
    finally:
        logger.removeHandler(handler)
    assert run_closed.is_set()
    assert (run.outcome, run.samples_lost) == ("completed", 0)


def test_a_fault_is_logged_and_stored_in_the_words_of_the_window(caplog):
    run = shaken(faulty({"kind": "stop-button", "at_s": 0.5}), "sine", duration_s=2)
    assert "emergency stop was pressed" in caplog.text
    stored = json.loads((run.folder / "manifest.json").read_text(encoding="utf-8"))["reason"]
    assert "“Emergency stop”" in stored and "[table]" not in stored
    assert spell(run.manifest.reason, "window") == stored
    assert "stop_sense under [table]" in spell(open_run(run.folder).manifest.reason, "terminal")
