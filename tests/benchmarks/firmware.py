"""Flash, RAM, stack, CPU and pin timing of the shipped hex in the emulator. Only its speed is in wall time.

Given a record's file, it also plays that with each kind of sensor, and scores the as-built model.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from shaketable.analysis.comparison import compare
from shaketable.motion import make_motion, plan_motion
from shaketable.rig import load_rig
from shaketable.workflows.connection import Connection
from support.emulator import LockstepPort, built, emulated
from support.firmware import DM542_S, six_sensors_at
from support.rigs import as_built

RAM_BYTES, FLASH_BYTES = 2048, 30720  # below the larger bootloader


def score(record, part, seed):
    rig = load_rig()
    analog = [{"pin": pin} for pin in (1, 2, 6, 7)]
    places = (
        analog if part == "analog" else [{"mux_channel": c.mux_channel, "range_g": c.range_g} for c in rig.channels]
    )
    channels = [{"level": c.level, "part": part, **place} for c, place in zip(rig.channels, places, strict=True)]
    rig = as_built(rig).updated({"sensors": {"channels": channels}, "simulated": {"seed": seed}})
    plan = plan_motion(make_motion(record), rig, fit=True)
    with tempfile.TemporaryDirectory() as folder, Connection(rig, LockstepPort(emulated(rig))) as connection:
        run = connection.shake(plan, Path(folder) / "run")
        scores = ", ".join(f"{storey.nrmse:.3f}" for storey in compare(run).storeys)
    print(f"{part}, seed {seed}: {run.outcome}, {run.samples_lost} lost, nrmse {scores}", flush=True)


def main():
    sizes = subprocess.check_output(["avr-size", built("shaketable-uno.elf")], encoding="utf-8")
    text, data, bss = map(int, sizes.splitlines()[1].split()[:3])
    print(f"flash {text + data} of {FLASH_BYTES} B; variables {data + bss} of {RAM_BYTES} B")
    for speed, chatter in (20, False), (160, False), (200, False), (200, True):
        began = time.process_time()
        table, _, busiest, busy = six_sensors_at(speed, chatter)
        board, took_s = table.world, time.process_time() - began
        free = board.chip.untouched_ram
        print(f"\nsix sensors of three axes, {200 * speed} steps/s{', byte window kept full' * chatter}")
        print(f"  CPU {busy:.0%}, busiest tick {busiest:.0%}; overruns {board.world.overruns}")
        print(f"  stack {RAM_BYTES - data - bss - free} B, RAM never touched {free} B")
        for name, least in board.trace.shortest_s().items():
            print(f"  shortest {name} {least * 1e6:.1f} us (DM542: {DM542_S[name] * 1e6:g})")
        print(f"  the emulator ran at {board.now_s / took_s:.1f} times real time")
    for record in sys.argv[1:]:
        for part in ("mpu6050", "adxl345", "analog"):
            for seed in range(5):
                score(record, part, seed)


if __name__ == "__main__":
    main()
