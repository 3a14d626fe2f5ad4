"""What is stored survives a second run, a careless name and a damaged disk."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import shaketable
from shaketable import Connection, InputError, open_run
from shaketable.runs import writer

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1" / "run"
RECORD_BYTES = 24
WHOLE = open_run(FORMAT_1)


@pytest.fixture
def stored():
    return Path(shutil.copytree(FORMAT_1, "stored"))


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_a_run_that_homes_holds_its_folder_against_another():
    refusals = []

    def second_run(event):
        if not refusals:
            with pytest.raises(InputError, match="already exists") as refusal:
                shaketable.shake("pulse", fast=True, out="both", title="second")
            refusals.append(refusal)
            assert not Path("both/manifest.json").exists() or open_run("both").name == "first"

    with Connection(fast=True, on_event=second_run) as table:
        run = table.shake("pulse", "both", title="first")
    assert refusals and (run.name, run.outcome) == ("first", "completed")
    assert sorted(contents("both")) == ["manifest.json", "motion.npz", "samples.bin"]


def test_of_two_runs_that_both_found_the_folder_empty_one_gets_it(monkeypatch, stored):
    monkeypatch.setattr(writer, "claim_folder", lambda out, *_: Path(out))
    Path("empty").mkdir()
    with writer.claimed("empty"):
        with pytest.raises(InputError, match="already exists"), writer.claimed("empty"):
            pass
        assert contents("empty"), "the loser must leave the winner's mark"
    assert not contents("empty")
    with pytest.raises(InputError, match="already exists"), writer.claimed(stored):
        pass
    assert contents(stored) == contents(FORMAT_1)


@pytest.mark.parametrize(
    "command",
    [
        "export stored stored/motion.npz",
        "export stored stored/../stored/MOTION.npz",
        "state-space --out stored/motion.npz",
        "tune pulse --fast --out stored/motion.npz",
    ],
)
def test_no_command_writes_over_a_part_of_a_run(cli, stored, command):
    result = cli(*command.split(), "--force")
    assert result.status == 2 and "belongs to the run" in result.err
    assert contents(stored) == contents(FORMAT_1)


def assert_only_lost(run, rows):
    assert run.samples == WHOLE.samples
    assert set(np.flatnonzero(run.lost & ~WHOLE.lost)) <= set(rows)
    assert np.array_equal(run.raw[~run.lost], WHOLE.raw[~run.lost])
    assert "damaged" in run.warnings[0]


def stored_index():
    return np.fromfile(FORMAT_1 / "samples.bin", WHOLE.manifest.record_type)["index"]


@pytest.mark.parametrize("start", [0, 512, 4096, 4100, 8192, 12288, 20480])
def test_a_zeroed_block_costs_only_the_samples_in_it(stored, start):
    data = bytearray((stored / "samples.bin").read_bytes())
    data[start : start + 4096] = bytes(len(data[start : start + 4096]))
    (stored / "samples.bin").write_bytes(data)
    assert_only_lost(open_run(stored), stored_index()[start // RECORD_BYTES : (start + 4096) // RECORD_BYTES + 1])


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize("row", [0, 400, -2, -1])
def test_a_flipped_index_bit_costs_one_sample(stored, row, closed):
    if not closed:
        manifest = json.loads((stored / "manifest.json").read_bytes())
        del manifest["samples"]
        (stored / "manifest.json").write_text(json.dumps(manifest))
    for bit in (8, 9, 12, 19, 31):
        records = np.fromfile(FORMAT_1 / "samples.bin", WHOLE.manifest.record_type)
        records["index"][row] ^= 1 << bit
        records.tofile(stored / "samples.bin")
        run = open_run(stored)
        if closed or row != -1:
            assert_only_lost(run, [stored_index()[row]])
        else:
            assert np.array_equal(run.raw, WHOLE.raw[:-1])
