"""One model's held-out performance, overall and in parts of the cohort."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cytodiag.arrays import Bools, Floats
from cytodiag.data.dataset import Partition
from cytodiag.stats import metrics, usefulness
from cytodiag.stats.calibration import calibration
from cytodiag.stats.intervals import patient_count
from cytodiag.stats.samples import Sample

Summary = dict[str, Any]

FEWEST = 10  # patients; figures for fewer would be noise, and could point to a person
MOST_PARTS = 40
THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.5)
PREVALENCES = (0.01, 0.05, 0.1, 0.25, 0.5)


@dataclass(frozen=True)
class Scored:
    """Held-out predictions, each of the shape (repeats, rows), and whom they are for."""

    sample: Sample
    risk: Floats
    decision: Bools
    uncertain: Bools

    def subset(self, rows: Bools) -> "Scored":
        arrays = self.risk[:, rows], self.decision[:, rows], self.uncertain[:, rows]
        return Scored(self.sample.subset(rows), *arrays)

    def without_refused(self) -> "Scored":
        refused = np.isnan(self.risk[0])
        return self.subset(~refused) if refused.any() else self


def performance(scored: Scored) -> Summary:
    point = metrics.operating_point(scored.sample, scored.decision, scored.uncertain)
    return {**metrics.measure(scored.sample, scored.risk), "operating_point": point}


def risk_quality(scored: Scored) -> Summary:
    """Whether the risks are right, and what acting on them would bring."""
    return {
        "calibration": calibration(scored.sample, scored.risk),
        "net_benefit": [_net_benefit(scored, threshold) for threshold in THRESHOLDS],
    }


def _net_benefit(scored: Scored, threshold: float) -> Summary:
    sample = scored.sample
    everyone = usefulness.benefit(sample.y, ~sample.y, threshold)
    return {
        "threshold": threshold,
        "model": usefulness.net_benefit(sample, scored.risk, threshold),
        "treat_all": float(everyone.mean()) if everyone.size else None,
    }


def other_prevalences(point: Summary) -> list[Summary]:
    rates = point["sensitivity"], point["specificity"]
    if any(rate["value"] is None for rate in rates):
        return []
    return [
        {"prevalence": share, **usefulness.predictive_values(*rates, share)}
        for share in PREVALENCES
    ]


def by_part(scored: Scored, partition: Partition | None) -> Summary | None:
    """Performance in the largest sites or subgroups. `scored` includes any refused rows."""
    if partition is None:
        return None
    codes, count = partition.codes, len(partition.labels)
    pairs = np.unique(scored.sample.patients.astype(np.int64) * count + codes)
    patients = np.bincount(pairs % count, minlength=count)
    largest = np.argsort(-patients, kind="stable")[:MOST_PARTS]
    shown = sorted(code for code in largest if patients[code] >= FEWEST)
    return {
        "column": partition.column,
        "parts": {partition.labels[code]: _part(scored.subset(codes == code)) for code in shown},
        "hidden_parts": int(np.count_nonzero(patients)) - len(shown),
        "hidden_rows": int(np.isin(codes, shown, invert=True).sum()),
    }


def _part(whole: Scored) -> Summary:
    y, scored = whole.sample.y, whole.without_refused()
    counts = {"rows": len(y), "positives": int(y.sum()), "refused": len(y) - len(scored.sample.y)}
    if patient_count(scored.sample.patients) < FEWEST:
        scored = whole.subset(np.zeros_like(y))
    return {**counts, **performance(scored), **risk_quality(scored)}
