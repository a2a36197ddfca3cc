"""What the server holds between requests, in memory only, and how routes reach it."""

import hashlib
import secrets
import threading
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Query, Request
from starlette.exceptions import HTTPException

from cytodiag.api.predicting import TrainedModel
from cytodiag.data.builtin import NAMES
from cytodiag.data.sources import open_table
from cytodiag.options import DataOptions
from cytodiag.tables.table import Table
from cytodiag.web.bodies import Settings
from cytodiag.web.image_sets import ImageSet
from cytodiag.web.jobs import Job, Jobs
from cytodiag.web.uploads import Upload, plain_name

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

    def find(self, key: str) -> Item | None:
        with self._lock:
            if key in self._items:
                self._items[key] = self._items.pop(key)
            return self._items.get(key)

    def get(self, key: str) -> Item:
        if (item := self.find(key)) is None:
            raise HTTPException(
                404,
                f"The server does not hold this {self._kind}. It keeps the last {self._most} "
                "until it stops, so start again from that step.",
            )
        return item


@dataclass(frozen=True)
class ModelFile:
    trained: TrainedModel
    name: str

    @classmethod
    def of(cls, trained: TrainedModel, name: str | None = None) -> "ModelFile":
        """One that has no file yet is named after its table."""
        summary = trained.summary
        made_up = f"{PurePath(summary['data']['name']).stem}-{summary['model']}.cyto"
        return cls(trained, plain_name(name or made_up))

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.trained.to_bytes()).hexdigest()

    @property
    def label(self) -> str:
        """Two models may have one name."""
        return f"{self.name} (#{self.digest[:8]})"


@dataclass(frozen=True)
class Storage:
    first_model: ModelFile | None  # its id is its digest, so that it holds across a restart
    uploads: LruStore[Upload] = field(default_factory=lambda: LruStore("table", 8))
    models: LruStore[ModelFile] = field(default_factory=lambda: LruStore("model", 8))
    images: LruStore[ImageSet] = field(default_factory=lambda: LruStore("set of images", 4))
    jobs: LruStore[Job] = field(default_factory=lambda: LruStore("study", 16))
    runner: Jobs = field(default_factory=Jobs)

    def table(self, key: str, settings: Settings, expected: Collection[str] = ()) -> Table:
        """A client's text selects a built-in table or an upload. It is never taken for a path."""
        options = DataOptions.of(**settings.given())
        if key in NAMES:
            return open_table(key, options)
        return self.uploads.get(key).table(options, expected)

    def model(self, key: str | None) -> ModelFile:
        if self.first_model and (not key or key == self.first_model.digest):
            return self.first_model
        if not key:
            raise HTTPException(
                404, "The server started without a model. Upload or train one, and give ?model=ID."
            )
        return self.models.get(key)

    def holds(self, key: str) -> bool:
        """Asking counts as a use, so what an open page shows is the last to go."""
        lasting = key in NAMES or bool(self.first_model and key == self.first_model.digest)
        stores = self.uploads, self.images, self.models, self.jobs
        return lasting or any(store.find(key) for store in stores)


async def _storage(request: Request) -> Storage:
    return request.app.state.storage


CurrentStorage = Annotated[Storage, Depends(_storage)]
_KEY = Query(description="A model's id. Without it, the model that the server started with.")


async def _model(storage: CurrentStorage, model: Annotated[str | None, _KEY] = None) -> ModelFile:
    return storage.model(model)


ChosenModel = Annotated[ModelFile, Depends(_model)]
