"""A phone's time, running on through pauses and clears."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shaketable.core.arrays import Array
from shaketable.device.phones.remote import TimeEvent

_START = "START"
_SAME_S = 0.05  # a start repeats the time of the pause before it, to within its rounding


@dataclass(frozen=True)
class Change:
    """What a phone's events show to have happened since they were last read: a clear, and the times of pauses."""

    cleared: bool
    paused_s: tuple[float, ...]


class PhoneClock:
    """Experiment time leaves pauses out, and starts anew after a clear. This puts them back.

    The phone's system clock is asked only how long each break was, since it may be set at any moment.
    """

    def __init__(self) -> None:
        self._events: list[TimeEvent] = []  # since the last clear
        self._placed_s: list[float] = []  # each one's time on this clock
        self._last: tuple[TimeEvent, float] | None = None  # outlives a clear

    def update(self, events: Sequence[TimeEvent]) -> Change:
        """Take in all that the phone lists."""
        backwards = np.flatnonzero(np.diff([event.experiment_s for event in events]) < -_SAME_S)
        events = events[backwards.max(initial=-1) + 1 :]  # in case the list has outlived a clear
        cleared = bool(self._events) and list(events[:1]) != self._events[:1]
        if cleared:
            self._events, self._placed_s = [], []
        paused_s = []
        for event in events[len(self._events) :]:
            placed_s = self._place(event)
            self._events.append(event)
            self._placed_s.append(placed_s)
            self._last = event, placed_s
            if event.event != _START:
                paused_s.append(placed_s)
        return Change(cleared, tuple(paused_s))

    def times_s(self, experiment_s: Array) -> Array:
        """When these samples were taken."""
        pairs = zip(self._events, self._placed_s, strict=True)
        starts = [(event.experiment_s, placed_s) for event, placed_s in pairs if event.event == _START]
        began_s, placed_s = np.array(starts or [(0.0, 0.0)]).T
        stretch = (np.searchsorted(began_s, experiment_s, "right") - 1).clip(0)
        return np.asarray(experiment_s + (placed_s - began_s)[stretch])

    def _place(self, event: TimeEvent) -> float:
        if self._last is None:
            return event.experiment_s
        before, before_s = self._last
        if self._events and before.event == _START and event.event != _START:
            return before_s + event.experiment_s - before.experiment_s
        return before_s + event.system_s - before.system_s
