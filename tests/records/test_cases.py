"""Every input of the shared cases that is a file gives its stated result."""

import json

import pytest

_NOT_OF_READING = {"PTY", "spectrum", "pluck_sway_a.csv"}


@pytest.mark.parametrize(("folder", "fewest"), [(".", 30), ("files", 12)])
def test_every_case_holds(cases, cli, folder, fewest):
    cases = cases / folder
    rows = json.loads((cases / "cases.json").read_text("utf-8"))
    rows = [row for row in rows if not _NOT_OF_READING & set(row["args"])]
    assert len(rows) >= fewest
    for row in rows:
        arguments = [cases / word if (cases / word).is_file() else word for word in row["args"]]
        result = cli(*arguments, "--json")
        for key, wanted in row["expect"].items():
            if key == "status":
                assert result.status == wanted, row["file"]
            elif key == "mentions":
                assert wanted in (result.out + result.err).replace(str(cases / row["file"]), ""), row["file"]
            else:
                assert result.json[key] == pytest.approx(wanted, rel=row.get("within", 0.01)), row["file"]
