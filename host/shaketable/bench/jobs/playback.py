"""The one loop that plays setpoints, and stops the table if anything goes wrong."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable

from shaketable.bench.process.session import SILENCE_S, Session
from shaketable.core.errors import RigError
from shaketable.device.link.feeder import Feeder
from shaketable.device.wire.codes import Command, Ending

_log = logging.getLogger(__name__)


class Playback(ABC):
    """One run of the device, from priming its queue until the table is at rest.

    Each pass of the loop reads the port and then calls `collect`, `check` and `steer`, in that order. None of them
    may wait for a disk or a pipe.

    Args:
        session: The bench, with a table that is set up and knows where it is.
        run: The run's number, from `Session.next_run`.
        steps: The table's position at each tick.
        complete: False if `steer` will append setpoints to ``feeder.steps`` while they play.
    """

    def __init__(self, session: Session, run: int, steps: Iterable[int], complete: bool = True) -> None:
        self.session = session
        self.run = run
        self.feeder = Feeder(session.device, run, steps, complete)

    @abstractmethod
    def collect(self) -> None:
        """Take the samples that have come. They are kept even if the device reports a fault in the same pass."""

    @abstractmethod
    def check(self) -> None:
        """Judge what was last collected, and raise to abort the run."""

    def steer(self) -> None:  # noqa: B027
        """Change the setpoints that have not been played yet. A motion that is known beforehand needs none of this."""

    def pause(self) -> None:
        """Wait between two passes, to save the CPU."""
        self.session.sleep_between_passes()

    def play(self, stage: str = "") -> None:
        """Play to the end, as a new ``stage`` if one is named. Whatever is raised, the table has been stopped first."""
        session = self.session
        try:
            session.controller.command(Command.PREPARE, self.run)
            session.controller.wait(self._prime)
            if stage:
                session.stage(stage)
            session.controller.command(Command.START, self.run)
            while not self._one_pass():
                self.pause()
        except Exception as error:
            _log.warning("Run %d was cut short after %d setpoints: %s", self.run, session.device.status.played, error)
            self._stop_table()
            raise
        _log.info("Run %d completed: %d setpoints", self.run, len(self.feeder.steps))

    def _prime(self) -> bool:
        self.feeder.feed()
        self.session.device.take_samples()
        return self.feeder.primed

    def _one_pass(self) -> bool:
        """True once the run has completed."""
        session = self.session
        device = session.device
        device.poll()
        self.collect()
        session.controller.raise_any_fault()
        self.check()
        is_ours = device.status.run == self.run
        if is_ours and device.status.ending == Ending.COMPLETED:
            return True
        session.check()
        if device.silent_s > SILENCE_S:
            raise RigError(
                "The link to the table stalled for over a second, so the run was stopped.",
                "Check the USB cable, and close busy programs.",
            )
        if not is_ours or device.status.ending != Ending.OPEN:
            raise RigError("The table ended the run by itself.", "Check that no other program uses its port.")
        self.steer()
        self.feeder.feed()
        return False

    def _stop_table(self) -> None:
        """Halt. After a silence the device's own account of what happened is the better one, so that is raised."""
        controller = self.session.controller
        was_silent = controller.device.silent_s > SILENCE_S
        try:
            controller.halt()
            if was_silent:
                controller.raise_any_fault()
        except RigError:
            if was_silent:
                raise
