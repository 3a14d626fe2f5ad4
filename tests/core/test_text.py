import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from shaketable.core.errors import InputError
from shaketable.core.text import decode, read_text

WORDS = "[building]\n# 3 cm/s² at 20 °C\nheight_m = 0.15\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_every_way_of_saving_gives_the_same_text(encoding, ending):
    assert decode(WORDS.replace("\n", ending).encode(encoding)) == WORDS


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1250", "Łódź…"),
        ("cp1251", "Ускорение…"),
        ("shift_jis", "加速度、表"),
        ("gbk", "加速度"),
        ("mac_roman", "Ångström"),
    ],
)
def test_a_file_in_any_code_page_keeps_its_lines_and_numbers(encoding, words):
    lines = decode(f"# {words}\r\nheight_m = 0.15\r\n".encode(encoding)).split("\n")
    assert lines[1:] == ["height_m = 0.15", ""]


@given(st.text(st.characters(categories=["L", "N", "P", "S"]), max_size=30))
@example("Accélération −1")
def test_utf_8_is_never_taken_for_a_code_page(words):
    assert decode(words.encode()) == words


@given(st.binary(max_size=200))
def test_any_bytes_decode_to_one_kind_of_line_end(data):
    assert "\r" not in decode(data)


def test_files_that_cannot_be_had_are_named_with_the_reason(tmp_path):
    large = tmp_path / "large.txt"
    large.write_bytes(bytes(2_000_001))
    for path, reason in ((tmp_path / "none", "no such file"), (tmp_path, "folder"), (large, "limit is 2 MB")):
        with pytest.raises(InputError, match=reason) as caught:
            read_text(path, limit_bytes=2_000_000)
        assert caught.value.file == path
