import pytest

from shaketable.core.errors import InputError
from shaketable.film.marks import Marks, read_marks, write_marks

GOOD = """format = 1
levels = { roof = [640, 78], table = [640, 585], floor1 = [640, 416] }
corners = [[527, 585], [752, 585], [752, 78], [527, 78]]
width_mm = 200
height_mm = 450
"""


def test_marks_are_read_from_the_bottom_up_and_written_back(tmp_path):
    (tmp_path / "a.toml").write_text(GOOD + "slow_motion = 4\nstill = [[1, 2.5]]", encoding="utf-16")
    marks = read_marks(tmp_path / "a.toml")
    assert marks.names == ("table", "floor1", "roof")
    write_marks(marks, tmp_path / "b.toml")
    assert read_marks(tmp_path / "b.toml") == marks
    with pytest.raises(InputError, match="already exists"):
        write_marks(Marks(levels={"roof": (1, 2)}), tmp_path / "b.toml")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("format = 1", "format = 2", "newer shaketable"),
        ("width_mm = 200", "", "width_mm: this is missing"),
        ("width_mm", "widht_mm", 'Did you mean "width_mm"'),
        ("200", "200 mm", "line 4"),
        ("200", "nan", "line 4"),
        ("200", "-200", "greater than 0"),
        ("[527, 585], [752, 585]", "[752, 585], [527, 585]", "bottom left, bottom right"),
        (", [527, 78]]", "]", "give four"),
        ("[640, 416]", "[640, 583]", "same height"),
        ("[640, 416]", "[640, 700]", "table is above floor1"),
        ("[640, 416]", "[640]", "levels"),
        ("format = 1", "start_s = 3\nend_s = 2", "later than the start"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, words):
    (tmp_path / "a.toml").write_text(GOOD.replace(old, new))
    with pytest.raises(InputError, match=words):
        read_marks(tmp_path / "a.toml")
