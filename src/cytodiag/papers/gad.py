"""Gad's SVM-Kmeans on WDBC and WPBC, under both readings, as printed and tuned."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from cytodiag.data.dataset import Dataset
from cytodiag.data.loading import load_dataset
from cytodiag.options import NO_HORIZON, DataOptions, Protocol, Resources
from cytodiag.papers.published import BEST_K
from cytodiag.papers.rerun import recipe, rows_of
from cytodiag.report.table import Row
from cytodiag.study.runner import Progress
from cytodiag.sweeps.running import Recipe, Sweep, Sweeper

COHORTS = ("wdbc", "wpbc")
AS_PRINTED = DataOptions(horizon=NO_HORIZON)  # the paper takes recurrence as a yes or no
KS = tuple(range(2, 11))  # of Figures 5 and 6
PAPER_SVM = {"C": 1, "gamma": 0.01}
KEPT = 20  # the paper does not say how many features it keeps; this is about two thirds
LARGER_CLASS = "Larger class"
COMPARED = ("MLP", "NB", "k-NN", "C4.5", "SVM")


class Variant(NamedTuple):
    reading: str
    tuned: bool

    @property
    def name(self) -> str:
        return f"{self.reading}, {'tuned' if self.tuned else 'paper'}"

    @property
    def recipe(self) -> Recipe:
        """Tuning chooses C and gamma."""
        model = recipe("svm-kmeans", reading=self.reading, k=BEST_K, features=KEPT)
        return model if self.tuned else model.fixing(**PAPER_SVM)


VARIANTS = tuple(Variant(r, tuned) for tuned in (False, True) for r in ("membership", "centres"))


@dataclass(frozen=True)
class CohortResults:
    """One cohort's. The points are as `rows_of` gives them."""

    sweeper: Sweeper
    plain: dict[str, Row]  # each classifier at fixed settings
    tuned: dict[str, Row]
    sweeps: dict[Variant, Sweep]  # along k
    curves: dict[Variant, list[Row]]

    @property
    def dataset(self) -> Dataset:
        return self.sweeper.dataset

    def at_best_k(self, variant: Variant) -> Row:
        return self.curves[variant][KS.index(BEST_K)]

    def leader(self) -> tuple[Variant, Row]:
        """The most accurate variant at the paper's k, and its point there."""
        pairs = [(variant, self.at_best_k(variant)) for variant in VARIANTS]
        return max(pairs, key=lambda pair: pair[1]["accuracy"]["value"])


def run(cohort: str, seed: int, resources: Resources, progress: Progress | None) -> CohortResults:
    sweeper = Sweeper(
        load_dataset(cohort, options=AS_PRINTED), Protocol(seed=seed), resources, progress
    )
    families = dict(zip(COMPARED, ("mlp", "nb-gaussian", "knn", "c45", "svm"), strict=True))
    free = {name: recipe(family) for name, family in families.items()}
    free[LARGER_CLASS] = recipe("baseline")
    fixed = free | {
        "SVM": recipe("svm", scaling="minmax", **PAPER_SVM),
        # These stand in for methods of Table III.
        "Linear SVM": recipe("svm", scaling="minmax", kernel="linear"),
        "Forest": recipe("forest"),
    }
    sweeps = {
        variant: sweeper.with_protocol(tune=variant.tuned).by_setting(
            {variant.name: variant.recipe}, "k", KS
        )
        for variant in VARIANTS
    }
    return CohortResults(
        sweeper,
        {point["model"]: point for point in rows_of(sweeper.measure(fixed))},
        {
            point["model"]: point
            for point in rows_of(sweeper.with_protocol(tune=True).measure(free))
        },
        sweeps,
        {variant: rows_of(sweep) for variant, sweep in sweeps.items()},
    )


def by_horizon(wpbc: CohortResults) -> Sweep:
    """Recurrence by 24 months, which allows for those who were followed for less."""
    sweeper = replace(wpbc.sweeper, dataset=load_dataset("wpbc")).with_protocol(tune=True)
    models = {variant.name: variant.recipe for variant in VARIANTS if variant.tuned}
    return sweeper.measure(
        models | {"SVM": recipe("svm"), "MLP": recipe("mlp"), "Cox": recipe("cox")}
    )
