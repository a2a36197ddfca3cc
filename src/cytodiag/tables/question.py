"""Asking the user about input that is sound but can be read in more than one way."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from cytodiag.errors import InputError, unknown
from cytodiag.phrases import counted, listing
from cytodiag.tables.cells import fold


class Question(InputError):
    """Setting `option`, a keyword of DataOptions, to one of `candidates` settles it."""

    def __init__(self, message: str, option: str = "", candidates: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.option = option
        self.candidates = tuple(candidates)


class Answer(NamedTuple):
    action: str  # such as "leave it out"
    options: Mapping[str, str]  # keywords of DataOptions

    @property
    def flags(self) -> str:
        """As they are pasted into a shell."""
        return " ".join(
            f"--{k.replace('_', '-')} {shlex.quote(v)}" for k, v in self.options.items()
        )


class Doubt(NamedTuple):
    column: str
    problem: str
    answers: tuple[Answer, ...]  # the cautious one first


class Doubts(Question):
    """Every column that needs a decision. One answer to each of `doubts` settles it."""

    def __init__(self, table: str, doubts: Sequence[Doubt]) -> None:
        self.table, self.doubts = table, tuple(doubts)
        lines = [
            f"{table} needs a decision on {counted(len({d.column for d in doubts}), 'column')}."
        ]
        for doubt in doubts:
            # An option ends its line, so that no full stop is copied with it.
            lines += [doubt.problem, *(f"  To {a.action}: {a.flags}" for a in doubt.answers)]
        firsts = [doubt.answers[0] for doubt in doubts]
        if len(doubts) > 1:
            flags = " ".join(dict.fromkeys(answer.flags for answer in firsts))
            lines.append(f"To take the first way for each: {flags}")
        *_, option = firsts[0].options
        values = (answer.options[option] for answer in firsts if option in answer.options)
        super().__init__("\n".join(lines), option, values)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Doubts, (self.table, self.doubts)


def leave_out(column: str) -> Answer:
    return Answer("leave it out", {"ignore": column})


def keep(column: str, action: str) -> Answer:
    return Answer(action, {"keep": column})


def choose_part(name: str, kind: str, titles: list[str], wanted: str | None) -> str:
    """The one that --sheet names or numbers, or else the only one."""
    if wanted:
        choices = {str(n): t for n, t in enumerate(titles, 1)} | {fold(t): t for t in titles}
        if wanted not in titles and fold(wanted) not in choices:
            raise unknown(kind, wanted, titles)
        return wanted if wanted in titles else choices[fold(wanted)]
    if len(titles) > 1:
        message = (
            f"{name} has several {kind}s. Choose one with --sheet: {listing(map(repr, titles))}."
        )
        raise Question(message, "sheet", titles)
    return titles[0]
