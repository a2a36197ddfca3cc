"""From a built-in name, a file, a DataFrame or X and y to a Dataset."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cytodiag.data.builtin import NAMES, builtin_frame
from cytodiag.data.dataset import Dataset, Feature, Partition, Schema
from cytodiag.data.options import DataOptions
from cytodiag.errors import InputError, unknown

_TARGETS = ("diagnosis", "class", "outcome", "target")
_POSITIVES = ("malignant", "recurrent", "M", "1", "True", "yes")


def load_dataset(data: Any, y: Any = None, options: DataOptions = DataOptions()) -> Dataset:
    if isinstance(data, str) and data in NAMES:
        name, frame = data, builtin_frame(data)
    elif isinstance(data, str | Path):
        name, frame = Path(data).name, pd.read_csv(data)
    else:
        name, frame = "data", pd.DataFrame(data).rename(columns=str)
    if y is not None:
        frame, options = frame.assign(target=np.asarray(y)), replace(options, target="target")
    target = options.target or next((c for c in _TARGETS if c in frame), "")
    for column in filter(None, (target or "target", options.group, options.fold_column)):
        if column not in frame:
            raise unknown("column", column, frame.columns)
    labels = frame[target].astype(str)
    values = sorted(set(labels))
    positives = [v for v in values if v in (options.positive or _POSITIVES)]
    negatives = [v for v in values if v not in positives]
    if not positives or not negatives:
        raise InputError(f"Choose --positive from {values}.")
    group = options.group or ("id" if "id" in frame and not frame["id"].is_unique else None)
    ignored = {c: "identifier" for c in ("id", group) if c in frame}
    ignored |= {c: "by --ignore" for entry in options.ignore for c in entry.split(",")}
    if name == "wpbc" and "time" not in options.keep:
        ignored["time"] = "follow-up time"
    if options.fold_column:
        ignored[options.fold_column] = "fold column"
    schema = Schema(
        (), target, "+".join(positives), "+".join(negatives), (*positives,), (*negatives,),
        identifiers=("id",) if "id" in frame else (), group=group,
    )  # fmt: skip

    def over(names: list[str]) -> Dataset:
        features, columns = zip(*(_encode(frame[c]) for c in names), strict=True)
        rows = np.arange(len(frame))
        return Dataset(
            name, replace(schema, features=features), np.column_stack(columns),
            labels.isin(positives).to_numpy(), pd.factorize(frame[group])[0] if group else rows,
            rows, len(frame), ignored, sites=_partition(frame, options.fold_column),
            subgroups=_partition(frame, options.by),
        )  # fmt: skip

    reference = [c for entry in options.reference for c in entry.split(",")]
    dataset = over([c for c in frame if c != target and c not in ignored])
    return replace(dataset, reference=over(reference) if reference else None)


def _encode(column: pd.Series) -> tuple[Feature, Any]:
    if pd.api.types.is_numeric_dtype(column):
        return Feature(column.name), column.to_numpy(float)
    codes, labels = pd.factorize(column, sort=True)
    return Feature(column.name, tuple(map(str, labels))), np.where(codes < 0, np.nan, codes)


def _partition(frame: pd.DataFrame, name: str | None) -> Partition | None:
    if name is None:
        return None
    codes, labels = pd.factorize(frame[name], sort=True, use_na_sentinel=False)
    return Partition(name, tuple(map(str, labels)), codes)
