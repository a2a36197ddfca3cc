"""An output folder that holds one whole run, beside whatever else the user keeps there.

A hidden list of checksums tells the files that cytodiag wrote from the user's own. A file that was
edited since counts as the user's. The list opens with the command that wrote them.
"""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from fnmatch import fnmatchcase
from pathlib import Path

from cytodiag.drafts import drafted, flush_folder, make_folder, remove_drafts, termination_deferred
from cytodiag.errors import InputError
from cytodiag.files import write_file
from cytodiag.phrases import listing

CHECKSUMS = ".cytodiag-files"
INCOMPLETE = "INCOMPLETE-run-cytodiag-again"  # an empty file, there while a run is not whole
# The list comes first, to cover whatever is there, and the files that stand for a run come last.
_ARRIVAL = {CHECKSUMS: -1, "report.html": 1, "results.json": 2}
USUAL_NAMES = (
    "report.html",
    "results.json",
    "predictions.csv",
    "missed-cases.csv",
    "manuscript.docx",
    "figure-*.svg",
    "figure-*.pdf",
    "figure-*.png",
    "table-*.csv",
)


def check_folder(
    path: str | os.PathLike[str], command: str, names: Iterable[str] = USUAL_NAMES
) -> None:
    """Fail now if files with these names or patterns could not be written. Creates nothing."""
    folder = Path(path)
    try:
        nearest = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
        if not nearest.is_dir():
            raise InputError(f"Cannot write to {folder}: {nearest} is a file, not a folder.")
        tempfile.TemporaryFile(dir=nearest).close()
        if nearest == folder:
            _check_command(folder, command)
            _replaceable(folder, names)
    except OSError as error:
        raise _unwritable(folder, error) from error


def write_folder(path: str | os.PathLike[str], files: Mapping[str, bytes], command: str) -> None:
    """Replace the folder's earlier output with `files`, all or nothing. Names have no folders."""
    folder = Path(path)
    check_folder(folder, command, files)
    checksums = "".join(f"{_entry(name, content)}\n" for name, content in files.items())
    files = {CHECKSUMS: f"{command}\n{checksums}".encode(), **files}
    try:
        make_folder(folder)
        remove_drafts(folder)
        with termination_deferred(), ExitStack() as drafts:
            new = {n: drafts.enter_context(drafted(folder / n, files[n])) for n in _in_order(files)}
            _swap(folder, _replaceable(folder, files), new)
    except OSError as error:
        raise _unwritable(folder, error) from error


def _record(folder: Path) -> list[str]:
    record = folder / CHECKSUMS
    return record.read_text("utf-8", "replace").splitlines() if record.exists() else []


def _check_command(folder: Path, command: str) -> None:
    """A rerun replaces its own output, but a validation must not wipe out a comparison."""
    earlier, *_ = _record(folder) or [command]
    if earlier != command and any((folder / n).exists() for n in ("results.json", "outlines.html")):
        raise InputError(
            f"{folder} holds the results of `cytodiag {earlier}`, which `cytodiag {command}` "
            "would replace. Choose another folder."
        )


def _replaceable(folder: Path, names: Iterable[str]) -> list[str]:
    """The earlier run's files and their list. Refuses if a user's file is in the way."""
    record, entries = folder / CHECKSUMS, _record(folder)[1:]
    listed = {entry.partition("  ")[2] for entry in entries}
    patterns = [name.lower() for name in names]  # some file systems ignore case
    affected = [
        file
        for file in sorted(folder.iterdir())
        if file != record
        and (file.name in listed or any(fnmatchcase(file.name.lower(), p) for p in patterns))
    ]
    foreign = [
        file.name
        for file in affected
        if not file.is_file() or _entry(file.name, file.read_bytes()) not in entries
    ]
    if foreign:
        raise InputError(
            f"Writing to {folder} would replace files that cytodiag did not write, or that were "
            f"edited since: {listing(foreign)}. Move them, or choose another folder."
        )
    return [file.name for file in (*affected, record) if file.exists()]


def _swap(folder: Path, old: list[str], new: Mapping[str, Callable[[], object]]) -> None:
    """All old files leave before a new one comes, so even a killed process mixes nothing.

    To undo a failure the old files are kept in memory, where a kill leaves no copy.
    """
    marker = folder / INCOMPLETE
    was_whole = not marker.exists()
    kept = {name: (folder / name).read_bytes() for name in _in_order(old)}
    arrived = []
    try:
        marker.touch()
        _remove(folder, list(kept))
        for name, publish in new.items():
            arrived.append(name)
            publish()
        _remove(folder, [INCOMPLETE])
    except BaseException:
        marker.touch()
        _remove(folder, arrived)
        for name, content in kept.items():
            if not (folder / name).exists():
                write_file(folder / name, content)
        if was_whole:
            _remove(folder, [INCOMPLETE])
        raise


def _remove(folder: Path, names: list[str]) -> None:
    """The last one first. The flushes keep the order of the steps through a power cut."""
    flush_folder(folder)
    for name in reversed(names):
        (folder / name).unlink(missing_ok=True)
    flush_folder(folder)


def _in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: _ARRIVAL.get(name, 0))


def _entry(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}"


def _unwritable(folder: Path, error: OSError) -> InputError:
    return InputError(f"Cannot write to {folder}: {error.strerror}.")
