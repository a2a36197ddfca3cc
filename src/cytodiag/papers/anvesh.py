"""Anvesh's thesis: six classifiers on WBC, trained on the first rows and tested on the rest."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.data.loading import load_dataset
from cytodiag.options import Protocol, Resources
from cytodiag.papers.published import TABLE_7_1, TRAINING_SIZES
from cytodiag.papers.rerun import recipe, rows_of
from cytodiag.report.table import Row
from cytodiag.study.runner import Progress
from cytodiag.sweeps.running import Recipe, Sweep, Sweeper
from cytodiag.sweeps.splits import REST

FIGURE_ROWS = 400  # the training size of Figures 7.1 to 7.4
HARD_MARGIN = 1e6
# The thesis gives neither. These are plain textbook values, the same for both networks.
LEARNING = {"rate": 0.1, "epochs": 100}
ALWAYS_BENIGN, SOFT_SVM = "Always benign", "SVM, C = 1"


class Curve(NamedTuple):
    name: str
    model: str
    setting: str
    axis: str
    values: tuple[int, ...]
    in_table: int  # the value that Table 7.1 uses


FIGURES = (
    Curve("7.1", "k-NN", "k", "k", tuple(range(1, 31)), 10),
    Curve("7.2", "MLP", "hidden", "Hidden units", (1, 2, 3, *range(5, 51, 5)), 25),
    Curve("7.3", "RBF network", "units", "Hidden units", tuple(range(2, 31, 2)), 10),
    Curve("7.4", "SVM", "gamma", "Kernel variance", (1, 2, 5, *range(10, 101, 10)), 30),
)


@dataclass(frozen=True)
class ThesisResults:
    """Each list holds points as `rows_of` gives them."""

    by_size: list[Row]  # with "published", a fraction or None
    curves: dict[Curve, list[Row]]
    fixed: list[Row]  # the thesis's settings under grouped cross-validation
    tuned: list[Row]  # nested
    error_early: float  # cross-validated, in the first FIGURE_ROWS rows
    error_late: float
    split_rows: int  # test rows whose patient is among the first FIGURE_ROWS


def gamma(variance: float) -> float:
    return 1 / (2 * variance)


def thesis_models() -> dict[str, Recipe]:
    models = {
        "Gaussian NB": recipe("nb-gaussian"),
        "KDE NB": recipe("nb-kde", bandwidth=1),
        "k-NN": recipe("knn", k=10),
        "MLP": recipe("mlp", hidden=25, training="online", **LEARNING),
        "RBF network": recipe("rbfn", units=10, training="delta", bias=False, **LEARNING),
        "SVM": recipe("svm", C=HARD_MARGIN, gamma=gamma(30)),
        SOFT_SVM: recipe("svm", C=1, gamma=gamma(30)),
        ALWAYS_BENIGN: recipe("baseline"),  # benign is the larger class at every size
    }
    return {name: model.fixing(scaling="none") for name, model in models.items()}


def run(seed: int, resources: Resources, progress: Progress | None) -> ThesisResults:
    grouped = Sweeper(load_dataset("wbc"), Protocol(seed=seed), resources, progress)
    patients, models = grouped.dataset.patients, thesis_models()
    # The thesis cuts the file without regard to sample IDs.
    thesis = grouped.with_data(patients=np.arange(len(patients))).with_protocol(file_order=True)
    by_size = rows_of(thesis.with_protocol(holdout=REST).by_size(models, TRAINING_SIZES))
    fixed = grouped.measure(models)
    free = {name: Recipe(model.grid) for name, model in models.items() if name != SOFT_SVM}
    wrong = _error_by_row(fixed)
    return ThesisResults(
        [point | {"published": _published(point)} for point in by_size],
        {figure: _curve(thesis, models[figure.model], figure) for figure in FIGURES},
        rows_of(fixed),
        rows_of(grouped.with_protocol(tune=True).measure(free)),
        float(wrong[:FIGURE_ROWS].mean()),
        float(wrong[FIGURE_ROWS:].mean()),
        int(np.isin(patients[FIGURE_ROWS:], patients[:FIGURE_ROWS]).sum()),
    )


def _published(point: Row) -> float | None:
    row = TABLE_7_1.get(point["model"])
    return round(row[TRAINING_SIZES.index(point["value"])] / 100, 6) if row else None


def _curve(thesis: Sweeper, model: Recipe, figure: Curve) -> list[Row]:
    sweeper = thesis.with_protocol(holdout=len(thesis.dataset.y) - FIGURE_ROWS)
    values = [gamma(v) if figure.setting == "gamma" else v for v in figure.values]
    curve = rows_of(sweeper.by_setting({figure.model: model}, figure.setting, values))
    return [point | {"value": value} for point, value in zip(curve, figure.values, strict=True)]


def _error_by_row(sweep: Sweep) -> Floats:
    """The share of the thesis's six models that got each row wrong."""
    calls = [point.scores[0] > 0 for point in sweep.points if point.model in TABLE_7_1]
    return np.mean(np.array(calls) != sweep.dataset.y, axis=0)
