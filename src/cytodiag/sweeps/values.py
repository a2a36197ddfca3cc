"""The values that a sweep runs through, from text or from Python."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from cytodiag.errors import InputError, unknown
from cytodiag.families.settings import PREPARATION
from cytodiag.study.lineup import Role
from cytodiag.sweeps.running import Recipe

MOST_VALUES = 200
_RANGE = re.compile(r"(?P<start>.+?)\.\.(?P<stop>[^:]+)(:(?P<times>x)?(?P<step>.+))?")
_WORDS = {"true": True, "false": False}


def value_of(given: Any) -> Any:
    """A number, true or false, layer sizes such as 10x5, or a word."""
    if not isinstance(given, str):
        plain = np.asarray(given).tolist() if isinstance(given, np.generic | np.ndarray) else given
        return tuple(plain) if isinstance(plain, list) else plain
    text = given.strip()
    if re.fullmatch(r"\d{1,18}(x\d{1,18})+", text):
        return tuple(map(int, text.split("x")))
    try:
        return int(text) if re.fullmatch(r"[+-]?\d{1,18}", text) else float(text)
    except ValueError:
        return _WORDS.get(text.lower(), text)


def values_of(given: Any, option: str) -> list[Any]:
    """From a list, or from text such as "1,3,5", "1..30", "5..50:5" or "0.01..100:x10"."""
    if isinstance(given, str):
        given = [value for part in given.split(",") if part.strip() for value in _expanded(part)]
    values = map(value_of, given if isinstance(given, Iterable) else [given])
    distinct = list({repr(value): value for value in values}.values())
    if not 0 < len(distinct) <= MOST_VALUES:
        raise InputError(f"{option} takes from 1 to {MOST_VALUES} values, not {len(distinct):,}.")
    return distinct


def _expanded(part: str) -> list[Any]:
    if not (match := _RANGE.fullmatch(part.strip())):
        return [part]
    start, stop, step = numbers = [value_of(match[end] or "1") for end in ("start", "stop", "step")]
    times = bool(match["times"])
    finite = all(type(number) in (int, float) and math.isfinite(number) for number in numbers)
    if not (finite and start < stop and (step > 1 and start > 0 if times else step > 0)):
        raise InputError(
            f"Cannot read the range {part!r}. Write it from low to high, as in 1..30, 5..50:5 for "
            "steps of 5, or 0.01..100:x10 for steps of a factor of 10."
        )
    values = [start]
    while (after := values[-1] * step if times else values[-1] + step) <= stop + abs(stop) * 1e-9:
        values.append(after)
        if len(values) > MOST_VALUES:
            raise InputError(f"{part!r} has more than {MOST_VALUES} values. Take larger steps.")
    whole = type(start) is type(step) is int
    return values if whole else [float(f"{value:.10g}") for value in values]


def setting_values(recipes: Iterable[Recipe], name: str, given: Any) -> list[Any]:
    """The given values, or those in the grids. Numbers come in rising order."""
    grids = [recipe.grid for recipe in recipes if recipe.role is Role.MODEL]
    for grid in grids:
        if name not in (known := {**grid.family.settings, **PREPARATION}):
            raise unknown(f"{grid.family.name} setting", name, known)
    values = values_of(
        [c[name] for g in grids for c in g.candidates] if given is None else given, "--values"
    )
    if given is None and len(values) < 2:
        raise InputError(
            f"No grid varies {name}, so give --values. Each must be {known[name].expects}."
        )
    kinds = {type(value) for value in values}
    if name == "features" and float in kinds and any(v == 1 and type(v) is int for v in values):
        raise InputError("Beside shares of the features, 1 is unclear. Write 1.0 or 'all' for all.")
    numbers = sorted(value for value in values if type(value) in (int, float))
    words = [value for value in values if type(value) not in (int, float)]
    return numbers if given is None and len(numbers) > 2 else numbers + words


def with_fixed(recipes: Mapping[str, Recipe], fix: Any, vary: str | None) -> dict[str, Recipe]:
    """Each of `fix`, a dict or texts of the form NAME=VALUE, goes to the models that have it."""
    fixed = {str(name): value_of(value) for name, value in _pairs(fix)}
    settings = {model: {**r.grid.family.settings, **PREPARATION} for model, r in recipes.items()}
    known = dict.fromkeys(name for own in settings.values() for name in own)
    for name in fixed:
        if name not in known:
            raise unknown("setting", name, known)
        if name == vary:
            raise InputError(f"{name} cannot be given to both --vary and --fix.")
    return {
        model: recipe.fixing(**{name: fixed[name] for name in fixed if name in settings[model]})
        for model, recipe in recipes.items()
    }


def _pairs(fix: Any) -> Iterable[tuple[str, Any]]:
    if isinstance(fix, Mapping):
        return fix.items()
    entries = fix if isinstance(fix, list | tuple) else [] if fix is None else [fix]
    parts = [part.partition("=") for entry in entries for part in str(entry).split(",")]
    for name, sign, _ in parts:
        if not sign:
            raise InputError(f"--fix takes NAME=VALUE, such as scaling=none, not {name!r}.")
    return [(name.strip(), value) for name, _, value in parts]
