"""The summary of a comparison. docs/statistics.md explains the methods, docs/report.md the keys."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.data.dataset import Dataset, Encoded
from cytodiag.model.classifier import reaches
from cytodiag.model.threshold import Cut
from cytodiag.numerics.logistic import log_loss
from cytodiag.options import Design
from cytodiag.stats import contrasts, metrics, sample_size
from cytodiag.stats.calibration import logits
from cytodiag.stats.contrasts import Losses
from cytodiag.stats.intervals import Estimate, ends, estimate, patient_count, point_value
from cytodiag.stats.metrics import Rates
from cytodiag.stats.samples import FoldedSample
from cytodiag.study.lineup import BASELINE, COLOUR, REFERENCE, Role
from cytodiag.study.record import OTHER_AIMS, HeldOut, Study
from cytodiag.summary import choices
from cytodiag.summary.characteristics import missing_counts
from cytodiag.summary.cohort import describe_data, provenance
from cytodiag.summary.panel import describe_panel
from cytodiag.summary.performance import (
    Scored,
    aims,
    by_part,
    other_prevalences,
    risk_quality,
)
from cytodiag.summary.sites import heterogeneity
from cytodiag.summary.types import (
    ColourSummary,
    ComparisonSummary,
    DesignSummary,
    DevelopmentSize,
    OperatingPoint,
    Permutation,
    ReferenceSummary,
    RestsOn,
    Standing,
    Threshold,
)


def summarise(study: Study) -> ComparisonSummary:
    sample = folded_sample(study)
    aucs = _fold_aucs(study, sample)
    losses = in_order_of_loss({n: Losses.brier(sample, r.risk) for n, r in study.results.items()})
    models, lowest = _models(study, sample, aucs, losses), next(iter(losses))
    chosen, scored = models[study.recommended], held_out(study.results[study.recommended], sample)
    return {
        "data": describe_data(study.dataset),
        "missing": missing_counts(study.dataset),
        "design": describe_design(study, sample),
        "recommended": study.recommended,
        "best": next(iter(models)),
        "lowest_brier": lowest,
        "models": models,
        "brier_gaps": {name: gap(own, losses[lowest]) for name, own in losses.items()},
        "other_thresholds": _other_thresholds(study, scored, sample),
        "failures": dict(study.failures),
        "notes": list(study.notes),
        "approximations": list(study.approximations),
        "rests_on": _rests_on(study, sample),
        "reference": _yardstick(study, sample, REFERENCE, study.dataset.reference),
        "colour": against_colour(_yardstick(study, sample, COLOUR, study.dataset.colour), models),
        "permutation": permutation(point_value(chosen["auc"]), study.permuted_aucs),
        "panel": describe_panel([study], [sample]),
        **risk_quality(scored),
        "predictive_values": other_prevalences(chosen["operating_point"]),
        "sample_size": _sample_size(study.dataset, scored.risk),
        "subgroups": by_part(scored, study.dataset.subgroups),
        "sites": by_part(scored, study.dataset.sites),
        "heterogeneity": heterogeneity(scored, study.dataset.sites),
        "importance": choices.importance(study.importance),
        "stability": {name: choices.stability(study.results[name].choices) for name in models},
        "ensemble": choices.ensemble(study),
        "grids": choices.grids(study.searches),
        "provenance": provenance(study.dataset, study.command, study.versions),
    }


def against_colour(
    contrast: ReferenceSummary | None, models: Mapping[str, Any]
) -> ColourSummary | None:
    if not contrast:
        return None
    gain = contrast["auc_difference"]
    beaten = gain["p"] < 0.05 and point_value(gain) > 0
    return {**contrast, "auc": models[COLOUR]["auc"], "beaten": beaten}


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


def in_order_of_loss(losses: dict[str, Losses]) -> dict[str, Losses]:
    """The models' from the lowest Brier score up, and then the reference's."""
    rivals = [name for name in losses if Role.of(name) is not Role.BASELINE] or list(losses)
    order = sorted(rivals, key=lambda n: (Role.of(n) is not Role.MODEL, losses[n].mean, n))
    return {name: losses[name] for name in order}


def gap(own: Losses, lowest: Losses) -> Estimate:
    if own is lowest:
        return estimate(0.0, (0.0, 0.0))
    value, low, high = ends(contrasts.loss_difference(own, lowest))
    return estimate(value, (low, high))


def _models(
    study: Study, sample: FoldedSample, aucs: dict[str, Floats], losses: dict[str, Losses]
) -> dict[str, Standing]:
    by_site = study.dataset.sites is not None
    skill, against_best = _skill(sample, aucs, by_site), rivalry(losses)
    models: dict[str, Standing] = {}
    for name in aucs:
        result = study.results[name]
        scored = held_out(result, sample)
        measures = scored.measures()
        if result.role is Role.BASELINE:
            measures["auc"] = estimate(0.5, (0.5, 0.5))
        models[name] = {
            **measures,
            "operating_point": _operating_point(result, study.design, scored),
            "beats_no_skill": skill[name] < 0.05 and (by_site or ends(measures["auc"])[1] > 0.5),
            "p_no_skill": skill[name],
            "tied_with_best": against_best.get(name, 1.0) >= 0.05,
            "p_best": against_best.get(name, 1.0),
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
    return shared_risk({name: min(1.0, 2 * test(sample, scores)) for name, scores in aucs.items()})


def shared_risk(p: dict[str, float]) -> dict[str, float]:
    """auto was fixed in advance, so it stands alone. The others share the risk of a fluke."""
    others = [name for name in p if name != "auto" and Role.of(name) is Role.MODEL]
    return p | contrasts.holm({name: p[name] for name in others})


def rivalry(losses: dict[str, Losses]) -> dict[str, float]:
    """P-values against being as good as the best. The reference is a question of its own."""
    models = {name: own for name, own in losses.items() if Role.of(name) is Role.MODEL}
    p, lowest = contrasts.confidence_set_p(models), next(iter(losses.values()))
    for name in losses.keys() - models.keys():
        contrast = contrasts.loss_difference(losses[name], lowest)
        p[name] = contrast["p"] if point_value(contrast) > 0 else 1.0
    return p


def _operating_point(result: HeldOut, design: Design, scored: Scored) -> OperatingPoint:
    referral, cuts = scored.referral(), [choice.cut for choice in result.choices]
    return {
        **referral,
        **_threshold(scored, referral, cuts),
        "uncertain_bounds": list(design.uncertain),
    }


def _other_thresholds(study: Study, scored: Scored, sample: FoldedSample) -> list[Threshold]:
    found, own = [], sample.scored_by(scored.risk)
    choices = study.results[study.recommended].choices
    folds = [choice.scores for choice in choices if choice.scores]
    # A model that is recommended only because auto failed lacks these in its earlier folds.
    for aim in (
        aim for aim in OTHER_AIMS if aim != study.design.aim and len(folds) == len(choices)
    ):
        cuts = [scores.cut(*aim) for scores in folds]
        called = reaches(scored.risk, np.array([cut.risk for cut in cuts])[sample.fold_of])
        found.append(_threshold(scored, metrics.decision_rates(own, called), cuts))
    return found


def _threshold(scored: Scored, rates: Rates, cuts: Sequence[Cut]) -> Threshold:
    risks = [cut.risk for cut in cuts]
    return {
        "threshold": median(risks),
        "threshold_range": [min(risks), max(risks)],
        **aims(min(cuts, key=lambda cut: cut.supported)),
        **metrics.across_thresholds(rates, scored.sample, scored.risk, np.array(risks)),
    }


def describe_design(study: Study, sample: FoldedSample) -> DesignSummary:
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


def _yardstick(
    study: Study, sample: FoldedSample, yardstick: str, columns: Sequence[Encoded]
) -> ReferenceSummary | None:
    """The recommended model's scores less the yardstick's, on the same folds."""
    if yardstick not in study.results:
        return None
    ours, theirs = (study.results[name].risk for name in (study.recommended, yardstick))
    return {
        "columns": [column.feature.name for column in columns],
        "auc_difference": contrasts.auc_difference(sample, ours, theirs),
        "brier_difference": gap(Losses.brier(sample, ours), Losses.brier(sample, theirs)),
    }


def permutation(observed: float, permuted: tuple[float, ...]) -> Permutation | None:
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
    known = patient_count(dataset.patients[truth.known])
    return {
        "parameters": parameters,
        "r2": r2,
        "patients": known,
        "required": required,
        "adequate": known >= required,
    }
