"""A film's frames, one at a time, upright and with their true stamps."""

import math
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, cast

from shaketable.core.errors import InputError
from shaketable.core.names import check_name
from shaketable.film.container import COPY_AGAIN, check_container
from shaketable.film.opencv import Picture, cv2

MAX_FILE_BYTES = 4_000_000_000  # ten minutes of a phone's 4K
MAX_DURATION_S = 600  # as it plays: 75 s of shaking at 8 times slow motion
MAX_FRAMES = 72_000  # five minutes at 240 frames a second
MAX_PIXELS = 4096 * 2304  # any 4K; 8K decodes at a few frames a second
SEEK_MARGIN_S = 1.0  # OpenCV seeks by the mean frame rate, which is off where frames were dropped
STAMP_TOLERANCE_S = 1e-4  # far below any frame's interval, and above the rounding of a stamp
RETRIES = 2000  # frames to try after one that fails: at the true end each fails at once

_PLANAR_8_BIT = cv2.VideoWriter.fourcc(*"I420")
_TRIM = "Trim it on the phone to the part with the shaking."


class Frame(NamedTuple):
    """A picture, in BGR or grey, and its stamp as a player counts time."""

    stamp_s: float
    picture: Picture


@dataclass(frozen=True)
class Film:
    """A film that `open_film` has checked. It holds no open file.

    Attributes:
        width: In pixels, as displayed.
        height: Likewise.
        rotation_deg: How far the sensor's picture is turned clockwise for display.
        duration_s: As it plays; 0 if the file does not say.
    """

    path: Path
    width: int
    height: int
    rotation_deg: int
    duration_s: float

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height."""
        return self.width, self.height

    def frames(
        self, start_s: float = 0, end_s: float | None = None, grey: bool = False
    ) -> Generator[Frame, None, None]:
        """The frames from ``start_s`` to ``end_s``, with rising stamps. At least one, or an InputError."""
        last_s = -math.inf
        with _capture(self.path) as capture:
            if grey and capture.get(cv2.CAP_PROP_CODEC_PIXEL_FORMAT) == _PLANAR_8_BIT:
                capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)  # its first plane is the grey picture, at no cost
            for stamp_s in self._stamps(capture, start_s):
                if end_s is not None and stamp_s > end_s + STAMP_TOLERANCE_S:
                    break
                if stamp_s >= start_s - STAMP_TOLERANCE_S and stamp_s > last_s:
                    last_s = stamp_s
                    yield Frame(stamp_s, self._picture(capture, grey))
        if last_s < 0:
            problem = f"the film has no frame in the part from {start_s:g} s; it lasts {self.duration_s:.1f} s."
            raise InputError(problem, "Choose a part within the film.", self.path)

    def frame_at(self, stamp_s: float) -> Frame:
        """The first frame at or after a stamp."""
        return next(self.frames(stamp_s))

    def _stamps(self, capture: cv2.VideoCapture, start_s: float) -> Iterator[float]:
        """Step through the film from ``start_s`` or a little before, and give each frame's stamp."""
        more = _seek(capture, start_s)
        stamp_s = 0.0
        count = 0
        while more:
            stamp_s = _stamp(capture)
            count += 1
            _check_length(stamp_s, count, self.path)  # a header may be silent, or wrong
            yield stamp_s
            more = capture.grab()
        if any(capture.grab() for _ in range(RETRIES)):
            problem = f"this film is damaged: it can be read to {stamp_s:.1f} s of its {self.duration_s:.1f} s."
            raise InputError(problem, f"{COPY_AGAIN} Or keep only the part before that.", self.path)

    def _picture(self, capture: cv2.VideoCapture, grey: bool) -> Picture:
        decoded, picture = capture.retrieve()
        if not decoded or picture.shape[:2] != (self.height, self.width):
            raise InputError(f"this film is damaged at {_stamp(capture):.1f} s.", COPY_AGAIN, self.path)
        return cast(Picture, cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) if grey and picture.ndim == 3 else picture)


def open_film(path: str | Path) -> Film:
    """Check a local file against the limits, decoding no more than its first frame."""
    path = Path(path)
    with _capture(path) as capture:
        width, height = capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
        if width * height > MAX_PIXELS:
            problem = f"the picture is {width:.0f} by {height:.0f} pixels, and the limit is 4K."
            raise InputError(problem, "Film at 1080p or 720p, which is plenty.", path)
        count, rate_hz = max(capture.get(cv2.CAP_PROP_FRAME_COUNT), 0), capture.get(cv2.CAP_PROP_FPS)
        duration_s = count / rate_hz if rate_hz > 0 else 0.0
        _check_length(duration_s, count, path)
        decoded, picture = capture.read()
        if not decoded:
            raise _undecodable(path)
        rotation_deg = round(capture.get(cv2.CAP_PROP_ORIENTATION_META)) % 360
    return Film(path, picture.shape[1], picture.shape[0], rotation_deg, duration_s)


@contextmanager
def _capture(path: Path) -> Iterator[cv2.VideoCapture]:
    """OpenCV is given an open file, never a name: so any name works on Windows, and none is taken for a URL."""
    check_name(path)
    try:
        if not path.is_file():
            cure = "Check the name and the folder. A film from the web must be saved on this computer first."
            raise InputError("there is no such file.", cure, path)
        size = path.stat().st_size
        if size > MAX_FILE_BYTES:
            problem = f"the file is {size / 1e6:,.0f} MB, and the limit is {MAX_FILE_BYTES / 1e6:,.0f} MB."
            raise InputError(problem, _TRIM, path)
        with path.open("rb") as file:
            check_container(file, path)
            threads = [cv2.CAP_PROP_N_THREADS, cv2.getNumThreads()]
            capture = cv2.VideoCapture(cast(Any, file), cv2.CAP_FFMPEG, threads)
            try:
                if not capture.isOpened():
                    raise _undecodable(path)
                capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
                yield capture
            finally:
                capture.release()
    except OSError as error:
        cure = "Close it in other programs, and check that you may read it."
        raise InputError(f"cannot be read ({error.strerror or error}).", cure, path) from error


def _seek(capture: cv2.VideoCapture, start_s: float) -> bool:
    """Grab a frame at or before ``start_s``, and say whether there is one."""
    if start_s <= SEEK_MARGIN_S:
        return capture.grab()
    margin_s = SEEK_MARGIN_S
    while True:
        aim_s = max(min(start_s, MAX_DURATION_S) - margin_s, 0)
        capture.set(cv2.CAP_PROP_POS_MSEC, 1000 * aim_s)
        grabbed = capture.grab()
        if aim_s == 0 or (grabbed and _stamp(capture) <= start_s):
            return grabbed
        margin_s *= 4


def _stamp(capture: cv2.VideoCapture) -> float:
    return capture.get(cv2.CAP_PROP_POS_MSEC) / 1000


def _check_length(duration_s: float, count: float, path: Path) -> None:
    if duration_s > MAX_DURATION_S:
        raise InputError(f"the film is longer than the limit of {MAX_DURATION_S // 60} minutes.", _TRIM, path)
    if count > MAX_FRAMES:
        raise InputError(f"the film has more than the limit of {MAX_FRAMES:,} frames.", _TRIM, path)


def _undecodable(path: Path) -> InputError:
    cure = f"{COPY_AGAIN} If it plays elsewhere, export it as H.264."
    return InputError("this file has no picture that can be decoded.", cure, path)
