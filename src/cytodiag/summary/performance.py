"""One model's held-out performance, overall and in parts of the cohort."""

from dataclasses import dataclass

import numpy as np

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.data.dataset import Partition
from cytodiag.model.threshold import Cut
from cytodiag.stats import metrics, usefulness
from cytodiag.stats.calibration import calibration
from cytodiag.stats.intervals import patient_count
from cytodiag.stats.metrics import Measures, Rates, Referral
from cytodiag.stats.samples import Sample
from cytodiag.summary.types import (
    Aims,
    Division,
    NetBenefit,
    Part,
    Parts,
    PredictiveValues,
    RiskQuality,
)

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
        """Empty where none of these rows was followed to the horizon, as nothing is then known."""
        rows = rows & self.sample.truth.within(rows).known.any()
        arrays = self.risk[:, rows], self.decision[:, rows], self.uncertain[:, rows]
        return Scored(self.sample.subset(rows), *arrays)

    def measures(self) -> Measures:
        return metrics.measure(self.sample, self.risk)

    def referral(self) -> Referral:
        return metrics.operating_point(
            self.sample.scored_by(self.risk), self.decision, self.uncertain
        )

    def without_refused(self) -> "Scored":
        refused = np.isnan(self.risk[0])
        return self.subset(~refused) if refused.any() else self


def aims(cut: Cut) -> Aims:
    own, none = (cut.aim, cut.supported), (None, None)
    finding, clearing = (
        own if cut.rule == rule else none for rule in ("sensitivity", "specificity")
    )
    return {
        "target_sensitivity": finding[0],
        "supported_sensitivity": finding[1],
        "target_specificity": clearing[0],
        "supported_specificity": clearing[1],
    }


def risk_quality(scored: Scored) -> RiskQuality:
    """Whether the risks are right, and what acting on them would bring."""
    return {
        "calibration": calibration(scored.sample, scored.risk),
        "net_benefit": [_net_benefit(scored, threshold) for threshold in THRESHOLDS],
    }


def _net_benefit(scored: Scored, threshold: float) -> NetBenefit:
    sample = scored.sample
    everyone = usefulness.benefit(sample.y, ~sample.y, threshold)
    return {
        "threshold": threshold,
        "model": usefulness.net_benefit(sample, scored.risk, threshold),
        "treat_all": sample.truth.mean(everyone) if everyone.size else None,
    }


def other_prevalences(point: Rates) -> list[PredictiveValues]:
    rates = point["sensitivity"], point["specificity"]
    if any(rate["value"] is None for rate in rates):
        return []
    found = ((share, usefulness.predictive_values(*rates, share)) for share in PREVALENCES)
    return [{"prevalence": p, "precision": own["precision"], "npv": own["npv"]} for p, own in found]


def by_part(scored: Scored, partition: Partition | None) -> Parts | None:
    """Performance in the largest sites or subgroups. `scored` includes any refused rows."""
    if partition is None:
        return None
    shown, hidden = shown_parts(scored.sample.patients, partition)
    return {**hidden, "parts": {label: _part(scored.subset(rows)) for label, rows in shown.items()}}


def shown_parts(patients: Ints, partition: Partition) -> tuple[dict[str, Bools], Division]:
    """The rows of each part that is large enough, and a count of the others."""
    codes, count = partition.codes, len(partition.labels)
    sizes = np.bincount(
        np.unique(patients.astype(np.int64) * count + codes) % count, minlength=count
    )
    largest = np.argsort(-sizes, kind="stable")[:MOST_PARTS]
    shown = sorted(code for code in largest if sizes[code] >= FEWEST)
    return {partition.labels[code]: codes == code for code in shown}, {
        "column": partition.column,
        "hidden_parts": int(np.count_nonzero(sizes)) - len(shown),
        "hidden_rows": int(np.isin(codes, shown, invert=True).sum()),
    }


def _part(whole: Scored) -> Part:
    y, scored = whole.sample.y, whole.without_refused()
    refused = len(y) - len(scored.sample.y)
    if patient_count(scored.sample.patients[scored.sample.truth.known]) < FEWEST:
        scored = whole.subset(np.zeros_like(y))
    return {
        "rows": len(y),
        "positives": int(y.sum()),
        "refused": refused,
        **scored.measures(),
        "operating_point": scored.referral(),
        **risk_quality(scored),
    }
