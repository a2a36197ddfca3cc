"""Names and notes as a paper's readers should see them, who have neither the file nor cytodiag."""

import re
from collections.abc import Iterable

from cytodiag.options import OPTIONS
from cytodiag.phrases import amount, count, counted, moment
from cytodiag.report.numbers import Format, interval, shown
from cytodiag.stats.intervals import Estimate
from cytodiag.study.lineup import MODELS, full_name
from cytodiag.summary.types import CohortSummary

_FLAG = rf"(?<![\w'-])(?:{'|'.join(option.flag for option in OPTIONS.values())})(?![\w'-])"
_ADVICE = (
    rf" \((?:see )?{_FLAG}[^()]*\)",
    rf"(?<=\.) [A-Z][^.]*(?:{_FLAG})[^.]*\.",
    rf"; [^;]*{_FLAG}.*",
    r" cytodiag inspect has the details\.",
    r" \(its setting \w+\)",
)
_NOUNS = {"ensemble", "model", "score", "tree", "forest", "network", "machine", "perceptron"}


def label(data: CohortSummary, column: str) -> str:
    """The file's own label for a variable, or else its name."""
    return data.get("labels", {}).get(column, column)


def labelled(data: CohortSummary, columns: Iterable[str]) -> str:
    return series(label(data, column) for column in columns)


def horizon(data: CohortSummary) -> str:
    time = data["time"]
    assert time
    if time["unit"]:
        return moment(time["horizon"], time["unit"], time["column"])
    return f"a follow-up time of {amount(time['horizon'])}"


def unused(data: CohortSummary) -> dict[str, str]:
    """The columns that were left out, and why. A follow-up time is part of the outcome."""
    column = data["time"]["column"] if data["time"] else ""
    return {n: why for n, why in data["ignored"].items() if f",{n}," not in f",{column},"}


def the(model: str) -> str:
    """Such as "the random forest" or "the gradient boosting model"."""
    name = full_name(model)
    return f"the {name}" if _NOUNS & {*name.split()} else f"the {name} model"


def opening(text: str) -> str:
    return text[:1].upper() + text[1:]


def series(parts: Iterable[str], joint: str = "and") -> str:
    *first, last = list(parts) or [""]
    return f"{', '.join(first)} {joint} {last}" if first else last


def units(data: CohortSummary, number: float | None = None) -> str:
    """What the rows are, or so many of them."""
    noun = "patient" if data["patients"] == data["rows"] else "record"
    return f"{noun}s" if number is None else counted(number, noun)


def were(number: float) -> str:
    return "was" if number == 1 else "were"


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{count(number)} times")


def with_ci(estimate: Estimate, style: Format) -> str:
    if estimate["value"] is None:
        return "not estimable"
    value, limits = shown(estimate["value"], style), interval(estimate, style)
    return f"{value} (95% CI {limits})" if limits else value


def without_flags(note: str) -> str:
    """A note without its advice on what to type."""
    for advice in _ADVICE:
        note = re.sub(advice, "", note)
    return note.replace("left out by --ignore", "excluded by the authors")


def with_full_names(note: str) -> str:
    """A note on a model starts with its name."""
    first, gap, rest = note.replace(" model auto ", " ensemble ").partition(" ")
    return (opening(the(first)) if first in MODELS else first) + gap + rest


def retold(data: CohortSummary, note: str) -> str:
    """Also with models' full names, and the labels of the columns that it quotes."""
    note = with_full_names(without_flags(note))
    return re.sub(r"(?<!\w)'(.+?)'(?!\w)", lambda quoted: f"“{label(data, quoted[1])}”", note)
