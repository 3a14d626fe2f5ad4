"""How well the doctor mends simulated rigs that are miswired at random. Usage: doctor.py [rigs of each kind]"""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from shaketable.rig import load_rig
from shaketable.sim.port import SimulatedPort
from support.emulator import LockstepPort, emulated
from support.miswired import DAMPED, EVERY_KIND, ISOLATED, examined, gain_errors, scrambled, true_wiring, wiring


def main(count):
    classroom = load_rig()
    rigs = {name: load_rig(name) for name in ("classroom-3", "cambridge", "iisc", "vshaker", "soft-belt")}
    rigs |= {"damped": classroom.updated(DAMPED), "isolated": classroom.updated(ISOLATED)}
    rigs["no switches"] = classroom.updated({"table": {"switches": False}})
    print("rig          wiring  steps/mm  gain error, %: rms  worst  claimed   within claim   seconds")
    for name, rig in rigs.items():
        wired = stepped = 0
        errors, claims, seconds = [], [], []
        for seed in range(count):
            truth = (80, 40, 100, 160)[seed % 4]
            wrong = scrambled(rig, seed, steps_per_mm=truth)
            port = SimulatedPort(wrong)
            doctor = examined(wrong, port)
            seconds.append(port.now())
            stepped += doctor.rig.table.steps_per_mm == truth
            if wiring(doctor.rig.channels) == true_wiring(wrong):
                wired += 1
                errors.append(gain_errors(wrong, doctor.rig))
                claims.append([doctor.gain_uncertainty])
        errors, claims = 100 * np.abs(errors or [[np.nan]]), 100 * np.array(claims or [[np.nan]], float)
        print(
            f"{name:<12} {wired:>3}/{count:<3} {stepped:>4}/{count:<3} {np.sqrt(np.mean(errors**2)):>19.2f} "
            f"{errors.max():>6.2f} {claims.mean():>8.2f} {np.mean(errors <= claims):>14.0%} {np.mean(seconds):>9.0f}"
        )


def on_the_firmware():
    rig = load_rig().updated(EVERY_KIND)
    doctor = examined(rig, LockstepPort(emulated(rig), bauds=(115200,), read_s=0.02))
    errors = 100 * gain_errors(rig, doctor.rig)
    left = ", ".join(f"{own.part} {error:+.2f}" for own, error in zip(doctor.rig.channels, errors, strict=True))
    print(f"emulated, every kind of sensor: wiring {wiring(doctor.rig.channels) == true_wiring(rig)}; gains, %: {left}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
    on_the_firmware()
