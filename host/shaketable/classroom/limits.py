"""What a class may ask of the teacher's computer, and how a request is refused."""

import time
from dataclasses import dataclass
from http import HTTPStatus


@dataclass(frozen=True)
class Limits:
    """The limits that docs/class.md states."""

    pupils: int = 100
    name_letters: int = 24
    message_bytes: int = 4096
    silence_s: float = 30.0  # in the middle of a request
    requests_per_s: float = 5.0  # of one pupil
    visits_per_s: float = 50.0  # of one address before joining; a whole class may be behind one
    burst_s: float = 10.0  # so many seconds' worth of requests may come at once
    connections: int = 800  # a browser opens up to six
    film_bytes: int = 300_000_000  # two minutes of a phone's 1080p
    log_bytes: int = 20_000_000  # seven minutes of phyphox at 500 Hz
    disk_bytes: int = 2_000_000_000  # of the files that wait, and the runs made of them
    spare_disk_bytes: int = 500_000_000  # left for the teacher's own runs
    measurements: int = 30  # of one pupil
    reading_s: float = 180.0
    reading_bytes: int = 1_500_000_000


class Refused(Exception):
    """A request that is not carried out, with the reason in words for the pupil."""

    def __init__(self, status: HTTPStatus, words: str) -> None:
        super().__init__(words)
        self.status = status


class Allowance:
    """A token bucket."""

    def __init__(self, per_s: float, burst_s: float) -> None:
        self._per_s = per_s
        self._most = self._left = per_s * burst_s
        self._filled_s = time.monotonic()

    def spend(self) -> None:
        """Count one request, or refuse it."""
        now_s = time.monotonic()
        self._left = min(self._most, self._left + self._per_s * (now_s - self._filled_s))
        self._filled_s = now_s
        if self._left < 1:
            raise Refused(HTTPStatus.TOO_MANY_REQUESTS, "That was too quick. Wait a moment, and try again.")
        self._left -= 1


def megabytes(size_bytes: int) -> str:
    """A size in words."""
    return f"{size_bytes / 1e6:,g} MB"
