"""Writing a motion for other tables. The file's extension picks the format."""

from collections.abc import Callable
from pathlib import Path

from shaketable.core.errors import InputError
from shaketable.core.files import check_target, writing
from shaketable.core.messages import Message
from shaketable.core.terms import RIG
from shaketable.motion.base import Motion
from shaketable.motion.conditioning import TICK_S
from shaketable.motion.make import make_motion
from shaketable.motion.plan import Plan, plan_motion
from shaketable.motion.writers.gcode import with_printer_limits, write_gcode
from shaketable.motion.writers.text import write_at2, write_csv, write_plain
from shaketable.motion.writers.wav import write_wav
from shaketable.rig import Rig, RigLike, load_rig

_PLAIN = ".txt"
_WRITERS: dict[str, Callable[[Path, Plan, Rig], str]] = {
    ".csv": write_csv,
    ".at2": write_at2,
    ".wav": write_wav,
    ".gcode": write_gcode,
    ".gco": write_gcode,  # for SD cards with short names
}


def rig_for(path: str | Path, rig: Rig) -> Rig:
    """The rig whose limits a file of this kind keeps to."""
    return with_printer_limits(rig) if _WRITERS.get(Path(path).suffix.lower()) is write_gcode else rig


def write_motion(
    motion: Motion | str | Path,
    rig: RigLike,
    path: str | Path,
    *,
    fit: bool = False,
    time_scale: float = 1.0,
    overwrite: bool = False,
) -> str:
    """Write a motion to a file, for another table or another program.

    Args:
        motion: A `Motion`, a kind such as "quake", or a record's file.
        rig: The rig whose table is to play it: a `Rig`, a rig file or a shipped rig's name.
        path: Its ending picks the format. .csv (displacement), .at2, .wav and .gcode drive a table, so they
            hold the conditioned motion. .txt is the plain acceleration, conditioned only with ``fit``.
        fit: Bring the motion within the rig's limits: band first, then time, then amplitude.
        time_scale: Multiplies the motion's length and keeps its accelerations.
        overwrite: Replace a file that exists.

    Returns:
        What the user needs to know about the file, in a sentence or two.

    Raises:
        InputError: The ending is not known, the file exists, or the motion is past the rig's limits.
    """
    suffix = Path(path).suffix.lower()
    if suffix != _PLAIN and suffix not in _WRITERS:
        cure = "End it in .csv (displacement), .at2, .wav, .gcode or .txt (plain acceleration)."
        raise InputError("this name does not say which format to write.", cure, path)
    check_target(path, overwrite)
    rig = rig_for(path, load_rig(rig))
    motion = motion if isinstance(motion, Motion) else make_motion(motion)
    if suffix == _PLAIN and not fit:
        with writing(path, overwrite) as scratch:
            return write_plain(scratch, motion.scaled(time_scale))
    plan = plan_motion(motion, rig, fit=fit, time_scale=time_scale)
    if not plan.check.ok:
        whose = f"\nThe limits are those of the rig {rig.name}: "
        cure = Message(plan.check.cure, whose, RIG, " names another, and a .txt file has none.")
        raise InputError(plan.check.problem, cure)
    with writing(path, overwrite) as scratch:
        if suffix == _PLAIN:
            return write_plain(scratch, Motion(plan.target_m_s2, TICK_S, motion.name))
        return _WRITERS[suffix](scratch, plan, rig)
