"""Measures over several classes. Each class has its sample, and risks are (classes, repeats, rows).

With a single sample, these are the measures of a yes or no.
"""

import math
from collections.abc import Sequence

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.data.outcome import Binary
from cytodiag.stats.calibration import calibration
from cytodiag.stats.contrasts import Losses
from cytodiag.stats.intervals import Estimate, estimate, mapped, newcombe, on_logit_scale
from cytodiag.stats.samples import FoldedSample, Sample


def mean_auc_parts(samples: Sequence[Sample], risk: Floats) -> tuple[float, Floats]:
    """As `Sample.auc_parts`, over the classes that are present."""
    pairs = zip(samples, risk, strict=True)
    parts = [sample.auc_parts(own) for sample, own in pairs if all(sample.class_counts)]
    if not parts:
        return math.nan, np.zeros(risk.shape[1:])
    values, influences = zip(*parts, strict=True)
    return float(np.mean(values)), np.mean(influences, axis=0)


def mean_fold_auc(samples: Sequence[FoldedSample], risk: Floats) -> float:
    """The value alone, without the cost of its interval."""
    pairs = zip(samples, risk, strict=True)
    return float(np.mean([sample.fold_aucs(own).mean() for sample, own in pairs]))


def mean_auc(samples: Sequence[Sample], risk: Floats) -> Estimate:
    """The mean of each class's AUC against the rest."""
    value, influence = mean_auc_parts(samples, risk)
    if math.isnan(value):
        return estimate(value)
    margin = samples[0].scored_by(risk[0]).margin(influence)
    counts = samples[0].class_counts
    if len(samples) > 1:  # no narrower than for as many patients in two equal classes
        sizes = np.array([sample.class_counts[0] for sample in samples if all(sample.class_counts)])
        counts = (len(sizes) ** 2 / (1 / sizes).sum() / 2,) * 2
    return estimate(value, on_logit_scale(value, margin), newcombe(value, *counts))


def squared_errors(samples: Sequence[Sample], risk: Floats) -> Losses:
    """Summed over the classes, as Brier defined his score."""
    truth = np.array([sample.y for sample in samples])[:, None]
    return Losses(samples[0].scored_by(risk[0]), np.square(risk - truth).sum(axis=0))


def brier(samples: Sequence[Sample], risk: Floats) -> Estimate:
    sample, losses = squared_errors(samples, risk)
    most = min(len(samples), 2)
    return mapped(lambda share: most * share, sample.mean_loss(losses / most))


def pooled_slope(samples: Sequence[Sample], risk: Floats) -> Estimate:
    """The calibration slope of all classes' risks together."""
    truth = Binary.of(np.concatenate([sample.y for sample in samples]))
    everyone = Sample(truth, np.tile(samples[0].patients, len(samples)))
    return calibration(everyone, np.hstack(list(risk)))["slope"]
