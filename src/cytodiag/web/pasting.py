"""A row copied from a spreadsheet, matched to a model's features."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from cytodiag.data.cases import load_cases
from cytodiag.data.dataset import Feature, Schema
from cytodiag.data.pairs import split_pairs
from cytodiag.errors import InputError
from cytodiag.model.model import Model
from cytodiag.model.screening import IMPUTED, OUTSIDE
from cytodiag.phrases import counted
from cytodiag.tables.cells import tidy
from cytodiag.tables.numbers import infer_notation
from cytodiag.tables.table import Column, Table

SEPARATORS = "\t;,"  # the first that the text holds is its own
CLEAR_LEAD = 2  # in misfit: one impossible value, or two outside their ranges


class Match(NamedTuple):
    title: str
    values: dict[str, str | float | None]  # a cell that was not understood stays as it is
    cells: list[dict[str, Any]]
    unread: list[str]
    misfit: int


def read_pasted(text: str, model: Model) -> dict[str, Any]:
    """`case` is None where the user must choose among `matches`, or confirm the only one."""
    mark = next((mark for mark in SEPARATORS if mark in text), ",")
    lines = [line for line in text.splitlines() if line.strip(" ")]
    if not 1 <= len(lines) <= 2:
        raise InputError("Paste one row, with or without its headings. For more, score a table.")
    *headings, cells = (next(csv.reader([line], delimiter=mark)) for line in lines)
    ways = [_by_headings(headings[0], cells)] if headings else _by_position(cells, model.schema)
    found = sorted((_match(*way, mark, model) for way in ways), key=lambda match: match.misfit)
    if not found:
        raise InputError(
            f"The model has {len(model.schema.names)} features, and the pasted row has "
            f"{counted(len(cells), 'cell')}. Copy the headings too, to match them by name."
        )
    best = found[0]
    close = {repr(m.values): m for m in reversed(found) if m.misfit < best.misfit + CLEAR_LEAD}
    fits = headings or best.misfit <= max(2 * CLEAR_LEAD, len(best.values) / 2)
    case = {name: None if name in best.unread else value for name, value in best.values.items()}
    return {
        "case": case if fits and len(close) == 1 else None,
        "unread": best.unread,
        "by_position": not headings,
        "matches": [match._asdict() for match in sorted(close.values(), key=found.index)],
    }


Way = tuple[str, Sequence[str], Sequence[str]]  # its title, the headings and their cells


def _by_headings(headings: list[str], cells: list[str]) -> Way:
    shared = min(len(headings), len(cells))
    if any(map(tidy, headings[shared:] + cells[shared:])):
        raise InputError(
            f"The paste has {counted(len(headings), 'heading')} and "
            f"{counted(len(cells), 'cell')}. Copy the same columns of both rows."
        )
    return "its headings", headings[:shared], cells[:shared]


def _by_position(cells: list[str], schema: Schema) -> Iterator[Way]:
    """An empty cell at either end may be a value that is not known, or one cell too many."""
    layouts = schema.layouts
    if schema.target_place is None and schema.inputs:  # the model does not say where it stood
        layouts += [replace(schema, target_place=at).layouts[-1] for at in (0, 1)]
    leading = next((at for at, cell in enumerate(cells) if tidy(cell)), 0)
    for names in layouts:
        spare = len(cells) - len(names)
        for start in {0, min(leading, spare)} if spare >= 0 else ():
            if not any(map(tidy, cells[start + len(names) :])):
                yield _title(names, schema), names, cells[start : start + len(names)]


def _title(names: list[str], schema: Schema) -> str:
    if names in (schema.names, schema.columns):
        return "the model's columns"
    if schema.target in names:
        return "a whole row of the training table"
    return f"{len(names)} columns of the training table, without the outcome"


def _match(
    title: str, headings: Sequence[str], cells: Sequence[str], mark: str, model: Model
) -> Match:
    schema = model.schema
    notation = infer_notation([pa.chunked_array([cells], pa.string())], mark)
    columns = (
        Column(tidy(name) or f"column {at}", pa.array([cell]), notation)
        for at, (name, cell) in enumerate(zip(headings, cells, strict=True), 1)
    )
    table = Table("The pasted row", tuple(columns), np.ones(1, int))
    cases = load_cases(table, schema, ranges=model.profile.ranges)
    written, doubts = (
        split_pairs(table, schema.pairs),
        model.judge_each(cases)[0].screening.doubts[0],
    )
    values, unread, odd, misfit = {}, [], set(), 0
    for at, (feature, x) in enumerate(zip(schema.features, cases.x[0], strict=True)):
        name, column = feature.name, written.column(feature.name)
        no_code = x not in model.profile.codes.get(name, [x]) and not np.isnan(x)
        if lost := cases.unseen[0, at] or cases.unreadable[0, at] or no_code:
            unread.append(name)
        values[name] = tidy(column.written[0].as_py()) if lost else _value(feature, x)
        if lost or doubts[at] > IMPUTED:
            odd.add(column)
            misfit += 1 if doubts[at] == OUTSIDE and not lost else CLEAR_LEAD
    used = {table.find(name) for name in (*schema.names, *schema.columns)}
    shown = [
        {"column": c.name, "cell": cell, "used": c in used, "odd": c in odd}
        for c, cell in zip(table.columns, cells, strict=True)
    ]
    return Match(title, values, shown, unread, misfit)


def _value(feature: Feature, x: float) -> str | float | None:
    if np.isnan(x):
        return None
    return feature.categories[int(x)] if feature.categories else float(x)
