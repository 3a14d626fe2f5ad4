"""Opening a file down to its documents: itself, the members of an archive, or the sheets of a workbook."""

import gzip
import io
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from shaketable.core.errors import InputError
from shaketable.core.text import MAX_FILE_BYTES, decode, read_bytes
from shaketable.records.tables import workbooks
from shaketable.records.trace import DOWNLOAD_AGAIN, at_line, naming, shown

MAX_MEMBERS = 2000
_DEEPEST = 3  # CESMD serves a zip of zips
_MOST_GROWTH = 100  # real data shrinks by 3 to 20 times
_ALWAYS_ALLOWED_BYTES = 5_000_000

_OTHER_KINDS = {
    b"%PDF": "a PDF document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"MATLAB": "a MATLAB file",
    b"\x93NUMPY": "a NumPy file",
    b"{\\rtf": "rich text, not plain text",
    b"7z\xbc\xaf": "a 7-Zip archive, which must be unpacked first",
    b"Rar!": "a RAR archive, which must be unpacked first",
    b"MS\x03": "miniSEED 3, and only miniSEED 2 is read",
}
# Colours from a terminal, and the time of arrival that Arduino's serial monitor puts before each line.
_TERMINAL_MARKS = re.compile(r"\x1b\[[\d;]*m|^\d\d:\d\d:\d\d\.\d{3} -> ", re.M)
_SAVE_AS_TEXT = "Save or export the data as CSV, plain text or xlsx."


@dataclass(frozen=True)
class Document:
    file: Path
    member: str  # its name inside an archive or a workbook, if it came from one
    data: bytes

    @property
    def where(self) -> str | Path:
        return f"{self.file} ({self.member})" if self.member else self.file

    def lines(self) -> list[str]:
        """The text, or an error that says what the document is instead."""
        for mark, kind in _OTHER_KINDS.items():
            if self.data.startswith(mark):
                raise InputError(f"this is {kind}.", _SAVE_AS_TEXT)
        text = decode(self.data)
        if not text or text.isspace():
            raise InputError("the file is empty.", "Download or save it again.")
        head = text[:2000].lstrip().lower()
        if head.startswith("<") and re.search(r"<(!doctype html|html|head|body|script|meta|div)\b", head):
            cure = "The site may have wanted you to log in. Download it again by the site's own link or button."
            raise at_line(1, "this is a web page (HTML), not data.", cure)
        if head.startswith("<?xml"):
            cure = "If it is StationXML, leave it beside the miniSEED or SAC file and name that file instead."
            raise at_line(1, "this is XML, not data.", cure)
        if re.match(r'(\[\s*)?\{\s*"', head):
            raise at_line(1, "this is JSON, not a table.", _SAVE_AS_TEXT)
        if head.startswith("version https://git-lfs"):
            raise at_line(1, "this is a Git LFS pointer, not the data itself.", "Download the raw file.")
        if len(re.findall(r"[\x00-\x08\x0e-\x19\ufffd]", head)) > len(head) / 50:
            raise InputError("this is a binary file in no format that shaketable knows.", _SAVE_AS_TEXT)
        if "\x1b" in text or " -> " in head:
            text = _TERMINAL_MARKS.sub("", text)
        return text.replace("\xa0", " ").split("\n")


def open_documents(path: Path) -> list[Document]:
    data = read_bytes(path)
    unpacker = _Unpacker(min(MAX_FILE_BYTES, max(_ALWAYS_ALLOWED_BYTES, _MOST_GROWTH * len(data))))
    with naming(path):
        try:
            documents = list(unpacker.open(Document(path, "", data), 0))
        except InputError:
            raise
        except (
            zipfile.BadZipFile,
            tarfile.TarError,
            zlib.error,
            EOFError,
            OSError,
            ValueError,
            OverflowError,
        ) as error:
            raise InputError("the archive is damaged or cut short.", DOWNLOAD_AGAIN) from error
        except RuntimeError as error:
            cure = "Unpack it yourself, and give the file inside."
            raise InputError("the archive has a password, or is packed in an unusual way.", cure) from error
        if not documents:
            raise InputError("there is nothing inside it: it is empty.", "Download or save it again.")
    return documents


class _Unpacker:
    """Unpacks in memory only, within one allowance for all the levels of an archive."""

    def __init__(self, allowance_bytes: int) -> None:
        self.limit_bytes = self.left_bytes = allowance_bytes
        self.left_members = MAX_MEMBERS

    def open(self, document: Document, depth: int) -> Iterator[Document]:
        data = document.data
        if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            members = self._zip(data)
        elif data.startswith(b"\x1f\x8b"):
            members = self._gzip(data, document.member)
        elif data.startswith(b"\xd0\xcf\x11\xe0"):
            members = iter(workbooks.xls_sheets(data))
        elif data[257:262] == b"ustar":
            members = self._tar(data)
        else:
            yield document
            return
        if depth >= _DEEPEST:
            raise InputError("it holds archives within archives.", "Unpack it yourself, and give the file inside.")
        for name, content in members:
            if "__MACOSX" not in name and not PurePosixPath(name).name.startswith("."):
                name = "".join(c for c in name[-200:] if c.isprintable())
                yield from self.open(Document(document.file, name, content), depth + 1)

    def _spend(self, size_bytes: int, members: int = 1) -> None:
        self.left_bytes -= size_bytes
        self.left_members -= members
        cure = "If you trust it, unpack it yourself and give the one file that you need."
        if self.left_bytes < 0:
            limit = f"{self.limit_bytes / 1e6:,.0f} MB"
            raise InputError(f"it unpacks to more than {limit}, the limit for an archive of its size.", cure)
        if self.left_members < 0:
            raise InputError(f"it holds more than {MAX_MEMBERS:,} files.", cure)

    def _zip(self, data: bytes) -> Iterator[tuple[str, bytes]]:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = sorted((entry for entry in archive.infolist() if entry.file_size), key=lambda e: e.filename)
            self._spend(sum(entry.file_size for entry in entries), len(entries))
            names = {entry.filename for entry in entries}
            if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
                raise RuntimeError  # zipfile puts no bound on what the other methods unpack at one go
            if "xl/workbook.xml" in names:
                yield from workbooks.xlsx_sheets(data)
                return
            if other := names & {"content.xml", "word/document.xml", "Index/Document.iwa"}:
                problem = f"this is a document of an office program other than Excel (it holds {shown(other.pop())})."
                raise InputError(problem, _SAVE_AS_TEXT)
            for entry in entries:
                with archive.open(entry) as member:
                    yield entry.filename, member.read(entry.file_size)  # never more than it declared

    def _gzip(self, data: bytes, name: str) -> Iterator[tuple[str, bytes]]:
        parts = []
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as packed:
            while part := packed.read(1 << 20):
                self._spend(len(part), 0)
                parts.append(part)
        yield name, b"".join(parts)

    def _tar(self, data: bytes) -> Iterator[tuple[str, bytes]]:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            for entry in archive:
                self._spend(entry.size)
                if entry.isfile() and (member := archive.extractfile(entry)):
                    yield entry.name, member.read()
