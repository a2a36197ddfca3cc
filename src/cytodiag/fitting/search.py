"""From a grid to checked candidates."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

import numpy as np

from cytodiag.errors import InputError, unknown
from cytodiag.families.family import Candidate, Family, Grid
from cytodiag.families.settings import PREPARATION

MOST_CANDIDATES = 10_000


@dataclass(frozen=True)
class Search:
    family: Family
    candidates: tuple[Candidate, ...]
    tuned: tuple[str, ...]  # the settings that the grid names


def search_of(family: Family, grid: Grid | Mapping[str, Any] | None = None) -> Search:
    """All combinations in `grid`, or in the family's own. Settings left out take their defaults."""
    blocks = [{name: _values(given) for name, given in b.items()} for b in blocks_of(family, grid)]
    size = sum(prod(map(len, block.values())) for block in blocks)
    if not 0 < size <= MOST_CANDIDATES or not all(all(block.values()) for block in blocks):
        raise InputError(
            f"The grid for {family.name} must give each setting a value and have at most "
            f"{MOST_CANDIDATES:,} combinations."
        )
    candidates = [
        candidate_of(family, dict(zip(block, values, strict=True)))
        for block in blocks
        for values in product(*block.values())
    ]
    tuned = dict.fromkeys(name for block in blocks for name in block)
    return Search(family, tuple(candidates), tuple(tuned))


def blocks_of(family: Family, grid: Grid | Mapping[str, Any] | None) -> Grid:
    blocks = family.grid if grid is None else [grid] if isinstance(grid, Mapping) else grid
    if not isinstance(blocks, list | tuple) or not all(isinstance(b, Mapping) for b in blocks):
        raise InputError(f"The grid for {family.name} must map each setting to its values.")
    return blocks


def candidate_of(family: Family, chosen: Mapping[str, Any]) -> Candidate:
    """The family's defaults with `chosen` in their place, checked."""
    settings = {**PREPARATION, **family.settings}
    candidate = {name: setting.default for name, setting in settings.items()}
    for name, given in chosen.items():
        if name not in settings:
            raise unknown(f"{family.name} setting", name, settings)
        candidate[name] = _plain(given)
        if not settings[name].accepts(candidate[name]):
            raise InputError(
                f"The {family.name} setting {name} must be {settings[name].expects}, not {given!r}."
            )
    return candidate


def _values(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple | range | np.ndarray) else [given]


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple) and all(isinstance(v, int | np.integer) for v in value):
        return tuple(map(int, value))  # layer sizes
    return value.item() if isinstance(value, np.generic) else value
