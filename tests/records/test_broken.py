"""Broken files are refused with the file, the line and a cure; nothing else ever comes out of a reader."""

import gzip
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shaketable.core.errors import InputError
from shaketable.records import read_logs, read_record
from support import logs, records
from support.records import saved, shaking

A = shaking(100)
FILES = records.every_text_format(A)
CSV, PEER = FILES["columns"], FILES["peer"]


def with_line(text, number, line):
    lines = text.split("\n")
    lines[number - 1] = line
    return "\n".join(lines)


def refusal(content):
    with pytest.raises(InputError) as caught:
        read_record(saved(content))
    assert "record.dat" in str(caught.value.file) and caught.value.cure
    return str(caught.value)


BROKEN = {
    "empty": ("", "empty"),
    "blank": (" \r\n\r\n", "empty"),
    "heading only": ("time,acc (g)\n", "no rows of numbers"),
    "one row": ("time,acc (g)\n0,0.1\n", "fewer than two"),
    "web page": ("\n<!DOCTYPE html>\n<html><p>1 2 3</p>", "web page"),
    "xls": (b"\xd0\xcf\x11\xe0" + bytes(600), "office document that is damaged"),
    "json": ('[{"t": 0, "a": 1},\n{"t": 1, "a": 2}]', "JSON"),
    "spectrum in columns": (CSV.replace("time (s)", "Period (s)"), "line 2: .*a spectrum, not a motion"),
    "shorter than its title says": ("Number of points: 120\n" + CSV, "line 102: .*100 of the 120 values that line 1"),
    "a row of times": ("\n".join(map(",".join, zip(*(r.split(",") for r in CSV.splitlines()), strict=True))), "along"),
    "a second block": (with_line(CSV, 40, "# Velocity"), "line 40: another block"),
    "samples numbered as time": (
        re.sub(r"(?m)^(\d)\.(\d\d)", lambda m: str(int(m[1] + m[2]) // 2), CSV.replace(" (s)", "")),
        "to 1 s",
    ),
    "second of three cells": (
        "t,NS (g),EW (g)\n0,0.5,0.1\n0.1,NaN,0.0\n" + "".join(f"{i / 10},0.5,0.2\n" for i in range(2, 30)),
        "line 3: a value is missing",
    ),
    "binary": (np.random.default_rng(0).bytes(3000), "binary"),
    "bad cell": (with_line(CSV, 40, "0.76,O.25"), "line 40: 'O.25' in column 2"),
    "bad first cell": (with_line(CSV, 2, "zero,0.25"), "line 2: 'zero'"),
    "bad first value": (with_line(CSV, 2, "0.00,oops"), "line 2: 'oops'"),
    "bad last cell": (with_line(CSV, 101, "l.98,0.25"), "line 101: 'l.98'"),
    "spreadsheet error": (with_line(CSV, 40, "#REF!,0.1"), "line 40: '#REF!'"),
    "first spreadsheet error": (with_line(CSV, 2, "#DIV/0!,0.1"), "line 2: '#DIV/0!'"),
    "first of one column": ("acc (g)\n#VALUE!\n" + "0.5\n0.25\n" * 20, "line 2: '#VALUE!'"),
    "units in cells": (re.sub(r"(?m)^([\d.]+),", r"\1 s,", CSV), "line 2: '0.00 s' has a unit"),
    "empty column": (re.sub(r",[-\d.]+", ",", CSV), "no column of values"),
    "times alone": (re.sub(r",[-\d.]+", "", CSV), "no column of values"),
    "commas for both": (CSV.replace(".", ","), "both the decimal mark and the separator"),
    "empty cell": (with_line(CSV, 40, "0.76,"), "line 40: a value is missing"),
    "nan": (with_line(CSV, 40, "0.76,NaN"), "line 40: a value is missing"),
    "infinity": (with_line(CSV, 40, "0.76,1e999"), "line 40: '1e999'"),
    "extra cell": (with_line(CSV, 40, "0.76,0,25"), "line 40: this row has 3 cells"),
    "backwards": (with_line(CSV, 40, "0.10,0.25"), "line 40: time runs backwards"),
    "repeated time": (with_line(CSV, 40, "0.74,0.25"), "line 40: the time 0.74 comes twice"),
    "jump": (with_line(CSV, 101, "1e9,0.25"), "line 101: time jumps"),
    "cut row": (with_line(CSV, 101, "1.9"), "line 101: the last row is cut short"),
    "huge count": (PEER.replace("   100,", "1000000000000,"), "line 4: the header claims 1,000,000,000,000"),
    "small count": (PEER.replace("   100,", "90,"), "line 23: there are more values"),
    "zero step": (PEER.replace(".0200", "0.0"), "line 4: .* above zero"),
    "no count": (with_line(PEER, 4, "NPTS= many"), "line 4: .*NPTS and DT"),
    "bad peer value": (with_line(PEER, 9, "  .1E-02  .1E-02  *******  .1E-02  .1E-02"), r"line 9: '\*+' is not"),
    "cut in the last number": (PEER[:-5], "line 24: .*middle of the number"),
    "wrong peak": (re.sub(r"(PGA_CM/S\^2:) \S+", r"\1 30.0", FILES["esm"]), "line 7: .*peak of 30, .* 300"),
    "spectrum": (records.esm(A, data_type="ACCELERATION RESPONSE SPECTRUM"), "spectrum"),
    "cut zip": (records.zipped({"a": PEER})[:-30], "damaged or cut short"),
    "only member bad": (records.zipped({"a.AT2": PEER[:900], "readme": "1 2\n3 4"}), r"\(a.AT2\), line \d+"),
    "zip bomb": (records.zipped({"a": b"0\n" * 4_000_000}), "unpacks to more than 5 MB"),
    "gzip bomb": (gzip.compress(b"0\n" * 4_000_000), "unpacks to more than 5 MB"),
    "bad workbook cell": (records.workbook({"S": [["t", "g"], [0, 1], [0.1, "x"], [0.2, 1]]}), r"\(sheet S\), line 3"),
}


@pytest.mark.parametrize("case", BROKEN)
def test_the_message_names_the_cause(case):
    content, words = BROKEN[case]
    assert re.search(words, refusal(content))


@pytest.mark.parametrize("name", [name for name in FILES if name != "columns"])
def test_a_providers_file_cut_short_is_refused_wherever_the_cut_falls(name):
    lines = FILES[name].splitlines(keepends=True)
    # A volume 2 file that ends just after a whole block is as good as one that never had the others.
    whole = [i for i, line in enumerate(lines) if re.match(r"/&|End-of| +\d+ points of (veloc|displ)", line)]
    for count in set(range(2, len(lines))) - set(whole):
        assert re.search(r"line \d+", refusal("".join(lines[:count]))), count


def test_the_command_refuses_with_status_2_before_any_heavy_import():
    """What keeps a refusal within 2 s on a slow computer."""
    script = (
        "import sys; from shaketable.cli import main; "
        "print(*(main([command, 'record.dat']) for command in ('motion', 'import')), "
        "*{'scipy.signal', 'obspy', 'openpyxl', 'matplotlib'} & set(sys.modules))"
    )
    saved(BROKEN["bad cell"][0])
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert done.stdout.split() == ["2", "2"]
    assert done.stderr.count("record.dat, line 40") == 2


SEEDS = [content.encode() for content in FILES.values()] + [
    records.text(records.block(A, 8, "9.5f")).encode(),
    records.cosmos(A, counts=True).encode(),
    records.smc(A, times_s=0.01 * np.arange(100)).encode(),
    records.zipped({"a": PEER, "b": CSV}),
    records.workbook({"S": [["t", "g"], *([i / 50, a] for i, a in enumerate(A[:20]))]}),
    (Path(__file__).parents[1] / "fixtures/phyphox.xls").read_bytes(),
    logs.xsens(A, 120).encode(),
    logs.phyphox(0.01 * np.arange(100), A).encode(),
]
SCRAPS = [
    b"",
    b"\n",
    b" ",
    b",",
    b";",
    b"\t",
    b'"',
    b"-",
    b".",
    b"0",
    b"9" * 30,
    b"e308",
    b"e-320",
    b"nan",
    b"\0",
    b":",
]


@st.composite
def damaged(draw):
    data = draw(st.sampled_from(SEEDS))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        length = draw(st.sampled_from([0, 1, 3, 10, 80, len(data)]))
        data = data[:start] + draw(st.sampled_from(SCRAPS) | st.binary(max_size=4)) + data[start + length :]
    return data


CELLS = st.sampled_from(
    ["0", "1", "-2.5", "0,5", "1e300", "", "nan", "time", "acc (g)", "x", "10:00:01", '"', "#", "dt=1"]
)
TABLES = st.builds(
    lambda rows, separator, times: ("\n".join(map(separator.join, rows * times))).encode(),
    st.lists(st.lists(CELLS, max_size=4), max_size=8),
    st.sampled_from([",", ";", "\t", " "]),
    st.sampled_from([1, 9]),
)


@settings(max_examples=250)
@given(damaged() | TABLES | st.binary(max_size=300), st.sampled_from([{}, {"unit": "g", "dt_s": 0.02}]))
def test_only_our_own_error_comes_out_of_a_reader(content, options):
    path = saved(content)
    for read in (lambda: read_record(path, **options), lambda: read_logs([path], **options)):
        try:
            result = read()
        except InputError as error:
            assert error.file and error.cure
        else:
            assert len(result.accel_m_s2) > 1 and np.isfinite(result.accel_m_s2).all()
