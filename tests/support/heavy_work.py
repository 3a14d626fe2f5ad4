"""Functions for a worker process to find by name."""

import os
import time
from pathlib import Path

from shaketable.core.errors import InputError
from shaketable.core.files import writing
from shaketable.core.messages import Message
from shaketable.core.offload import heavy
from shaketable.core.terms import FIT


@heavy
def whereabouts():
    print("a stray print must not reach the pipe")
    return os.getpid(), Path.cwd()


@heavy
def wait_to_be_cancelled(*, progress, cancel):
    progress("Waiting", 0.5)
    return cancel.wait(60)


@heavy
def write_for_ever(path, *, progress):
    with writing(path) as scratch:
        scratch.write_text("half")
        while True:
            progress("Writing", 0.5)
            time.sleep(0.02)


@heavy
def refuse():
    raise InputError("It is too strong.", Message("Use ", FIT, "."))


@heavy
def crash():
    os._exit(1)
