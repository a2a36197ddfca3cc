"""What a user can say about a table, in one form whether it came from Python or a command."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

from cytodiag.errors import unknown


@dataclass(frozen=True)
class DataOptions:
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
    missing: tuple[str, ...] = ()  # each is CODE or COLUMN=CODE
    fold_column: str | None = None
    by: str | None = None
    reference: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: str | None = None  # the number of the row that holds the names, or "none"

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
        return cls(**settled)


def _entries(value: Any) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        return tuple(f"{name}={code}" for name in value for code in _entries(value[name]))
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(str(entry) for entry in (value if several else [value]) if str(entry).strip())
