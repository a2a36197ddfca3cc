"""A pool on the Dask cluster that the user named."""

import asyncio
import logging
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar

from distributed import Client, Future, KilledWorker
from distributed.exceptions import WorkerStartTimeoutError
from distributed.utils import silence_logging_cmgr
from threadpoolctl import threadpool_limits

from cytodiag.errors import InputError

Pool = TypeVar("Pool")
ANSWER = 10.0  # seconds that a scheduler has to answer
PATIENCE = 30.0  # seconds that a cluster may be without workers


@contextmanager
def cluster(shared: Any, address: str, pool: Callable[[Any, Any], Pool]) -> Iterator[Pool]:
    # Dask logs each broken connection with a traceback, where one error says it all.
    with silence_logging_cmgr(logging.CRITICAL + 1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            client = Client(address, timeout=ANSWER, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
        try:
            link = _Link(client, address)
            # As a task's result the data reach each worker once and, unlike scattered data, can be
            # made again if every worker that held them is lost.
            with link.explained():
                data = client.submit(partial(_itself, shared), pure=False)
            yield pool(link.submit, data)
        finally:
            with suppress(OSError):  # a lost scheduler takes no leave
                client.close(timeout=ANSWER)


@dataclass(frozen=True)
class _Link:
    client: Any  # inside Dask's event loop its methods are awaitable, which their types omit
    address: str

    def submit(self, function: Callable[..., Any], data: Any, *task: Any) -> "_Watched":
        # Bound into the function, since Dask would take dataclasses among its arguments apart.
        with self.explained():
            future = self.client.submit(partial(_call, function, task), data, pure=False)
        return _Watched(self, future)

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except WorkerStartTimeoutError as error:
            raise InputError(
                f"The Dask cluster at {self.address} has had no worker ready for {PATIENCE:g} s. "
                "Start one, or leave out --scheduler."
            ) from error
        except KilledWorker as error:
            raise InputError(
                f"The Dask workers at {self.address} keep dying, perhaps for lack of memory. "
                "See their logs."
            ) from error
        except Exception as error:
            if self.client.status == "running" and not isinstance(error, CancelledError | OSError):
                raise
            raise InputError(
                f"Lost the Dask scheduler at {self.address}. "
                "Run again when it is back, or leave out --scheduler."
            ) from error


@dataclass(frozen=True)
class _Watched:
    """Dask's own future waits for ever on a cluster without workers, or on a silent scheduler."""

    link: _Link
    future: Future

    def result(self) -> Any:
        with self.link.explained():
            return self.link.client.sync(self._result)

    async def _result(self) -> Any:
        result = asyncio.ensure_future(self.future)
        try:
            while not (await asyncio.wait([result], timeout=PATIENCE / 30))[0]:
                async with asyncio.timeout(PATIENCE + ANSWER):
                    await self.link.client.wait_for_workers(1, PATIENCE)
            return result.result()
        finally:
            result.cancel()


def _itself(value: Any) -> Any:
    return value


def _call(function: Callable[..., Any], task: tuple[Any, ...], shared: Any) -> Any:
    _limit_blas()
    return function(shared, *task)


@cache
def _limit_blas() -> None:
    """As for local units, since sums over several threads round differently. Dask's nanny does
    the same, and lifting the limit after a unit would lift it for the worker's other threads.
    """
    threadpool_limits(1)
