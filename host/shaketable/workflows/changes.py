"""What changed between two calibrations of one building."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from shaketable.core.errors import InputError
from shaketable.core.offload import heavy
from shaketable.runs.calibration import Calibration, has_calibration, load_calibration
from shaketable.runs.manifest import MANIFEST_FILE
from shaketable.workflows.calibrate import calibrate_runs
from shearframe.identify import StoreyChange, stiffness_changes
from shearframe.identify.verdict import listed

SAME_SWAY = 1.25


@dataclass(frozen=True, eq=False)
class Changes:
    """Two calibrations of one building, compared.

    Attributes:
        before: The first calibration.
        after: The second.
        storeys: Each storey's change as a fraction of its stiffness, with its interval and threshold.
    """

    before: Calibration
    after: Calibration
    storeys: tuple[StoreyChange, ...]

    @property
    def undetermined(self) -> tuple[int, ...]:
        """The storeys, from 1, that either calibration left open."""
        return tuple(sorted({*self.before.undetermined, *self.after.undetermined}))

    @property
    def weakened(self) -> tuple[int, ...]:
        """The storeys that lost more than the uncertainty, worst first."""
        return tuple(storey.storey for storey in self._changed if storey.change < 0)

    @property
    def _changed(self) -> list[StoreyChange]:
        return sorted((storey for storey in self.storeys if storey.significant), key=lambda storey: storey.change)

    @property
    def source(self) -> str:
        """Where the data of both came from, in words."""
        return " and ".join(dict.fromkeys([self.before.source, self.after.source]))

    @property
    def verdict(self) -> str:
        """What changed, in words."""
        sentences = [
            f"Storey {storey.storey} {'lost' if storey.change < 0 else 'gained'} {100 * abs(storey.change):.1f} % of "
            f"its stiffness (± {100 * storey.ci95:.2g} %), which is more than the uncertainty."
            for storey in self._changed
        ]
        known = [storey.threshold for storey in self.storeys if storey.storey not in self.undetermined]
        if known and not sentences:
            sentences.append(
                f"No storey changed by more than the uncertainty. A change of over {100 * max(known):.2g} % would "
                "have counted."
            )
        if self.undetermined:
            sentences.append(
                f"Nothing can be said of {listed('storey', self.undetermined)}, which a calibration left open."
            )
        return " ".join(sentences)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What limits the comparison, in words."""
        before = self.before
        after = self.after
        sentences = []
        if before.stiffness_n_per_m == after.stiffness_n_per_m:
            sentences.append("These are one and the same calibration.")
        if not np.allclose(before.mass_kg, after.mass_kg):
            sentences.append("The two calibrations assume different masses, and an error in either shows as a change.")
        if before.source != after.source:
            sentences.append(f"The first calibration is {before.source}, but the second is {after.source}.")
        if (before.refined or after.refined) and not _like_for_like(before, after) and not self.undetermined:
            sentences.append(
                "This building does not behave quite linearly, and it swayed further in one calibration than in the "
                "other, so only a large change can be seen. Shake it the same way both times."
            )
        if len(self._changed) > 1 and len(self._changed) == len(self.storeys) - len(self.undetermined):
            sentences.append(
                "Every storey changed. Check that no mass was added or taken off, which looks much the same."
            )
        return tuple(sentences)

    def summary(self) -> dict[str, Any]:
        """The result as plain data, with the keys of the command's JSON."""
        values = zip(self.storeys, self.before.stiffness_n_per_m, self.after.stiffness_n_per_m, strict=True)
        return {
            "source": self.source,
            "storeys": [
                {**asdict(storey), "significant": storey.significant, "before_n_per_m": before, "after_n_per_m": after}
                for storey, before, after in values
            ],
            "weakened": list(self.weakened),
            "undetermined": list(self.undetermined),
            "frequencies_before_hz": list(self.before.frequencies_hz),
            "frequencies_after_hz": list(self.after.frequencies_hz),
            "verdict": self.verdict,
            "warnings": list(self.warnings),
        }


@heavy
def what_changed(before: Calibration | str | Path, after: Calibration | str | Path) -> Changes:
    """Compare two calibrations of one building: which storey lost stiffness, and by how much.

    Args:
        before: A calibration, its file, or a run's folder. A run that has none yet is calibrated.
        after: The same, from after the change.

    Returns:
        Each storey's change as a fraction of its stiffness, and a verdict in words.
    """
    first = _calibration(before)
    second = _calibration(after)
    if len(first.mass_kg) != len(second.mass_kg):
        raise InputError(
            f"this building has {len(second.mass_kg)} storeys, but the first has {len(first.mass_kg)}.",
            "Give two calibrations of one building.",
            second.run_dir,
        )
    was = np.array(first.stiffness_n_per_m)
    now = np.array(second.stiffness_n_per_m)
    was_ci95 = np.array(first.stiffness_ci95_n_per_m)
    now_ci95 = np.array(second.stiffness_ci95_n_per_m)
    if _like_for_like(first, second):
        # A frame that is shaken alike departs from the model alike. So the distance between the refined and
        # the likeliest stiffness cancels, and only its change from one calibration to the other is uncertain.
        gap = np.abs(now - was * np.divide(second.likeliest_n_per_m, first.likeliest_n_per_m))
        was_ci95 = was * np.divide(first.likeliest_ci95_n_per_m, first.likeliest_n_per_m)
        now_ci95 = np.hypot(now * np.divide(second.likeliest_ci95_n_per_m, second.likeliest_n_per_m), gap)
    # An interval that spans the alternative solutions that were found may still miss one,
    # so an undetermined storey never raises an alarm.
    open_storeys = np.isin(np.arange(len(was)) + 1, [*first.undetermined, *second.undetermined])
    now_ci95 = np.maximum(now_ci95, open_storeys * np.abs(now - was))
    return Changes(first, second, stiffness_changes(was, was_ci95, now, now_ci95))


def _like_for_like(first: Calibration, second: Calibration) -> bool:
    as_hard = 1 / SAME_SWAY < first.sway_m_s2 / second.sway_m_s2 < SAME_SWAY
    return as_hard and not first.undetermined and not second.undetermined


def _calibration(given: Calibration | str | Path) -> Calibration:
    if not isinstance(given, Calibration) and not has_calibration(given) and (Path(given) / MANIFEST_FILE).is_file():
        return calibrate_runs(given)
    return load_calibration(given)
