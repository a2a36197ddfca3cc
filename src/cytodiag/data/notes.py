"""What the user is told, or asked, about the reading of a table."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from cytodiag.phrases import listing
from cytodiag.tables.question import Answer, Doubt, Doubts


@dataclass(frozen=True)
class Note:
    text: str  # may go into a report or a model
    private: str = ""  # cells and rare labels, which only `inspect` shows

    def told(self, privately: bool) -> str:
        if not self.private:
            return self.text
        return f"{self.text} {self.private if privately else 'cytodiag inspect has the details.'}"


class Finding(NamedTuple):
    """Why a column should be no feature. What is not plain is put to the user."""

    reason: str
    plain: bool = True


@dataclass
class Notes:
    warnings: list[Note] = field(default_factory=list)  # what was done and deserves a look
    doubts: list[Doubt] = field(default_factory=list)
    _assumed: dict[Note, list[str] | None] = field(
        default_factory=dict
    )  # with the columns concerned

    @classmethod
    def of(cls, assumptions: Iterable[str]) -> "Notes":
        return cls(_assumed=dict.fromkeys(map(Note, assumptions)))

    @property
    def assumptions(self) -> tuple[Note, ...]:
        """Each default that was applied, with its reason."""
        return tuple(
            Note(note.text.format(listing(dict.fromkeys(names), 8))) if names else note
            for note, names in self._assumed.items()
            if names != []
        )

    def assume(self, text: str, private: str = "") -> None:
        self._assumed.setdefault(Note(text, private))

    def assume_of(self, column: str, text: str) -> None:
        """One note for all the columns that `text` is said of. They are listed at its {}."""
        self._assumed[Note(text)] = [*(self._assumed.get(Note(text)) or ()), repr(column)]

    def warn(self, text: str, private: str = "") -> None:
        if Note(text, private) not in self.warnings:
            self.warnings.append(Note(text, private))

    def doubt(self, column: str, problem: str, *answers: Answer) -> None:
        """The first answer is the cautious one."""
        if (doubt := Doubt(column, problem, answers)) not in self.doubts:
            self.doubts.append(doubt)

    def forget(self, column: str) -> None:
        """How a column was read no longer matters once it is left out."""
        self.doubts = [doubt for doubt in self.doubts if doubt.column != column]
        for names in self._assumed.values():
            if names and repr(column) in names:
                names.remove(repr(column))

    def ask(self, table: str) -> None:
        """Stop once, with every doubt."""
        if self.doubts:
            raise Doubts(table, self.doubts)
