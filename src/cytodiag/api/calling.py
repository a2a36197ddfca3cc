"""A command's options in Python: its signature, its help, and the command line that repeats it."""

import os
import platform
import shlex
import textwrap
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from inspect import Parameter, cleandoc, signature
from pathlib import Path
from typing import Any, TypeVar, cast

import cytodiag
from cytodiag.declaring import Option, entries
from cytodiag.errors import InputError, unknown
from cytodiag.options import COMMANDS, OPTIONS, DataOptions

Progress = Callable[[int, int], None]
Function = TypeVar("Function", bound=Callable[..., Any])

_SHARED = {
    "data": """data : str, path, DataFrame or array
    A built-in name (wdbc, wbc or wpbc), a file, or a table with one row for each case.
y : array or str, optional
    The outcome, if `data` lacks it; or the name of its column.""",
    "cases": """data : path, DataFrame, array, dict or list of dicts
    The cases. Columns match by name, or by position if they have none. A model of images
    also takes their folder.""",
    "model": """model : TrainedModel, path or bytes
    A model, or its file.""",
    "progress": """progress : callable, optional
    Called with (done, total). What it raises ends the work.""",
}


def takes(command: str, without: Iterable[str] = ()) -> Callable[[Function], Function]:
    """Give a function with `**options` the options of a command, and refuse any other.

    Its docstring gets them at {options}, and the texts of `_SHARED` at their names.
    """
    taken = {name: option for name, option in COMMANDS[command].items() if name not in without}

    def decorate(function: Function) -> Function:
        *own, _ = signature(function).parameters.values()
        known = {parameter.name for parameter in own} | taken.keys()

        @wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            for name in keywords.keys() - known:
                if name not in OPTIONS:
                    raise unknown("option", name, taken)
                if keywords.pop(name) not in (None, OPTIONS[name].default):
                    raise InputError(f"{OPTIONS[name].flag} does not apply to {function.__name__}.")
            return function(*arguments, **keywords)

        added = (Parameter(n, Parameter.KEYWORD_ONLY, default=o.default) for n, o in taken.items())
        vars(checked)["__signature__"] = signature(function).replace(parameters=[*own, *added])
        checked.__doc__ = cleandoc(function.__doc__ or "")
        for mark, text in (_SHARED | {"options": described(taken.values())}).items():
            checked.__doc__ = checked.__doc__.replace(f"{{{mark}}}", text)
        return cast(Function, checked)

    return decorate


def described(options: Iterable[Option]) -> str:
    """As entries of a numpydoc section."""
    lines = []
    for option in options:
        kind = getattr(option.kind, "__name__", str(option.kind)).replace("list", "str or list")
        usual = option.usual or (repr(option.default) if option.default not in (None, ()) else "")
        limits = f" It must be {option.expects}." * bool(option.bounds)
        lines.append(f"{option.name} : {kind}, {f'default {usual}' if usual else 'optional'}")
        lines.append(textwrap.indent(textwrap.fill(option.help + limits, 84), "    "))
    return "\n".join(lines)


def command_line(command: str, inputs: Iterable[str], given: Mapping[str, Any]) -> str:
    """The command for a call, with the options that differ from their defaults."""
    words, taken, of_data = (
        ["cytodiag", command, *inputs],
        COMMANDS[command],
        DataOptions.declared(),
    )
    for name in [n for n in taken if n not in of_data] + [n for n in given if n in of_data]:
        option = taken[name]
        value = option.checked(given.get(name))
        if option.recorded and repr(value) not in (repr(option.default), "()", "[]"):
            words += _words(option, value)
    return shlex.join(words)


def _words(option: Option, value: Any) -> list[str]:
    if option.kind is bool:
        return [option.flag]
    if option.local:  # without its folders
        return [
            option.flag,
            Path(value).name if isinstance(value, str | os.PathLike) else repr(value),
        ]
    if option.repeats:
        return [word for entry in entries(value) for word in (option.flag, entry)]
    several = (
        isinstance(value, Iterable) and not isinstance(value, str) and not hasattr(value, "fit")
    )
    texts = (" ".join(str(part).split()) for part in (value if several else [value]))
    return [option.flag, ",".join(texts) if several or hasattr(value, "fit") else str(value)]


def versions() -> dict[str, str]:
    import numba
    import numpy
    import pandas
    import scipy

    libraries = {m.__name__: m.__version__ for m in (cytodiag, numpy, scipy, pandas, numba)}
    return libraries | {"python": platform.python_version()}
