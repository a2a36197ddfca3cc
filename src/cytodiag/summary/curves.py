"""What only a report needs, so a plain comparison never pays for it.

Curves are thinned and risks are binned: no row shows through.
"""

import numpy as np

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.data.dataset import Dataset
from cytodiag.data.outcome import Binary
from cytodiag.stats import ranking, usefulness
from cytodiag.stats.intervals import patient_count
from cytodiag.stats.samples import Sample
from cytodiag.stats.smoothing import smooth_calibration
from cytodiag.study.lineup import Role
from cytodiag.study.record import Study
from cytodiag.study.validation import Validation
from cytodiag.summary.characteristics import characteristics
from cytodiag.summary.comparison import folded_sample, held_out
from cytodiag.summary.performance import FEWEST, Scored
from cytodiag.summary.risk_groups import risk_groups
from cytodiag.summary.types import (
    CalibrationBin,
    Curves,
    Details,
    RiskDistribution,
)
from cytodiag.summary.validation import all_rows

ALONG = np.linspace(0, 2, 300)  # sensitivity plus the false-positive rate
RISK_EDGES = np.r_[0, 0.01, 0.025, np.arange(1, 20) / 20, 1]


def curves(sample: Sample, risk: Floats) -> Curves:
    """The ROC curve is averaged as the AUC is. The others pool all folds and repeats."""
    raised, found = np.mean([_roc(*part) for part in sample.ranked(risk)], axis=0)
    truth, risk = sample.truth.tiled(len(risk)), risk.ravel()
    true, false = ranking.positives_at(truth, risk, np.unique(risk[truth.known])[::-1])
    recall, alarms = true / true[-1], false / false[-1]
    # Evenly spaced along the ROC curve, which keeps its corners where one class is rare.
    kept = np.unique(np.searchsorted(recall + alarms, ALONG))
    thresholds = _useful_thresholds(risk)
    return {
        "false_positive_rate": raised.tolist(),
        "sensitivity": found.tolist(),
        "recall": recall[kept].tolist(),
        "precision": (true / (true + false))[kept].tolist(),
        "thresholds": thresholds.tolist(),
        "net_benefit": usefulness.decision_curve(truth, risk, thresholds).tolist(),
        "treat_all": usefulness.decision_curve(truth, np.ones(len(risk)), thresholds).tolist(),
        "prevalence": truth.prevalence,
    }


def _roc(truth: Binary, risk: Floats) -> Floats:
    """At the points ALONG it, where the area of a mean of curves is the mean of their areas."""
    true, false = ranking.positives_at(truth, risk, np.r_[np.inf, np.unique(risk)[::-1]])
    rates = false / false[-1], true / true[-1]
    return np.array([np.interp(ALONG, rates[0] + rates[1], rate) for rate in rates])


def _useful_thresholds(risk: Floats) -> Floats:
    """Up to a little past the risks that the model gives, and short of 1, where odds explode."""
    return np.linspace(0, min(0.9, max(0.2, 1.25 * float(np.quantile(risk, 0.995)))), 91)


def calibration_bins(scored: Scored) -> list[CalibrationBin]:
    """Mean risk against the observed rate, in bands of risk that each hold enough patients."""
    sample, risk = scored.sample, scored.risk
    bands = np.digitize(risk, RISK_EDGES[1:-1])
    masks = _merged(bands, sample, least=max(2 * FEWEST, min(200, len(sample.y) // 25)))
    # Whatever made the risks, the outcomes in a band are a plain sample of patients.
    plain = Sample(sample.truth, sample.patients)
    return [
        {
            "risk": sample.truth.mean(risk * m) / sample.truth.mean(m),
            "observed": plain.rate(sample.y, m),
        }
        for m in masks
    ]


def _merged(bands: Ints, sample: Sample, least: int) -> list[Bools]:
    masks, pending = [], np.zeros(bands.shape, bool)
    for band in np.unique(bands):
        pending = pending | ((bands == band) & sample.truth.known)
        patients = patient_count(sample.patients[pending.any(axis=0)])
        if min(patients, pending.sum() / len(bands)) >= least:
            masks.append(pending)
            pending = np.zeros_like(pending)
    return [*masks[:-1], masks[-1] | pending] if masks else [pending]


def risk_distribution(scored: Scored) -> RiskDistribution:
    """The share of each class in each of twenty bands of risk."""
    edges, truth = np.linspace(0, 1, 21), scored.sample.truth.tiled(len(scored.risk))

    def shares(rows: Bools) -> list[float]:
        counts = np.histogram(scored.risk.ravel()[rows], edges, weights=truth.weights[rows])[0]
        return list(map(float, counts / counts.sum()))

    return {"edges": edges.tolist(), "positive": shares(truth.y), "negative": shares(~truth.y)}


def comparison_details(study: Study) -> Details:
    scored = held_out(study.results[study.recommended], folded_sample(study))
    others = {
        name: curves(scored.sample, result.risk)
        for name, result in study.results.items()
        if name != study.recommended and result.role is not Role.BASELINE
    }
    return _details(study.dataset, scored, others)


def validation_details(validation: Validation) -> Details:
    scored = all_rows(validation).without_refused()
    details = _details(validation.dataset, scored, {})
    if plots := details["plots"]:
        plots["calibration_curve"] = smooth_calibration(scored.sample, scored.risk[0])
    return details


def _details(dataset: Dataset, scored: Scored, others: dict[str, Curves]) -> Details:
    details: Details = {"characteristics": characteristics(dataset), "plots": None}
    if all(scored.sample.class_counts):
        details["plots"] = {
            "curves": curves(scored.sample, scored.risk),
            "other_curves": others,
            "calibration_bins": calibration_bins(scored),
            "risk_distribution": risk_distribution(scored),
            "risk_groups": risk_groups(scored),
        }
    return details
