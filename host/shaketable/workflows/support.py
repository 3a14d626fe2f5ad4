"""One file that a teacher can send with a question."""

import platform
import sys
import tempfile
import zipfile
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path

from shaketable import __version__
from shaketable.core.errors import InputError
from shaketable.core.files import writing
from shaketable.core.log import log_files
from shaketable.core.names import MANIFEST_FILE
from shaketable.core.text import decode
from shaketable.device.link.discovery import find_ports
from shaketable.rig import Rig, load_rig, save_rig
from shaketable.runs.manifest import read_manifest, without_secrets
from shaketable.workflows.connection import RECORDING_INTO

SUGGESTED_NAME = "shaketable-support.zip"


def write_support_file(path: Path, rig: Rig | str | None = None, overwrite: bool = False) -> str:
    """Zip the log, the versions, the rig and the last run's manifest. Nothing is sent anywhere.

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
    logs = {}
    for file in log_files():
        with suppress(OSError):  # another shaketable may rotate it away
            logs[f"logs/{file.name}"] = file.read_bytes()
    last_run = _last_run(list(logs.values()))
    members = {"versions.txt": _versions().encode(errors="replace"), **_rig_members(rig, last_run), **logs}
    holds = "the versions, the rig and the log"
    if last_run is not None:
        members[f"last-run/{MANIFEST_FILE}"] = (last_run / MANIFEST_FILE).read_bytes()
        holds = "the versions, the rig, the log and the last run's description"
    with writing(path, overwrite) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return f"Saved {path}, with {holds}. The log names your folders. Send it with your question."


def _last_run(logs: list[bytes]) -> Path | None:
    """The folder of the newest run in the log that is still there."""
    for log in reversed(logs):
        for line in reversed(decode(log).splitlines()):
            folder = line.partition(RECORDING_INTO)[2]
            if folder and Path(folder, MANIFEST_FILE).is_file():
                return Path(folder)
    return None


def _rig_members(rig: Rig | str | None, last_run: Path | None) -> dict[str, bytes]:
    try:
        in_use = read_manifest(last_run).rig if rig is None and last_run is not None else load_rig(rig)
    except InputError as error:
        members = {"rig-problem.txt": str(error).encode(errors="replace")}
        if isinstance(rig, str) and Path(rig).is_file():
            members["rig.toml"] = Path(rig).read_bytes()
        return members
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "rig.toml")
        save_rig(without_secrets(in_use), file)
        return {file.name: file.read_bytes()}


def _versions() -> str:
    system = [f"shaketable {__version__}", f"Python {sys.version}", platform.platform()]
    ports = [f"{port.name}: {port.description} {port.usb_id}" for port in find_ports()]
    packages = sorted({f"{each.name} {each.version}" for each in distributions()}, key=str.lower)
    return "\n".join([*system, "", "Ports:", *ports, "", "Packages:", *packages, ""])
