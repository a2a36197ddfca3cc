"""`cytodiag.inspect`: how a table is read, before anything is fitted."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from cytodiag.api.calling import takes
from cytodiag.api.views import View
from cytodiag.data.loading import load_dataset
from cytodiag.data.sources import open_labelled, open_table
from cytodiag.options import DataOptions
from cytodiag.report.inspection import inspection_text
from cytodiag.summary.cohort import describe_table
from cytodiag.summary.types import (
    InspectionSummary,
)
from cytodiag.tables.table import MOST_CLASSES


@dataclass(frozen=True, repr=False)
class Inspection(View[InspectionSummary]):
    summary: InspectionSummary

    @property
    def columns(self) -> pd.DataFrame:
        """Each column's role, type, missing share and, if it was left out, the reason."""
        return pd.DataFrame(self.summary["columns"]).set_index("name")

    def __repr__(self) -> str:
        return inspection_text(self.summary)


@takes("inspect")
def inspect(data: Any, y: Any = None, **options: Any) -> Inspection:
    """Show how a table is read and what a study would use.

    Parameters
    ----------
    {data}
    {options}

    Returns
    -------
    Inspection
        Print it for the overview. `columns` is a DataFrame, and `summary` the JSON.

    Raises
    ------
    cytodiag.tables.question.Question
        Where the table can be read in several ways. It names the option that settles it and the
        values to choose from.
    """
    table, settled = open_labelled(data, y, DataOptions.of(**options))
    return Inspection(describe_table(table, load_dataset(table, options=settled)))


def list_columns(data: Any, **options: Any) -> dict[str, list[str]]:
    """Each column's name, and its values if it has few enough to be an outcome."""
    table = open_table(data, DataOptions.of(**options))
    return {
        column.name: list(column.levels.labels) if column.distinct <= MOST_CLASSES else []
        for column in table.columns
    }
