"""Compressed files and zip archives, unpacked in memory."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, Any
from zipfile import BadZipFile, ZipFile, ZipInfo

from cytodiag.errors import InputError
from cytodiag.options import FileOptions
from cytodiag.tables.limits import check_size
from cytodiag.tables.question import choose_part

ZIP = b"PK\x03\x04"
# zipfile raises a RuntimeError for a password, and for a method of packing that it lacks.
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, BadZipFile, zlib.error, lzma.LZMAError)
_STREAMS: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d(1AY|\x17rE)": bz2, rb"\xfd7zXZ": lzma}
_DOCUMENT = re.compile(r"\[Content_Types]\.xml|xl/workbook\.\w+|content\.xml|Index/Document\.iwa")
_CLUTTER = re.compile(r"(^|/)(\.[^/]|__MACOSX/|Thumbs\.db$|desktop\.ini$)|/$")
_MOST_LAYERS = 3


def unpack(name: str, raw: bytes, options: FileOptions) -> tuple[bytes, FileOptions]:
    """The file inside, or the file itself; and the options that remain for it."""
    with unpacking(name):
        for _ in range(_MOST_LAYERS + 1):
            if kinds := [kind for start, kind in _STREAMS.items() if re.match(start, raw)]:
                with kinds[0].open(io.BytesIO(raw)) as stream:
                    raw = _read(name, stream)
            elif raw.startswith(ZIP) and (members := _members(name, raw)):
                member = members[0]
                if len(members) > 1:
                    member = choose_part(name, "file", members, options.sheet)
                    options = replace(options, sheet=None)
                with ZipFile(io.BytesIO(raw)).open(member) as stream:
                    raw = _read(name, stream)
            else:
                return raw, options
    raise InputError(f"{name} is packed too many times over. Unpack it first.")


@contextmanager
def unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"Cannot unpack {name}: it is damaged or cut short, or has a password."
        ) from error


def archived_files(archive: ZipFile) -> list[ZipInfo]:
    return [entry for entry in archive.filelist if not _CLUTTER.search(entry.filename)]


def _members(name: str, raw: bytes) -> list[str]:
    """The files of an archive. A workbook or another document is a zip too, and has none."""
    members = [entry.filename for entry in archived_files(ZipFile(io.BytesIO(raw)))]
    if not members:
        raise InputError(f"{name} is empty.")
    if all(member.endswith(".npy") for member in members):
        raise InputError(f"{name} is a NumPy npz file. Save the table as CSV.")
    return [] if any(map(_DOCUMENT.fullmatch, members)) else members


def _read(name: str, stream: IO[bytes]) -> bytes:
    """In pieces, since the size that a file declares need not be true."""
    whole = io.BytesIO()
    while piece := stream.read(1 << 20):
        whole.write(piece)
        check_size(name, whole.tell(), "bytes when unpacked")
    return whole.getvalue()
