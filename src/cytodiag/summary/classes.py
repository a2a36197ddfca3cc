"""The summaries of a study, a validation and a model that tell several classes apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from cytodiag.arrays import Bools, Floats
from cytodiag.data.dataset import Encoded, Partition
from cytodiag.stats import classes, contrasts
from cytodiag.stats.calibration import calibration
from cytodiag.stats.intervals import Estimate, ends, estimate, patient_count, point_value
from cytodiag.stats.samples import FoldedSample, Sample
from cytodiag.study.lineup import BASELINE, COLOUR, REFERENCE, Role
from cytodiag.study.record import Study
from cytodiag.study.validation import Validation
from cytodiag.summary import choices, comparison
from cytodiag.summary.characteristics import missing_counts
from cytodiag.summary.classes_model import expected_of_classes
from cytodiag.summary.cohort import describe_data, provenance
from cytodiag.summary.curves import calibration_bins, curves
from cytodiag.summary.panel import describe_panel
from cytodiag.summary.performance import FEWEST, Scored, shown_parts
from cytodiag.summary.shift import feature_shift
from cytodiag.summary.types import (
    ClassesComparisonSummary,
    ClassesPart,
    ClassesParts,
    ClassesPerformance,
    ClassesStanding,
    ClassesValidationSummary,
    ClassPlots,
    ClassScores,
    ReferenceSummary,
)
from cytodiag.summary.validation import all_rows


@dataclass(frozen=True)
class ScoredClasses:
    """Each class against the rest. A row's decision is true for the one class that it is called."""

    by_label: dict[str, Scored]

    @classmethod
    def held_out(cls, studies: Sequence[Study], samples: Sequence[FoldedSample], name: str) -> Self:
        labels = studies[0].dataset.schema.classes
        own = map(comparison.held_out, (study.results[name] for study in studies), samples)
        return cls(dict(zip(labels, own, strict=True)))

    @classmethod
    def validated(cls, validations: Sequence[Validation]) -> Self:
        labels = validations[0].dataset.schema.classes
        return cls(dict(zip(labels, map(all_rows, validations), strict=True)))

    @property
    def samples(self) -> list[Sample]:
        return [own.sample for own in self.by_label.values()]

    @property
    def risk(self) -> Floats:
        return np.array([own.risk for own in self.by_label.values()])

    def subset(self, rows: Bools) -> "ScoredClasses":
        return ScoredClasses({label: own.subset(rows) for label, own in self.by_label.items()})

    def without_refused(self) -> "ScoredClasses":
        return self.subset(~np.isnan(self.risk[0, 0]))

    def overall(self) -> ClassesPart:
        first = next(iter(self.by_label.values()))
        sample, right = first.sample.scored_by(first.risk), self._right
        return {
            "rows": len(sample.y),
            "auc": classes.mean_auc(self.samples, self.risk),
            "brier": classes.brier(self.samples, self.risk),
            "accuracy": sample.rate(right, np.ones_like(sample.y)),
            "uncertain_share": sample.rate(first.uncertain, np.ones_like(sample.y)),
            "error_rate_among_rest": sample.rate(~right, ~first.uncertain),
        }

    def performance(self) -> ClassesPerformance:
        overall, scored = self.overall(), self.by_label.items()
        return {
            **overall,
            "calibration": {"slope": classes.pooled_slope(self.samples, self.risk)},
            "classes": {label: _class_scores(own) for label, own in scored},
            "confusion": {
                label: {
                    other: own.sample.count(call.decision & own.sample.y) for other, call in scored
                }
                for label, own in scored
            },
            "beats_no_skill": ends(overall["auc"])[1] > 0.5,
        }

    def by_part(self, partition: Partition | None) -> ClassesParts | None:
        if partition is None:
            return None
        shown, hidden = shown_parts(self.samples[0].patients, partition)
        parts = {label: self.subset(rows).without_refused() for label, rows in shown.items()}
        enough = {k: p for k, p in parts.items() if patient_count(p.samples[0].patients) >= FEWEST}
        return {**hidden, "parts": {label: part.overall() for label, part in enough.items()}}

    def plots(self) -> dict[str, ClassPlots]:
        return {
            label: {"curves": curves(own.sample, own.risk), "bins": calibration_bins(own)}
            for label, own in self.by_label.items()
            if all(own.sample.class_counts)
        }

    @property
    def _right(self) -> Bools:
        return np.any([own.decision & own.sample.y for own in self.by_label.values()], axis=0)


def _class_scores(scored: Scored) -> ClassScores:
    sample, called = scored.sample.scored_by(scored.risk), scored.decision
    return {
        "rows": int(sample.y.sum()),
        "auc": sample.auc(scored.risk),
        "sensitivity": sample.rate(called, sample.y),
        "precision": sample.rate(sample.y, called),
        "calibration": calibration(sample, scored.risk),
    }


