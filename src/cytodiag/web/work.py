"""What a job's process does."""

import io
import zipfile
from typing import Any, NamedTuple

import cytodiag
from cytodiag.study.runner import Progress
from cytodiag.summary.types import (
    ComparisonSummary,
)
from cytodiag.tables.table import Table


class Compared(NamedTuple):
    summary: ComparisonSummary
    report: bytes
    archive: bytes  # what `compare --out` writes, zipped


def compare(table: Table, options: dict[str, Any], progress: Progress) -> Compared:
    comparison = cytodiag.compare(table, progress=progress, **options)
    files, buffer = comparison.files(), io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return Compared(comparison.summary, files["report.html"], buffer.getvalue())


def train(table: Table, options: dict[str, Any], progress: Progress) -> bytes:
    return cytodiag.train(table, progress=progress, **options).to_bytes()
