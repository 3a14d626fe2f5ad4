"""Opening a file down to its documents: itself, the members of an archive, or the sheets of a workbook."""

import gzip
import io
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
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
    b"\x93NUMPY": "a NumPy file",
    b"{\\rtf": "rich text, not plain text",
    b"7z\xbc\xaf": "a 7-Zip archive, which must be unpacked first",
    b"Rar!": "a RAR archive, which must be unpacked first",
    b"MS\x03": "miniSEED 3, and only miniSEED 2 is read",
}
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_SAVE_AS_TEXT = "Save or export the data as CSV, plain text or xlsx."
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, ValueError, OverflowError)

_Member = tuple[str, bytes | None]  # a name, and the contents unless they are damaged


@dataclass(frozen=True)
class Document:
    file: Path
    member: str  # its name inside an archive or a workbook, if it came from one
    data: bytes
    fault: InputError | None = None  # why it could not be unpacked

    @property
    def where(self) -> str | Path:
        return f"{self.file} ({self.member})" if self.member else self.file

    def lines(self) -> list[str]:
        """The text, or an error that says what the document is instead."""
        if self.fault:
            raise self.fault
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
        if re.match(r'(\[\s*)?\{\s*"', head) and "}\n{" not in head:  # a sketch may print an object to a line
            raise at_line(1, "this is JSON, not a table.", _SAVE_AS_TEXT)
        if head.startswith("version https://git-lfs"):
            raise at_line(1, "this is a Git LFS pointer, not the data itself.", "Download the raw file.")
        if len(re.findall(r"[\x00-\x08\x0e-\x19\ufffd]", head)) > len(head) / 50:
            raise InputError("this is a binary file in no format that shaketable knows.", _SAVE_AS_TEXT)
        if "\x1b" in text:
            text = _TERMINAL_COLOUR.sub("", text)
        return text.replace("\xa0", " ").split("\n")


def open_documents(path: Path) -> list[Document]:
    """What a file holds. A member of an archive that cannot be unpacked is a document with a fault."""
    data = read_bytes(path)
    unpacker = _Unpacker(min(MAX_FILE_BYTES, max(_ALWAYS_ALLOWED_BYTES, _MOST_GROWTH * len(data))))
    with naming(path):
        documents = unpacker.open(Document(path, "", data), 0)
        if not documents:
            raise InputError("there is nothing inside it: it is empty.", "Download or save it again.")
    return documents


class _OverTheLimit(InputError):
    """An archive that must not be unpacked any further."""


class _Unpacker:
    """Unpacks in memory only, within one allowance for all the levels of an archive."""

    def __init__(self, allowance_bytes: int) -> None:
        self.limit_bytes = self.left_bytes = allowance_bytes
        self.left_members = MAX_MEMBERS

    def open(self, document: Document, depth: int) -> list[Document]:
        try:
            members = self._members(document)
        except _DAMAGE as error:
            if isinstance(error, InputError):
                raise
            raise InputError("the archive is damaged or cut short.", DOWNLOAD_AGAIN) from error
        except RuntimeError as error:
            cure = "Unpack it yourself, and give the file inside."
            raise InputError("the archive has a password, or is packed in an unusual way.", cure) from error
        if members is None:
            return [document]
        if depth >= _DEEPEST:
            raise _OverTheLimit("it holds archives within archives.", "Unpack it yourself, and give the file inside.")
        documents = []
        for name, content in members:
            if "__MACOSX" in name or PurePosixPath(name).name.startswith("."):
                continue
            member = Document(document.file, "".join(filter(str.isprintable, name[-200:])), content or b"")
            try:
                if content is None:
                    raise InputError("this part of the archive is damaged.", DOWNLOAD_AGAIN)
                documents += self.open(member, depth + 1)
            except _OverTheLimit:
                raise
            except InputError as error:
                documents.append(replace(member, fault=error))
        return documents

    def _members(self, document: Document) -> Sequence[_Member] | None:
        data = document.data
        if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return list(self._zip(data))
        if data.startswith(b"\x1f\x8b"):
            return list(self._gzip(data, document.member))
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            return workbooks.xls_sheets(data)
        if data.startswith(b"MATLAB ") and data[126:128] in (b"IM", b"MI"):
            return workbooks.matlab_sheets(data)
        if data[257:262] == b"ustar":
            return list(self._tar(data))
        return None

    def _spend(self, size_bytes: int, members: int = 1) -> None:
        self.left_bytes -= size_bytes
        self.left_members -= members
        cure = "If you trust it, unpack it yourself and give the one file that you need."
        if self.left_bytes < 0:
            limit = f"{self.limit_bytes / 1e6:,.0f} MB"
            raise _OverTheLimit(f"it unpacks to more than {limit}, the limit for an archive of its size.", cure)
        if self.left_members < 0:
            raise _OverTheLimit(f"it holds more than {MAX_MEMBERS:,} files.", cure)

    def _zip(self, data: bytes) -> Iterator[_Member]:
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
                try:
                    with archive.open(entry) as member:
                        yield entry.filename, member.read(entry.file_size)  # never more than it declared
                except _DAMAGE:
                    yield entry.filename, None

    def _gzip(self, data: bytes, name: str) -> Iterator[_Member]:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as packed:
            content = packed.read(self.left_bytes + 1)
        self._spend(len(content), 0)
        yield name, content

    def _tar(self, data: bytes) -> Iterator[_Member]:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            for entry in archive:
                self._spend(entry.size)
                if entry.isfile() and (member := archive.extractfile(entry)):
                    yield entry.name, member.read()
