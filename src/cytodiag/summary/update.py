"""What recalibrating brings, and the model that records it."""

from dataclasses import replace
from statistics import median

import numpy as np
from scipy.special import ndtr

from cytodiag.model.model import Model
from cytodiag.model.record import Interval, NestedEstimate, Update
from cytodiag.stats.intervals import auc_error, ends, patient_count, point_value
from cytodiag.study.updating import FOLDS, Updating
from cytodiag.study.validation import Validation
from cytodiag.summary.cohort import provenance
from cytodiag.summary.model import describe_update, expected, stored_calls
from cytodiag.summary.performance import Scored, aims
from cytodiag.summary.types import UpdateGain
from cytodiag.summary.validation import all_rows


def updated(validation: Validation, updating: Updating) -> tuple[Model, UpdateGain]:
    before, model, refit = all_rows(validation).without_refused(), validation.model, updating.refit
    sample, dataset = before.sample, validation.dataset
    after = Scored(sample, updating.risk[None], updating.decision[None], updating.uncertain[None])
    update = Update(
        cohort=dataset.name,
        rows=len(sample.y),
        positives=int(sample.y.sum()),
        patients=patient_count(sample.patients),
        intercept=refit.intercept,
        slope=refit.slope,
        earlier_threshold=model.classifier.cut.risk,
        earlier_prevalence=model.predictor.prevalence,
        folds=FOLDS,
        estimate=_estimate(before, after, updating),
        **provenance(dataset, validation.command, validation.versions),
    )
    predictor = replace(
        model.predictor,
        prevalence=sample.truth.prevalence,  # the risks now stand for it, as --prevalence assumes
        classifier=refit.applied(model.classifier),
        updates=(*model.predictor.updates, update),
    )
    model = replace(model, predictors=(predictor,))
    change = np.square(after.risk - sample.y) - np.square(before.risk - sample.y)
    return model, {
        **describe_update(update),
        "threshold": refit.cut.risk,
        **aims(refit.cut),
        "performance": expected(model, update.estimate),
        "brier_difference": sample.mean(change),
    }


def _estimate(before: Scored, after: Scored, updating: Updating) -> NestedEstimate:
    # An update keeps the order of the risks. Pooling the folds' refits would blur it.
    auc, measures, point = before.measures()["auc"], after.measures(), after.referral()
    thresholds = [cut.risk for cut in updating.cuts]
    z = (point_value(auc) - 0.5) / auc_error(0.5, *before.sample.class_counts)
    return NestedEstimate(
        auc=Interval(**auc),
        brier=Interval(**measures["brier"]),
        at_half=stored_calls(measures),
        at_threshold=stored_calls(point),
        thresholds=(min(thresholds), median(thresholds), max(thresholds)),
        supported=min(cut.supported for cut in updating.cuts),
        uncertain=point["uncertain"],
        uncertain_share=Interval(**point["uncertain_share"]),
        other_errors=point["errors_among_rest"],
        other_error_rate=Interval(**point["error_rate_among_rest"]),
        beats_no_skill=ends(auc)[1] > 0.5,
        p_no_skill=float(2 * ndtr(-abs(z))),
        candidates=1,
    )
