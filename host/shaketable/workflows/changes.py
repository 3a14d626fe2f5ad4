"""What changed between two calibrations of one building."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from shaketable.core.errors import InputError
from shaketable.core.offload import heavy
from shaketable.core.progress import Progress
from shaketable.core.results import Result, plain
from shaketable.runs import Run, RunLike, run_or_folder
from shaketable.runs.calibration import Calibration
from shaketable.runs.calibration_files import has_calibration, load_calibration
from shaketable.runs.manifest import MANIFEST_FILE
from shaketable.workflows.calibrate import calibrate_runs
from shaketable.workflows.masses import MASSES, Masses
from shearframe.brief import brief
from shearframe.identify import StoreyChange
from shearframe.identify.change import Condition, FrameChange, compare_frames
from shearframe.identify.verdict import listed


@dataclass(frozen=True, eq=False)
class Changes(Result):
    """Two calibrations of one building, compared.

    `plot` draws the "changes".

    Attributes:
        before: The first calibration.
        after: The second.
        storeys: Each storey's change as a fraction of its stiffness, with its interval and threshold.
            It is that of the storey's own columns, at like amplitudes.
        whole: The change of the building as a whole, and the amplitude at which it was compared.
    """

    before: Calibration
    after: Calibration
    storeys: tuple[StoreyChange, ...]
    whole: FrameChange

    def __repr__(self) -> str:
        return brief(
            self,
            source=self.source,
            weakened=self.weakened,
            unplaced=self.unplaced,
            undetermined=self.undetermined or None,
            warnings=len(self.warnings),
        )

    @property
    def undetermined(self) -> tuple[int, ...]:
        """The storeys, from 1, of whose change nothing can be said."""
        return self.whole.undetermined

    @property
    def weakened(self) -> tuple[int, ...]:
        """The storeys that lost more than the uncertainty, worst first."""
        return tuple(storey.storey for storey in self._changed if storey.change < 0)

    @property
    def unplaced(self) -> bool:
        """Whether the building changed by more than the uncertainty, although no storey can be named."""
        return self.whole.significant and not self._changed and not any(self.whole.added_kg)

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
        if self._changed and "joints" in self.before.model and "joints" in self.after.model:
            sentences.append("That is in its own columns. The stiffness in N/m includes the give of the joints.")
        sentences += [
            f"Floor {floor} seems to have {'gained' if added_kg > 0 else 'lost'} {abs(added_kg):.2g} kg."
            for floor, added_kg in enumerate(self.whole.added_kg, 1)
            if added_kg
        ]
        if self.unplaced:
            sentences.append(
                f"Something changed, and cannot be placed: the building as a whole is {abs(self.whole.change):.1%} "
                f"{'softer' if self.whole.change < 0 else 'stiffer'}, but the model cannot tell in which storey."
            )
        known = [storey.threshold for storey in self.storeys if storey.storey not in self.undetermined]
        if known and not self._changed and not self.unplaced:
            sentences.append(
                f"No storey changed by more than the uncertainty. A change of over {100 * max(known):.2g} % would "
                "have counted."
            )
        sentences += self._of_frequencies
        if self.undetermined:
            roof_alone = self.before.scaled_together or self.after.scaled_together
            why = "a roof sensor alone cannot tell apart" if roof_alone else "the calibrations leave open"
            sentences.append(f"Nothing can be said of {listed('storey', self.undetermined)}, which {why}.")
        return " ".join(sentences)

    @property
    def _of_frequencies(self) -> list[str]:
        """The lowest mode that has moved, which is known even where no storey is."""
        if not self.whole.shifted_modes:
            unplaceable = len(self.undetermined) == len(self.storeys) and np.isfinite(self.whole.threshold)
            return ["No frequency changed by more than its uncertainty."] if unplaceable else []
        mode = self.whole.shifted_modes[0]
        before_hz, after_hz = self.whole.frequencies_hz[mode - 1]
        explained = self.whole.shaken_differently and not self.whole.significant
        return [
            f"The frequency of mode {mode} has {'fallen' if after_hz < before_hz else 'risen'} by "
            f"{100 * abs(after_hz / before_hz - 1):.2g} %, from {before_hz:.4g} to {after_hz:.4g} Hz"
            f"{', which the different shaking may explain' if explained else ''}."
        ]

    @property
    def warnings(self) -> tuple[str, ...]:
        """What limits the comparison, in words, with both calibrations' own warnings."""
        before = self.before
        after = self.after
        sentences = []
        if before.stiffness_n_per_m == after.stiffness_n_per_m:
            sentences.append("These are one and the same calibration.")
        if not np.allclose(before.entered_mass_kg, after.entered_mass_kg):
            sentences.append("The two calibrations assume different masses, and an error in either shows as a change.")
        if before.source != after.source:
            sentences.append(f"The first calibration is {before.source}, but the second is {after.source}.")
        if self.whole.shaken_differently:
            compared = (
                "" if self.whole.sway_m is None else f" Both were taken at {1000 * self.whole.sway_m:.2g} mm of sway."
            )
            sentences.append(
                "This building does not behave quite linearly, and it swayed further in one calibration than in the "
                f"other, so only a large change can be seen.{compared} Shake it the same way both times."
            )
        if len(self._changed) > 1 and len(self._changed) == len(self.storeys) - len(self.undetermined):
            sentences.append(
                "Every storey changed. Check that no mass was added or taken off, which looks much the same."
            )
        for warning in dict.fromkeys([*before.warnings, *after.warnings]):
            which = "Before" if warning in before.warnings else "After"
            both = warning in before.warnings and warning in after.warnings
            sentences.append(f"{'Both times' if both else which}: " + warning)
        return tuple(sentences)

    def summary(self) -> dict[str, Any]:
        """The result as plain data, with the keys of the command's JSON."""
        values = zip(self.storeys, self.before.stiffness_n_per_m, self.after.stiffness_n_per_m, strict=True)
        unknown = dict.fromkeys(("change", "ci95", "threshold"))
        data = {
            "source": self.source,
            "storeys": [
                {**asdict(storey), "significant": storey.significant, "before_n_per_m": before, "after_n_per_m": after}
                | (unknown if storey.storey in self.undetermined else {})
                for storey, before, after in values
            ],
            "weakened": list(self.weakened),
            "unplaced": self.unplaced,
            "whole_change": self.whole.change,
            "shifted_modes": list(self.whole.shifted_modes),
            "added_kg": list(self.whole.added_kg),
            "compared_at_sway_m": self.whole.sway_m,
            "undetermined": list(self.undetermined),
            "frequencies_before_hz": list(self.before.frequencies_hz),
            "frequencies_after_hz": list(self.after.frequencies_hz),
            "verdict": self.verdict,
            "warnings": list(self.warnings),
        }
        return plain(data)


