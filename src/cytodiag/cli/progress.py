"""The progress bar, on stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

COMPILING = "Compiling the numerical kernels, about 10 s in all. They are kept if the disk allows."


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """Yields what the API takes as `progress`. There is no bar unless stderr is a terminal."""
    if not sys.stderr.isatty():
        with compile_notice():
            yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar, compile_notice():
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def compile_notice() -> Iterator[None]:
    """Says, once, why the run is slow if Numba finds no compiled kernel on disk."""
    from numba.core import event

    class Notice(event.Listener):
        told = False

        def on_start(self, _: event.Event) -> None:
            if not self.told:
                self.told = True
                print(COMPILING, file=sys.stderr)

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Notice()):
        yield
