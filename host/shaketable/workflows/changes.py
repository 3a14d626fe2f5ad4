"""What changed between two calibrations of one building."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from shaketable.core.errors import InputError
from shaketable.runs.calibration import Calibration, has_calibration, load_calibration
from shaketable.runs.manifest import MANIFEST_FILE
from shaketable.workflows.calibrate import calibrate_runs
from shearframe.identify import StoreyChange, stiffness_changes
from shearframe.identify.verdict import listed

SAME_SWAY = 1.25


@dataclass(frozen=True, eq=False)
class Changes:
    before: Calibration
    after: Calibration
    storeys: tuple[StoreyChange, ...]

    @property
    def undetermined(self) -> tuple[int, ...]:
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
        return " and ".join(dict.fromkeys([self.before.source, self.after.source]))

    @property
    def verdict(self) -> str:
        said = [
            f"Storey {storey.storey} {'lost' if storey.change < 0 else 'gained'} {100 * abs(storey.change):.1f} % of "
            f"its stiffness (± {100 * storey.ci95:.2g} %), which is more than the uncertainty."
            for storey in self._changed
        ]
        known = [storey.threshold for storey in self.storeys if storey.storey not in self.undetermined]
        if known and not said:
            said.append(
                f"No storey changed by more than the uncertainty. A change of over {100 * max(known):.2g} % would "
                "have counted."
            )
        if self.undetermined:
            said.append(f"Nothing can be said of {listed('storey', self.undetermined)}, which a calibration left open.")
        return " ".join(said)

    @property
    def warnings(self) -> tuple[str, ...]:
        before = self.before
        after = self.after
        said = []
        if before.stiffness_n_per_m == after.stiffness_n_per_m:
            said.append("These are one and the same calibration.")
        if not np.allclose(before.mass_kg, after.mass_kg):
            said.append("The two calibrations assume different masses, and an error in either shows as a change.")
        if before.source != after.source:
            said.append(f"The first calibration is {before.source}, but the second is {after.source}.")
        if (before.refined or after.refined) and not _like_for_like(before, after) and not self.undetermined:
            said.append(
                "This building does not behave quite linearly, and it swayed further in one calibration than in the "
                "other, so only a large change can be seen. Shake it the same way both times."
            )
        if len(self._changed) > 1 and len(self._changed) == len(self.storeys) - len(self.undetermined):
            said.append("Every storey changed. Check that no mass was added or taken off, which looks much the same.")
        return tuple(said)

    def summary(self) -> dict[str, Any]:
        """What ``--json`` prints."""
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


def what_changed(before: Calibration | str | Path, after: Calibration | str | Path) -> Changes:
    """Each is a calibration, its file, or a run's folder. A run that has no calibration yet is calibrated."""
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
    was_doubt = np.array(first.stiffness_ci95_n_per_m)
    now_doubt = np.array(second.stiffness_ci95_n_per_m)
    if _like_for_like(first, second):
        # Shaken alike, a frame departs from the model alike. Of the gap that refining opens, only its change is doubt.
        gap = np.abs(now - was * np.divide(second.likeliest_n_per_m, first.likeliest_n_per_m))
        was_doubt = was * np.divide(first.likeliest_ci95_n_per_m, first.likeliest_n_per_m)
        now_doubt = np.hypot(now * np.divide(second.likeliest_ci95_n_per_m, second.likeliest_n_per_m), gap)
    # An interval that spans the rivals that were found may still miss one, so an open storey never raises an alarm.
    open_storeys = np.isin(np.arange(len(was)) + 1, [*first.undetermined, *second.undetermined])
    now_doubt = np.maximum(now_doubt, open_storeys * np.abs(now - was))
    return Changes(first, second, stiffness_changes(was, was_doubt, now, now_doubt))


def _like_for_like(first: Calibration, second: Calibration) -> bool:
    as_hard = 1 / SAME_SWAY < first.sway_m_s2 / second.sway_m_s2 < SAME_SWAY
    return as_hard and not first.undetermined and not second.undetermined


def _calibration(given: Calibration | str | Path) -> Calibration:
    if not isinstance(given, Calibration) and not has_calibration(given) and (Path(given) / MANIFEST_FILE).is_file():
        return calibrate_runs(given)
    return load_calibration(given)
