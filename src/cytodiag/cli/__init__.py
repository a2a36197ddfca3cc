"""The command line."""

import atexit
import gc
import importlib.util
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

import click

from cytodiag import __version__
from cytodiag.cli import commands, console
from cytodiag.errors import InputError
from cytodiag.memory import MB, out_of_memory, require_room, tune_allocator
from cytodiag.options import COMMANDS

OUT_OF_MEMORY = "Out of memory. Allow more, or use fewer --jobs, rows or columns."


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__, prog_name="cytodiag")
def app() -> None:
    """Turn a table of patient measurements into an honestly validated classifier.

    DATA is a file or a built-in name: wdbc, wbc or wpbc. For research; no medical device.
    """


def _put_off_numpy(*parts: str) -> None:
    """Load these on first use. SciPy's `from numpy import *` would add a tenth to the start."""
    import numpy

    for part in set(parts) - vars(numpy).keys():
        spec: Any = importlib.util.find_spec(f"numpy.{part}")
        spec.loader = importlib.util.LazyLoader(spec.loader)
        vars(numpy)[part] = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[spec.name])


def _with_room(size: int, command: Callable[..., None], /, **options: Any) -> None:
    require_room(size)
    tune_allocator()
    _put_off_numpy("f2py", "testing")
    command(**options)


for name in (*COMMANDS, "serve"):
    command = getattr(commands, name)
    libraries = (400 if name == "inspect" else 750) * MB  # inspect loads no Numba
    command.callback = partial(_with_room, libraries, command.callback)
    app.add_command(command)


def main() -> None:
    # --jobs is the parallelism. Set before NumPy loads, this also spares BLAS starting its threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing the libraries makes a great many lasting objects. Searching them for garbage, at
    # the start and at the exit, took a third of a small study's time.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    sys.setswitchinterval(0.0002)  # a thread back from a kernel waits less for the GIL
    stdout = console.guard("stdout")
    console.guard("stderr")
    try:
        app(prog_name="cytodiag", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except click.Abort:
        _stop("Stopped.", 130)
    except Exception as error:
        if out_of_memory(error):
            _stop(f"Error: {OUT_OF_MEMORY}", 1)
        if not isinstance(error, InputError):
            raise
        click.echo(f"Error: {error}", err=True)
        sys.exit(2)
    # A normal exit would take each library apart, object by object.
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    if stdout.failure:
        _stop(f"Error: Cannot write to stdout: {stdout.failure.strerror}.", 1)
    os._exit(0)


def _stop(message: str, code: int) -> NoReturn:
    click.echo(message, err=True)
    os._exit(code)  # a normal exit would wait for the fits that are still running
