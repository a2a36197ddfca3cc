"""Cases as JSON, in and out."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from cytodiag.data.cases import load_cases
from cytodiag.data.dataset import Cases
from cytodiag.data.pairs import split_pairs
from cytodiag.model.model import Model
from cytodiag.model.predictions import case_contributions, prediction_table, prevalence_shift
from cytodiag.options import DataOptions, Scoring
from cytodiag.phrases import listing
from cytodiag.tables.frames import from_python
from cytodiag.tables.numbers import TWO_READINGS
from cytodiag.tables.question import Question

Case = dict[str, Any]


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
        twofold = re.match(TWO_READINGS, table.column(name).text[int(place)].as_py() or "")
        how = (
            "can be read in two ways. Write it without a comma"
            if twofold
            else "cannot be read as a number"
        )
        raise Question(f"{case} has a value for {name!r} that {how}.", name)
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
    decisions, uncertain, flags = (table[name].tolist() for name in table.columns[-3:])
    classes, names = model.schema.classes, model.schema.names
    risks = table.iloc[:, -3 - len(model.predictors) : -3].to_numpy().tolist()
    identifiers = {name: column.tolist() for name, column in cases.identifiers.items()}
    parts = case_contributions(model, cases, *model.judge_each(cases)).tolist() if explain else []
    starts = _starting_risks(model, prevalence) if explain else []
    lines = []
    for row, scored in enumerate(table["decision"].notna().tolist()):
        at = classes.index(decisions[row]) if classes and scored else 0
        explained = explain and scored
        lines.append(
            {
                "identifiers": {name: column[row] for name, column in identifiers.items()},
                "risk": risks[row][at] if scored else None,
                "risks": dict(zip(classes, risks[row], strict=True))
                if classes and scored
                else None,
                "decision": decisions[row] if scored else None,
                "uncertain": uncertain[row],
                "flags": flags[row],
                "contributions": dict(zip(names, parts[row], strict=True)) if explained else None,
                "starting_risk": starts[at] if explained else None,
            }
        )
    return lines


def _starting_risks(model: Model, prevalence: float | None) -> list[float]:
    """Of the row that contributions are measured from, for each predictor."""
    unknown = np.full((1, len(model.schema.names)), np.nan)
    return expit(model.log_odds(unknown)[:, 0] + prevalence_shift(model, prevalence)).tolist()
