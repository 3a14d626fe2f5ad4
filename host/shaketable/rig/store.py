"""Reading and writing rig files."""

import difflib
import os
from collections.abc import Mapping, MutableMapping
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import tomlkit
from tomlkit.items import AoT

from shaketable.core.errors import InputError, wrong_kind
from shaketable.core.files import bundled
from shaketable.core.text import read_text
from shaketable.core.toml_files import parse_toml, write_toml
from shaketable.rig.building import YIELDING, without_replaced
from shaketable.rig.description import RIG_FORMAT, Rig, merged
from shaketable.rig.problems import refuse_newer, validated
from shaketable.rig.virtual import inherited_virtual

DEFAULT_RIG = "classroom-3"
NO_MODEL = "tower"  # the shipped rig that describes no building
_PER_FLOOR = ("mass_kg", "stiffness_n_per_m", "damping_ratio", "height_m", "joint_ratio", "wall_mass_kg", *YIELDING)


@runtime_checkable
class Fitted(Protocol):
    """A calibration, which stands for the rig that it gives."""

    @property
    def failures(self) -> tuple[str, ...]: ...

    @property
    def calibrated_rig(self) -> Rig: ...


RigLike = Rig | Fitted | str | Path


def shipped_rigs() -> list[str]:
    return sorted(path.stem for path in bundled("rigs").glob("*.toml"))


def find_rig(name: str | Path, beside: Path = Path()) -> Path:
    """The file behind a path, or behind the name of a shipped rig."""
    if str(name) in shipped_rigs():
        return bundled("rigs") / f"{name}.toml"
    path = beside / Path(name).expanduser()
    if path.is_file():
        return path
    if Path(f"{path}.txt").is_file():
        cure = f"There is a {path.name}.txt: Notepad adds that ending. Rename it, or give its full name."
    elif near := difflib.get_close_matches(str(name), shipped_rigs(), 1):
        cure = f'Did you mean "{near[0]}"?'
    else:
        cure = f"Give a TOML file, or one of: {', '.join(shipped_rigs())}."
    raise InputError("there is no such rig.", cure, name)


def load_rig(rig: RigLike | None = None) -> Rig:
    """Read and validate the description of a rig.

    Args:
        rig: A rig file's path, or the name of a shipped rig. A `Rig` is returned as it is, a `Calibration`
            gives its calibrated rig, and None gives ``classroom-3``.

    Returns:
        The rig, with the values of any rig that it extends, and the defaults, filled in.

    Raises:
        InputError: There is no such rig, or the file is not valid. The error gives the line and the key.
    """
    if isinstance(rig, Rig):
        return rig
    if isinstance(rig, Fitted):
        if rig.failures:
            raise InputError("This calibration failed, so it gives no rig.", rig.failures[0])
        return rig.calibrated_rig
    if not isinstance(rig, str | os.PathLike | None):
        raise wrong_kind(rig, "a rig", "Give a shipped rig's name, a rig file, a Rig or a Calibration.")
    path = find_rig(rig or DEFAULT_RIG)
    text = read_text(path)
    data = parse_toml(text, path).unwrap()
    if not data:
        raise InputError("this rig file is empty.", 'Begin it with extends = "classroom-3", or with "tower".', path)
    return validated(Rig, _resolved(data, path), path, text)


def model_only_notes(rig: RigLike | None) -> list[str]:
    """Say which of a file's edits the simulated building does not follow, since it inherits values of its own."""
    if not isinstance(rig, str | os.PathLike):
        return []
    path = find_rig(rig)
    data = parse_toml(read_text(path), path).unwrap()
    edits = data.get("building")
    if "extends" not in data or not isinstance(edits, dict):
        return []
    child = load_rig(path)
    parent = load_rig(find_rig(str(data["extends"]), path.parent))
    if child.building.calibrated:
        return []  # a calibration is meant to change only the model
    return [
        f"{path.name} changes {key} only in the model: the simulated building keeps that of {parent.name}. "
        f"To change what is shaken, set {key} under [simulated] too, or fit a part such as [[building.braces]]."
        for key in _PER_FLOOR
        if key in edits
        and key not in data.get("simulated", ())
        and getattr(child.simulated, key, None) is not None
        and getattr(child.building, key) != getattr(parent.building, key)
    ]


