"""Sets shaketable up in .venv beside this file, if need be, and runs it.

python3 launch.py              the window, or with no display a run in the terminal
python3 launch.py run --help   any command of shaketable
python3 launch.py --test       the tests, but for the slow ones; or pytest with the further arguments
python3 launch.py --lint       ruff, mypy and import-linter
python3 launch.py --installer  builds the Windows installer, on Debian
python3 launch.py --setup      only the set-up
"""

import hashlib
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
TOOLS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(TOOLS / ("python.exe" if os.name == "nt" else "python"))
BUILDS_ANYWHERE = ("cobs",)  # it installs as plain Python where there is no compiler
MATCHED_PAIRS = ({"PySide6_Essentials", "shiboken6"}, {"pydantic", "pydantic_core"})  # one names the other's version


def succeeds(*command: str, quiet: bool = False) -> bool:
    """Set-up talks on standard error only, which leaves standard output to --json."""
    output = subprocess.DEVNULL if quiet else sys.stderr
    try:
        return subprocess.call(command, stdout=output, stderr=output, cwd=ROOT) == 0
    except OSError:
        return False


def pip_command() -> list[str]:
    """Makes the environment if need be, and gives the command that installs into it."""
    # Debian's Python has no ensurepip; its own pip can still fill an environment that has none.
    if not (
        succeeds(PYTHON, "-c", "", quiet=True)
        or succeeds(sys.executable, "-m", "venv", "--clear", str(VENV), quiet=True)
        or succeeds(sys.executable, "-m", "venv", "--clear", "--without-pip", str(VENV))
    ):
        sys.exit(f"Cannot create {VENV}. Move this folder to a place that you may write to.")
    own_pip = succeeds(PYTHON, "-m", "pip", "--version", quiet=True)
    pip = [PYTHON, "-m", "pip"] if own_pip else [sys.executable, "-m", "pip", "--python", PYTHON]
    return [*pip, "install", "--quiet", "--disable-pip-version-check"]


def install(pip: list[str], wanted: list[str], pins: dict[str, str]) -> bool:
    """Install with the tested versions, but for those that have no wheel here. Nothing of ``pins`` is compiled."""
    wheels_only = [*pip, "--only-binary", ",".join(name for name in pins if name not in BUILDS_ANYWHERE)]

    def attempt(loosened: set[str]) -> bool:
        kept = VENV / "pins.txt"
        kept.write_text("".join(f"{name}=={pins[name]}\n" for name in pins if name not in loosened), encoding="utf-8")
        return succeeds(*wheels_only, *wanted, "-c", str(kept))

    def available(requirement: str) -> bool:
        return succeeds(*wheels_only, "--dry-run", "--ignore-installed", "--no-deps", requirement, quiet=True)

    if attempt(set()):
        return True
    if os.environ.get("CI") or not available("pip"):  # with no internet, every pin would seem to be at fault
        return False
    print("Looking for the tested versions that this system cannot have.", file=sys.stderr, flush=True)
    loosened = {name for name in pins if not available(f"{name}=={pins[name]}")}
    for pair in MATCHED_PAIRS:
        if loosened & pair:
            loosened |= pair
    print(f"Taking other versions of: {', '.join(sorted(loosened)) or 'none'}.", file=sys.stderr, flush=True)
    return bool(loosened) and attempt(loosened)


def set_up(extra: str) -> None:
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    wanted = hashlib.sha256(recipe + os.fsencode(ROOT)).hexdigest()
    stamp = VENV / f"ready-{extra or 'run'}"
    if stamp.exists() and stamp.read_text(encoding="utf-8") == wanted and succeeds(PYTHON, "-c", "", quiet=True):
        return
    print("Setting up. This needs the internet, takes a few minutes, and happens once.", file=sys.stderr, flush=True)
    pins = dict(re.findall(r"^([\w.-]+)==(\S+)", (ROOT / "constraints.txt").read_text(encoding="utf-8"), re.M))
    if not install(pip_command(), ["-e", f".[{extra}]" if extra else "."], pins):
        sys.exit(
            "The set-up failed; pip says why above. Check the internet connection, and run this again.\n"
            "If a package has no version for this Python, use Python 3.13."
        )
    succeeds(PYTHON, "-m", "compileall", "-q", "host", "models", quiet=True)  # pip does this only for what it copies
    succeeds(PYTHON, "-m", "shearframe.precompile", quiet=True)
    stamp.write_text(wanted, encoding="utf-8")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file is what an older Python meets first)
        sys.exit("shaketable needs Python 3.11 or later: see python.org/downloads.")
    mode = arguments[0] if arguments else ""
    set_up({"--test": "test", "--lint": "lint"}.get(mode, ""))
    if mode == "--setup":
        return 0
    if mode == "--lint":
        checks = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]
        return sum(not succeeds(str(TOOLS / tool), *options) for tool, *options in checks)
    if mode == "--test":
        # Several tests wait on a real-time rig, so they go first, and more workers than cores pay.
        # A real board can serve only one.
        workers = "0" if any(argument.startswith("--port") for argument in arguments) else "4"
        os.chdir(ROOT)
        command = [
            PYTHON,
            "-m",
            "pytest",
            "-n",
            workers,
            "--dist",
            "loadfile",
            "--no-loadscope-reorder",
            *(arguments[1:] or ["-m", "not slow"]),
        ]
    elif mode == "--installer":
        command = [PYTHON, str(ROOT / "installer" / "build.py"), *arguments[1:]]
    else:
        command = [PYTHON, "-P", "-m", "shaketable", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for shaketable, which has a table to stop
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
