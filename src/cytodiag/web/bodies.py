"""What a client may say. No option names a path or an address, and unknown ones are refused."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from cytodiag.study.record import Design


class FileSettings(BaseModel):
    """How a file was saved. Whatever is left out is worked out."""

    model_config = ConfigDict(extra="forbid", str_max_length=2000)

    missing: list[str] = Field([], description="Values that mean missing: CODE or COLUMN=CODE.")
    sheet: str | None = None
    header: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = Field(None, pattern=r"^[\w .:-]*$")
    transpose: bool = Field(False, description="Each patient is a column.")

    def given(self) -> dict[str, Any]:
        """As keywords of the Python API. Defaults would clutter the command in a report."""
        return self.model_dump(exclude_defaults=True)


class DataSettings(FileSettings):
    target: str | None = None
    positive: list[str] = []
    group: str | None = None
    group_pattern: str | None = None
    ignore: list[str] = []
    keep: list[str] = []
    categorical: list[str] = []
    numeric: list[str] = []
    fold_column: str | None = None


class DesignSettings(DataSettings):
    folds: int | None = Field(None, ge=2, le=1000)
    inner_folds: int = Field(Design.inner_folds, ge=2, le=100)
    repeats: int = Field(Design.repeats, ge=1, le=100)
    seed: int = Field(Design.seed, ge=0, lt=2**63)
    sensitivity: float = Field(Design.sensitivity, gt=0, lt=1)


class CompareSettings(DesignSettings):
    models: list[str] | None = None
    by: str | None = None


class TrainSettings(DesignSettings):
    model: str = "auto"
