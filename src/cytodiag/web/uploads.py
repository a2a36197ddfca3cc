"""Files that clients send. They are on disk only while they are being read."""

import hashlib
import re
import tempfile
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from fastapi import Response, UploadFile

from cytodiag.data.sources import open_table
from cytodiag.options import DataOptions
from cytodiag.tables.table import Table


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes

    @classmethod
    def of(cls, file: UploadFile) -> "Upload":
        return cls(plain_name(file.filename or ""), file.file.read())

    def described(self, key: str) -> dict[str, str]:
        return {"id": key, "name": self.name, "digest": hashlib.sha256(self.content).hexdigest()}

    def write(self, folder: Path) -> Path:
        """Messages and reports name a table after its file, so the copy has the client's name."""
        (path := folder / self.name).write_bytes(self.content)
        return path

    def table(self, options: DataOptions, expected: Collection[str] = ()) -> Table:
        with tempfile.TemporaryDirectory(prefix="cytodiag-") as folder:
            return open_table(self.write(Path(folder)), options, expected)


def plain_name(name: str) -> str:
    """The name without folders or characters that a file system might refuse."""
    last = unicodedata.normalize("NFC", re.split(r"[/\\]", name)[-1])
    plain = re.sub(r"[^\w .,()+&#%@=;~'!\[\]-]", "_", last).encode()[-200:].decode(errors="ignore")
    return plain.strip(" .") or "upload"


def download(content: bytes, name: str, media_type: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, media_type=media_type, headers={"Content-Disposition": disposition})
