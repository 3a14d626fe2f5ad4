"""A film as the sensor: accuracy through the commands, speed beside pyIDI, and memory against length.

    python tests/benchmarks/films.py accuracy FOLDER --seed 100 [--count N] [--ffmpeg PROGRAM]
    python tests/benchmarks/films.py shared ../shared
    python tests/benchmarks/films.py speed FILM.mp4 ...    (marks in FILM.toml; pyIDI is timed if installed)
    python tests/benchmarks/films.py memory FOLDER

`tests` must be on the path. Films that are in FOLDER already are used again. With --ffmpeg, each film is compressed
again as H.264, as a phone's is.
"""

import argparse
import importlib.util
import io
import json
import multiprocessing
import subprocess
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from itertools import islice
from pathlib import Path

import numpy as np
from scipy import linalg

from shaketable.cli import main
from shaketable.film.camera import Camera
from shaketable.film.decoding import open_film
from shaketable.film.encoding import write_film
from shaketable.film.marks import write_marks
from shaketable.film.opencv import cv2
from shaketable.film.rendering import Scene, render_film
from shaketable.runs.film import open_filmed
from shaketable.workflows.importing import import_logs
from support.film_truth import building, exported_scores, quake

DURATION_S = 9
SLIP_M = 0.0015
FILMS = {
    "tripod, 30/s": (Scene(), Camera(readout_s=0.031)),
    "tripod, 60/s, dropped": (Scene(), Camera(rate_hz=60, readout_s=0.009, dropped=0.03)),
    "by hand, oblique": (Scene(), Camera(hand_held=True, oblique_deg=-25, readout_s=0.024)),
    "by hand, busy, blur": (Scene(busy_wall=True), Camera(hand_held=True, exposure_s=0.016, readout_s=0.012)),
    "portrait, dropped": (Scene(), Camera(size=(720, 1280), rotation_deg=90, dropped=0.03)),
    "equal markers": (Scene(equal_markers=3), Camera(oblique_deg=15)),
}


def command(*words):
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()) as said:
        status = main([*map(str, words), "--json"])
    assert status == 0, said.getvalue()
    return json.loads(printed.getvalue())


def score(name, film, truth, set_m, masses_kg, springs):
    """Import, export and calibrate as a user would, and print the worst storey's errors."""
    with tempfile.TemporaryDirectory() as folder:
        run, traces = Path(folder, "run"), Path(folder, "a.csv")
        told = command("import", film, "--marks", film.with_suffix(".toml"), "--out", run)
        command("export", run, traces)
        nrmse, peaks = exported_scores(traces, *truth)
        fitted = command("calibrate", run, "--masses", ",".join(map(str, masses_kg)))
    storeys = told["storeys"]
    true_m = np.abs(np.diff(truth[1])).max(axis=0)
    ranges = (storey["peak_range_m"] for storey in storeys)
    covered = sum(low <= peak <= (high or np.inf) for (low, high), peak in zip(ranges, true_m, strict=True))
    sets_m = np.array([storey["permanent_m"] for storey in storeys], float)
    drifts = np.eye(3) - np.eye(3, k=-1)
    true_hz = np.sqrt(linalg.eigvalsh(drifts.T * springs @ drifts, np.diag(masses_kg))[0]) / (2 * np.pi)
    print(
        f"{name:22} nrmse {nrmse.round(3)}  peak {np.abs(peaks).max():.1%}  in range {covered}/3  "
        f"resolved {sum(storey['resolved'] for storey in storeys)}/3  "
        f"set {1000 * np.abs(sets_m - [set_m, 0, 0]).max():.3f} mm  "
        f"frequency {abs(told['structure']['frequency_hz'] / true_hz - 1):.3%}  "
        f"stiffness {np.abs(np.divide(fitted['stiffness_n_per_m'], springs) - 1).max():.2%}",
        flush=True,
    )


