import numpy as np
import pytest

from shaketable.core.errors import InputError
from shaketable.film import decoding
from shaketable.film.decoding import open_film
from shaketable.film.encoding import write_film
from shaketable.film.opencv import cv2

PICTURE = np.zeros((48, 64, 3), np.uint8)
PICTURE[:16, :16] = 255


def test_dropped_frames_keep_their_stamps_also_when_trimmed(tmp_path):
    numbers = np.array([*range(0, 150, 5), *range(150, 300)])
    write_film(tmp_path / "a.mov", ((number, PICTURE) for number in numbers), 30, (64, 48))
    film = open_film(tmp_path / "a.mov")
    assert [frame.stamp_s for frame in film.frames()] == pytest.approx(numbers / 30)
    for start, end in ((100, 160), (200, 210), (290, 299)):
        kept = numbers[(numbers >= start) & (numbers <= end)]
        assert [frame.stamp_s for frame in film.frames(start / 30, end / 30)] == pytest.approx(kept / 30)
    with pytest.raises(InputError, match="no frame in the part"):
        film.frame_at(50)


@pytest.mark.parametrize(("rotation", "corner"), [(0, (0, 0)), (90, (0, -1)), (180, (-1, -1)), (270, (-1, 0))])
def test_the_picture_is_turned_clockwise(tmp_path, rotation, corner):
    write_film(tmp_path / "a.mp4", [(0, PICTURE), (1, PICTURE)], 30, (64, 48), rotation_deg=rotation)
    film = open_film(tmp_path / "a.mp4")
    assert film.rotation_deg == rotation
    assert film.frame_at(0).picture[corner].min() > 200


def test_webm_is_read_unless_cut_short(tmp_path):
    path = tmp_path / "a.webm"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"VP80"), 25, (64, 48))
    for _ in range(10):
        writer.write(PICTURE)
    writer.release()
    assert [frame.stamp_s for frame in open_film(path).frames()] == pytest.approx(np.arange(10) / 25)
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(InputError, match="cut short"):
        open_film(path)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda whole: b"", "not a film"),
        (lambda whole: b"ffconcat version 1.0\nfile other.mp4\n", "not a film"),
        (lambda whole: b"#EXTM3U\n#EXTINF:1,\nother.mp4\n", "not a film"),
        (lambda whole: b"\0\0\0\x10ftypheic\0\0\0\0", "photo"),
        (lambda whole: whole[: len(whole) // 2], "cut short"),
        (lambda whole: whole[:-20], "cut short"),
        (lambda whole: whole.replace(b"trak", b"free"), "no picture"),
    ],
)
def test_what_is_no_whole_film_is_refused_quietly(tmp_path, shaken, capfd, spoil, words):
    (tmp_path / "a.mp4").write_bytes(spoil(shaken[0].read_bytes()))
    with pytest.raises(InputError, match=words):
        open_film(tmp_path / "a.mp4")
    assert capfd.readouterr() == ("", "")


def test_damage_in_the_middle_is_not_taken_for_the_end(tmp_path, cases, capfd):
    whole = (cases / "films/tripod.mp4").read_bytes()
    (tmp_path / "a.mp4").write_bytes(whole[:300_000] + bytes(50_000) + whole[350_000:])
    with pytest.raises(InputError, match="damaged"):
        sum(1 for _ in open_film(tmp_path / "a.mp4").frames(grey=True))
    assert capfd.readouterr() == ("", "")


def test_only_a_file_is_opened(tmp_path, shaken):
    for path in (tmp_path, tmp_path / "none.mp4", shaken[0].as_uri()):
        with pytest.raises(InputError):
            open_film(path)


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_DURATION_S", "MAX_FRAMES", "MAX_PIXELS"])
def test_a_limit_is_kept_on_opening(shaken, monkeypatch, limit):
    monkeypatch.setattr(decoding, limit, 2)
    with pytest.raises(InputError, match="limit"):
        open_film(shaken[0])
