"""How an option is declared: as a field of a dataclass, with its kind, bounds and help.

Nothing here imports a numerical library, so that --help is instant.
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from cytodiag.errors import InputError
from cytodiag.phrases import listing


@dataclass(frozen=True)
class Option:
    default: Any
    help: str
    metavar: str
    kind: Any  # its type in JSON
    read: Callable[[Any], Any]  # from what a user gave; raises ValueError or TypeError
    expects: str = ""  # completes "must be ..."
    usual: str = ""  # the default in words, where None stands for a rule
    bounds: Mapping[str, float] = field(default_factory=dict)  # ge, le, gt and lt
    repeats: bool = False  # a command line may give it several times
    local: bool = False  # it names a path, an address or the cores, which no client may
    recorded: bool = True  # in the command that a report shows
    label: str = ""  # on the web page, where its name is not plain enough
    name: str = ""

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    def checked(self, given: Any) -> Any:
        try:
            return self.default if given is None else self.read(_plain(given))
        except (TypeError, ValueError) as error:
            raise InputError(f"{self.flag} must be {self.expects}, not {given!r}.") from error


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of one stage. Its fields are declared with the functions below."""

    @classmethod
    def declared(cls) -> dict[str, Option]:
        return {f.name: replace(f.metadata["option"], name=f.name) for f in fields(cls)}

    @classmethod
    def of(cls, **given: Any) -> Self:
        """From a user's values, checked. Those of other stages are passed over."""
        own = (f for f in fields(cls) if given.get(f.name) is not None)
        options = (replace(f.metadata["option"], name=f.name) for f in own)
        return cls(**{option.name: option.checked(given[option.name]) for option in options})

    def refuse(self, taker: str, *names: str) -> None:
        """Refuse those of these options that were given, as `taker` would do nothing with them."""
        if given := [name for name in names if getattr(self, name)]:
            flags = (self.declared()[name].flag for name in given)
            raise InputError(f"{listing(flags)} does not apply to {taker}.")


def text(metavar: str, help: str, form: str = "", expects: str = "", **more: Any) -> Any:
    """`form` is a regular expression."""

    def read(given: Any) -> str | None:
        return _if(not form or re.fullmatch(form, str(given)), str(given) or None)

    return _field(more.pop("default", None), help, metavar, str, read, expects, **more)


def texts(metavar: str, help: str, repeats: bool = True, **more: Any) -> Any:
    """An entry may list several names, as in "a,b". It is split only once the table's own names
    are known, so a name that holds a comma needs no escaping.
    """
    return _field((), help, metavar, list[str], entries, repeats=repeats, **more)


def whole(default: int | None, help: str, least: int, most: int, **more: Any) -> Any:
    def read(given: Any) -> int:
        return _if(type(given) is int and least <= given <= most, given)

    expects, bounds = f"a whole number from {least} to {most:,}", {"ge": least, "le": most}
    return _field(default, help, "N", int, read, expects, bounds=bounds, **more)


def size(metavar: str, help: str, least: float, most: float, **more: Any) -> Any:
    def read(given: Any) -> float:
        return _if(least <= given <= most, float(given))

    expects, bounds = f"a number from {least:g} to {most:,g}", {"ge": least, "le": most}
    return _field(None, help, metavar, float, read, expects, bounds=bounds, **more)


def fraction(default: float | None, help: str, **more: Any) -> Any:
    def read(given: Any) -> float:
        return _if(0 < given < 1, float(given))

    expects = "a fraction between 0 and 1"
    return _field(default, help, "SHARE", float, read, expects, bounds={"gt": 0, "lt": 1}, **more)


def band(default: tuple[float, float], help: str, **more: Any) -> Any:
    def read(given: Any) -> tuple[float, float]:
        low, high = numbers(given)
        return _if(0 <= low <= high <= 1, (low, high))

    expects = "a low and a high risk, such as 0.1,0.9"
    return _field(default, help, "LOW,HIGH", list[float], read, expects, **more)


def span(word: str, help: str, **more: Any) -> Any:
    """A length of time, or `word`."""

    def read(given: Any) -> float | str:
        if str(given).strip().lower() == word:
            return word
        length = _if(type(given) is not bool and 0 < float(given) < math.inf, float(given))
        return int(length) if length.is_integer() else length

    return _field(None, help, f"T|{word}", float | str, read, f"a time above 0 or {word!r}", **more)


def switch(help: str, default: bool | None = False, usual: str = "", **more: Any) -> Any:
    def read(given: Any) -> bool:
        return _if(given in (True, False), bool(given))

    return _field(default, help, "", bool, read, "True or False", usual=usual, **more)


def free(metavar: str, help: str, kind: Any = str, **more: Any) -> Any:
    """A value of several forms, which the code that uses it checks."""
    default, read = more.pop("default", None), more.pop("read", lambda given: given)
    return _field(default, help, metavar, kind, read, **more)


def entries(given: Any) -> tuple[str, ...]:
    if isinstance(given, Mapping):
        return tuple(f"{name}={code}" for name in given for code in entries(given[name]))
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return tuple(str(entry) for entry in (given if several else [given]) if str(entry).strip())


def numbers(given: Any) -> Any:
    """Text becomes its values between commas, as numbers where they are."""

    def value(word: str) -> Any:
        try:
            return int(word) if word.isdigit() else _if(math.isfinite(float(word)), float(word))
        except ValueError:
            return word

    return tuple(value(word.strip()) for word in given.split(",")) if type(given) is str else given


def _field(default: Any, *parts: Any, **more: Any) -> Any:
    return field(default=default, metadata={"option": Option(default, *parts, **more)})


def _if(sound: object, value: Any) -> Any:
    if not sound:
        raise ValueError
    return value


def _plain(given: Any) -> Any:
    """NumPy's numbers and arrays are welcome."""
    return given.tolist() if type(given).__module__ == "numpy" else given
