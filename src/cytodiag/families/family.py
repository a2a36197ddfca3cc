"""What a kind of classifier must provide."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from cytodiag.arrays import Floats, Ints
from cytodiag.families.settings import Setting

Candidate = dict[str, Any]  # a value for each setting
Batch = Sequence[Candidate]  # candidates that differ only in the family's shared settings
State = dict[str, Any]  # arrays, in dicts and lists
Calibration = tuple[float, float]  # intercept and slope
Grid = Sequence[Mapping[str, Any]]  # each mapping stands for all combinations of its values


@dataclass(frozen=True)
class Term:
    """An input column as the user knows it: its value is `encoded * spread + centre`."""

    name: str
    centre: float = 0.0
    spread: float = 1.0


@dataclass(frozen=True)
class Family:
    name: str
    # (x, y as 0.0 and 1.0, batch, seed) -> the fitted state of the whole batch.
    fit: Callable[[Floats, Floats, Batch, int], State]
    # (state, x, batch) -> (candidates, rows) on about the scale of log odds; above 0 is positive.
    score: Callable[[State, Floats, Batch], Floats]
    settings: Mapping[str, Setting]
    grid: Grid
    shared: tuple[str, ...] = ()  # one fit serves every value of these
    title: str = ""  # its full name for readers, as it stands inside a sentence
    uses_features: bool = True  # False for one that knows only the prevalence
    # A row that was censored before the horizon is left out, unless the family takes one of these.
    fractions: bool = False  # y between 0 and 1: that row's chance of the event by the horizon
    timed: bool = False  # y as (rows, 2): the time in horizons, and 1.0 for an event
    linear: bool = False  # its state is an `intercept` and `weights`, which print as an equation
    holds_rows: bool = False  # whether the state can contain a patient's row
    most_rows: int | None = None  # larger training sets are sampled; see fitting.plan
    raced: bool = False  # whether fits cost enough to drop candidates that fall behind
    # (candidate, rows of the final fit) -> a quicker one, which scores alike, for the inner fits.
    draft: Callable[[Candidate, int], Candidate] | None = None
    shortcut: tuple[int, str] | None = None  # from this many rows on, what it approximates
    # For a family that applies `features` itself: the state of one candidate -> the columns kept.
    selected: Callable[[State], Ints] | None = None
    # The state of one candidate -> the only columns that its scores depend on, or None for all.
    needed: Callable[[State], Ints | None] | None = None
    # (state of one candidate, columns, the two class labels, calibration) -> the rule as text.
    describe: Callable[[State, Sequence[Term], Sequence[str], Calibration], str] | None = None


Item = TypeVar("Item")


def places_by(items: Iterable[Item], key: Callable[[Item], Hashable]) -> dict[Any, list[int]]:
    """The positions of the items that share each key, in order of first appearance."""
    places: dict[Any, list[int]] = {}
    for place, item in enumerate(items):
        places.setdefault(key(item), []).append(place)
    return places
