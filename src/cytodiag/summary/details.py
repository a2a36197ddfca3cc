"""What only a report needs. A plain comparison never pays for it."""

from cytodiag.data.dataset import Dataset
from cytodiag.study.record import Study
from cytodiag.study.validation import Validation
from cytodiag.summary.characteristics import characteristics
from cytodiag.summary.comparison import folded_sample, held_out
from cytodiag.summary.curves import calibration_bins, curves, risk_distribution
from cytodiag.summary.performance import Scored, Summary
from cytodiag.summary.validation import all_rows


def comparison_details(study: Study) -> Summary:
    scored = held_out(study.results[study.recommended], folded_sample(study))
    others = {
        name: curves(study.dataset.y, result.risk)
        for name, result in study.results.items()
        if name not in (study.recommended, "baseline")
    }
    return _details(study.dataset, scored) | {"other_curves": others}


def validation_details(validation: Validation) -> Summary:
    scored = all_rows(validation).without_refused()
    return _details(validation.dataset, scored) | {"other_curves": {}}


def _details(dataset: Dataset, scored: Scored) -> Summary:
    details = {"characteristics": characteristics(dataset), "curves": None}
    if not all(scored.sample.class_counts):  # a model can refuse every row of a class
        return details
    return details | {
        "curves": curves(scored.sample.y, scored.risk),
        "calibration_bins": calibration_bins(scored),
        "risk_distribution": risk_distribution(scored),
    }
