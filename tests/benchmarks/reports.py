"""How long users wait for a report and for each lesson, and how large the pages are.

python tests/benchmarks/reports.py [hour] [lessons]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from shaketable.lessons import shipped_lessons
from shaketable.lessons.engine import lesson
from shaketable.present.html.run_report import write_report
from shaketable.rig import load_rig
from shaketable.runs import Manifest, RecordedChannel, claim_folder, store_run
from shaketable.workflows.shake import shake


def timed(label, write):
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    size_mb = write().stat().st_size / 1e6
    wall_s, cpu_s = time.perf_counter() - wall_s, time.process_time() - cpu_s
    print(f"{label:<32}{wall_s:6.1f} s, {cpu_s:6.1f} s of CPU, {size_mb:5.2f} MB", flush=True)


def an_hour(folder):
    """Of noise, which is the worst case for drawing."""
    channels = [RecordedChannel(level=level) for level in ("table", "floor1", "floor2", "floor3")]
    manifest = Manifest(
        source="imported", outcome="completed", rate_hz=200, highpass_hz=1, channels=channels, rig=load_rig()
    )
    store_run(claim_folder(folder), manifest, np.random.default_rng(0).normal(size=(200 * 3600, 4)))
    return folder


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder, parts = Path(scratch), sys.argv[1:] or ["hour", "lessons"]
        shake(out=folder / "quake", fast=True)
        timed("Report of the default quake", lambda: write_report(folder / "quake", folder / "quake.html"))
        if "hour" in parts:
            run = an_hour(folder / "hour")
            timed("Report of an hour", lambda: write_report(run, folder / "hour.html"))
        if "lessons" in parts:
            for name in shipped_lessons():
                timed(f"Lesson {name}, --fast", lambda name=name: lesson(name, out=folder, fast=True).handout)
