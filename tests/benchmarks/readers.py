"""Time and memory of the readers as files grow, beside numpy.loadtxt; and how soon the command refuses a bad file.

Run: python tests/benchmarks/readers.py
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from shaketable.records import read_logs, read_record
from support import logs, records

SIZES = (45_000, 180_000, 720_000)  # the last is an hour at 200 Hz


def cost(read):
    """Processor seconds, and the peak of allocated megabytes from a second, traced call."""
    start = time.process_time()
    read()
    seconds = time.process_time() - start
    tracemalloc.start()
    read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def sketch(accel):
    return "".join(f"X: {a:.2f} Y: {a / 9:.2f} Z: 9.81 m/s^2\n" for a in accel)


def growth():
    kinds = {
        "CSV": (records.columns, read_record, {"delimiter": ",", "skiprows": 1}),
        "CSV, decimal commas": (lambda a: records.columns(a, "t;g", ";").replace(".", ","), read_record, None),
        "PEER AT2": (records.peer, read_record, {"skiprows": 4}),
        "Sketch, labelled": (sketch, lambda path: read_logs([path], dt_s=0.005), None),
        "Xsens DOT": (lambda a: logs.xsens(a, 200), lambda path: read_logs([path]), {"delimiter": ",", "skiprows": 6}),
    }
    print(f"{'format':20} {'samples':>8} {'file MB':>8} {'seconds':>8} {'peak MB':>8} {'loadtxt s':>10}")
    for name, (write, read, plain) in kinds.items():
        for size in SIZES:
            path = records.saved(write(np.sin(0.1 * np.arange(size))))
            seconds, peak_mb = cost(lambda read=read, path=path: read(path))
            start = time.process_time()
            peer = "cannot" if plain is None else (np.loadtxt(path, **plain), f"{time.process_time() - start:.2f}")[1]
            print(f"{name:20} {size:8} {path.stat().st_size / 1e6:8.1f} {seconds:8.2f} {peak_mb:8.0f} {peer:>10}")


def refusals():
    accel = np.sin(0.1 * np.arange(SIZES[-1]))
    short, hour = records.peer(accel[:5000]), records.columns(accel)
    with (
        zipfile.ZipFile("bomb", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a", "w") as member,
    ):
        for _ in range(1000):
            member.write(bytes(1_000_000))
    files = {
        "empty": "",
        "cut short": short[:30_000],
        "web page": "<!DOCTYPE html><html>" + "<p>Log in</p>" * 10_000,
        "bad cell": records.columns(accel[:5000]).replace("\n50.00,", "\n50.00,x"),
        "claims 10^12 points": short.replace("  5000,", "1000000000000,"),
        "zip of 1 GB": Path("bomb").read_bytes(),
        "bad cell after an hour": hour + "14400.00,oops\n14400.02,0\n",
        "time backwards after an hour": hour + "1.00,0\n",
        "PEER cut after an hour": records.peer(accel)[:-1000],
        "one 20 MB line": "word " * 4_000_000,
        "20 MB of prose": "The 3 storeys swayed for 20 s.\n" * 650_000,
        "20 MB of blank lines": "\n" * 20_000_000 + "x",
    }
    print(f"\n{'shaketable motion FILE':30} {'status':>6} {'seconds':>8}")
    for name, content in files.items():
        command = [sys.executable, "-m", "shaketable", "motion", records.saved(content)]
        start = time.perf_counter()
        status = subprocess.run(command, capture_output=True, check=False).returncode
        print(f"{name:30} {status:6} {time.perf_counter() - start:8.2f}")


if __name__ == "__main__":
    home = Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            growth()
            refusals()
        finally:
            os.chdir(home)
