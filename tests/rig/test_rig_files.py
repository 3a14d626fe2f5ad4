from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shaketable.core.errors import InputError
from shaketable.rig import load_rig, save_rig, shipped_rigs
from shearframe import modes

PLAIN = """\
# weighed on Monday
[building]
mass_kg = [0.4, 0.3]   # with the sensors
stiffness_n_per_m = [700, 600]
height_m = 0.15
"""


def written(text, name="mine.toml", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


@pytest.mark.parametrize("name", shipped_rigs())
def test_every_shipped_rig_survives_being_stored(name):
    rig = load_rig(name)
    assert rig.updated({}) == rig
    save_rig(rig, f"{name}.toml")
    assert load_rig(f"{name}.toml") == rig


@pytest.mark.parametrize(
    ("name", "published_hz"),
    [
        ("iisc", [2.848, 7.917, 11.319]),
        ("cambridge", [3.393, 9.508, 13.739]),
        ("vshaker", [1.961, 5.727, 9.038, 11.624, 13.270]),
    ],
)
def test_published_frames_have_their_published_frequencies(name, published_hz):
    assert modes(load_rig(name).building.frame()).frequencies_hz == pytest.approx(published_hz, rel=1e-3)


def test_the_classroom_building_is_10_to_20_percent_off_its_description():
    rig = load_rig()
    for built, told in zip(rig.simulated.stiffness_n_per_m, rig.building.stiffness_n_per_m, strict=True):
        assert 0.10 <= abs(built / told - 1) <= 0.20


def test_a_building_alone_is_a_whole_rig():
    rig = load_rig(written(PLAIN))
    assert [(c.level, c.range_g) for c in rig.channels] == [("table", 4), ("floor1", 8), ("floor2", 8)]
    assert (rig.name, rig.table.stroke_mm) == ("mine", 50)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_notepad_files_open(encoding):
    text = PLAIN.replace("Monday", "Montag, 20 °C").replace("\n", "\r\n")
    assert load_rig(written(text, encoding=encoding)).building.mass_kg == (0.4, 0.3)


def test_extending_keeps_what_is_not_given_and_drops_what_no_longer_fits():
    rig = load_rig(written('extends = "classroom-3"\n[building]\ndamping_ratio = 0.03\n'))
    assert rig.simulated == load_rig().simulated
    assert rig.building.mass_kg == load_rig().building.mass_kg
    assert load_rig(written('extends = "classroom-3"\n' + PLAIN)).simulated.stiffness_n_per_m is None


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("stiffness_n_per_m", "stifness_n_per_m", ["line 4", 'Did you mean "stiffness_n_per_m"']),
        ("0.4,", "-0.4,", ["line 3", "mass_kg"]),
        ("0.4,", "nan,", ["line 3", "mass_kg", "finite"]),
        ("0.4,", "true,", ["line 3", "mass_kg"]),
        ("0.15", "0,15", ["line 5", "point for decimals"]),
        ("0.15", '"15 cm"', ["line 5", "height_m", "number"]),
        ("700, 600", "700", ["stiffness_n_per_m"]),
        ("0.15\n", "0.15\nstroke_mm = 40\n", ["line 6", "Move it under [table]"]),
        ("0.15\n", "0.15\n[table]\nstroke_mm = inf\n", ["line 7", "table.stroke_mm"]),
        ("0.15\n", "0.15\n[simulated]\nstiffness_n_per_m = [1, 2, 3]\n", ["line 7", "2 floors"]),
        ("0.15\n", '0.15\n[sensors]\nkind = "text"\ncolumns = ["table", "floor1"]\n', ["sensors.unit", "prints"]),
        ("0.15\n", '0.15\n[[sensors.channels]]\nlevel = "floor9"\n', ["floor9"]),
        ("# weighed on Monday", 'extends = "mine.toml"', ["circle"]),
        ("# weighed on Monday", 'extends = "clasroom-3"', ['Did you mean "classroom-3"']),
        ("# weighed on Monday", "format = 2", ["newer shaketable"]),
    ],
)
def test_a_bad_rig_gets_status_2_with_the_file_the_place_and_the_cure(cli, old, new, said):
    result = cli("run", "--fast", "--rig", written(PLAIN.replace(old, new)))
    assert result.status == 2
    assert all(words in result.err for words in ["mine.toml", *said]), result.err
    assert len(result.err.splitlines()) == 2
    assert not Path("runs").exists()


@given(st.integers(0, len(PLAIN)), st.integers(0, 8), st.text('[]=".,#\n 0-9eabuilding', max_size=8))
def test_any_edit_gives_a_rig_or_our_own_error(where, removed, typed):
    try:
        assert load_rig(written(PLAIN[:where] + typed + PLAIN[where + removed :])).building.floors >= 1
    except InputError as error:
        assert "mine.toml" in str(error)


def test_saving_keeps_comments_and_never_overwrites_unasked():
    rig = load_rig(written(PLAIN)).updated({"building": {"stiffness_n_per_m": [710.5, 590]}})
    with pytest.raises(InputError, match="already exists"):
        save_rig(rig, "mine.toml", like="mine.toml")
    save_rig(rig, "mine.toml", like="mine.toml", overwrite=True)
    assert Path("mine.toml").read_text(encoding="utf-8") == PLAIN.replace("700, 600", "710.5, 590.0")


def test_a_rig_saved_away_from_its_parent_still_opens():
    written(PLAIN, "parent.toml")
    rig = load_rig(written('extends = "parent.toml"\n[table]\nstroke_mm = 30\n'))
    save_rig(rig, "away/mine.toml", like="mine.toml")
    assert load_rig("away/mine.toml") == rig