def summarise_classes(studies: Sequence[Study]) -> ClassesComparisonSummary:
    study, dataset = studies[0], studies[0].dataset
    samples = [comparison.folded_sample(own) for own in studies]
    scored = {name: ScoredClasses.held_out(studies, samples, name) for name in study.results}
    errors = {name: classes.squared_errors(samples, own.risk) for name, own in scored.items()}
    losses, found = comparison.in_order_of_loss(errors), _standings(studies, scored)
    lowest, rivalry = next(iter(losses)), comparison.rivalry(losses)
    rivalry[BASELINE] = next(iter(found.values()))["p_no_skill"]
    for name, p in rivalry.items():
        found[name] |= {"tied_with_best": p >= 0.05, "p_best": p}
    chosen, without = scored[study.recommended], [s.reliance.risk for s in studies if s.reliance]
    return {
        "data": describe_data(dataset),
        "missing": missing_counts(dataset),
        "design": comparison.describe_design(study, samples[0])
        | {"pooled_auc": any(sample.pooled for sample in samples)},
        "recommended": study.recommended,
        "best": next(iter(found)),
        "lowest_brier": lowest,
        "models": found,
        "brier_gaps": {name: comparison.gap(own, losses[lowest]) for name, own in losses.items()},
        "failures": dict(study.failures),
        "notes": list(study.notes),
        "approximations": list(study.approximations),
        "rests_on": {
            "column": study.reliance.column,
            "auc_without": classes.mean_auc(samples, np.array(without)),
        }
        if study.reliance
        else None,
        "reference": _yardstick(study, scored, errors, REFERENCE, dataset.reference),
        "colour": comparison.against_colour(
            _yardstick(study, scored, errors, COLOUR, dataset.colour), found
        ),
        "permutation": comparison.permutation(
            point_value(found[study.recommended]["auc"]), study.permuted_aucs
        ),
        "uncertain_bounds": list(study.design.uncertain),
        "ensemble": choices.ensemble(study),
        "grids": choices.grids(study.searches),
        "panel": describe_panel(studies, samples),
        "subgroups": chosen.by_part(dataset.subgroups),
        "sites": chosen.by_part(dataset.sites),
        "importance": choices.importance(study.importance),
        "provenance": provenance(dataset, study.command, study.versions),
    }


def _standings(
    studies: Sequence[Study], scored: dict[str, ScoredClasses]
) -> dict[str, ClassesStanding]:
    """In the order of the leaderboard, before any is compared with the best."""
    found: dict[str, ClassesStanding] = {}
    measured = {name: own.performance() for name, own in scored.items()}
    for scores in measured[BASELINE], *measured[BASELINE]["classes"].values():
        scores["auc"] = estimate(0.5, (0.5, 0.5))
    p = comparison.shared_risk({name: _no_skill_p(own["auc"]) for name, own in measured.items()})
    roles = {name: list(Role).index(own.role) for name, own in studies[0].results.items()}
    for name in sorted(measured, key=lambda n: (roles[n], -point_value(measured[n]["auc"]), n)):
        found[name] = {
            **measured[name],
            "beats_no_skill": measured[name]["beats_no_skill"] and p[name] < 0.05,
            "p_no_skill": p[name],
            "tied_with_best": True,
            "p_best": 1.0,
            "candidates": studies[0].results[name].candidates,
        }
    return found


def _no_skill_p(auc: Estimate) -> float:
    value, low, _ = ends(auc)
    return contrasts.contrast(value - 0.5, value - low)["p"] if value > 0.5 else 1.0


def _yardstick(
    study: Study,
    scored: dict[str, ScoredClasses],
    errors: dict[str, contrasts.Losses],
    yardstick: str,
    columns: Sequence[Encoded],
) -> ReferenceSummary | None:
    if yardstick not in scored:
        return None
    ours, theirs = scored[study.recommended], scored[yardstick]
    (one, own), (other, rival) = (classes.mean_auc_parts(s.samples, s.risk) for s in (ours, theirs))
    margin = max(ours.samples[0].margin(own - rival), 1 / len(study.dataset.y))
    return {
        "columns": [column.feature.name for column in columns],
        "auc_difference": contrasts.contrast(one - other, margin),
        "brier_difference": comparison.gap(errors[study.recommended], errors[yardstick]),
    }


def summarise_classes_validation(validations: Sequence[Validation]) -> ClassesValidationSummary:
    first, everyone = validations[0], ScoredClasses.validated(validations)
    dataset, model = first.dataset, first.model
    return {
        "data": describe_data(dataset),
        "missing": missing_counts(dataset),
        "model": model.name,
        "refused": {"rows": int(first.refused.sum())},
        "performance": everyone.without_refused().performance(),
        "expected": expected_of_classes(model),
        "subgroups": everyone.by_part(dataset.subgroups),
        "shift": feature_shift(dataset, model.profile),
        "provenance": provenance(dataset, first.command, first.versions),
    }
