"""A trained model as Python users hold it, `cytodiag.load` and `cytodiag.predict`."""

import io
import os
from pathlib import Path
from typing import Any

import pandas as pd

from cytodiag.api.views import View
from cytodiag.data.cases import load_cases
from cytodiag.data.dataset import Cases
from cytodiag.data.options import DataOptions
from cytodiag.errors import InputError
from cytodiag.files import write_file
from cytodiag.model.file import model_bytes, read_model
from cytodiag.model.model import Model
from cytodiag.model.predictions import case_contributions, prediction_table
from cytodiag.summary.model import describe_model

Source = str | os.PathLike[str] | bytes


class TrainedModel(View):
    def __init__(self, model: Model) -> None:
        self.model, self.summary = model, describe_model(model)

    def predict(
        self, data: Any, *, prevalence: float | None = None, explain: bool = False, **options: Any
    ) -> pd.DataFrame:
        """One line for each row of a file, a DataFrame, an array, a dict or a list of dicts.

        `prevalence` adjusts the probabilities and leaves the decisions as they are. The table has a
        DataFrame's own index, and its `attrs["assumptions"]` say what was assumed about a file.
        """
        cases = self._cases(data, options)
        table = prediction_table(self.model, cases, prevalence, explain)
        table.attrs["assumptions"] = cases.assumptions
        return _indexed_like(data, table, options)

    def explain(self, data: Any, **options: Any) -> pd.DataFrame:
        """What each feature adds to each row's log odds, compared with imputing it."""
        cases = self._cases(data, options)
        parts = case_contributions(self.model, cases, self.model.judge(cases))
        return _indexed_like(data, pd.DataFrame(parts, columns=self.model.schema.names), options)

    def to_bytes(self) -> bytes:
        return model_bytes(self.model)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_file(path, self.to_bytes())

    def _cases(self, data: Any, options: dict[str, Any]) -> Cases:
        return load_cases(
            data, self.model.schema, DataOptions.of(**options), self.model.profile.ranges
        )

    def __repr__(self) -> str:
        from cytodiag.report.model import model_text  # predicting needs none of the statistics

        return model_text(self.summary)


def _indexed_like(data: Any, table: pd.DataFrame, options: dict[str, Any]) -> pd.DataFrame:
    """pandas pairs rows by index, so any other would give patients each other's results."""
    if isinstance(data, pd.DataFrame):
        table.index = data.columns[-len(table) :] if options.get("transpose") else data.index
    return table


def load(source: Source | TrainedModel) -> TrainedModel:
    """Open a model file, given its path or its bytes. This runs no code from the file."""
    if isinstance(source, TrainedModel):
        return source
    if isinstance(source, bytes):
        return TrainedModel(read_model(io.BytesIO(source), "The model file"))
    try:
        with Path(source).open("rb") as stream:
            return TrainedModel(read_model(stream, str(source)))
    except OSError as error:
        raise InputError(f"Cannot open the model {source}: {error.strerror}.") from error


def predict(model: Source | TrainedModel, data: Any, **options: Any) -> pd.DataFrame:
    """`load(model).predict(data, **options)`."""
    return load(model).predict(data, **options)
