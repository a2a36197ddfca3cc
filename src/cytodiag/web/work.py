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


def train(table: Table, options: dict[str, Any], progress: Progress) -> Output:
    return Output({}, cytodiag.train(table, progress=progress, **options).to_bytes())


def validate(
    model: Upload, table: Table, options: dict[str, Any], update: bool, _: Progress
) -> Output:
    """The report names the models by their files, so both have one for a moment."""
    with tempfile.TemporaryDirectory() as folder:
        path = model.write(Path(folder))
        new = path.with_stem(f"{path.stem}-updated") if update else None
        files = cytodiag.validate(path, table, update=new, **options).files()
        return Output(files, new.read_bytes(), new.name) if new else Output(files)
