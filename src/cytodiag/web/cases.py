"""Cases as JSON and as pasted text, in and out."""

import csv
import io
from collections.abc import Sequence
from typing import Any

import numpy as np

from cytodiag.data.cases import load_cases
from cytodiag.data.dataset import Cases, Feature, Schema
from cytodiag.data.pairs import split_pairs
from cytodiag.errors import InputError
from cytodiag.model.model import Model
from cytodiag.model.predictions import case_contributions, prediction_table
from cytodiag.options import DataOptions, Scoring
from cytodiag.phrases import listing
from cytodiag.tables.frames import from_python
from cytodiag.tables.question import Question
from cytodiag.web.uploads import Upload

Case = dict[str, Any]
SEPARATORS = {"\t": "tab", ";": ";", ",": ","}  # the first that the text holds is its own


def read_records(records: list[Case], model: Model, keep: Sequence[str] = ()) -> Cases:
    """Stricter than a file's reading: a program that omits a field or sends text has a fault."""
    schema = model.schema
    names = dict.fromkeys(name for record in records for name in record)
    if not names:
        raise _lacks("The request", schema.names)
    for name in names:
        if name.encode(errors="replace").decode() != name:
            raise Question(f"The field name {name!r} is not valid Unicode.", name)
    for place, record in enumerate(records):
        _check_fields(record, names, _called(place, len(records)))
    table = split_pairs(from_python(records, "The request"), schema.pairs)
    if lacking := [name for name in schema.names if not table.find(name)]:
        raise _lacks("The request", lacking)
    cases = load_cases(table, schema, DataOptions.of(keep=keep), model.profile.ranges)
    for place, at in np.argwhere(cases.unreadable)[:1]:
        name, case = schema.names[at], _called(place, len(records))
        raise Question(f"{case} has a value for {name!r} that cannot be read as a number.", name)
    return cases


def _check_fields(record: Case, names: dict[str, None], case: str) -> None:
    if len(record) < len(names):
        raise _lacks(case, [name for name in names if name not in record])
    for name, value in record.items():
        if isinstance(value, list | dict):
            raise Question(f"{case} needs a number, text or null for {name!r}.", name)


def _called(place: int, count: int) -> str:
    return "The case" if count == 1 else f"Case {place} (counting from 0)"


def _lacks(case: str, names: list[str]) -> Question:
    message = f"{case} lacks {listing(map(repr, names))}. Send null for a value that is not known."
    return Question(message, names[0])


def scores(model: Model, cases: Cases, prevalence: float | None, explain: bool) -> list[Case]:
    """The lines of `cytodiag predict`, under keys that are the same for every model."""
    table = prediction_table(model, cases, Scoring(prevalence=prevalence))
    risks, decisions, uncertain, flags = (table[name].tolist() for name in table.columns[-4:])
    identifiers = {name: column.tolist() for name, column in cases.identifiers.items()}
    parts = case_contributions(model, cases, model.judge(cases)).tolist() if explain else None
    names = model.schema.names
    return [
        {
            "identifiers": {name: column[row] for name, column in identifiers.items()},
            "risk": risks[row] if scored else None,
            "decision": decisions[row] if scored else None,
            "uncertain": uncertain[row],
            "flags": flags[row],
            "contributions": dict(zip(names, parts[row], strict=True))
            if parts and scored
            else None,
        }
        for row, scored in enumerate(table["decision"].notna().tolist())
    ]


def read_pasted(text: str, model: Model) -> dict[str, Any]:
    """One spreadsheet row, with or without its headings above it, as values for a form."""
    schema = model.schema
    mark = next((mark for mark in SEPARATORS if mark in text), ",")
    lines = [line for line in text.splitlines() if line.strip(" ")]
    if not 1 <= len(lines) <= 2:
        raise InputError("Paste one row, with or without its headings. For more, score a table.")
    headings = lines[0] if len(lines) == 2 else _headings(lines[0], mark, schema)
    pasted = Upload("The pasted row", f"{headings}\n{lines[-1]}\n".encode())
    table = pasted.table(DataOptions(header="1", separator=SEPARATORS[mark]), schema.columns)
    cases = load_cases(table, schema, ranges=model.profile.ranges)
    unread = np.flatnonzero(cases.unseen[0] | cases.unreadable[0])
    return {
        "case": {f.name: _value(f, x) for f, x in zip(schema.features, cases.x[0], strict=True)},
        "unread": [schema.names[at] for at in unread],
        "by_position": len(lines) == 1,
    }


def _headings(row: str, mark: str, schema: Schema) -> str:
    """Headings keep a blank cell's place, where a file's reading would drop its column."""
    count = len(next(csv.reader([row], delimiter=mark)))
    for names in (schema.names, schema.columns, schema.inputs):
        if len(names) == count:
            line = io.StringIO()
            csv.writer(line, delimiter=mark).writerow(names)
            return line.getvalue().rstrip("\r\n")
    raise InputError(
        f"The model has {len(schema.names)} features, and the pasted row has {count} "
        f"{'cell' if count == 1 else 'cells'}. Copy the headings too, to match them by name."
    )


def _value(feature: Feature, x: float) -> str | float | None:
    if np.isnan(x):
        return None
    return feature.categories[int(x)] if feature.categories else float(x)
