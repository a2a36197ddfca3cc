"""How a new cohort's features differ from those that a model was trained on."""

import math
from typing import cast

import numpy as np

from cytodiag.arrays import Bools, Floats
from cytodiag.data.dataset import OTHER, Dataset
from cytodiag.model.profile import Profile
from cytodiag.stats.intervals import effective_count, number
from cytodiag.summary.performance import FEWEST
from cytodiag.summary.types import (
    Shift,
)

# A measure counts as a shift above the first figure, and above the second over the root of the
# number of patients, which chance alone seldom reaches.
LIMITS = {
    "mean_shift": (0.5, 4.0),  # in training standard deviations
    "outside_range": (0.1, 1.0),  # share of the values
    "category_shift": (0.2, 2.0),  # share of the rows that would have to change category
    "unseen": (0.05, 0.0),  # share of the rows
    "missing_change": (0.1, 2.0),
}


def feature_shift(dataset: Dataset, profile: Profile) -> dict[str, Shift]:
    """Over all rows, refused or not. The features that shifted most come first."""
    root = math.sqrt(effective_count(dataset.patients))
    limits = {key: max(least, chance / root) for key, (least, chance) in LIMITS.items()}
    shifts: dict[str, tuple[float, Shift]] = {}
    for index, name in enumerate(dataset.schema.names):
        measures = _measures(dataset, profile, index)
        sizes = {key: abs(measures[key] or 0) / limit for key, limit in limits.items()}
        reasons = [key for key, size in sizes.items() if size > 1]
        shift = cast(Shift, {"shifted": bool(reasons), "reasons": reasons, **measures})
        shifts[name] = max(sizes.values()), shift
    return {name: shifts[name][1] for name in sorted(shifts, key=lambda name: -shifts[name][0])}


def _measures(dataset: Dataset, profile: Profile, index: int) -> dict[str, float | None]:
    column, feature = dataset.x[:, index], dataset.schema.features[index]
    unseen: Bools = np.zeros(1, bool) if dataset.unseen is None else dataset.unseen[:, index]
    values = column[~np.isnan(column)]
    missing = float(np.mean(np.isnan(column) & ~unseen))
    measures: dict[str, float | None] = dict.fromkeys(LIMITS) | {
        "missing": missing,
        "missing_change": missing - float(profile.missing[index]),
    }
    if feature.categories:
        pooled = profile.shares[feature.name][-1] if OTHER in feature.categories else 0
        measures["unseen"] = max(float(unseen.mean()) - pooled, 0.0)
    if len(values) < FEWEST:
        return measures
    if feature.categories:
        return measures | _categorical(values, np.array(profile.shares[feature.name]))
    return measures | _numeric(values, profile, index)


def _categorical(codes: Floats, before: Floats) -> dict[str, float | None]:
    now = np.bincount(codes.astype(int), minlength=len(before)) / len(codes)
    return {"category_shift": float(np.abs(now - before / (before.sum() or 1)).sum() / 2)}


def _numeric(values: Floats, profile: Profile, index: int) -> dict[str, float | None]:
    spread = profile.spread[index] or math.nan
    outside = (values < profile.low[index]) | (values > profile.high[index])
    return {
        "mean_shift": number((values.mean() - profile.mean[index]) / spread),
        "outside_range": float(outside.mean()),
    }
