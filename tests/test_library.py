"""The library as a script uses it."""

import dataclasses
import inspect
import re
from functools import cached_property
from pathlib import Path

import numpy as np
import pytest
from pydantic import BaseModel

import shaketable
import shearframe
from shaketable.workflows.changes import Changes
from shaketable.workflows.tune import TuneResult

PUBLIC = {
    f"{package.__name__}.{name}": getattr(package, name)
    for package in (shaketable, shearframe)
    for name in package.__all__
}
PUBLIC |= {f"shearframe.identify.{name}": getattr(shearframe.identify, name) for name in shearframe.identify.__all__}


def own_docstring(thing):
    """Not the one that a dataclass makes up from its signature, and not an inherited one."""
    text = thing.__doc__ or ""
    return "" if inspect.isclass(thing) and text.startswith(f"{thing.__name__}(") else text


def parameters(thing):
    if isinstance(thing, property | cached_property):
        return []
    if inspect.isfunction(thing):
        names = inspect.signature(thing).parameters
    elif issubclass(thing, BaseModel):
        names = thing.model_fields
    elif dataclasses.is_dataclass(thing):
        names = [field.name for field in dataclasses.fields(thing)]
    elif "__init__" in vars(thing):
        names = inspect.signature(thing.__init__).parameters
    else:
        names = []
    return [name for name in names if name not in ("self", "cls") and not name.startswith("_")]


def gaps(name, thing):
    text = own_docstring(thing)
    if not text:
        yield f"{name} has no docstring"
    else:
        yield from (f"{name} does not name {each}" for each in parameters(thing) if not re.search(rf"\b{each}\b", text))
    if inspect.isclass(thing):
        for member, value in vars(thing).items():
            value = getattr(value, "__func__", value)
            documented = inspect.isfunction(value) or isinstance(value, property | cached_property)
            if documented and not member.startswith(("_", "model_")):
                yield from gaps(f"{name}.{member}", value)


def result_types():
    """The classes of ours that the public functions return."""
    for name, thing in PUBLIC.items():
        returned = inspect.signature(thing).return_annotation if inspect.isfunction(thing) else None
        if inspect.isclass(returned) and returned.__module__.startswith(("shaketable", "shearframe")):
            yield f"{name}()", returned


def test_every_public_name_says_what_it_is_and_names_its_parameters():
    things = {thing: name for name, thing in (*result_types(), *PUBLIC.items()) if callable(thing)}
    assert {Changes, TuneResult, shaketable.Connection} <= things.keys()
    assert [gap for thing, name in things.items() for gap in gaps(name, thing)] == []


def test_ones_own_array_is_what_the_table_plays():
    time_s = np.arange(300) * 0.01
    accel_g = 0.1 * np.sin(2 * np.pi * 5 * time_s) * np.hanning(len(time_s))
    motion = shaketable.make_motion(accel_g, dt_s=0.01, unit="g")
    result = shaketable.shake(motion, fast=True, title="Mine", notes="A windowed sine")
    assert isinstance(motion, shaketable.Motion) and isinstance(result, shaketable.Comparison)
    assert np.abs(result.run.motion["target_m_s2"]).max() == pytest.approx(0.981, rel=0.03)
    assert result.table_nrmse < 0.1
    stored = shaketable.open_run(result.run.folder).manifest
    assert (stored.title, stored.notes) == ("Mine", "A windowed sine")


def test_one_connection_serves_every_workflow_and_homes_once():
    stages = []

    def note(stage, fraction):
        if stages[-1:] != [stage]:
            stages.append(stage)

    rig = shaketable.load_rig().updated({"simulated": {"seed": 5}})
    motion = shaketable.make_motion("pulse", duration_s=1)
    with shaketable.Connection(rig, fast=True) as table:
        table.runs_folder = Path("mine")
        first = shaketable.shake(motion, table, progress=note)
        again = shaketable.repeat(first.run, table, title="Again", progress=note)
        plucked = shaketable.pluck(rig=table, seconds=6, progress=note)
        run = table.shake(motion, progress=note)
        assert stages.count("Homing") == 1
        heard = shaketable.listen(1, table, title="Quiet", notes="Nobody pushed")
        tuned = shaketable.tune(shaketable.make_motion(duration_s=4), table, shakes=3)
        with pytest.raises(shaketable.InputError, match="fast=True: the connection is open already"):
            shaketable.calibrate(rig=table, fast=True)
    np.testing.assert_array_equal(again.run.raw, first.run.raw)
    assert (again.run.name, heard.run.name, heard.run.manifest.notes) == ("Again", "Quiet", "Nobody pushed")
    assert isinstance(run, shaketable.Run) and run.outcome == tuned.outcome == "completed"
    assert plucked.run_dir.parent == Path("mine") and len(list(Path("mine").iterdir())) == 5 + len(tuned.comparisons)


def test_faults_and_the_sensors_seed_are_as_in_the_command(cli):
    told = cli("run", "pulse", "--duration", 1, "--seed", 4, "--fault", "limit-switch@1.2", "--fast", "--json")
    motion = shaketable.make_motion("pulse", duration_s=1)
    run = shaketable.shake(motion, seed=4, faults=["limit-switch@1.2"], fast=True).run
    assert run.outcome == "fault"
    np.testing.assert_array_equal(run.raw, shaketable.open_run(told.json["run_dir"]).raw)
