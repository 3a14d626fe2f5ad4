"""What follows an abort, once the table is at rest."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from shaketable.bench.process.session import Session
from shaketable.bench.safety.guard import Guard
from shaketable.bench.safety.symptoms import Abort, Stalled
from shaketable.core.errors import ShakeTableError
from shaketable.device.link.controller import drive_setup
from shaketable.device.wire.codes import Command
from shaketable.rig import Rig

_HINDSIGHT_S = 1.0


def after_abort(
    session: Session, rig: Rig, guard: Guard, abort: Abort, take: Callable[[], NDArray[np.void]]
) -> tuple[Abort, NDArray[np.void]]:
    """The abort's true cause, and the records of the second that it took to tell."""
    controller = session.controller
    clock = session.device.port.now
    with suppress(ShakeTableError):
        if isinstance(abort, Stalled):  # setting the drive up anew releases the motor and forgets the position
            controller.command(Command.SET_DRIVE, *drive_setup(rig.table, session.device.identity.max_speed))
        else:
            until = clock() + _HINDSIGHT_S
            controller.wait(lambda: clock() >= until)
    records = take()
    return guard.in_hindsight(abort, records), records
