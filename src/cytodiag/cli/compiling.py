"""A first run's slowest kernels, compiled on spare cores. Numba compiles one at a time."""

import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

COMPILING = "Compiling the numerical kernels, about 10 s in all. They are kept if the disk allows."
# A family, and the models that use its kernels. A study comes to these in this order.
SLOWEST = {"svm": ("svm",), "forest": ("forest", "boosting", "auto"), "points": ("points",)}


@contextmanager
def first_run(models: str | None = "", jobs: int | None = None) -> Iterator[None]:
    """Says, once, why the run is slow if Numba finds no kernel on disk, and gets help.

    `models` names those that will be fitted; None is all.
    """
    from numba.core import event

    class Notice(event.Listener):
        told = False

        def on_start(self, _: event.Event) -> None:
            if not self.told:
                self.told = True
                print(COMPILING, file=sys.stderr)
                for families in shares(models, jobs) if models != "" else ():
                    with suppress(OSError):
                        helpers.callback(_start(families))

        def on_end(self, _: event.Event) -> None:
            pass

    with ExitStack() as helpers, event.install_listener("numba:compile", Notice()):
        yield


def shares(models: str | None, jobs: int | None) -> list[list[str]]:
    """The families for each spare core."""
    from cytodiag.study.workers import cores

    wanted = [
        f for f, users in SLOWEST.items() if models is None or any(u in models for u in users)
    ]
    spare = min((cores() if jobs in (None, -1) else min(jobs or 1, cores())) - 1, len(wanted))
    return [wanted[start::spare] for start in range(spare)]


def _start(families: Sequence[str]) -> Callable[[], None]:
    """Returns what stops it. What it has compiled by then is in the cache."""
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", __name__, *families]
    helper = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)

    def stop() -> None:
        helper.kill()
        helper.wait()

    return stop


def _compile(families: Sequence[str]) -> None:
    import numpy as np

    from cytodiag.families import FAMILIES
    from cytodiag.fitting.search import candidate_of

    x, y = np.random.default_rng(0).normal(size=(40, 3)), np.arange(40) % 2.0
    for family in map(FAMILIES.__getitem__, families):
        family.fit(x, y, [candidate_of(family, {})], 0)


if __name__ == "__main__":
    import gc

    gc.disable()
    _compile(sys.argv[1:])
