"""What the wiring check found."""

from collections.abc import Iterable

from shaketable.core.messages import Message, joined
from shaketable.present.values import Verdict
from shaketable.rig import Rig
from shaketable.workflows.doctor import Finding


def finding_line(finding: Finding) -> Message:
    """What was checked, what was found, and what to do about it."""
    return joined(" ", filter(None, (f"{finding.check.capitalize()}:", finding.text, finding.cure)))


def wiring_verdict(findings: Iterable[Finding]) -> Verdict:
    """Sum up a wiring check as "failed", "corrected" or "passed"."""
    verdicts = {finding.verdict for finding in findings}
    mismatch = "The rig file does not match the rig."
    if "failed" in verdicts:
        text = "A check failed: mend that, and check again."
        return Verdict("failed", f"{text} {mismatch}" if "corrected" in verdicts else text)
    if "corrected" in verdicts:
        return Verdict("corrected", mismatch)
    return Verdict("passed", "No check failed.")


def wiring_status(rig: Rig, source: str) -> Verdict:
    """Whether a rig has passed the wiring check on ``source``: "passed", "lapsed" or "unchecked"."""
    if rig.wiring_passed(source):
        return Verdict("passed", "✓ This table has passed the wiring check.")
    if rig.wiring_check is not None and rig.wiring_check.source == source:
        return Verdict("lapsed", "The drive or the sensors in use have changed since the wiring check. Do it again.")
    return Verdict("unchecked", "This table has not passed the wiring check yet.")
