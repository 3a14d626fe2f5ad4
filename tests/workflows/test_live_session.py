import contextlib
import queue
import subprocess
import sys
import threading

import numpy as np
import pytest

from shaketable import load_rig, make_motion, open_run
from shaketable.analysis.live import LiveComparison
from shaketable.analysis.live_traces import LiveTraces
from shaketable.bench.process.messages import Ports
from shaketable.core.errors import InputError, Stopped
from shaketable.workflows.live import events
from shaketable.workflows.live.session import LiveSession


class Follower:
    def __init__(self, session):
        self.heard = []
        self.threads = set()
        self._news = queue.SimpleQueue()
        session.subscribe(self.hear)

    def hear(self, event):
        self.heard.append(event)
        self.threads.add(threading.current_thread())
        self._news.put(event)

    def next(self, kind, wanted=lambda event: True):
        while not (isinstance(event := self._news.get(timeout=120), kind) and wanted(event)):
            pass
        return event


class InPlace:
    """Stands for the worker processes, which take longer to start than the work does."""

    serving = staticmethod(contextlib.nullcontext)


@pytest.fixture
def session(tmp_path):
    session = LiveSession(load_rig(), fast=True, workers=InPlace())
    session.runs_folder = tmp_path
    yield session
    session.close()


def shake(session):
    motion = make_motion("sine", frequency_hz=3, pga_g=0.05, duration_s=3)
    session.start_table_job("Shaking", lambda table: table.shake(motion, progress=session.progress))


def test_it_needs_no_qt():
    program = "import sys, shaketable.workflows.live.session; sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_several_listeners_follow_one_shake(session, monkeypatch):
    steppers = set()
    push = LiveComparison.push
    monkeypatch.setattr(LiveComparison, "push", lambda *given: steppers.add(threading.current_thread()) or push(*given))
    first = Follower(session)
    session.subscribe(lambda event: 1 / 0)
    second = Follower(session)
    shake(session)
    live = second.next(events.TracesChanged).traces
    stored = second.next(events.TracesChanged).traces

    assert first.heard[: len(second.heard)] == second.heard
    assert all(isinstance(event, events.Event) for event in first.heard)
    steps = [event for event in first.heard if not isinstance(event, events.Progressed | events.TracesGrew)]
    assert steps == [
        events.JobStarted("Shaking"),
        events.TracesChanged(live),
        events.RunsRecorded((live.folder,)),
        events.JobEnded("Shaking"),
        events.TracesChanged(stored),
    ]
    assert events.Progressed("Homing", 0.0) in first.heard
    counts = [event.count for event in first.heard if isinstance(event, events.TracesGrew)]
    assert counts and counts == sorted(set(counts))
    assert isinstance(live, LiveTraces) and stored.count == open_run(live.folder).samples
    assert np.abs(live.table_g).max() == pytest.approx(0.05, rel=0.2)
    assert len(first.threads) == 1 and steppers and not steppers & {*first.threads, threading.current_thread()}


def test_a_listener_that_has_left_hears_no_more(session):
    leaving, staying = Follower(session), Follower(session)
    session.unsubscribe(leaving.hear)
    session.set_rig(rig := load_rig("soil-3"))
    assert staying.next(events.RigChanged).rig is rig and not leaving.heard


@pytest.mark.parametrize("agrees", [True, False])
def test_a_question_holds_the_table_until_it_is_answered_or_stopped(session, agrees):
    follower = Follower(session)
    answers = queue.SimpleQueue()
    session.start_job("Lesson", lambda: session.confirm("Clamp the raft.", "Done"), answers.put)
    asked = follower.next(events.Asked)
    assert asked.words == "Clamp the raft." and session.waiting
    shake(session)
    assert follower.next(events.JobRefused).running == "Lesson" and session.connection is None
    (asked.agree if agrees else session.stop)()
    follower.next(events.Answered)
    assert answers.get(timeout=60) is agrees and not session.job


def test_a_stop_keeps_the_samples_and_says_so(session, monkeypatch):
    push = LiveTraces.push
    monkeypatch.setattr(LiveTraces, "push", lambda *given: session.stop() or push(*given))
    follower = Follower(session)
    session.start_table_job("Shaking", lambda table: table.shake(make_motion("sine", pga_g=0.05, duration_s=60)))
    (folder,) = follower.next(events.RunsRecorded).folders
    failed = follower.next(events.Failed)
    assert isinstance(failed.error, Stopped) and not failed.link_lost
    assert open_run(folder).outcome == "stopped" and open_run(folder).samples


def test_a_port_that_does_not_open_is_a_lost_link(session, tmp_path):
    follower = Follower(session)
    session.connect_to(Ports(str(tmp_path / "no-port"), sensors=str(tmp_path / "nor-this")))
    failed = follower.next(events.Failed)
    assert isinstance(failed.error, InputError) and failed.link_lost and not session.job
