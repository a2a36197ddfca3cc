"""The page, and what it alone asks."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body
from fastapi.responses import FileResponse, RedirectResponse

import cytodiag
from cytodiag.data.cases import load_cohort
from cytodiag.declaring import Option
from cytodiag.families import FAMILIES
from cytodiag.options import COMMANDS, RULES, DataOptions, FileOptions
from cytodiag.report.findings import cohort
from cytodiag.study.lineup import BASELINE, MODELS, title_of
from cytodiag.summary.cohort import describe_data
from cytodiag.web.bodies import DataSettings
from cytodiag.web.guard import MOST_UPLOAD_BYTES
from cytodiag.web.job_routes import job_status, queued
from cytodiag.web.storage import CurrentStorage
from cytodiag.web.study_routes import inspect_table

STATIC = Path(__file__).with_name("static")
REPORT_STYLE = Path(cytodiag.__file__).with_name("report") / "templates" / "report.css"

router = APIRouter(include_in_schema=False)


@router.get("/")
def page() -> FileResponse:
    return FileResponse(STATIC / "index.html")


@router.get("/report.css")
def report_style() -> FileResponse:
    return FileResponse(REPORT_STYLE)


@router.get("/docs")
def docs() -> RedirectResponse:
    return RedirectResponse("/#api")


@router.get("/setup.json")
def setup() -> dict[str, Any]:
    """What the page builds its controls from."""
    offered = {c: [o for o in taken.values() if not o.local] for c, taken in COMMANDS.items()}
    return {
        "options": {option.name: _control(option) for own in offered.values() for option in own},
        "commands": {command: [option.name for option in own] for command, own in offered.items()},
        "of_files": list(FileOptions.declared()),
        "rules": RULES,
        "models": {name: title_of(name) for name in MODELS if name != BASELINE},
        "need_time": [name for name, family in FAMILIES.items() if family.timed],
        "hold_rows": [name for name, family in FAMILIES.items() if family.holds_rows],
        "most_bytes": MOST_UPLOAD_BYTES,
    }


def _control(option: Option) -> dict[str, Any]:
    shown = "help", "metavar", "default", "usual", "expects", "bounds", "repeats"
    return {key: getattr(option, key) for key in shown} | {
        "label": option.label or option.name.replace("_", " ").capitalize(),
        "kind": getattr(option.kind, "__name__", "str"),
    }


@router.post("/tables/{table}/reading.json")
def reading(
    storage: CurrentStorage, table: str, settings: DataSettings, model: str = ""
) -> dict[str, Any]:
    """How a study would read the table; or how a validation would, given a model."""
    if model:
        saved, options = storage.model(model).trained.model, DataOptions.of(**settings.given())
        opened = storage.table(table, settings, saved.schema.columns)
        dataset = load_cohort(opened, None, saved.schema, options, saved.profile.ranges)
        read: dict[str, Any] = {"data": describe_data(dataset, privately=True)}
    else:
        read = inspect_table(storage, table, settings)
    return read | {"overview": cohort(read["data"])}


@router.post("/status.json")
def status(
    storage: CurrentStorage, ids: Annotated[list[str], Body(embed=True, max_length=200)]
) -> dict[str, Any]:
    """What has become of the tables, models and jobs that a page knows, and what else is here."""
    jobs = {key: job for key in ids if (job := storage.jobs.find(key))}
    first = storage.first_model
    return {
        "lost": [key for key in ids if not storage.holds(key)],
        "jobs": {key: job_status(storage, key) for key in jobs},
        "others": [queued(job) for job in storage.runner.unfinished() if job not in jobs.values()],
        "first_model": first and {"id": first.digest, "label": first.label},
    }
