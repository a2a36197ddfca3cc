"""The progress bar, on stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cytodiag.cli.compiling import first_run


@contextmanager
def progress_bar(
    label: str, models: str | None = "", jobs: int | None = None
) -> Iterator[Callable[[int, int], None] | None]:
    """Yields what the API takes as `progress`. There is no bar unless stderr is a terminal."""
    if not sys.stderr.isatty():
        with first_run(models, jobs):
            yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar, first_run(models, jobs):
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
