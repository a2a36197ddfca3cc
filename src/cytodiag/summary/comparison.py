"""The summary of a comparison. docs/statistics.md explains the methods, docs/report.md the keys."""

from statistics import median

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.data.dataset import Dataset
from cytodiag.numerics.logistic import log_loss
from cytodiag.options import Design
from cytodiag.stats import contrasts, sample_size
from cytodiag.stats.calibration import logits
from cytodiag.stats.intervals import ends, estimate, point_value
from cytodiag.stats.metrics import Referral
from cytodiag.stats.samples import FoldedSample
from cytodiag.study.lineup import BASELINE, REFERENCE, Role
from cytodiag.study.record import HeldOut, Study
from cytodiag.summary import choices
from cytodiag.summary.characteristics import missing_counts
from cytodiag.summary.cohort import describe_data, provenance
from cytodiag.summary.performance import (
    Scored,
    by_part,
    other_prevalences,
    risk_quality,
)
from cytodiag.summary.types import (
    ComparisonSummary,
    DesignSummary,
    DevelopmentSize,
    OperatingPoint,
    Permutation,
    ReferenceSummary,
    RestsOn,
    Standing,
)


def summarise(study: Study) -> ComparisonSummary:
    sample = folded_sample(study)
    aucs = _fold_aucs(study, sample)
    models = _models(study, sample, aucs)
    chosen, scored = models[study.recommended], held_out(study.results[study.recommended], sample)
    return {
        "data": describe_data(study.dataset),
        "missing": missing_counts(study.dataset),
        "design": _design(study, sample),
        "recommended": study.recommended,
        "best": next(iter(models)),
        "models": models,
        "failures": dict(study.failures),
        "notes": list(study.notes),
        "approximations": list(study.approximations),
        "rests_on": _rests_on(study, sample),
        "reference": _reference(study, sample, aucs),
        "permutation": _permutation(point_value(chosen["auc"]), study.permuted_aucs),
        **risk_quality(scored),
        "predictive_values": other_prevalences(chosen["operating_point"]),
        "sample_size": _sample_size(study.dataset, scored.risk),
        "subgroups": by_part(scored, study.dataset.subgroups),
        "sites": by_part(scored, study.dataset.sites),
        "importance": choices.importance(study.importance),
        "stability": {name: choices.stability(study.results[name].choices) for name in models},
        "provenance": provenance(study.dataset, study.command, study.versions),
    }


def folded_sample(study: Study) -> FoldedSample:
    return FoldedSample.of(study.dataset, study.folds)


def held_out(result: HeldOut, sample: FoldedSample) -> Scored:
    return Scored(sample, np.asarray(result.risk, float), result.decision, result.uncertain)


def _fold_aucs(study: Study, sample: FoldedSample) -> dict[str, Floats]:
    """Each model's, in the order of the leaderboard."""
    aucs = {name: sample.fold_aucs(result.risk) for name, result in study.results.items()}
    # Pooled, the baseline would seem worse than chance: holding out a positive case lowers the
    # training prevalence.
    aucs[BASELINE] = np.full(len(sample.sizes), 0.5)
    order = sorted(
        aucs, key=lambda n: (list(Role).index(study.results[n].role), -aucs[n].mean(), n)
    )
    return {name: aucs[name] for name in order}


def _models(study: Study, sample: FoldedSample, aucs: dict[str, Floats]) -> dict[str, Standing]:
    by_site = study.dataset.sites is not None
    skill, rivalry = _skill(sample, aucs, by_site), _rivalry(sample, aucs)
    models: dict[str, Standing] = {}
    for name in aucs:
        result = study.results[name]
        scored = held_out(result, sample)
        measures = scored.measures()
        if result.role is Role.BASELINE:
            measures["auc"] = estimate(0.5, (0.5, 0.5))
        models[name] = {
            **measures,
            "operating_point": _operating_point(result, study.design, scored.referral()),
            "beats_no_skill": skill[name] < 0.05 and (by_site or ends(measures["auc"])[1] > 0.5),
            "p_no_skill": skill[name],
            "tied_with_best": rivalry[name] >= 0.05,
            "p_best": rivalry[name],
            "candidates": int(result.candidates),
        }
    # The baseline is tested once, so that the two verdicts cannot disagree.
    best = next(iter(models.values()))
    models[BASELINE] |= {
        "tied_with_best": not best["beats_no_skill"],
        "p_best": best["p_no_skill"],
    }
    return models


