"""An output folder that holds one whole run, beside whatever else the user keeps there.

A hidden list of checksums tells the files that cytodiag wrote from the user's own. A file that was
edited since counts as the user's. The list opens with the command that wrote them.
"""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from fnmatch import fnmatchcase
from pathlib import Path

from cytodiag.errors import InputError, listing

CHECKSUMS = ".cytodiag-files"
USUAL_NAMES = (
    "report.html",
    "results.json",
    "predictions.csv",
    "missed-cases.csv",
    "figure-*.svg",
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
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".cytodiag-draft-") as temporary:
            draft = Path(temporary)
            for name, content in files.items():
                (draft / name).write_bytes(content)
            # The old files leave before the new ones come, so even a killed process mixes nothing.
            leaving = [(old, draft / f"{old.name}.old") for old in _replaceable(folder, files)]
            _move_all(leaving + [(draft / name, folder / name) for name in files])
    except OSError as error:
        raise _unwritable(folder, error) from error


def _record(folder: Path) -> list[str]:
    record = folder / CHECKSUMS
    return record.read_text("utf-8", "replace").splitlines() if record.exists() else []


def _check_command(folder: Path, command: str) -> None:
    """A rerun replaces its own output, but a validation must not wipe out a comparison."""
    earlier, *_ = _record(folder) or [command]
    if earlier != command and (folder / "results.json").exists():
        raise InputError(
            f"{folder} holds the results of `cytodiag {earlier}`, which `cytodiag {command}` "
            "would replace. Choose another folder."
        )


def _replaceable(folder: Path, names: Iterable[str]) -> list[Path]:
    """The earlier run's files, with their list last. Refuses if a user's file is in the way."""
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
    return [*affected, record] if record.exists() else affected


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    with ExitStack() as undo:
        for source, target in moves:
            undo.callback(_move_back, target, source)
            source.rename(target)
        undo.pop_all()


def _move_back(target: Path, source: Path) -> None:
    if not os.path.lexists(source):
        target.rename(source)


def _entry(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}"


def _unwritable(folder: Path, error: OSError) -> InputError:
    return InputError(f"Cannot write to {folder}: {error.strerror}.")
