"""What a job's process does."""

import json
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import Any, NamedTuple

import cytodiag
from cytodiag.api.measuring import measure_like
from cytodiag.data.dataset import Schema
from cytodiag.errors import InputError
from cytodiag.phrases import listing
from cytodiag.report.spreadsheet import csv_bytes
from cytodiag.study.runner import Progress
from cytodiag.tables.table import Table
from cytodiag.web.image_sets import ImageSet
from cytodiag.web.uploads import Upload

SHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
MOST_FLAGGED = 10  # that are listed


class Output(NamedTuple):
    files: dict[str, bytes]  # as --out writes them
    model: bytes | None = None
    model_name: str | None = None
    table: Upload | None = None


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


def measure(
    images: ImageSet,
    labels: Upload | None,
    masks: ImageSet | None,
    like: Schema | None,
    options: dict[str, Any],
    progress: Progress,
) -> Output:
    # Short paths keep the server's folders out of the messages.
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        folder, outlines, sheets = images.write(Path("Images")), Path("Outlines"), Path("Sheet")
        sheets.mkdir()
        paths = {
            "labels": labels.write(sheets) if labels else _sheet_among(folder),
            "masks": masks.write(Path("Your own outlines")) if masks else None,
            "outlines": outlines,
        }
        table = measure_like(folder, options | paths, progress, like)
        files = _files_in(outlines)
    flagged = table[table["image_flags"] != ""]
    lines = (flagged["image"] + ": " + flagged["image_flags"]).tolist()
    if len(lines) > MOST_FLAGGED:
        lines[MOST_FLAGGED:] = [f"and {len(lines) - MOST_FLAGGED:,} more"]
    counts = {"images": int(table["nuclei"].count()), "nuclei": int(table["nuclei"].sum())}
    told = json.dumps(
        counts
        | {
            "flagged": lines,
            "assumptions": table.attrs["assumptions"],
            "labelled": bool(paths["labels"]),
        }
    )
    files |= {"measurements.csv": csv_bytes(table), "results.json": told.encode()}
    stem = Path(images.name).stem if len(images.uploads) == 1 else "images"
    return Output(files, table=Upload(f"{stem}-measurements.csv", files["measurements.csv"]))


def _sheet_among(folder: Path) -> Path | None:
    sheets = sorted(path for path in folder.iterdir() if path.suffix.lower() in SHEETS)
    if len(sheets) > 1:
        names = listing(path.name for path in sheets)
        raise InputError(f"The images came with several sheets: {names}. Upload one on its own.")
    return sheets[0] if sheets else None
