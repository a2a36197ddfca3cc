"""What a user can say about a table, in one form whether it came from Python or a command."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

from cytodiag.errors import unknown
from cytodiag.tables.options import FileOptions


@dataclass(frozen=True)
class DataOptions(FileOptions):
    """An entry of a tuple may list several names, as in "a,b". It is split only once the table's
    own names are known, so a name that holds a comma needs no escaping.
    """

    target: str | None = None
    positive: tuple[str, ...] = ()
    group: str | None = None
    group_pattern: str | None = None
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # each is CODE or COLUMN=CODE
    fold_column: str | None = None
    by: str | None = None
    reference: tuple[str, ...] = ()

    @classmethod
    def of(cls, **keywords: Any) -> "DataOptions":
        """Take None, text, numbers, bools and lists of them; for `missing` also a dict."""
        defaults = {field.name: field.default for field in fields(cls)}
        for name in keywords.keys() - defaults.keys():
            raise unknown("option", name, defaults)
        given = {name: value for name, value in keywords.items() if value is not None}
        settled: dict[str, Any] = {
            name: _entries(value) if defaults[name] == () else str(value) or None
            for name, value in given.items()
        }
        settled["transpose"] = given.get("transpose", False)
        return cls(**settled)


def _entries(value: Any) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        return tuple(f"{name}={code}" for name in value for code in _entries(value[name]))
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(str(entry) for entry in (value if several else [value]) if str(entry).strip())


DEFAULTS = DataOptions()


def split_names(entries: Iterable[str], exists: Callable[[str], object]) -> list[str]:
    """Split each entry at its commas, except inside a name that exists."""
    names = []
    for entry in entries:
        pieces = entry.split(",")
        while pieces:
            runs = range(min(len(pieces), 20), 1, -1)
            length = next((n for n in runs if exists(",".join(pieces[:n]))), 1)
            names.append(",".join(pieces[:length]).strip())
            pieces = pieces[length:]
    return [name for name in names if name]
