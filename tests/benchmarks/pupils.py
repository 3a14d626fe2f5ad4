"""Forty pupils on loopback watch and vote while the real window runs a simulated table. Exits with 1 on a miss.

    PYTHONPATH=tests xvfb-run -a -s "-screen 0 1600x900x24" python tests/benchmarks/pupils.py

The same quake is watched first with nobody invited, which shows what the class costs. The pupils are a process of
their own on the same cores. Each reads its whole stream, and goes on voting twice a second after the lock, which no
browser does. Then seven groups send their phones' files at once.
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.classroom import LOOPBACK, Pupil, phone_logs

PUPILS = 40
GROUPS = 7


def take_part(address, number):
    """One pupil's shake: the blocks of samples that came while it was live, and the answers to its votes."""
    pupil = Pupil(address).join(f"Pupil {number}")
    blocks, votes, live = [], [], False
    revealed = threading.Event()

    def vote(poll):
        while not revealed.wait(0.5):
            votes.append(pupil.post("predict", number=poll, prediction=str(number)).status)

    voter = None
    for kind, data in pupil.events():
        if kind == "scene":
            live = bool(data and data["live"])
        elif kind == "samples" and live:
            blocks.append((data["start"], len(data["roof"][0]), time.time()))
        elif kind == "view" and data["poll"] and "answer" in data["poll"]:
            revealed.set()
            return {"blocks": blocks, "votes": votes, "mine": data["poll"]["mine"]}
        elif kind == "view" and data["poll"] and voter is None:
            voter = threading.Thread(target=vote, args=(data["poll"]["number"],))
            voter.start()


def measure(address, number, logs):
    pupil = Pupil(address).join(f"Group {number}")
    start_s = time.monotonic()
    assert pupil.measure(f"Group {number}", **logs)["measured"]
    return time.monotonic() - start_s


def the_class(address):
    with ThreadPoolExecutor(PUPILS) as together:
        print(json.dumps(list(together.map(lambda number: take_part(address, number), range(PUPILS)))), flush=True)
        logs = phone_logs()
        sys.stdin.readline()
        print(json.dumps(list(together.map(lambda number: measure(address, number, logs), range(GROUPS)))))


def main():
    import numpy as np
    import psutil
    import window as bench
    from window import report, run_until

    from shaketable.classroom.questions import SWAY

    def next_line(child):
        with ThreadPoolExecutor(1) as reader:
            line = reader.submit(child.stdout.readline)
            run_until(line.done)
        return json.loads(line.result())

    bench.application()
    with tempfile.TemporaryDirectory() as folder, bench.responsive():
        rig = Path(folder, "five.toml")
        rig.write_text(bench.RIG)
        settings = bench.Settings(Path(folder, "window.ini"))
        settings.set("runs_folder", folder)
        settings.set("class_host", LOOPBACK)
        window = bench.Watched(settings, str(rig))
        try:
            window.chosen.set_options(duration_s=bench.QUAKE_S)
            window.setGeometry(0, 0, 1600, 900)
            window.prepare_views()
            window.show()
            print("With nobody invited")
            bench.watch_a_run(window)

            print(f"With {PUPILS} pupils")
            start_s = time.monotonic()
            with window.pauses("as the class is invited", bench.RESTING_PAUSE_MS):
                window.pupils.button.click()
                run_until(lambda: window.pupils.panel)
            report("ms from the press to the QR code", 1000 * (time.monotonic() - start_s))
            invitation = window.pupils.invitation
            server = psutil.Process(invitation._process.pid)
            command = [sys.executable, __file__, invitation.address]
            # In a session of their own, or Linux would give their threads the window's share of the cores.
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            with subprocess.Popen(command, start_new_session=True, **pipes) as child:
                run_until(lambda: len(invitation.overview.pupils) == PUPILS)
                invitation.ask(SWAY)
                run_until(lambda: invitation.overview.poll and len(invitation.overview.poll.predictions) == PUPILS)
                start_s, cpu_s = time.monotonic(), sum(server.cpu_times()[:2])
                bench.watch_a_run(window)  # which asserts that the run completed: a starved queue is a fault
                cpu_s = sum(server.cpu_times()[:2]) - cpu_s
                report("% of a core for the server", 100 * cpu_s / (time.monotonic() - start_s))
                report("samples lost from the run", window.session.traces.samples_lost, 0)
                seen = next_line(child)
                blocks = [np.array(pupil["blocks"]) for pupil in seen]
                skipped = sum(np.clip(each[1:, 0] - each[:-1, 0] - each[:-1, 1], 0, None).sum() for each in blocks)
                report("samples missing from the pupils' streams", skipped, 0)
                report("seconds of the run that a pupil saw, least", min(each[:, 1].sum() for each in blocks) / 100)
                gaps_ms = 1000 * np.concatenate([np.diff(each[:, 2]) for each in blocks])
                report("ms between a pupil's blocks, 99 %", np.percentile(gaps_ms, 99), 300)
                report("votes that were not kept", sum(pupil["mine"] != i for i, pupil in enumerate(seen)), 0)
                report("late votes refused", sum(pupil["votes"].count(409) for pupil in seen), PUPILS, at_least=True)

                print(f"{GROUPS} groups' logs at once")
                child.stdin.close()
                with window.pauses("as they are measured", bench.RESTING_PAUSE_MS):
                    waits_s = next_line(child)
                report("s until the first has its result", min(waits_s))
                report("s until the last has", max(waits_s))
        finally:
            window.close()
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(the_class(sys.argv[1]) if sys.argv[1:] else main())
