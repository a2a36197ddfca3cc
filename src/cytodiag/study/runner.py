"""Hands out units of work on one cohort, and counts them as they come back."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from cytodiag.data.dataset import Dataset
from cytodiag.options import Resources
from cytodiag.study.workers import Pool, workers

Done = TypeVar("Done")
# Called with (units done, units in all). What it raises ends the work.
Progress = Callable[[int, int], None]


@dataclass
class Runner:
    dataset: Dataset
    pool: Pool
    progress: Progress | None = None
    done: int = 0
    total: int = 0  # callers add to it as soon as they know of work to come

    def map(
        self, function: Callable[..., Done], tasks: Iterable[tuple[Any, ...]]
    ) -> Iterator[Done]:
        """Yield function(dataset, *task) for each task, in order."""
        report = self.progress or (lambda done, total: None)
        report(self.done, self.total)
        for result in self.pool.map(function, tasks):
            self.done += 1
            report(self.done, self.total)
            yield result


@contextmanager
def running(
    dataset: Dataset, resources: Resources, progress: Progress | None = None
) -> Iterator[Runner]:
    with workers(dataset, resources) as pool:
        yield Runner(dataset, pool, progress)
