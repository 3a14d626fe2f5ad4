"""What follows an abort, once the table is at rest."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from shaketable.bench.process.session import Session
from shaketable.bench.safety.guard import Guard
from shaketable.bench.safety.miswiring import MovesTooFar
from shaketable.bench.safety.symptoms import Abort, Stalled
from shaketable.core.errors import ShakeTableError

_HINDSIGHT_S = 1.0


def after_abort(
    session: Session, guard: Guard, abort: Abort, take: Callable[[], NDArray[np.void]]
) -> tuple[Abort, NDArray[np.void]]:
    """The abort's true cause, and the records of the second that it took to tell."""
    controller = session.controller
    clock = session.device.port.now
    if isinstance(abort, MovesTooFar):
        session.tried_wiring = None
    with suppress(ShakeTableError):
        if isinstance(abort, Stalled | MovesTooFar):
            controller.release()
        else:
            until = clock() + _HINDSIGHT_S
            controller.wait(lambda: clock() >= until)
    records = take()
    return guard.in_hindsight(abort, records), records
