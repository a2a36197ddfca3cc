"""The page, and what it alone asks."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body
from fastapi.responses import FileResponse, RedirectResponse

import cytodiag
from cytodiag.declaring import Option
from cytodiag.families import FAMILIES
from cytodiag.options import COMMANDS, OPTIONS, RULES, FileOptions
from cytodiag.study.lineup import BASELINE, MODELS, title_of
from cytodiag.web.guard import MOST_UPLOAD_BYTES
from cytodiag.web.job_routes import job_status, queued
from cytodiag.web.storage import CurrentStorage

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
    return {
        "options": {name: _control(option) for name, option in OPTIONS.items() if not option.local},
        "commands": {
            command: [name for name, option in taken.items() if not option.local]
            for command, taken in COMMANDS.items()
        },
        "of_files": list(FileOptions.declared()),
        "rules": RULES,
        "models": {name: title_of(name) for name in MODELS if name != BASELINE},
        "hold_rows": [name for name, family in FAMILIES.items() if family.holds_rows],
        "most_bytes": MOST_UPLOAD_BYTES,
    }


def _control(option: Option) -> dict[str, Any]:
    shown = "help", "metavar", "default", "usual", "expects", "bounds", "repeats"
    return {key: getattr(option, key) for key in shown} | {
        "label": option.label or option.name.replace("_", " ").capitalize(),
        "kind": getattr(option.kind, "__name__", "str"),
    }


@router.post("/status.json")
def status(
    storage: CurrentStorage, ids: Annotated[list[str], Body(embed=True, max_length=100)]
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