def _resolved(data: dict[str, Any], path: Path, chain: tuple[Path, ...] = ()) -> dict[str, Any]:
    """A file's values laid over those of the rig that it extends."""
    refuse_newer(data, RIG_FORMAT, path)
    data.setdefault("name", path.stem)
    parent = data.pop("extends", None)
    unknown = str(data.get("building")).lower() == "unknown"
    if unknown:
        del data["building"]
    if parent is None:
        return data
    try:
        parent_path = find_rig(str(parent), path.parent)
    except InputError as error:
        raise InputError(f'there is no rig "{parent}".', error.cure, path, "extends") from None
    chain = (*chain, path.resolve())
    if parent_path.resolve() in chain:
        raise InputError("these rigs extend each other in a circle.", "Remove one of the lines.", path, "extends")
    base = _resolved(parse_toml(read_text(parent_path), parent_path).unwrap(), parent_path, chain)
    base.pop("description", None)
    if unknown:
        base = validated(Rig, base, parent_path).undescribed().as_data()
    _drop_what_no_longer_fits(base, data.get("building"))
    return merged(inherited_virtual(base, data), data)


def _drop_what_no_longer_fits(base: dict[str, Any], building: Any) -> None:
    """What a parent says of its own building, as described or as built, may not suit the child's."""
    if not isinstance(building, dict) or not isinstance(inherited := base.setdefault("building", {}), dict):
        return
    base["building"] = without_replaced(inherited, building)
    simulated = base["simulated"] if isinstance(base.get("simulated"), dict) else {}
    if building.keys() & {"soft_storey", "columns", "full_scale"}:
        simulated.pop("stiffness_n_per_m", None)
    masses = building.get("mass_kg")
    before = inherited.get("mass_kg", simulated.get("mass_kg"))
    resized = isinstance(masses, list) and isinstance(before, list) and len(masses) != len(before)
    if "full_scale" in building or resized:
        for key in ("amplitude", "slips"):
            base["building"].pop(key, None)
        for section in (base["building"], simulated):
            for key in _PER_FLOOR:
                if isinstance(section.get(key), list):
                    del section[key]
    if "full_scale" in building and "full_scale" not in inherited:
        base["building"].pop("height_m", None)


def save_rig(
    rig: Rig, path: str | Path, *, like: str | Path | None = None, overwrite: bool = False, keep_name: bool = False
) -> None:
    """Write a rig file. It keeps the comments and layout of the file or shipped rig ``like``.

    The saved rig is called after its file, unless ``keep_name`` is given.
    """
    path = Path(path)
    document = tomlkit.document()
    if like is not None:
        origin = find_rig(like)
        document = parse_toml(read_text(origin), origin)
    brief = rig.model_dump(mode="json", exclude_none=True, exclude_defaults=True)
    _bring_into_line(document, rig.as_data(), brief, keep=("extends",))
    if "name" in document and like is not None and find_rig(like).resolve() != path.resolve():
        del document["name"]
    if keep_name and rig.name != path.stem:
        document["name"] = rig.name
    if not _opens_as(document, path, rig):  # the parent is out of reach from here, or adds what the rig has not
        document.pop("extends", None)
    if not document:
        document["building"] = "unknown"  # every value is a default, and an empty file would not open
    write_toml(document, path, overwrite)


def _opens_as(document: tomlkit.TOMLDocument, path: Path, rig: Rig) -> bool:
    try:
        return validated(Rig, _resolved(document.unwrap(), path) | {"name": rig.name}) == rig
    except InputError:
        return False


def _bring_into_line(
    table: MutableMapping[str, Any], full: Mapping[str, Any], brief: Mapping[str, Any], keep: tuple[str, ...] = ()
) -> None:
    """Touch only the values that differ, and add only those that are not defaults."""
    for key in [key for key in table if key not in full and key not in keep]:
        del table[key]
    for key, value in full.items():
        if isinstance(value, Mapping) and isinstance(table.get(key), MutableMapping):
            _bring_into_line(table[key], value, brief.get(key, {}))
        elif isinstance(table.get(key), AoT) and len(value) == len(table[key]):
            for entry, whole, short in zip(table[key], value, brief.get(key, value), strict=True):
                _bring_into_line(entry, whole, short)
        elif key in table:
            if table[key] != value:
                table[key] = brief.get(key, value)
        elif key in brief and key != "name":
            table[key] = brief[key]
