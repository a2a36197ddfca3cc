"""What a client may say: a command's declared options, less those that name a path or a machine."""

from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field, create_model

from cytodiag.declaring import Option
from cytodiag.options import COMMANDS, OPTIONS, FileOptions, Scoring


class Settings(BaseModel):
    """Whatever is left out takes its default, or is worked out."""

    model_config = ConfigDict(extra="forbid", str_max_length=2000)

    def given(self) -> dict[str, Any]:
        """As keywords of the Python API."""
        return self.model_dump(exclude_defaults=True, include=set(OPTIONS))


def _body(title: str, options: Mapping[str, Option]) -> Any:
    offered = {name: option for name, option in options.items() if not option.local}
    fields: dict[str, Any] = {
        name: (_kind(option), Field(_default(option), **_terms(option)))
        for name, option in offered.items()
    }
    return create_model(title, __base__=Settings, **fields)


def _query(name: str) -> Any:
    return Annotated[_kind(OPTIONS[name]), Query(**_terms(OPTIONS[name]))]


def _kind(option: Option) -> Any:
    return option.kind | None if option.default is None else option.kind


def _default(option: Option) -> Any:
    return list(option.default) if isinstance(option.default, tuple) else option.default


def _terms(option: Option) -> dict[str, Any]:
    return {"description": option.help, **option.bounds}


_OF_CASES = {n: option for n, option in COMMANDS["predict"].items() if n not in Scoring.declared()}
FileSettings: Any = _body("FileSettings", FileOptions.declared() | {"missing": OPTIONS["missing"]})
CaseSettings: Any = _body("CaseSettings", _OF_CASES)
DataSettings: Any = _body("DataSettings", COMMANDS["inspect"])
CompareSettings: Any = _body("CompareSettings", COMMANDS["compare"])
TrainSettings: Any = _body("TrainSettings", COMMANDS["train"])
ValidateSettings: Any = _body("ValidateSettings", COMMANDS["validate"])
PredictSettings: Any = _body("PredictSettings", COMMANDS["predict"])
MeasureSettings: Any = _body("MeasureSettings", COMMANDS["measure"])
Explain: Any = _query("explain")
Prevalence: Any = _query("prevalence")
Keep: Any = _query("keep")
