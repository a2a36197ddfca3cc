"""The kinds of setting that a family can have."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Setting:
    default: Any
    accepts: Callable[[Any], bool]
    expects: str  # completes "must be ..."


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


def _is_count(value: Any, least: int = 1, most: int = 100_000) -> bool:
    return type(value) is int and least <= value <= most


def count(default: int, least: int = 1, most: int = 100_000) -> Setting:
    expects = f"a whole number from {least} to {most:,}"
    return Setting(default, lambda value: _is_count(value, least, most), expects)


def number(default: float, least: float = -math.inf) -> Setting:
    expects = "a number" if least == -math.inf else f"a number of at least {least:g}"
    return Setting(default, lambda value: _is_number(value) and value >= least, expects)


def positive(default: Any, most: float = math.inf, word: str | None = None) -> Setting:
    """A number above 0, or a `word` that stands for a rule."""
    expects = "a number above 0" + (f" and at most {most:g}" if most < math.inf else "")
    return Setting(
        default,
        lambda value: 0 < value <= most if _is_number(value) else bool(word) and value == word,
        expects + (f" or {word!r}" if word else ""),
    )


def one_of(*choices: Any) -> Setting:
    """The first choice is the default."""
    expects = "one of " + ", ".join(repr(choice) for choice in choices)
    return Setting(choices[0], lambda value: value in choices, expects)


def layer_sizes(default: int) -> Setting:
    def accepts(value: Any) -> bool:
        sizes = value if isinstance(value, tuple) else (value,)
        return bool(sizes) and all(_is_count(size, most=10_000) for size in sizes)

    return Setting(default, accepts, "a number of units, or a list with one for each layer")


def scaling(default: str) -> Setting:
    return one_of(*dict.fromkeys([default, "standard", "minmax", "rank", "none"]))


def categories(default: str) -> Setting:
    return one_of(*dict.fromkeys([default, "one-hot", "rate"]))


FEATURES = Setting(
    "all",
    lambda value: value == "all" or _is_count(value) or (type(value) is float and 0 < value <= 1),
    "a number of features, a share such as 0.5, or 'all'",
)

# Every family has these. A family changes a default by listing the setting itself.
PREPARATION = {
    "scaling": scaling("standard"),
    "categories": categories("one-hot"),
    "features": FEATURES,
}
