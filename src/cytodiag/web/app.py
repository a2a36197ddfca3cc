"""The page and the API as one ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

import cytodiag
from cytodiag.web import image_routes, job_routes, page_routes, score_routes, study_routes
from cytodiag.web.guard import Guard
from cytodiag.web.problems import Problem, answer_errors
from cytodiag.web.storage import ModelFile, Storage


def create_app(model: ModelFile | None, host: str, token: str | None) -> FastAPI:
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
    for routes in score_routes, study_routes, image_routes, job_routes, page_routes:
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(directory=page_routes.STATIC))
    app.add_middleware(Guard, host=host, token=token)
    answer_errors(app)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    try:
        yield
    finally:
        app.state.storage.runner.close()
