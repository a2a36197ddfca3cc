"""One server's tables, jobs and models, and how routes reach them."""

from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Query, Request
from starlette.exceptions import HTTPException

from cytodiag.api.predicting import TrainedModel
from cytodiag.data.builtin import NAMES
from cytodiag.data.options import DataOptions
from cytodiag.data.sources import open_table
from cytodiag.tables.table import Table
from cytodiag.web.bodies import FileSettings
from cytodiag.web.jobs import Job, Jobs
from cytodiag.web.shelf import Shelf
from cytodiag.web.uploads import Upload


@dataclass(frozen=True)
class Holdings:
    default_model: TrainedModel | None
    uploads: Shelf[Upload] = field(default_factory=lambda: Shelf("table", 8))
    models: Shelf[TrainedModel] = field(default_factory=lambda: Shelf("model", 8))
    jobs: Shelf[Job] = field(default_factory=lambda: Shelf("study", 16))
    runner: Jobs = field(default_factory=Jobs)

    def table(self, key: str, settings: FileSettings) -> Table:
        """A client's text selects a built-in table or an upload. It is never taken for a path."""
        options = DataOptions.of(**settings.model_dump(include=set(FileSettings.model_fields)))
        return open_table(key, options) if key in NAMES else self.uploads.get(key).table(options)


async def _holdings(request: Request) -> Holdings:
    return request.app.state.holdings


Held = Annotated[Holdings, Depends(_holdings)]
_KEY = Query(description="A model's id. Without it, the model that the server started with.")


async def _model(held: Held, model: Annotated[str | None, _KEY] = None) -> TrainedModel:
    if model:
        return held.models.get(model)
    if held.default_model is None:
        raise HTTPException(
            404, "The server started without a model. Upload or train one, and give ?model=ID."
        )
    return held.default_model


ChosenModel = Annotated[TrainedModel, Depends(_model)]
