"""From a table to a report and a model."""

from functools import partial
from typing import Any

from fastapi import APIRouter, UploadFile

from cytodiag.api.inspecting import inspect, list_columns
from cytodiag.options import Design, ModelOptions
from cytodiag.study.lineup import make_lineup, one_model
from cytodiag.web import work
from cytodiag.web.bodies import (
    CompareSettings,
    DataSettings,
    FileSettings,
    TrainSettings,
    ValidateSettings,
)
from cytodiag.web.job_routes import JobStatus, start_job
from cytodiag.web.storage import ChosenModel, CurrentStorage
from cytodiag.web.uploads import Upload

EXAMPLES = 3  # cells shown of each column

router = APIRouter(prefix="/api", tags=["Study"])


@router.post("/tables", status_code=201)
def upload_table(storage: CurrentStorage, file: UploadFile) -> dict[str, str]:
    """Hold a file and give its id. The built-in tables have the ids wdbc, wbc and wpbc."""
    upload = Upload.of(file)
    return upload.described(storage.uploads.put(upload))


@router.post("/tables/{table}/columns")
def columns(storage: CurrentStorage, table: str, settings: FileSettings) -> list[dict[str, Any]]:
    """Each column's name, its first cells, and its values if it has few."""
    opened = storage.table(table, settings)
    values = list_columns(opened)
    return [
        {"name": c.name, "first": c.written[:EXAMPLES].to_pylist(), "values": values[c.name]}
        for c in opened.columns
    ]


@router.post("/tables/{table}/inspect")
def inspect_table(storage: CurrentStorage, table: str, settings: DataSettings) -> dict[str, Any]:
    """How the table is read and what a study would use, as `cytodiag inspect --json` gives it."""
    return dict(inspect(storage.table(table, settings), **settings.given()).summary)


@router.post("/tables/{table}/compare", status_code=202)
def compare(storage: CurrentStorage, table: str, settings: CompareSettings) -> JobStatus:
    """Start a job that compares classifiers by nested cross-validation."""
    options = settings.given()
    make_lineup(ModelOptions.of(**options))  # to refuse now, and not after the queue
    Design.of(**options)
    return start_job(
        storage, "compare", partial(work.compare, storage.table(table, settings), options)
    )


@router.post("/tables/{table}/train", status_code=202)
def train(
    storage: CurrentStorage, table: str, settings: TrainSettings, report: bool = False
) -> JobStatus:
    """Start a job that measures one model and fits it on all rows, with a `report` if asked."""
    options = settings.given()
    one_model(ModelOptions.of(**options))
    Design.of(**options)
    return start_job(
        storage, "train", partial(work.train, storage.table(table, settings), options, report)
    )


@router.post("/tables/{table}/validate", status_code=202)
def validate(
    storage: CurrentStorage,
    file: ChosenModel,
    table: str,
    settings: ValidateSettings,
    update: bool = False,
) -> JobStatus:
    """Start a job that measures a model on another cohort. `update` also recalibrates it there."""
    model = Upload(file.name, file.trained.to_bytes())
    opened = storage.table(table, settings, file.trained.model.schema.columns)
    return start_job(
        storage, "validate", partial(work.validate, model, opened, settings.given(), update)
    )
