"""What is recorded so that a run can be repeated."""

import os
import platform
import shlex
from collections.abc import Callable, Iterable, Mapping
from inspect import signature
from pathlib import Path
from typing import Any

import numba
import numpy
import pandas
import scipy

import cytodiag

# These change no result, and an address may be private.
UNRECORDED = ("jobs", "scheduler", "progress")
# Each of these is given once, with commas between its values.
JOINED = ("models", "features", "uncertain", "positive")


def versions() -> dict[str, str]:
    libraries = {m.__name__: m.__version__ for m in (cytodiag, numpy, scipy, pandas, numba)}
    return libraries | {"python": platform.python_version()}


def command_line(words: list[str], function: Callable[..., Any], given: Mapping[str, Any]) -> str:
    """The command for a call of `function`, with the options that differ from their defaults."""
    defaults = {name: part.default for name, part in signature(function).parameters.items()}
    words = ["cytodiag", *words]
    for name, value in given.items():
        unchanged = repr(value) in (repr(defaults.get(name)), "None", "()", "[]")
        if name not in UNRECORDED and not unchanged:
            words += _option(name, value)
    return shlex.join(words)


def _option(name: str, value: Any) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if name in ("allow_patient_rows", "transpose"):
        return [flag] if value else []
    if name == "config":
        return [flag, Path(value).name if isinstance(value, str | os.PathLike) else repr(value)]
    if name == "missing" and isinstance(value, Mapping):
        value = [f"{column}={code}" for column in value for code in _texts(value[column])]
    texts = [",".join(_texts(value))] if name in JOINED else _texts(value)
    return [word for text in texts for word in (flag, text)]


def _texts(value: Any) -> list[str]:
    several = (
        isinstance(value, Iterable) and not isinstance(value, str) and not hasattr(value, "fit")
    )
    return [
        " ".join(repr(v).split()) if hasattr(v, "fit") else str(v)
        for v in (value if several else [value])
    ]
