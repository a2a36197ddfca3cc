"""Writing files so that a failure never leaves an earlier one half overwritten."""

import os
import uuid
from pathlib import Path

from cytodiag.errors import InputError


def write_file(path: str | os.PathLike[str], content: bytes) -> None:
    """Put `content` at `path` in one step."""
    path = Path(path)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
