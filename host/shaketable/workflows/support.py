"""One file that a teacher can send with a question. It holds numbers and the program's own words, and no user's."""

import json
import platform
import re
import sys
import zipfile
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import tomlkit

from shaketable import __version__
from shaketable.core.errors import InputError
from shaketable.core.files import writing
from shaketable.core.log import log_files
from shaketable.core.names import MANIFEST_FILE
from shaketable.core.own_words import own_log, own_words
from shaketable.core.text import decode
from shaketable.device.link.discovery import find_ports
from shaketable.rig import Rig, load_rig
from shaketable.runs.manifest import read_manifest, without_secrets
from shaketable.workflows.connection import RECORDING_INTO

SUGGESTED_NAME = "shaketable-support.zip"
_RUN_FACTS = {
    "format",
    "source",
    "outcome",
    "reason",
    "cause",
    "rate_hz",
    "timebase",
    "highpass_hz",
    "highpass_from",
    "samples",
    "channels",
    "hybrid",
    "noise_seed",
    "warnings",
}
_MOTION_FACTS = {"recipe", "time_scale", "amplitude_scale"}
_RIG_FACTS = {"format", "building", "virtual", "table", "sensors", "aborts", "wiring_check", "simulated"}


def write_support_file(path: Path, rig: Rig | str | None = None, overwrite: bool = False) -> str:
    """Zip the log, the versions, the rig and the facts of the last run. Nothing is sent anywhere.

    A rig or a run that does not open may be the very trouble, so the file is written whatever they hold.

    Args:
        path: The file to write.
        rig: The rig in use. By default that of the last run.
        overwrite: Replace the file if it exists.

    Returns:
        What was written, in words.
    """
    if path.suffix.lower() != ".zip":
        raise InputError("a support file is a ZIP archive.", "End its name with .zip.", path)
    logs = []
    for file in log_files():
        with suppress(OSError):  # another shaketable may rotate it away
            logs.append(decode(file.read_bytes()))
    last_run = _last_run(logs)
    members = {"versions.txt": _versions(), **_rig_members(rig, last_run)}
    members |= {f"logs/{number:02}.log": own_log(log) for number, log in enumerate(logs, 1)}
    holds = "the versions, the rig and the log"
    if last_run is not None:
        members |= _run_members(last_run)
        holds = "the versions, the rig, the log and the last run's settings"
    with writing(path, overwrite) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content.encode(errors="replace"))
    return f"Saved {path}, with {holds}. It holds no names, notes or folders. Send it with your question."


def _last_run(logs: list[str]) -> Path | None:
    """The folder of the newest run in the log that is still there."""
    for log in reversed(logs):
        for line in reversed(log.splitlines()):
            folder = line.partition(RECORDING_INTO)[2]
            if folder and Path(folder, MANIFEST_FILE).is_file():
                return Path(folder)
    return None


def _rig_members(rig: Rig | str | None, last_run: Path | None) -> dict[str, str]:
    try:
        in_use = read_manifest(last_run).rig if rig is None and last_run is not None else load_rig(rig)
    except InputError as error:
        return {"rig-problem.txt": _problem(error)}
    return {"rig.toml": tomlkit.dumps(_rig_facts(in_use))}


def _run_members(folder: Path) -> dict[str, str]:
    try:
        manifest = read_manifest(folder)
    except InputError as error:
        return {"last-run/problem.txt": _problem(error)}
    facts = _in_own_words(manifest.model_dump(mode="json", include=_RUN_FACTS, exclude_none=True))
    if manifest.motion is not None:
        facts["motion"] = _in_own_words(manifest.motion.model_dump(mode="json", include=_MOTION_FACTS))
    facts |= {"created": manifest.created, "versions": manifest.versions, "rig": _rig_facts(manifest.rig)}
    return {f"last-run/{MANIFEST_FILE}": json.dumps(facts, indent=2)}


def _rig_facts(rig: Rig) -> dict[str, Any]:
    return {key: _in_own_words(value) for key, value in without_secrets(rig).as_data().items() if key in _RIG_FACTS}


def _in_own_words(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _in_own_words(value) for key, value in data.items()}
    if isinstance(data, list):
        return list(map(_in_own_words, data))
    return own_words(data) if isinstance(data, str) else data


def _problem(error: InputError) -> str:
    """Where and why a file does not open. The file itself stays out, as nobody can tell what it holds."""
    return "\n".join([*re.findall(r"^line \d+", error.place), own_words(error.problem)])


def _versions() -> str:
    system = [f"shaketable {__version__}", f"Python {sys.version}", platform.platform()]
    # A wireless port is named and described after its owner's phone or headphones.
    ports = [f"{own_words(port.name)}: {port.board} {port.usb_id}" for port in find_ports()]
    packages = sorted({f"{each.name} {each.version}" for each in distributions()}, key=str.lower)
    return "\n".join([*system, "", "Ports:", *ports, "", "Packages:", *packages, ""])
