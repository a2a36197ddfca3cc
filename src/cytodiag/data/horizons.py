"""The time by which the event counts: a round one that the follow-up supports."""

import re
from dataclasses import replace

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.data.survival import FollowUp
from cytodiag.errors import InputError
from cytodiag.phrases import amount, counted
from cytodiag.tables.cells import words

FEWEST = 5  # rows with the event by the horizon, and rows that reach it without
ENOUGH = 10
# Each unit's spellings, and its round horizons. The last but two is five years.
_UNITS = {
    "days": (r"days?\b|\bd$", (7, 14, 30, 90, 180, 365, 730, 1095, 1826, 3652, 7305)),
    "weeks": (r"weeks?\b|\bwks?\b", (1, 2, 4, 12, 26, 52, 104, 156, 260, 520, 1040)),
    "months": (r"months?\b|\bm(o|os|ths?)\b", (1, 3, 6, 12, 24, 36, 60, 120, 240)),
    "years": (r"years?\b|\byrs?\b", (0.25, 0.5, 1, 2, 3, 5, 10, 20)),
}


def unit_of(name: str) -> str:
    """The unit of time that a column's name or title gives, if it gives just one."""
    found = [unit for unit, (spelt, _) in _UNITS.items() if re.search(spelt, words(name))]
    return found[0] if len(found) == 1 else ""


def round_horizon(follow_up: FollowUp, unit: str) -> float:
    """The longest within the median follow-up and five years, or more if events are too few."""
    rounds, five_years = _rounds(follow_up.time, unit)
    tried = [replace(follow_up, horizon=horizon) for horizon in rounds]
    reached = [at for at in tried if at.event_free.sum() >= ENOUGH] or tried[:1]
    usual = [
        at
        for at in reached
        if at.horizon <= five_years
        and at.followed(at.horizon) >= 0.5
        and at.event_free.mean() >= 0.2
    ]
    longer = [at for at in reached if not usual or at.horizon >= usual[-1].horizon]
    least = max(ENOUGH, min(follow_up.event.sum() / 4, 100))
    return next((at for at in longer if at.positive.sum() >= least), longer[-1]).horizon


def _rounds(time: Floats, unit: str) -> tuple[tuple[float, ...], float]:
    longest = max(time.max(), 1e-9)
    if unit or longest > 1000:  # no study runs for a thousand months
        rounds = _UNITS[unit or "days"][1]
        return rounds, rounds[-3]
    scale = 10.0 ** np.floor(np.log10(longest))
    return tuple(
        float(f"{s * scale:.1g}") for s in (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5)
    ), np.inf


def check_horizon(follow_up: FollowUp, column: str, fewest: int = FEWEST, remedy: str = "") -> None:
    """`remedy` stands in for the advice to move the horizon."""
    horizon, free = amount(follow_up.horizon), int(follow_up.event_free.sum())
    if free < fewest:
        raise InputError(
            f"The horizon {horizon} lies past the follow-up: {counted(free, 'row')} reached it "
            f"without the event, and {column!r} ends at {amount(follow_up.time.max())}. "
            + (remedy or "Give a shorter --horizon, in that column's units.")
        )
    if (events := int(follow_up.positive.sum())) < fewest:
        remedy = remedy or (
            f"Give a longer --horizon, in the units of {column!r}, or --horizon none for a plain "
            "yes or no."
        )
        raise InputError(
            f"Too few events: {events} of {int(follow_up.event.sum()):,} happened by the horizon "
            f"{horizon}, and at least {fewest} must. {remedy}"
        )
