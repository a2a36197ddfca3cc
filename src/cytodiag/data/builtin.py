"""The three Wisconsin breast cancer cohorts. docs/datasets.md credits their creators."""

from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from cytodiag.tables.table import Table

NAMES = ("wdbc", "wbc", "wpbc")
WPBC_MONTHS = 24  # the horizon that its donors set

_SHAPES = ("radius", "texture", "perimeter", "area", "smoothness", "compactness", "concavity",
           "concave points", "symmetry", "fractal dimension")  # fmt: skip
_NUCLEI = [form.format(shape) for form in ("mean {}", "{} error", "worst {}") for shape in _SHAPES]
_SCORES = ("clump thickness", "uniformity of cell size", "uniformity of cell shape",
           "marginal adhesion", "single epithelial cell size", "bare nuclei", "bland chromatin",
           "normal nucleoli", "mitoses")  # fmt: skip


class _Layout(NamedTuple):
    name: str
    columns: tuple[str, ...]
    target: int
    positive: str
    negative: str


_UCI_LAYOUTS = (
    _Layout("WBC", ("id", *_SCORES, "class"), 10, "4", "2"),
    _Layout("WDBC", ("id", "diagnosis", *_NUCLEI), 1, "M", "B"),
    _Layout(
        "WPBC", ("id", "outcome", "time", *_NUCLEI, "tumor size", "lymph node status"), 1, "R", "N"
    ),
)


def builtin_frame(name: str) -> pd.DataFrame:
    if name != "wdbc":
        return pd.read_csv(Path(__file__).with_name("shipped") / f"{name}.csv")
    # Importing scikit-learn would take longer than a whole study.
    package = Path(str(getattr(find_spec("sklearn"), "origin", ""))).parent
    path = package / "datasets" / "data" / "breast_cancer.csv"
    frame = pd.read_csv(path, skiprows=1, names=[*_NUCLEI, "diagnosis"])
    return frame.assign(diagnosis=frame["diagnosis"].map({0: "malignant", 1: "benign"}))


def name_uci_columns(table: Table) -> Table:
    """Give a headerless file in one of UCI's layouts its column names."""
    for layout in _UCI_LAYOUTS:
        if not table.named and _fits(table, layout):
            return table.renamed(layout.columns).noting(
                f"The layout is that of UCI's {layout.name} file, so the columns have its names. "
                f"There, {layout.positive} marks the disease."
            )
    return table


def uci_positive(table: Table, target: str) -> tuple[str, ...]:
    """The positive class, if the table has the names and codes of a UCI file."""
    named = (u for u in _UCI_LAYOUTS if list(u.columns) == table.names)
    return tuple(u.positive for u in named if u.columns[u.target] == target and _fits(table, u))


def is_wpbc(table: Table) -> bool:
    return [name for name in table.names if name != "id"] == list(_UCI_LAYOUTS[-1].columns[1:])


def _fits(table: Table, layout: _Layout) -> bool:
    if len(table.columns) != len(layout.columns):
        return False
    target, ids = table.columns[layout.target], table.columns[0].numbers.values
    if target.distinct > 10 or not np.all((ids >= 1000) & (ids == np.floor(ids))):
        return False
    scores = table.columns[1:-1] if layout.name == "WBC" else ()
    in_range = not any(np.any((s.numbers.values < 1) | (s.numbers.values > 10)) for s in scores)
    codes = {label.upper() for label in target.levels.labels}
    return in_range and bool(codes) and codes <= {layout.positive, layout.negative}