def accuracy(options):
    for seed, (name, (scene, camera)) in enumerate(islice(FILMS.items(), options.count), options.seed):
        true_hz = np.random.default_rng(seed).uniform(2.4, 4.2)
        truth = quake(seed, DURATION_S, slip_m=SLIP_M, first_hz=true_hz)
        rendered = options.paths[0] / f"{seed}.mp4"
        path = rendered.with_stem(f"{seed}-h264") if options.ffmpeg else rendered
        if not path.exists():
            marks = render_film(rendered, *truth, scene, camera, seed=seed, overwrite=True)
            write_marks(marks, path.with_suffix(".toml"), overwrite=True)
        if not path.exists():
            how = ["-fps_mode", "passthrough", "-threads", "1", "-c:v", "libx264", "-preset", "veryfast", "-crf", "21"]
            subprocess.run([options.ffmpeg, "-v", "error", "-noautorotate", "-i", rendered, *how, path], check=True)
        score(name, path, truth, SLIP_M, [1, 1, 1], [-building(3, true_hz)[0][0, 1]] * 3)


def shared(options):
    """Films of another renderer."""
    for film in sorted(options.paths[0].glob("cases/films/*.mp4")):
        truth = np.loadtxt(film.with_name(f"{film.stem}-truth.csv"), delimiter=",", skiprows=1)
        set_m = 0.002 if film.stem == "tripod" else 0
        score(film.stem, film, (truth[:, 0], truth[:, 1:] / 1000), set_m, [0.35, 0.35, 0.3], [540, 570, 730])


def speed(options):
    for path in options.paths:
        with tempfile.TemporaryDirectory() as folder:
            start = time.process_time()
            run = import_logs(path, marks=path.with_suffix(".toml"), out=Path(folder, "run")).run
            took_s = time.process_time() - start
            filmed = open_filmed(run)
        marks, tracks = filmed.marks, filmed.tracks
        line = f"{path.name}: {len(marks.points)} marks, {len(tracks.stamps_s) / took_s:.0f}"
        line += " frames a CPU second from the file to a stored run"
        if importlib.util.find_spec("pyidi"):
            _pyidi(path, marks, 5)  # compiles its kernel
            start = time.process_time()
            shifts_px = _pyidi(path, marks, None)
            line += f"; pyIDI {len(shifts_px) / (time.process_time() - start):.0f}"
            line += (
                f", at most {np.nanmax(np.abs(shifts_px - tracks.positions_px + tracks.positions_px[0])):.1f} px off"
            )
        print(line, flush=True)


def _pyidi(path, marks, count):
    """Its Lucas-Kanade method with patches like ours, on frames from the same decoder."""
    import pyidi

    frames = np.array([cv2.cvtColor(f.picture, cv2.COLOR_BGR2GRAY) for f in islice(open_film(path).frames(), count)])
    with tempfile.TemporaryDirectory() as folder:
        method = pyidi.LucasKanade(pyidi.VideoReader(frames, root=folder))
        method.set_points(np.array([point[::-1] for _, point in marks.points]).round().astype(int))
        method.configure(roi_size=(15, 91), verbose=0, show_pbar=False)
        return method.get_displacements(autosave=False).swapaxes(0, 1)[..., ::-1]


def memory(options):
    short, long = options.paths[0] / "short.mp4", options.paths[0] / "long.mp4"
    marks = render_film(short, *quake(0, 5), overwrite=True)
    film = open_film(short)
    pictures = (frame.picture for _ in range(10) for frame in film.frames())
    write_film(long, enumerate(pictures), 30, (film.width, film.height), overwrite=True)
    for path in (short, long):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print(f"{path.name}: {pool.apply(_peak_memory, (path, marks))}")


def _peak_memory(path, marks):
    """Linux only."""
    with tempfile.TemporaryDirectory() as folder:
        frames = len(open_filmed(import_logs(path, marks=marks, out=Path(folder, "run")).run).tracks.stamps_s)
    peak = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM"))
    return f"{frames} frames, {int(peak.split()[1]) / 1000:.0f} MB at the peak"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, shared, speed, memory)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--count", type=int)
    parser.add_argument("--ffmpeg")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    parts[arguments.part](arguments)
