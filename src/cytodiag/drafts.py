"""Content that reaches the disk before it gets its name.

On Linux a draft has no name, so it vanishes with a killed process. Elsewhere it has one that is
plain to see, since it may hold patients' rows.
"""

import errno
import glob
import os
import shutil
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import IO

SUFFIX = ".cytodiag-draft"
_DESCRIPTORS = Path("/proc/self/fd")


@contextmanager
def drafted(target: Path, content: bytes | IO[bytes]) -> Iterator[Callable[[], object]]:
    """Flush `content` to disk, and yield the one step that puts it at `target`."""
    draft = target.with_name(f"{_stem(target)}.{os.urandom(4).hex()}{SUFFIX}")
    with ExitStack() as cleanup:
        cleanup.callback(draft.unlink, missing_ok=True)
        unnamed = _open_unnamed(target.parent)
        if unnamed is not None:
            cleanup.callback(os.close, unnamed)
        with draft.open("xb") if unnamed is None else open(unnamed, "wb", closefd=False) as file:
            if target.exists():
                place = draft if unnamed is None else _DESCRIPTORS / str(unnamed)
                place.chmod(target.stat().st_mode)
            shutil.copyfileobj(BytesIO(content) if isinstance(content, bytes) else content, file)
            file.flush()
            os.fsync(file.fileno())
        yield lambda: draft.replace(target) if unnamed is None else _name(unnamed, draft, target)


def remove_drafts(folder: Path, target: Path | None = None) -> None:
    """Clear away what killed processes left, for one target or for all."""
    stem = "*" if target is None else glob.escape(_stem(target))
    for draft in folder.glob(f"{stem}.{'[0-9a-f]' * 8}{SUFFIX}"):
        draft.unlink(missing_ok=True)


def make_folder(folder: Path) -> None:
    missing = [place for place in (folder, *folder.parents) if not place.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    for place in missing:
        flush_folder(place.parent)


def flush_folder(folder: Path) -> None:
    """Flush the names in a folder to disk, where the system and the file system can."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EBADF, errno.EINVAL, errno.ENOTSUP):
            raise


@contextmanager
def termination_deferred() -> Iterator[None]:
    """SIGTERM and SIGHUP take effect after the block. Only the main thread can arrange that."""
    with ExitStack() as after, ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in (n for n in signal.Signals if n.name in ("SIGTERM", "SIGHUP")):
                if (handler := signal.getsignal(number)) is not None:  # None if set outside Python
                    restore.callback(signal.signal, number, handler)
                    signal.signal(number, lambda n, _: after.callback(signal.raise_signal, n))
        yield


def _stem(target: Path) -> str:
    """As much of the name as leaves room for a suffix, and no dot to hide it."""
    return target.name.lstrip(".").encode(errors="ignore")[:200].decode(errors="ignore")


def _open_unnamed(folder: Path) -> int | None:
    if hasattr(os, "O_TMPFILE") and _DESCRIPTORS.is_dir():
        with suppress(OSError):  # not every file system has them
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666)
    return None


def _name(unnamed: int, draft: Path, target: Path) -> None:
    source = _DESCRIPTORS / str(unnamed)
    try:
        os.link(source, target, src_dir_fd=unnamed)  # given a dir_fd, Python follows the source
    except FileExistsError:  # only a rename can replace a file
        os.link(source, draft, src_dir_fd=unnamed)
        draft.replace(target)
