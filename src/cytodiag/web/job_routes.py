"""Following a job, and fetching what it made."""

import io
import json
import mimetypes
import zipfile
from typing import Any, NamedTuple

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from cytodiag.api.predicting import load
from cytodiag.web.jobs import Job, JobState, Work
from cytodiag.web.storage import CurrentStorage, ModelFile, Storage
from cytodiag.web.uploads import download
from cytodiag.web.work import Output

REPORT_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'"
)

router = APIRouter(prefix="/api", tags=["Jobs"])


class JobStatus(BaseModel):
    id: str
    state: JobState
    done: int
    total: int = Field(description="Units of work; 0 until it is known.")
    error: str | None
    model: str | None = Field(description="The id of the model that it trained or updated.")
    table: dict[str, str] | None = Field(description="The table that it measured, as an upload.")
    files: list[str] = Field(description="The files that it made.")


class Made(NamedTuple):
    files: dict[str, bytes]
    model: str | None = None
    table: dict[str, str] | None = None


def start_job(storage: Storage, kind: str, work: Work) -> JobStatus:
    def keep(output: Output) -> Made:
        model = ModelFile.of(load(output.model), output.model_name) if output.model else None
        table = output.table.described(storage.uploads.put(output.table)) if output.table else None
        return Made(output.files, storage.models.put(model) if model else None, table)

    return job_status(storage, storage.jobs.put(storage.runner.start(kind, work, keep)))


@router.get("/jobs/{job}")
def job_status(storage: CurrentStorage, job: str) -> JobStatus:
    """A job's state and progress."""
    now = Job(**vars(storage.jobs.get(job)))  # a copy, as the job moves on
    made = now.result or Made({})
    return JobStatus(id=job, **vars(now), **made._asdict() | {"files": list(made.files)})


@router.post("/jobs/{job}/cancel")
def cancel(storage: CurrentStorage, job: str) -> JobStatus:
    """Stop a job at once. A finished one stays as it is."""
    storage.runner.cancel(storage.jobs.get(job))
    return job_status(storage, job)


@router.get("/queue")
def queue(storage: CurrentStorage) -> list[dict[str, Any]]:
    """Everyone's unfinished jobs, in order. A `ticket` cancels one, but fetches no results."""
    return [queued(job) for job in storage.runner.unfinished()]


def queued(job: Job) -> dict[str, Any]:
    return {key: getattr(job, key) for key in ("ticket", "kind", "state", "done", "total")}


@router.post("/queue/{ticket}/cancel")
def cancel_queued(storage: CurrentStorage, ticket: str) -> list[dict[str, Any]]:
    """Stop a job whose id was lost, and give the rest of the queue."""
    for job in storage.runner.unfinished():
        if job.ticket == ticket:
            storage.runner.cancel(job)
    return queue(storage)


@router.get("/jobs/{job}/results.json")
def results(storage: CurrentStorage, job: str) -> dict[str, Any]:
    """A finished job's numbers, as the command's `--json` gives them."""
    return json.loads(_file(storage, job, "results.json"))


@router.get("/jobs/{job}/results.zip", response_class=Response)
def archive(storage: CurrentStorage, job: str) -> Response:
    """All of a finished job's files."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in _files(storage, job).items():
            packed.writestr(name, content)
    return download(buffer.getvalue(), "results.zip", "application/zip")


@router.get("/jobs/{job}/{name}", response_class=Response)
def file(storage: CurrentStorage, job: str, name: str) -> Response:
    """One of a finished job's `files`, such as `report.html`."""
    content = _file(storage, job, name)
    if not name.endswith(".html"):
        return download(content, name, mimetypes.guess_type(name)[0] or "application/octet-stream")
    headers = {"Content-Security-Policy": REPORT_POLICY}
    return Response(content, headers=headers, media_type="text/html")


def _files(storage: Storage, job: str) -> dict[str, bytes]:
    made = storage.jobs.get(job).result
    if not (made and made.files):
        raise HTTPException(409, "This job has not finished with any files.")
    return made.files


def _file(storage: Storage, job: str, name: str) -> bytes:
    if name not in (files := _files(storage, job)):
        raise HTTPException(404, "This job made no such file.")
    return files[name]
