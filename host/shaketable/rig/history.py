"""Undo and redo, one edit of the building at a time."""

from shaketable.rig.description import Rig
from shaketable.rig.sides import building_side

_MOST_STEPS = 200


class BuildingHistory:
    """The buildings that a rig has had. A change of the table alone is no step, so it is never undone."""

    def __init__(self, rig: Rig) -> None:
        self._steps = [rig]
        self._at = 0
        self._gesture: object = None

    @property
    def can_undo(self) -> bool:
        return self._at > 0

    @property
    def can_redo(self) -> bool:
        return self._at < len(self._steps) - 1

    def record(self, rig: Rig, gesture: object = None) -> None:
        """Note the rig now in use. Edits with the same ``gesture``, such as one drag of a slider, are one step."""
        if building_side(rig) == building_side(self._steps[self._at]):
            return
        same_gesture = gesture is not None and gesture is self._gesture
        kept = self._steps[: self._at if same_gesture else self._at + 1]
        self._steps = [*kept[-_MOST_STEPS:], rig]
        self._at = len(self._steps) - 1
        self._gesture = gesture

    def undo(self) -> Rig:
        """Go back a step if there is one, and return the rig whose building to use."""
        return self._go(max(self._at - 1, 0))

    def redo(self) -> Rig:
        """Go forward a step if there is one, and return the rig whose building to use."""
        return self._go(min(self._at + 1, len(self._steps) - 1))

    def _go(self, step: int) -> Rig:
        self._at = step
        self._gesture = None
        return self._steps[step]
