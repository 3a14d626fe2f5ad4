"""The MOTION argument and its options, for every command that takes one."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any

import typer

from shaketable.cli.common import Command, with_parameters

if TYPE_CHECKING:
    from shaketable.motion import Motion, Plan
    from shaketable.rig import Rig


CODE_HELP = "ec8,type=1,ground=C,ag=0.25 or asce7,sds=1,sd1=0.6,tl=8 or a file of periods and g."
_SOURCE_HELP = "A record's file, or quake, sine, sweep, stepped, pulse or noise."
# The keyword of make_motion, its type, flag, placeholder and help
_OPTIONS: tuple[tuple[str, Any, str, str, str], ...] = (
    ("seed", int, "--seed", "N", "Picks the random quake or noise. The same seed gives the same motion."),
    ("pga_g", float, "--pga", "G", "Peak acceleration, in g."),
    ("duration_s", float, "--duration", "S", "Length in seconds; of a record, how much to use."),
    ("frequency_hz", float, "--frequency", "HZ", "Of a sine or a pulse."),
    ("magnitude", float, "--magnitude", "M", "Sets a quake's peak and length by an illustrative rule."),
    ("soil_period_s", float, "--soil-period", "S", "Of a quake: 0.1 for rock, 1 for soft soil."),
    ("low_hz", float, "--low", "HZ", "Lowest frequency of a sweep, stepped sine or noise."),
    ("high_hz", float, "--high", "HZ", "Their highest frequency."),
    ("spacing", str, "--spacing", "linear|log", "How the frequency of a sweep or stepped sine rises."),
    ("tones", int, "--tones", "N", "How many frequencies a stepped sine plays."),
    ("start_s", float, "--start", "S", "Skips the first seconds of a record."),
    ("channel", int, "--channel", "N", "A file's channel, from 1, not counting a time column."),
    ("columns", str, "--columns", "LIST", 'What each column of a file is: time_s,skip,table or "table=Acc 1F".'),
    ("dt_s", float, "--dt", "S", "Time step of a file that does not give it."),
    ("unit", str, "--unit", "UNIT", "g, m/s2, cm/s2 or mm/s2, for a file that does not say."),
    ("match", str, "--match", "CODE", f"Changes the motion to follow a design spectrum: {CODE_HELP}"),
)
_FIT_HELP = "Brings the motion within the rig's limits: band first, then time, then amplitude."
_TIME_SCALE_HELP = "Multiplies the motion's length and keeps its accelerations: 0.5 is twice as fast."


@dataclass(frozen=True)
class MotionOptions:
    """What the user typed. ``seed`` is also for the simulated sensors of a command that shakes."""

    source: str = "quake"
    options: dict[str, Any] = field(default_factory=dict)
    seed: int | None = None
    fit: bool = False
    time_scale: float = 1.0
    shakes: bool = False

    def make(self) -> "Motion":
        """The motion as made or read, before --fit and --time-scale."""
        from shaketable.motion import kind_of, make_motion
        from shaketable.motion.kinds import SEED

        seed = None if self.seed is None else SEED.checked(self.seed)
        if self.shakes and not kind_of(self.source).takes("seed"):
            seed = None
        return make_motion(self.source, seed=seed, **self.options)

    def plan(self, rig: "Rig") -> "Plan":
        from shaketable.motion import plan_motion

        return plan_motion(self.make(), rig, fit=self.fit, time_scale=self.time_scale)


def with_motion(*, fit: bool = False, time_scale: bool = False, shakes: bool = False) -> Callable[[Command], Command]:
    """Turn a command's parameter ``motion: MotionOptions`` into MOTION and its options.

    ``fit`` and ``time_scale`` add those flags. ``shakes`` adds both, and lets --seed go with any motion.
    """
    source = Annotated[str, typer.Argument(metavar="MOTION", help=_SOURCE_HELP)]
    added = [_parameter("source", source, "quake")]
    added += [_flag(name, kind | None, flag, metavar, text, None) for name, kind, flag, metavar, text in _OPTIONS]
    if fit or shakes:
        added.append(_flag("fit", bool, "--fit", None, _FIT_HELP, False))
    if fit or shakes or time_scale:
        added.append(_flag("time_scale", float, "--time-scale", "X", _TIME_SCALE_HELP, 1.0))

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**values: Any) -> Any:
            given = {name: values.pop(f"motion_{name}") for name, *_ in _OPTIONS}
            options = MotionOptions(
                source=values.pop("motion_source"),
                seed=given.pop("seed"),
                options={name: value for name, value in given.items() if value is not None},
                fit=values.pop("motion_fit", False),
                time_scale=values.pop("motion_time_scale", 1.0),
                shakes=shakes,
            )
            return command(motion=options, **values)

        own = inspect.signature(command, eval_str=True).parameters.values()
        parameters = [added[0], *(p.replace(kind=p.KEYWORD_ONLY) for p in own if p.name != "motion"), *added[1:]]
        return with_parameters(wrapper, parameters)

    return decorate


def _parameter(name: str, annotation: Any, default: Any) -> inspect.Parameter:
    return inspect.Parameter(f"motion_{name}", inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _flag(name: str, kind: Any, flag: str, metavar: str | None, text: str, default: Any) -> inspect.Parameter:
    option = typer.Option(flag, metavar=metavar, help=text, show_default=False, rich_help_panel="Motion")
    return _parameter(name, Annotated[kind, option], default)
