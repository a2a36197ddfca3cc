"""The kinds of setting that a family can have."""

import math
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Setting:
    default: Any
    expects: str  # completes "must be ..."
    choices: tuple[Any, ...] = ()
    kinds: tuple[type, ...] = ()  # of number, which must then lie from `least` to `most`
    least: float = -math.inf
    most: float = math.inf

    def accepts(self, value: Any) -> bool:
        if type(value) in self.kinds:
            return math.isfinite(value) and self.least <= value <= self.most
        return value in self.choices


class LayerSizes(Setting):
    def accepts(self, value: Any) -> bool:
        sizes = value if isinstance(value, tuple) else (value,)
        return bool(sizes) and all(map(super().accepts, sizes))


class CountOrShare(Setting):
    def accepts(self, value: Any) -> bool:
        return 0 < value <= 1 if type(value) is float else super().accepts(value)


class Unchecked(Setting):
    def accepts(self, value: Any) -> bool:
        return True


def count(default: int, least: int = 1, most: int = 100_000) -> Setting:
    return Setting(default, f"a whole number from {least} to {most:,}", (), (int,), least, most)


def number(default: float, least: float = -math.inf) -> Setting:
    expects = "a number" if least == -math.inf else f"a number of at least {least:g}"
    return Setting(default, expects, (), (int, float), least)


def positive(default: float | str, most: float = math.inf) -> Setting:
    """A number above 0. A word as the default stands for a rule, and is allowed too."""
    words = (default,) if isinstance(default, str) else ()
    expects = "a number above 0" + (f" and at most {most:g}" if most < math.inf else "")
    expects += f" or {default!r}" if words else ""
    return Setting(default, expects, words, (int, float), 1e-100, most)


def one_of(*choices: Any) -> Setting:
    """The first choice is the default."""
    choices = tuple(dict.fromkeys(choices))
    return Setting(choices[0], "one of " + ", ".join(map(repr, choices)), choices)


def layer_sizes(default: int) -> Setting:
    expects = "a number of units, or a list with one number for each layer"
    return LayerSizes(default, expects, (), (int,), 1, 10_000)


def scaling(default: str) -> Setting:
    return one_of(default, "standard", "clipped", "minmax", "rank", "none")


def categories(default: str) -> Setting:
    return one_of(default, "one-hot", "rate")


FEATURES = CountOrShare("all", "a count, a share such as 0.5, or 'all'", ("all",), (int,), 1)

# Every family has these. A family changes a default by listing the setting itself.
PREPARATION = {
    "scaling": scaling("standard"),
    "categories": categories("one-hot"),
    "features": FEATURES,
    "sample": Setting("auto", "a number of rows, at least 100, or 'auto'", ("auto",), (int,), 100),
}
