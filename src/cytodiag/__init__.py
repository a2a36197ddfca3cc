"""From a table of patient measurements to an honestly validated diagnostic classifier."""

from importlib import import_module
from typing import Any

from cytodiag.errors import InputError

__version__ = "0.1.0"

# Loaded on first use, so that `cytodiag --help` imports no numerical library.
_HOMES = {
    "compare": "api.studies",
    "inspect": "api.inspecting",
    "load": "api.predicting",
    "measure": "api.measuring",
    "reproduce": "api.reproducing",
    "sweep": "api.sweeping",
    "train": "api.studies",
    "predict": "api.predicting",
    "validate": "api.studies",
}

__all__ = ["InputError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name == "estimators":
        return import_module("cytodiag.estimators")
    if name not in _HOMES:
        raise AttributeError(f"module 'cytodiag' has no attribute {name!r}")
    return getattr(import_module(f"cytodiag.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "estimators"]
