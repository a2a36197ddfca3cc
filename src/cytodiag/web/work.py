"""What a job's process does."""

import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import cytodiag
from cytodiag.study.runner import Progress
from cytodiag.tables.table import Table
from cytodiag.web.uploads import Upload


class Output(NamedTuple):
    files: dict[str, bytes]  # as --out writes them
    model: bytes | None = None
    model_name: str | None = None


def compare(table: Table, options: dict[str, Any], progress: Progress) -> Output:
    return Output(cytodiag.compare(table, progress=progress, **options).files())


def train(table: Table, options: dict[str, Any], report: bool, progress: Progress) -> Output:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "report")
        model = cytodiag.train(
            table, report=folder if report else None, progress=progress, **options
        )
        return Output(_files_in(folder), model.to_bytes())


def _files_in(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in sorted(folder.glob("[!.]*"))}


def validate(
    model: Upload, table: Table, options: dict[str, Any], update: bool, _: Progress
) -> Output:
    """The report names the models by their files, so both have one for a moment."""
    with tempfile.TemporaryDirectory() as folder:
        path = model.write(Path(folder))
        new = path.with_stem(f"{path.stem}-updated") if update else None
        files = cytodiag.validate(path, table, update=new, **options).files()
        return Output(files, new.read_bytes(), new.name) if new else Output(files)
