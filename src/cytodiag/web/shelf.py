"""What the server holds between requests: in memory only, and only so much."""

import secrets
import threading
from typing import Generic, TypeVar

from starlette.exceptions import HTTPException

Item = TypeVar("Item")


class Shelf(Generic[Item]):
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
