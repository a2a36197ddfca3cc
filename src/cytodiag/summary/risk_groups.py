"""Kaplan-Meier curves by held-out risk, on a grid, so that no patient's time shows through."""

import numpy as np

from cytodiag.arrays import Bools, Floats
from cytodiag.data.survival import FollowUp
from cytodiag.stats.intervals import patient_count
from cytodiag.summary.performance import FEWEST, Scored
from cytodiag.summary.types import RiskGroup, RiskGroups

NAMES = {1: ("All",), 2: ("Lower", "Higher"), 3: ("Low", "Middle", "High")}
STEPS = 120  # up to the horizon


def risk_groups(scored: Scored) -> RiskGroups | None:
    """Thirds of the patients, or fewer groups where they are few or share their risks."""
    sample, risk = scored.sample, scored.risk.mean(axis=0)
    if not (follow_up := sample.truth.follow_up) or patient_count(sample.patients) < FEWEST:
        return None
    for count in (3, 2, 1):
        group = np.digitize(risk, np.quantile(risk, np.arange(1, count) / count), right=True)
        if min(patient_count(sample.patients[group == at]) for at in range(count)) >= 2 * FEWEST:
            break
    times = follow_up.horizon * np.arange(2 * STEPS + 1) / STEPS
    times = times[: max(STEPS + 1, np.count_nonzero(_at_risk(follow_up.time, times) >= 3 * FEWEST))]
    # For the numbers at risk: 24 months fall into quarters, and five years into fifths.
    marks = times[:: STEPS // (4 if follow_up.horizon in (12, 24, 36, 52, 104) else 5)]
    groups = [
        _group(name, follow_up, group == at, risk, times, marks)
        for at, name in enumerate(NAMES[count])
    ]
    return {"times": times.tolist(), "marks": marks.tolist(), "groups": groups}


def _group(
    name: str, everyone: FollowUp, rows: Bools, risk: Floats, times: Floats, marks: Floats
) -> RiskGroup:
    own = everyone.take(rows)
    drawn = times[_at_risk(own.time, times) >= FEWEST // 2]
    return {
        "name": name,
        "rows": int(rows.sum()),
        "predicted": float(risk[rows].mean()),
        "observed": float(own.risk(own.horizon)) if own.weights().any() else None,
        "event_free": (1 - own.risk(drawn)).tolist(),
        "at_risk": _at_risk(own.time, marks).tolist(),
    }


def _at_risk(time: Floats, at: Floats) -> np.ndarray:
    return len(time) - np.sort(time).searchsorted(at)
