"""Measured peaks and their ranges against the truth, for logs that are imported with no model.

python tests/benchmarks/drift.py [SEED...]
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from drift_towers import KINDS, logs

import shaketable


def written(log, folder):
    """One file for all levels; for phones, one each."""
    count = log.acceleration.shape[1]
    levels = (
        ["table", "floor1", "damper"] if log.kind == "damper" else ["table", *(f"floor{n}" for n in range(1, count))]
    )
    rows = np.c_[np.arange(len(log.acceleration)) / log.rate_hz, log.acceleration]
    rows = rows if log.missing is None else rows[~log.missing]
    for columns in [[column] for column in range(count)] if log.kind == "phones" else [range(count)]:
        path = folder / f"{levels[columns[0]]}.csv"
        header = ",".join(["time (s)", *(f"{levels[column]} (m/s2)" for column in columns)])
        np.savetxt(path, rows[:, [0, *np.add(columns, 1)]], "%.5f", ",", header=header, comments="")
        yield path


def peaks_of(log):
    """Of each span, and of the sway if that is another."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        drifts = shaketable.compare(shaketable.import_logs(list(written(log, folder)), out=folder / "run").run).drifts
    sway = [drifts[-1].place] if len(drifts) > 1 and log.kind != "damper" else []
    return [drift.peak for drift in drifts] + sway


def main(seeds):
    rows, refused = [], 0
    began = time.process_time()
    for log in (log for seed in seeds for log in logs(seed)):
        try:
            peaks = peaks_of(log)
        except shaketable.InputError as error:
            print(f"Refused: {log.kind}, {log.motion}, {log.mode_hz:.1f} Hz at {log.rate_hz} Hz: {error.problem}")
            refused += 1
            continue
        for span, (peak, truth) in enumerate(zip(peaks, log.peaks, strict=False)):
            held = peak.low_m <= truth <= (peak.high_m or np.inf)
            rows.append(
                (log.kind, peak.cause.value, abs(peak.value_m / truth - 1) <= 0.1, peak.resolved, held, span == 0)
            )
    print("kind       peaks right% resolved% (lowest) wrong/resolved in range%  causes of the unresolved")
    for kind in (*dict.fromkeys(KINDS), "all"):
        chosen = [row for row in rows if kind in (row[0], "all")]
        right, resolved, held, lowest = np.array([row[2:] for row in chosen]).T
        causes = Counter(row[1] for row in chosen if not row[3]).most_common(3)
        print(
            f"{kind:10} {len(chosen):5} {100 * right.mean():6.0f} {100 * resolved.mean():9.0f}",
            f"{100 * resolved[lowest].mean():8.0f} {np.sum(resolved & ~right):8}/{resolved.sum():<5}",
            f"{100 * held.mean():9.1f} ",
            *(f"{cause} {count}" for cause, count in causes),
        )
    print(f"{refused} logs refused; {time.process_time() - began:.0f} s of CPU")


if __name__ == "__main__":
    main([int(word) for word in sys.argv[1:]] or [301, 302])
