"""Images that clients send, one by one or in zip archives."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

from cytodiag.errors import InputError
from cytodiag.phrases import counted
from cytodiag.tables.archives import archived_files, unpacking
from cytodiag.tables.limits import check_size
from cytodiag.web.uploads import Upload, plain_name

MOST_FILES = 5000


@dataclass(frozen=True)
class ImageSet:
    uploads: Sequence[Upload]
    names: list[str]  # of its files, without an archive's folders

    @classmethod
    def of(cls, uploads: Sequence[Upload]) -> "ImageSet":
        """An archive never gives more than it declares, so it is judged before it is unpacked."""
        sizes: dict[str, int] = {}
        for name, size in (entry for upload in uploads for entry in _entries(upload)):
            if name.casefold() in sizes:
                raise InputError(f"Several files are called {name}. Give each its own name.")
            if len(sizes) == MOST_FILES:
                raise InputError(f"The limit is {MOST_FILES:,} files. The command line takes more.")
            sizes[name.casefold()] = size
        check_size("This set of files", sum(sizes.values()), "bytes when unpacked")
        return cls(uploads, list(sizes))

    @property
    def name(self) -> str:
        return self.uploads[0].name if len(self.uploads) == 1 else counted(len(self.names), "file")

    def write(self, folder: Path) -> Path:
        folder.mkdir()
        for upload in self.uploads:
            if not _is_archive(upload):
                upload.write(folder)
                continue
            with unpacking(upload.name), ZipFile(io.BytesIO(upload.content)) as archive:
                for entry in archived_files(archive):
                    with archive.open(entry) as packed:
                        Upload(plain_name(entry.filename), packed.read(entry.file_size)).write(
                            folder
                        )
        return folder


def _is_archive(upload: Upload) -> bool:
    return upload.name.lower().endswith(".zip")  # by its content, so is a workbook


def _entries(upload: Upload) -> Iterator[tuple[str, int]]:
    if not _is_archive(upload):
        yield upload.name, len(upload.content)
        return
    with unpacking(upload.name), ZipFile(io.BytesIO(upload.content)) as archive:
        yield from ((plain_name(e.filename), e.file_size) for e in archived_files(archive))
