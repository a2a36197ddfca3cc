"""A trained model as Python users hold it, `cytodiag.load` and `cytodiag.predict`."""

import io
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from cytodiag.api.calling import Progress, takes
from cytodiag.api.measuring import Place, as_table, measure_like
from cytodiag.api.views import View
from cytodiag.data.cases import load_cases, stream_cases
from cytodiag.data.dataset import Cases
from cytodiag.errors import InputError
from cytodiag.files import write_file
from cytodiag.model.file import model_bytes, read_model
from cytodiag.model.model import Model
from cytodiag.model.predictions import case_contributions, prediction_table
from cytodiag.options import DataOptions, Scoring
from cytodiag.summary.classes_model import describe_classes_model
from cytodiag.summary.model import describe_model
from cytodiag.summary.types import (
    ClassesModelSummary,
    ModelSummary,
)

Source = str | os.PathLike[str] | bytes


class TrainedModel(View[ModelSummary | ClassesModelSummary]):
    """What `train` and `load` return. Print it for its rule and its measured performance."""

    def __init__(self, model: Model) -> None:
        describe = describe_classes_model if model.schema.classes else describe_model
        self.model, self.summary = model, describe(model)

    @takes("predict")
    def predict(
        self, data: Any, *, progress: Progress | None = None, **options: Any
    ) -> pd.DataFrame:
        """Score new cases.

        Parameters
        ----------
        {cases}
        {progress}
        {options}

        Returns
        -------
        DataFrame
            Each case's risk, decision and flags, under a DataFrame's own index. Its
            `attrs["assumptions"]` say what was assumed about a file.
        """
        *earlier, table = self.stream(data, progress=progress, **options)
        if earlier:
            table, attrs = pd.concat([*earlier, table]), table.attrs
            table.attrs = attrs
        return _indexed_like(data, table, options)

    @takes("predict")
    def stream(
        self, data: Any, *, progress: Progress | None = None, **options: Any
    ) -> Iterator[pd.DataFrame]:
        """Score a long text file a piece at a time, in memory that does not grow with its rows.

        Parameters
        ----------
        {cases}
        {progress}
        {options}

        Yields
        ------
        DataFrame
            The next rows of what `predict` gives, with all that was assumed so far.
        """
        model, scoring, done = self.model, Scoring.of(**options), 0
        data = as_table(data, model.schema, options, progress)
        assumed: dict[str, None] = {}
        for cases in stream_cases(
            data, model.schema, DataOptions.of(**options), model.profile.ranges
        ):
            table = prediction_table(model, cases, scoring)
            if done:
                table.index += done
                table["row"] += done
            assumed |= dict.fromkeys(cases.assumptions)
            table.attrs["assumptions"], done = tuple(assumed), done + len(table)
            yield table

    @takes("predict", without=Scoring.declared())
    def explain(self, data: Any, **options: Any) -> pd.DataFrame:
        """What each feature adds to each case's log odds, compared with imputing it.

        Parameters
        ----------
        {cases}
        {options}

        Returns
        -------
        DataFrame
            A column for each feature.
        """
        cases = self._cases(data, options)
        parts = case_contributions(self.model, cases, *self.model.judge_each(cases))
        return _indexed_like(data, pd.DataFrame(parts, columns=self.model.schema.names), options)

    @takes("measure")
    def measure(
        self, images: Place | Iterable[Place], *, progress: Progress | None = None, **options: Any
    ) -> pd.DataFrame:
        """As `cytodiag.measure`, but in the way that this model's own images were measured."""
        return measure_like(images, options, progress, self.model.schema)

    def to_bytes(self) -> bytes:
        """The content of its file."""
        return model_bytes(self.model)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write its file, in one step."""
        write_file(path, self.to_bytes())

    def _cases(self, data: Any, options: dict[str, Any]) -> Cases:
        data = as_table(data, self.model.schema, options, None)
        return load_cases(
            data, self.model.schema, DataOptions.of(**options), self.model.profile.ranges
        )

    def __repr__(self) -> str:
        from cytodiag.report import classes, model  # predicting needs neither

        summary = self.summary
        return classes.model_text(summary) if "classes" in summary else model.model_text(summary)


def _indexed_like(data: Any, table: pd.DataFrame, options: dict[str, Any]) -> pd.DataFrame:
    """pandas pairs rows by index, so any other would give patients each other's results."""
    if isinstance(data, pd.DataFrame):
        table.index = data.columns[-len(table) :] if options.get("transpose") else data.index
    return table


def load(source: Source | TrainedModel) -> TrainedModel:
    """Open a model file. This runs no code from the file.

    Parameters
    ----------
    source : path or bytes
        What `save` or `to_bytes` gave, in this release or any earlier one.

    Returns
    -------
    TrainedModel
    """
    if isinstance(source, TrainedModel):
        return source
    if isinstance(source, bytes):
        return TrainedModel(read_model(io.BytesIO(source), "The model file"))
    try:
        with Path(source).open("rb") as stream:
            return TrainedModel(read_model(stream, str(source)))
    except OSError as error:
        raise InputError(f"Cannot open the model {source}: {error.strerror}.") from error


@takes("predict")
def predict(
    model: Source | TrainedModel, data: Any, *, progress: Progress | None = None, **options: Any
) -> pd.DataFrame:
    """Score new cases with a saved model.

    Parameters
    ----------
    {model}
    {cases}
    {progress}
    {options}

    Returns
    -------
    DataFrame
        Each case's risk, decision and flags, under a DataFrame's own index.
    """
    return load(model).predict(data, progress=progress, **options)
