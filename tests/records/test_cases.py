"""Every input of the shared cases that is a file gives its stated result."""

import json

import pytest


def test_every_case_holds(cases, cli):
    rows = [row for row in json.loads((cases / "cases.json").read_text("utf-8")) if "PTY" not in row["args"]]
    assert len(rows) >= 30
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
