"""The command line of firmware/emulate."""

import argparse
import signal
import sys
from contextlib import nullcontext
from pathlib import Path

from emulator.board import BOOTLOADERS, EmulatedRig
from emulator.build import SHIPPED_HEX, MissingToolError, built
from emulator.terminal import Terminal
from shaketable.core.errors import ShakeTableError
from shaketable.core.files import writing
from shaketable.rig import load_rig


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="firmware/emulate",
        description="Runs the real firmware in simavr behind a pty, on a simulated table. Prints the port first.",
    )
    parser.add_argument("--rig", help="a shipped rig's name or a TOML file (default: classroom-3)")
    parser.add_argument("--bootloader", choices=[*BOOTLOADERS, "none"], help="default: optiboot, if it can be built")
    parser.add_argument("--hex", default=str(SHIPPED_HEX), help='another firmware, or "none" for empty flash')
    parser.add_argument("--trace", type=Path, metavar="FILE.vcd", help="on ending, write what the motor's pins did")
    parser.add_argument("--force", action="store_true", help="overwrite that file")
    parser.add_argument("--patient", action="store_true", help="stop the clock while the host is held up")
    return parser


def _usual_bootloader() -> str:
    try:
        built("optiboot.hex")
    except MissingToolError:
        return "none"
    return "optiboot"


def _emulate(options: argparse.Namespace, trace: Path | None) -> None:
    rig = load_rig(options.rig)
    bootloader = options.bootloader or _usual_bootloader()
    board = EmulatedRig(
        rig,
        firmware=None if options.hex == "none" else Path(options.hex),
        bootloader=None if bootloader == "none" else bootloader,
        trace=trace is not None,
    )
    terminal = Terminal(board)
    if options.patient:
        terminal.patience_s = 0.2
    # A flag, because an exception raised inside a callback from C would be lost.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: terminal.stop.set())
    print(terminal.name, flush=True)
    print(f"Emulating {rig.name} (bootloader: {bootloader}). Ctrl-C ends it.", file=sys.stderr)
    if rig.simulated.softening or rig.simulated.friction_n:
        print("The emulated building is linear: softening and friction_n are left out.", file=sys.stderr)
    terminal.serve()
    if trace is not None:
        with trace.open("w", encoding="utf-8") as file:
            file.writelines(board.trace.vcd())


def main() -> int:
    options = _parser().parse_args()
    try:
        with writing(options.trace, options.force) if options.trace else nullcontext() as file:
            _emulate(options, file)
    except ShakeTableError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
