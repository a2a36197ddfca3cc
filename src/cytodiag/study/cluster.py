"""A pool on the Dask cluster that the user named."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from distributed import Client

from cytodiag.errors import InputError

Pool = TypeVar("Pool")


@contextmanager
def cluster(shared: Any, address: str, pool: Callable[[Any, Any], Pool]) -> Iterator[Pool]:
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        # As a task's result the data reach each worker once and, unlike scattered data, can be
        # made again if every worker that held them is lost.
        data = client.submit(partial(_itself, shared), pure=False)
        yield pool(partial(_submit, client), data)


def _itself(value: Any) -> Any:
    return value


def _submit(client: Client, function: Callable[..., Any], data: Any, *task: Any) -> Any:
    # Bound into the function, since Dask would take dataclasses among its arguments apart.
    return client.submit(partial(_call, function, task), data, pure=False)


def _call(function: Callable[..., Any], task: tuple[Any, ...], shared: Any) -> Any:
    return function(shared, *task)