def _skill(sample: FoldedSample, aucs: dict[str, Floats], by_site: bool) -> dict[str, float]:
    """P-values against no skill, doubled to match the two-sided intervals."""
    test = contrasts.no_skill_p_by_site if by_site else contrasts.no_skill_p
    p = {name: min(1.0, 2 * test(sample, scores)) for name, scores in aucs.items()}
    return _adjusted(p, fixed="auto")


def _rivalry(sample: FoldedSample, aucs: dict[str, Floats]) -> dict[str, float]:
    best = next(iter(aucs))
    p = {name: contrasts.auc_difference(sample, aucs[best] - aucs[name])["p"] for name in aucs}
    return _adjusted(p, fixed=best)


def _adjusted(p: dict[str, float], fixed: str) -> dict[str, float]:
    """A question that was fixed in advance stands alone. The others share the risk of a fluke."""
    others = [name for name in p if name != fixed and Role.of(name) is Role.MODEL]
    return p | contrasts.holm({name: p[name] for name in others})


def _operating_point(result: HeldOut, design: Design, referral: Referral) -> OperatingPoint:
    thresholds = [float(choice.threshold) for choice in result.choices]
    return {
        "threshold": median(thresholds),
        "threshold_range": [min(thresholds), max(thresholds)],
        "target_sensitivity": design.sensitivity,
        "supported_sensitivity": float(min(c.supported_sensitivity for c in result.choices)),
        "uncertain_bounds": list(design.uncertain),
        **referral,
    }


def _design(study: Study, sample: FoldedSample) -> DesignSummary:
    design, sites = study.design, study.dataset.sites
    return {
        "folds": len(study.folds) // len(sample.fold_of),
        "inner_folds": design.inner_folds,
        "repeats": len(sample.fold_of),
        "fold_column": sites.column if sites else None,
        "seed": design.seed,
        "pooled_auc": sample.pooled,
    }


def _rests_on(study: Study, sample: FoldedSample) -> RestsOn | None:
    if not study.reliance:
        return None
    return {"column": study.reliance.column, "auc_without": sample.auc(study.reliance.risk)}


def _reference(
    study: Study, sample: FoldedSample, aucs: dict[str, Floats]
) -> ReferenceSummary | None:
    """The recommended model's scores less the reference's, on the same folds."""
    if REFERENCE not in aucs:
        return None
    ours, theirs = (
        np.square(study.results[name].risk - sample.y) for name in (study.recommended, REFERENCE)
    )
    return {
        "columns": [column.feature.name for column in study.dataset.reference],
        "auc_difference": contrasts.auc_difference(
            sample, aucs[study.recommended] - aucs[REFERENCE]
        ),
        "brier_difference": sample.mean(ours - theirs),
    }


def _permutation(observed: float, permuted: tuple[float, ...]) -> Permutation | None:
    aucs = [float(value) for value in permuted]
    return {"aucs": aucs, "p": contrasts.permutation_p(observed, aucs)} if aucs else None


def _sample_size(dataset: Dataset, risk: Floats) -> DevelopmentSize:
    parameters = sum(
        1 if feature.midpoints else max(len(feature.categories) - 1, 1)
        for feature in dataset.schema.features
    )
    truth = dataset.binary
    prevalence = truth.prevalence
    loss = float(log_loss(logits(risk), truth.y.astype(float), truth.weights).mean())
    loss /= sum(truth.totals)
    r2 = sample_size.anticipated_r2(prevalence, loss)
    required = sample_size.required_patients(parameters, prevalence, r2)
    adequate = bool(dataset.patients.max() + 1 >= required)
    return {"parameters": parameters, "r2": r2, "required": required, "adequate": adequate}
