"""What the server holds between requests, in memory only, and how routes reach it."""

import secrets
import threading
from dataclasses import dataclass, field
from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Query, Request
from starlette.exceptions import HTTPException

from cytodiag.api.predicting import TrainedModel
from cytodiag.data.builtin import NAMES
from cytodiag.data.sources import open_table
from cytodiag.options import DataOptions
from cytodiag.tables.table import Table
from cytodiag.web.bodies import Settings
from cytodiag.web.jobs import Job, Jobs
from cytodiag.web.uploads import Upload

Item = TypeVar("Item")


class LruStore(Generic[Item]):
    """Keys cannot be guessed or listed. The item that has gone unused longest makes room."""

    def __init__(self, kind: str, most: int) -> None:
        self._kind, self._most = kind, most
        self._items: dict[str, Item] = {}
        self._lock = threading.Lock()

    def put(self, item: Item) -> str:
        key = secrets.token_hex(16)
        with self._lock:
            self._items[key] = item
            if len(self._items) > self._most:
                del self._items[next(iter(self._items))]
        return key

    def get(self, key: str) -> Item:
        with self._lock:
            if key not in self._items:
                raise HTTPException(
                    404,
                    f"The server does not hold this {self._kind}. It keeps the last {self._most} "
                    "until it stops, so start again from that step.",
                )
            item = self._items[key] = self._items.pop(key)
        return item


@dataclass(frozen=True)
class Storage:
    default_model: TrainedModel | None
    uploads: LruStore[Upload] = field(default_factory=lambda: LruStore("table", 8))
    models: LruStore[TrainedModel] = field(default_factory=lambda: LruStore("model", 8))
    jobs: LruStore[Job] = field(default_factory=lambda: LruStore("study", 16))
    runner: Jobs = field(default_factory=Jobs)

    def table(self, key: str, settings: Settings) -> Table:
        """A client's text selects a built-in table or an upload. It is never taken for a path."""
        options = DataOptions.of(**settings.given())
        return open_table(key, options) if key in NAMES else self.uploads.get(key).table(options)


async def _storage(request: Request) -> Storage:
    return request.app.state.storage


CurrentStorage = Annotated[Storage, Depends(_storage)]
_KEY = Query(description="A model's id. Without it, the model that the server started with.")


async def _model(
    storage: CurrentStorage, model: Annotated[str | None, _KEY] = None
) -> TrainedModel:
    if model:
        return storage.models.get(model)
    if storage.default_model is None:
        raise HTTPException(
            404, "The server started without a model. Upload or train one, and give ?model=ID."
        )
    return storage.default_model


ChosenModel = Annotated[TrainedModel, Depends(_model)]
