"""Phones as a rig's sensors: which is where, and making a run's samples from the logs that they gave.

Every connection comes by here, so the readers of logs are loaded only once there are phones.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from shaketable.analysis.tracing import aligned_acceleration
from shaketable.core.errors import InputError
from shaketable.core.levels import TABLE, Level
from shaketable.core.messages import Message
from shaketable.core.names import MANIFEST_FILE, SAMPLES_FILE, phone_log
from shaketable.core.terms import PHONES, RIG
from shaketable.rig import Rig
from shaketable.rig.roof import ROOF, floors_with_sensors
from shaketable.rig.sensors import MAX_SENSORS
from shaketable.runs import Manifest, Run, open_run
from shaketable.runs.manifest import write_manifest
from shaketable.signals.alignment import on_sensor_clock

Placed = tuple[tuple[str, str], ...]

# What a run takes over from the import of its logs is everything but these.
_ITS_OWN = (
    "created",
    "versions",
    "source",
    "outcome",
    "reason",
    "cause",
    "title",
    "group",
    "timebase",
    "motion",
    "rig",
    "rig_chosen",
)


def placed_phones(phones: Mapping[str, str]) -> Placed:
    """Each phone's level and address, as people type them, made plain. Raises InputError."""
    if not phones:
        return ()
    from shaketable.device.phones.remote import PhoneAddress
    from shaketable.records.tables.headings import level_named

    if not isinstance(phones, Mapping) or len(phones) > MAX_SENSORS:
        raise InputError(f"give up to {MAX_SENSORS} phones, each with its level and its address.", place=PHONES)
    levels = [" ".join(str(level).lower().split()) for level in phones]
    addresses = [str(PhoneAddress.parse(address)) for address in phones.values()]
    if len(set(addresses)) < len(addresses):
        raise InputError("two levels have the same address.", "Each phone shows its own in phyphox.", place=PHONES)
    return tuple(zip((level_named(level) or level for level in levels), addresses, strict=True))


def with_phones(rig: Rig, phones: Placed) -> Rig:
    """The rig with these phones in place of its own sensors, if there are any. Raises InputError."""
    if not phones:
        return rig
    sensors = {"kind": "phones", "columns": [level for level, _ in phones]}
    if not rig.building.described and rig.building.floors < floors_with_sensors(sensors):
        rig = rig.updated({"building": {"storey_count": floors_with_sensors(sensors)}})
    known = rig.building.sensor_levels
    levels = [Level.of_floor(rig.building.floors) if level == ROOF else level for level, _ in phones]
    for i, level in enumerate(levels):
        if level not in known:
            cure = Message(f"Choose from {', '.join(known)} and roof, or describe your building with ", RIG, ".")
            raise InputError(f"{rig.name} has no level {level[:40]!r}.", cure, place=PHONES)
        if level in levels[:i]:
            raise InputError(f"two phones are on {Level(level).label}.", "Give each a level of its own.", place=PHONES)
    return rig.updated(
        {"sensors": dict.fromkeys(rig.as_data()["sensors"]) | sensors, "simulated": {"channels": None, "faults": None}}
    )


def line_up(folder: Path) -> Manifest:
    """Make a run's samples again from its phones' logs, just as `import_logs` would, and give its manifest.

    The logs have what came too late for the live picture, and their shaking matches the clocks better than the
    network did. If they cannot be imported, the live samples stay.
    """
    from shaketable.workflows.importing import import_logs

    run = open_run(folder)
    live = run.manifest
    logs = [folder / phone_log(level) for level in live.levels]
    try:
        with TemporaryDirectory(prefix=".", dir=folder) as scratch:
            imported = import_logs(logs, live.rig, out=scratch, levels=live.levels, notes=live.notes).run
            manifest = _taken_over(imported, run)
            write_manifest(imported.folder, manifest)  # before either is moved: they must not part on a full disk
            for name in (SAMPLES_FILE, MANIFEST_FILE):
                (imported.folder / name).replace(folder / name)
    except (InputError, OSError) as error:
        why = error.problem if isinstance(error, InputError) else f"{error.strerror}."
        kept = "The samples are those of the live picture, since the phones' logs could not be used: " + why
        manifest = live.model_copy(update={"warnings": (*live.warnings, kept)})
        with suppress(OSError, InputError):
            write_manifest(folder, manifest)
    return manifest


def _taken_over(imported: Run, run: Run) -> Manifest:
    from shaketable.bench.sources.phones import BY_THE_NETWORK

    live = run.manifest
    own = [*_ITS_OWN, *(("highpass_hz", "highpass_from") if live.highpass_from == "user" else ())]
    sign = -1.0 if _faces_backwards(imported, run) else 1.0
    changes = {key: getattr(live, key) for key in own} | {
        "channels": tuple(
            channel.model_copy(update={"part": "phone", "scale_m_s2": sign}) for channel in imported.manifest.channels
        ),
        "warnings": (*(each for each in live.warnings if each != BY_THE_NETWORK), *imported.manifest.warnings),
    }
    return imported.manifest.model_copy(update=changes)


def _faces_backwards(imported: Run, run: Run) -> bool:
    """Whether the table's phone reads the motion that was played with the other sign. Nobody is asked to mind that."""
    target_m_s2 = run.motion.get("target_m_s2")
    if target_m_s2 is None or TABLE not in imported.levels:
        return False
    table_m_s2 = aligned_acceleration(imported)[:, 0]
    forwards, backwards = (
        float(on_sensor_clock(target_m_s2, read, imported.rate_hz, run.rig.table.band_hz) @ read)
        for read in (table_m_s2, -table_m_s2)
    )
    return backwards > forwards
