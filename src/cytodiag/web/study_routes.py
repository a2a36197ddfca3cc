"""From a table to a report and a model."""

from functools import partial
from typing import Any

from fastapi import APIRouter, Response, UploadFile
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from cytodiag.api.inspecting import inspect, list_columns
from cytodiag.api.predicting import load
from cytodiag.options import ModelOptions
from cytodiag.study.lineup import make_lineup, one_model
from cytodiag.web import work
from cytodiag.web.bodies import CompareSettings, DataSettings, FileSettings, TrainSettings
from cytodiag.web.jobs import Job, JobState
from cytodiag.web.storage import CurrentStorage
from cytodiag.web.uploads import Upload, download

EXAMPLES = 3  # cells shown of each column
REPORT_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'"
)

router = APIRouter(prefix="/api", tags=["Study"])


class JobStatus(BaseModel):
    id: str
    state: JobState
    done: int
    total: int = Field(description="Units of work; 0 until it is known.")
    error: str | None
    model: str | None = Field(description="The id of the model that a finished training made.")


@router.post("/tables", status_code=201)
def upload_table(storage: CurrentStorage, file: UploadFile) -> dict[str, str]:
    """Hold a file and give its id. The built-in tables have the ids wdbc, wbc and wpbc."""
    upload = Upload.of(file)
    return {"id": storage.uploads.put(upload), "name": upload.name}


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
    make_lineup(
        ModelOptions.of(**settings.given())
    )  # refuses an unknown name now, and not after the queue
    task = partial(work.compare, storage.table(table, settings), settings.given())
    return job_status(storage, storage.jobs.put(storage.runner.start(task)))


@router.post("/tables/{table}/train", status_code=202)
def train(storage: CurrentStorage, table: str, settings: TrainSettings) -> JobStatus:
    """Start a job that measures one model and fits it on all rows."""
    one_model(ModelOptions.of(**settings.given()))
    task = partial(work.train, storage.table(table, settings), settings.given())
    job = storage.runner.start(task, finish=lambda saved: storage.models.put(load(saved)))
    return job_status(storage, storage.jobs.put(job))


@router.get("/jobs/{job}")
def job_status(storage: CurrentStorage, job: str) -> JobStatus:
    """A job's state and progress."""
    now = Job(**vars(storage.jobs.get(job)))  # a copy, as the job moves on
    model = now.result if isinstance(now.result, str) else None
    return JobStatus(id=job, model=model, **vars(now))


@router.post("/jobs/{job}/cancel")
def cancel(storage: CurrentStorage, job: str) -> JobStatus:
    """Stop a job at once. A finished one stays as it is."""
    storage.runner.cancel(storage.jobs.get(job))
    return job_status(storage, job)


@router.get("/jobs/{job}/results.json")
def results(storage: CurrentStorage, job: str) -> dict[str, Any]:
    """A finished comparison's numbers, as `cytodiag compare --json` gives them."""
    return dict(_compared(storage, job).summary)


@router.get("/jobs/{job}/report.html", response_class=Response)
def report(storage: CurrentStorage, job: str) -> Response:
    """A finished comparison's report."""
    headers = {"Content-Security-Policy": REPORT_POLICY}
    return Response(_compared(storage, job).report, headers=headers, media_type="text/html")


@router.get("/jobs/{job}/results.zip", response_class=Response)
def archive(storage: CurrentStorage, job: str) -> Response:
    """A finished comparison's report, figures, tables and predictions."""
    return download(_compared(storage, job).archive, "results.zip", "application/zip")


def _compared(storage: CurrentStorage, job: str) -> work.Compared:
    result = storage.jobs.get(job).result
    if not isinstance(result, work.Compared):
        raise HTTPException(409, "This job is not a finished comparison.")
    return result
