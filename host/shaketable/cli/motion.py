"""`motion`: a motion checked against a rig, or written for another table."""

from pathlib import Path
from typing import Annotated

import typer

from shaketable.cli.common import ForceOption, JsonOption, RigOption, print_json, say
from shaketable.cli.motion_options import MotionOptions, with_motion

_OUT_HELP = "Write it: .csv (displacement), .at2, .wav or .gcode for another table, or .txt (plain acceleration)."


def register(app: typer.Typer) -> None:
    @app.command("motion")
    @with_motion(fit=True)
    def describe(
        motion: MotionOptions,
        rig: RigOption = None,
        out: Annotated[Path | None, typer.Option("--out", metavar="FILE", help=_OUT_HELP)] = None,
        force: ForceOption = False,
        as_json: JsonOption = False,
    ) -> None:
        """Describe a motion and check it against the rig, or write it for another table."""
        from shaketable.motion import plan_motion, write_motion
        from shaketable.motion.writers import rig_for
        from shaketable.present.motion import motion_data, motion_text, plan_text
        from shaketable.rig import load_rig

        loaded = rig_for(out or "", load_rig(rig))
        made = motion.make()
        plan = plan_motion(made, loaded, fit=motion.fit, time_scale=motion.time_scale)
        written = out and write_motion(made, loaded, out, fit=motion.fit, time_scale=motion.time_scale, overwrite=force)
        if as_json:
            print_json(motion_data(made, loaded, plan) | {"out": out})
            return
        say(motion_text(made) + "\n\n" + plan_text(plan, title=f"On the rig {loaded.name}"))
        if loaded.building.full_scale:
            say("A full-scale building cannot stand on a table, so a run would refuse it.")
        elif not plan.check.ok:
            say("It is past the limits marked with !, so a run would refuse it.\n" + plan.check.cure)
        if written:
            say(f"Wrote {out}: " + written)
