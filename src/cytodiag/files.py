"""Writing files so that a failure never leaves an earlier one half overwritten."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from cytodiag.drafts import drafted, flush_folder, make_folder, remove_drafts, termination_deferred
from cytodiag.errors import InputError


def check_file(path: str | os.PathLike[str], inputs: Iterable[str | None] = ()) -> None:
    """Fail before a long job if its result could not go to `path`, or would destroy an input."""
    path = Path(path)
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"Cannot write {path}: it is not a file. Give a file name.")
        if path.exists() and any(i and Path(i).exists() and path.samefile(i) for i in inputs):
            raise InputError(f"Writing {path} would overwrite an input. Give another name.")
        folder = next(parent for parent in path.absolute().parents if parent.exists())
    except OSError as error:
        raise _unwritable(path, error) from error
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"Cannot write {path}: {folder} is not a folder that you can write to.")


def write_file(path: str | os.PathLike[str], content: bytes | IO[bytes]) -> None:
    """Put `content` at `path` in one step, and flush it to disk."""
    check_file(path)
    target = Path(path).resolve()  # a link keeps pointing at the file
    try:
        make_folder(target.parent)
        remove_drafts(target.parent, target)
        with termination_deferred(), drafted(target, content) as publish:
            publish()
            flush_folder(target.parent)
    except OSError as error:
        raise _unwritable(Path(path), error) from error


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot write {path}: {error.strerror}.")
