"""A table that is defined once, then shown in a terminal or a page, or saved as CSV."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, cast

import pandas as pd

from cytodiag.report import numbers, text
from cytodiag.stats.intervals import Estimate

Row = dict[str, Any]


class ReportColumn(NamedTuple):
    key: str
    heading: str
    style: numbers.Format | None = None  # None for text


@dataclass(frozen=True)
class Cell:
    value: str
    interval: str = ""

    def __str__(self) -> str:
        return f"{self.value} ({self.interval})" if self.interval else self.value


@dataclass(frozen=True)
class ReportTable:
    """A row maps each column's key to text, a Cell, a number, None or an Estimate."""

    columns: Sequence[ReportColumn]
    rows: Sequence[Mapping[str, Any]]

    def only(self, *keys: str) -> Self:
        """The first column, which names the rows, and these."""
        by_key = {column.key: column for column in self.columns}
        return replace(self, columns=[self.columns[0], *(by_key[key] for key in keys)])

    def head(self, count: int) -> Self:
        return replace(self, rows=self.rows[:count])

    def cells(self, row: Mapping[str, Any]) -> list[Cell]:
        return [_cell(row[column.key], column.style) for column in self.columns]

    def frame(self) -> pd.DataFrame:
        """Unrounded. An estimate becomes three columns, such as auc, auc_low and auc_high."""
        series = {}
        for key, _, style in self.columns:
            values = [row[key] for row in self.rows]
            if values and isinstance(values[0], dict):
                for end, name in [("value", key), ("low", f"{key}_low"), ("high", f"{key}_high")]:
                    series[name] = pd.Series([value[end] for value in values], dtype=float)
            elif style:
                series[key] = pd.to_numeric(pd.Series(values))
            else:
                series[key] = pd.Series([str(v) if isinstance(v, Cell) else v for v in values])
        return pd.DataFrame(series)

    def text(self, intervals: Sequence[str] = ()) -> str:
        """For a terminal, which has room for the intervals of only some columns."""
        wide = [column.key in intervals for column in self.columns]
        rows = [list(map(_joined, self.cells(row), wide)) for row in self.rows]
        align = "".join(
            "<" if shows_interval or not column.style else ">"
            for column, shows_interval in zip(self.columns, wide, strict=True)
        )
        return text.table([column.heading for column in self.columns], rows, align)


def _cell(value: Any, style: numbers.Format | None) -> Cell:
    if style is None:
        return value if isinstance(value, Cell) else Cell(value)
    if isinstance(value, dict):
        found = cast(Estimate, value)
        return Cell(numbers.shown(found["value"], style), numbers.interval(found, style))
    return Cell(numbers.shown(value, style))


def _joined(cell: Cell, wide: bool) -> str:
    return str(cell) if wide else cell.value
