"""R's rds and rda files."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import rdata

from cytodiag.errors import InputError
from cytodiag.options import FileOptions
from cytodiag.tables.frames import from_frame
from cytodiag.tables.question import choose_part
from cytodiag.tables.table import Table


def read_r(name: str, raw: bytes, options: FileOptions) -> Table:
    frames = _frames(name, _objects(name, raw, options.encoding))
    if not frames:
        raise InputError(f"{name} holds no data frame or matrix. Save one with saveRDS.")
    frame = frames[choose_part(name, "table", list(frames), options.sheet)]
    if not all(str(label).isdigit() for label in frame.index):  # or they are mere row numbers
        frame = frame.rename_axis(index="row names")
    return from_frame(frame, name)


def _objects(name: str, raw: bytes, encoding: str | None) -> Any:
    classes: dict[Any, Any] = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "data.frame": _data_frame,
        "haven_labelled": _labelled,
        # R stores dates as numbers, which would pass for measurements.
        "Date": lambda days, _: _dates(days, "D"),
        "POSIXct": lambda seconds, _: _dates(seconds, "s"),
    }
    try:
        with warnings.catch_warnings(action="ignore"):  # of classes that are read as their base
            parsed = rdata.parser.parse_data(raw)
            return rdata.conversion.convert(
                parsed,
                constructor_dict=classes,
                default_encoding=encoding or parsed.extra.encoding or "utf-8",
                force_default_encoding=bool(encoding),
            )
    except (InputError, MemoryError):
        raise
    except Exception as error:  # the library has no error of its own
        raise InputError(
            f"Cannot read {name} as an R file: it is damaged, or holds more than plain tables. "
            "Save the table alone with saveRDS or write.csv."
        ) from error


def _data_frame(columns: Any, attributes: Mapping[str, Any]) -> Any:
    if len(attributes.get("names", ())) > len(columns):  # the library would keep one of each
        raise InputError("An R table has duplicate column names. Give each a name of its own.")
    return rdata.conversion.DEFAULT_CLASS_MAP["data.frame"](columns, attributes)


def _labelled(values: Any, attributes: Mapping[str, Any]) -> Any:
    """Codes that came to R from SPSS or Stata are categories where each has a label."""
    if not hasattr(attributes.get("labels"), "to_series"):
        return values
    labels = {code: label for label, code in attributes["labels"].to_series().items()}
    codes = pd.Series(values)
    return pd.Categorical(codes.map(labels)) if codes.dropna().isin(labels).all() else values


def _dates(counts: Any, unit: Any) -> Any:
    return pd.to_datetime(np.ma.filled(counts.astype(float), np.nan), unit=unit, errors="coerce")


def _frames(title: str, found: Any) -> dict[str, pd.DataFrame]:
    """The data frames and matrices by their names, those in named lists included."""
    if isinstance(found, Mapping):
        inner = [(str(key), _frames(str(key), value)) for key, value in found.items()]
        return {k if k == key else f"{key}${k}": f for key, fs in inner for k, f in fs.items()}
    if isinstance(found, pd.DataFrame):
        return {title: found}
    if getattr(found, "ndim", 0) != 2:
        return {}
    labelled = hasattr(found, "to_pandas")  # a matrix with row or column names
    return {title: found.to_pandas().rename_axis(index=None) if labelled else pd.DataFrame(found)}
