"""From a table to a report and a model."""

from functools import partial
from typing import Any

from fastapi import APIRouter, Response, UploadFile
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from cytodiag.api.inspecting import inspect, list_columns
from cytodiag.api.predicting import load
from cytodiag.study.lineup import make_lineup, one_model
from cytodiag.web import work
from cytodiag.web.bodies import CompareSettings, DataSettings, FileSettings, TrainSettings
from cytodiag.web.holdings import Held
from cytodiag.web.jobs import Job, State
from cytodiag.web.uploads import Upload, download

EXAMPLES = 3  # cells shown of each column
REPORT_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'"
)

router = APIRouter(prefix="/api", tags=["Study"])


class JobStatus(BaseModel):
    id: str
    state: State
    done: int
    total: int = Field(description="Units of work; 0 until it is known.")
    error: str | None
    model: str | None = Field(description="The id of the model that a finished training made.")


@router.post("/tables", status_code=201)
def upload_table(held: Held, file: UploadFile) -> dict[str, str]:
    """Hold a file and give its id. The built-in tables have the ids wdbc, wbc and wpbc."""
    upload = Upload.of(file)
    return {"id": held.uploads.put(upload), "name": upload.name}


@router.post("/tables/{table}/columns")
def columns(held: Held, table: str, settings: FileSettings) -> list[dict[str, Any]]:
    """Each column's name, its first cells, and its values if it has few."""
    opened = held.table(table, settings)
    values = list_columns(opened)
    return [
        {"name": c.name, "first": c.written[:EXAMPLES].to_pylist(), "values": values[c.name]}
        for c in opened.columns
    ]


@router.post("/tables/{table}/inspect")
def inspect_table(held: Held, table: str, settings: DataSettings) -> dict[str, Any]:
    """How the table is read and what a study would use, as `cytodiag inspect --json` gives it."""
    return inspect(held.table(table, settings), **settings.given()).summary


@router.post("/tables/{table}/compare", status_code=202)
def compare(held: Held, table: str, settings: CompareSettings) -> JobStatus:
    """Start a job that compares classifiers by nested cross-validation."""
    make_lineup(settings.models)  # refuses an unknown name now, and not after the queue
    task = partial(work.compare, held.table(table, settings), settings.given())
    return job_status(held, held.jobs.put(held.runner.start(task)))


@router.post("/tables/{table}/train", status_code=202)
def train(held: Held, table: str, settings: TrainSettings) -> JobStatus:
    """Start a job that measures one model and fits it on all rows."""
    one_model(settings.model)
    task = partial(work.train, held.table(table, settings), settings.given())
    job = held.runner.start(task, finish=lambda saved: held.models.put(load(saved)))
    return job_status(held, held.jobs.put(job))


@router.get("/jobs/{job}")
def job_status(held: Held, job: str) -> JobStatus:
    """A job's state and progress."""
    now = Job(**vars(held.jobs.get(job)))  # a copy, as the job moves on
    model = now.result if isinstance(now.result, str) else None
    return JobStatus(id=job, model=model, **vars(now))


@router.post("/jobs/{job}/cancel")
def cancel(held: Held, job: str) -> JobStatus:
    """Stop a job at once. A finished one stays as it is."""
    held.runner.cancel(held.jobs.get(job))
    return job_status(held, job)


@router.get("/jobs/{job}/results.json")
def results(held: Held, job: str) -> dict[str, Any]:
    """A finished comparison's numbers, as `cytodiag compare --json` gives them."""
    return _compared(held, job).summary


@router.get("/jobs/{job}/report.html", response_class=Response)
def report(held: Held, job: str) -> Response:
    """A finished comparison's report."""
    headers = {"Content-Security-Policy": REPORT_POLICY}
    return Response(_compared(held, job).report, headers=headers, media_type="text/html")


@router.get("/jobs/{job}/results.zip", response_class=Response)
def archive(held: Held, job: str) -> Response:
    """A finished comparison's report, figures, tables and predictions."""
    return download(_compared(held, job).archive, "results.zip", "application/zip")


def _compared(held: Held, job: str) -> work.Compared:
    result = held.jobs.get(job).result
    if not isinstance(result, work.Compared):
        raise HTTPException(409, "This job is not a finished comparison.")
    return result
