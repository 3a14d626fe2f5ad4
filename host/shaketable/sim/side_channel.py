"""The one way to the simulated rig besides its bytes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from shaketable.core.arrays import Array


class SideChannel(ABC):
    """Does to a simulated rig what a person or the room does to a real one, which no wire could carry.

    It only acts. Nothing about the rig can be read through it, so all that the host knows comes from the bytes.
    """

    @abstractmethod
    def prepare_run(self, noise_seed: int, forces_n: Sequence[Array] = ()) -> None:
        """Begin the next run with the building at rest and with known noise, so that it can be repeated exactly.

        Args:
            noise_seed: Picks the sensors' noise.
            forces_n: Forces of a motor or a finger during that run, each (ticks, levels).
        """

    @abstractmethod
    def start_pushing(self, seed: int) -> None:
        """Let a hand push the rig now and then, so that there is something to listen to."""

    @abstractmethod
    def stop_pushing(self) -> None:
        """Take the hand away."""

    @abstractmethod
    def pace(self, real_time: bool, slack_s: float = 0.0) -> None:
        """Keep to the wall clock, running at most ``slack_s`` ahead of it; or run as fast as the rig is read."""
