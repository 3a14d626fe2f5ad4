"""The bench as a process. The serial loop never touches a pipe, so a frozen window cannot hold it up."""

import logging
import os
import queue
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import QueueHandler
from typing import BinaryIO

from shaketable.bench.process.messages import Stop
from shaketable.bench.process.session import Session
from shaketable.bench.process.suspension import on_suspension
from shaketable.core.processes import pipes_to_parent, received, send


def main() -> None:
    """Serve jobs from standard input, and write events and log records to standard output."""
    inward, outward = pipes_to_parent()

    events: queue.SimpleQueue[object] = queue.SimpleQueue()
    logger = logging.getLogger("shaketable")
    logger.setLevel(logging.DEBUG)  # the main process picks what it keeps
    logger.addHandler(QueueHandler(events))  # the queue has no bound, so logging never waits
    session = Session(events.put)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process decides what Ctrl-C means
    signal.signal(signal.SIGTERM, lambda *_: session.receive(None))
    suspended = on_suspension(lambda: session.receive(Stop("interrupted")))
    threading.Thread(target=_listen, args=(inward, session, suspended), daemon=True).start()
    sender = threading.Thread(target=_send, args=(outward, events), daemon=True)
    sender.start()
    session.serve()
    events.put(None)
    sender.join(2.0)
    os._exit(0)  # the listener may still be inside a read, which would stall a normal exit


def _listen(pipe: BinaryIO, session: Session, suspended: Callable[[], bool]) -> None:
    try:
        for message in received(pipe):
            session.receive(message)
            if suspended():  # a job that was already in the pipe
                session.receive(Stop("interrupted"))
    finally:
        session.receive(None)


def _send(pipe: BinaryIO, events: "queue.SimpleQueue[object]") -> None:
    with suppress(OSError):
        while (event := events.get()) is not None:
            send(pipe, event)
