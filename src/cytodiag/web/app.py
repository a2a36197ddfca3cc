"""The page and the API as one ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI
from fastapi.responses import FileResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

import cytodiag
from cytodiag.api.predicting import TrainedModel
from cytodiag.families import FAMILIES
from cytodiag.study.lineup import BASELINE, MODELS
from cytodiag.web import score_routes, study_routes
from cytodiag.web.guard import MOST_UPLOAD_BYTES, Guard
from cytodiag.web.problems import Problem, answer_errors
from cytodiag.web.storage import CurrentStorage, Storage

STATIC = Path(__file__).with_name("static")
REPORT_STYLE = Path(cytodiag.__file__).with_name("report") / "templates" / "report.css"

pages = APIRouter(include_in_schema=False)


def create_app(model: TrainedModel | None, host: str, token: str | None) -> FastAPI:
    app = FastAPI(
        title="cytodiag",
        version=cytodiag.__version__,
        description="For research use. Not a medical device.",
        responses={"4XX": {"model": Problem, "description": "Refused"}},
        lifespan=_lifespan,
        docs_url=None,  # FastAPI's own viewers load scripts from the internet
        redoc_url=None,
        # An environment variable could otherwise send records of requests off the machine.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.storage = Storage(model)
    for router in (score_routes.router, study_routes.router, pages):
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(Guard, host=host, token=token)
    answer_errors(app)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    try:
        yield
    finally:
        app.state.storage.runner.close()


@pages.get("/")
def page() -> FileResponse:
    return FileResponse(STATIC / "index.html")


@pages.get("/report.css")
def report_style() -> FileResponse:
    return FileResponse(REPORT_STYLE)


@pages.get("/docs")
def docs() -> RedirectResponse:
    return RedirectResponse("/#api")


@pages.get("/setup.json")
def setup(storage: CurrentStorage) -> dict[str, Any]:
    """What the page must know before its first step."""
    return {
        "has_model": storage.default_model is not None,
        "models": [name for name in MODELS if name != BASELINE],
        "hold_rows": [name for name, family in FAMILIES.items() if family.holds_rows],
        "most_bytes": MOST_UPLOAD_BYTES,
    }