@heavy
def what_changed(
    before: RunLike, after: RunLike, *, masses_kg: Masses | None = None, progress: Progress | None = None
) -> Changes:
    """Compare two calibrations of one building: which storey lost stiffness, and by how much.

    Args:
        before: A calibration, its file, or a run as for `compare`. A run that has none yet is calibrated.
        after: The same, from after the change.
        masses_kg: For a run that is not yet calibrated, as in `calibrate`.
        progress: Likewise.

    Returns:
        Each storey's change as a fraction of its stiffness, and a verdict in words.
    """
    both = [_calibration_or_path(given) for given in (before, after)]
    if masses_kg is not None and not any(map(_uncalibrated, both)):
        raise InputError("both are calibrated already.", "Leave this out, or calibrate them again.", place=MASSES)
    first, second = (_calibration(given, masses_kg, progress) for given in both)
    if len(first.mass_kg) != len(second.mass_kg):
        raise InputError(
            f"this building has {len(second.mass_kg)} storeys, but the first has {len(first.mass_kg)}.",
            "Give two calibrations of one building.",
            second.run_dir,
        )
    for calibration in (first, second):
        if calibration.parts:
            problem = f"this calibration measured the {calibration.parts[0].part}, and not the storeys."
            raise InputError(problem, "Give two calibrations of the bare frame.", calibration.run_dir)
    change = compare_frames(_condition(first), _condition(second))
    return Changes(first, second, change.storeys, change)


def _condition(calibration: Calibration) -> Condition:
    # A calibration of format 1 judged its misfit by drift alone.
    force_misfit = calibration.force_misfit or [calibration.misfit / 2] * len(calibration.mass_kg)
    condition = Condition.of(calibration, calibration.undetermined, np.array(force_misfit))
    if not calibration.failures:
        return condition
    # The resonances owe nothing to the fit, and each is known to a line of the spectrum.
    peaks_hz = {peak.mode: peak.frequency_hz for peak in calibration.transfer.peaks}
    line_hz = np.diff(calibration.transfer.frequency_hz, prepend=0)[-1]
    modes = list(enumerate(calibration.frequencies_hz, 1))
    return replace(
        condition,
        frequencies_hz=np.array([peaks_hz.get(mode, fitted_hz) for mode, fitted_hz in modes]),
        frequencies_ci95=np.array([line_hz / peaks_hz[mode] if mode in peaks_hz else np.inf for mode, _ in modes]),
    )


def _calibration_or_path(given: RunLike) -> Calibration | Path:
    if isinstance(given, Calibration):
        return given
    found = run_or_folder(given)
    return found.folder if isinstance(found, Run) else found


def _uncalibrated(given: Calibration | Path) -> bool:
    return not isinstance(given, Calibration) and not has_calibration(given) and (given / MANIFEST_FILE).is_file()


def _calibration(given: Calibration | Path, masses_kg: Masses | None, progress: Progress | None) -> Calibration:
    if not isinstance(given, Calibration) and _uncalibrated(given):
        return calibrate_runs(given, masses_kg=masses_kg, progress=progress)
    return load_calibration(given)
