"""Where units of work run: on this machine's threads, or on a Dask cluster.

Threads suffice because the kernels release the GIL, and they start at once and copy no data.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import scipy.special  # noqa: F401  SciPy's BLAS must be loaded before it can be limited
from threadpoolctl import ThreadpoolController

from cytodiag.errors import InputError
from cytodiag.memory import MB, require_room, room
from cytodiag.options import Resources

Result = TypeVar("Result")
AHEAD = 512  # units submitted beyond the one awaited, which bounds the results held
THREAD = 100 * MB  # a stack, BLAS's buffers and a small fit


@dataclass(frozen=True)
class Pool:
    submit: Callable[..., Any]  # (function, *arguments) -> a future
    shared: Any

    def map(
        self, function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]]
    ) -> Iterator[Result]:
        """Yield function(shared, *task) for each task, in order."""
        running: deque[Any] = deque()
        for task in tasks:
            running.append(self.submit(function, self.shared, *task))
            if len(running) > AHEAD:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def workers(shared: Any, resources: Resources) -> AbstractContextManager[Pool]:
    """A pool whose units all take `shared` first. Without `jobs`, or with -1, on every core."""
    jobs, scheduler = resources.jobs, resources.scheduler
    if jobs == 0:
        raise InputError("--jobs must be a whole number of at least 1, not 0.")
    if scheduler is None:
        return _threads(shared, cores() if jobs in (None, -1) else jobs)
    if jobs is not None:
        raise InputError("--jobs does not apply to a cluster, whose workers have their own cores.")
    try:
        from cytodiag.study.cluster import cluster
    except ModuleNotFoundError as error:
        raise InputError(
            "--scheduler needs Dask. In cytodiag's folder, run: pip install '.[dask]'"
        ) from error
    return cluster(shared, scheduler, Pool)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _threads(shared: Any, jobs: int) -> Iterator[Pool]:
    require_room(THREAD)
    jobs = int(min(jobs, room() / THREAD)) or 1
    libraries = ThreadpoolController()
    # BLAS has one limit for the process, and OpenMP one for each thread.
    with libraries.limit(limits=1):
        executor = ThreadPoolExecutor(jobs, initializer=lambda: libraries.limit(limits=1))
        try:
            yield Pool(executor.submit, shared)
        finally:
            executor.shutdown(wait=False, cancel_futures=True)
