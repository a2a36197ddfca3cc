"""`cytodiag.sweep`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from cytodiag.api.views import Exhibits
from cytodiag.data.loading import load_dataset
from cytodiag.data.options import DataOptions
from cytodiag.errors import InputError, nothing_fitted, unknown
from cytodiag.families import FAMILIES
from cytodiag.report.sweep import MEASURES, points_table, sweep_text
from cytodiag.study.lineup import Config, Models, make_lineup
from cytodiag.study.nested import Progress
from cytodiag.study.record import Design
from cytodiag.study.sweep import Recipe, Sweep, Sweeper
from cytodiag.study.sweep_splits import REST, Protocol, affordable
from cytodiag.study.sweep_values import setting_values, value_of, values_of, with_fixed
from cytodiag.summary.sweep import summarise_sweep

if TYPE_CHECKING:
    from matplotlib.figure import Figure

HELD_OUT = "The table is large, so one holdout stands in for cross-validation. --folds 10 runs it."


class SweepResult(Exhibits):
    """Performance along one setting, or along the number of training rows."""

    command = "sweep"

    def __init__(self, record: Sweep, vary: str | None, metric: str) -> None:
        self.record = record
        self.summary = summarise_sweep(record, vary, metric)

    def __repr__(self) -> str:
        return sweep_text(self.summary)

    @property
    def table(self) -> pd.DataFrame:
        """One row for each model and value, with every measure and its 95% interval."""
        vary = self.summary["vary"]
        return points_table(self.summary["points"], vary).frame().rename(columns={"value": vary})

    @property
    def figure(self) -> "Figure":
        from cytodiag.report.style import styled
        from cytodiag.report.sweep_figures import sweep_figure

        with styled():
            return sweep_figure(self.summary)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"sweep": self.table}

    @property
    def figures(self) -> dict[str, "Figure"]:
        return {"sweep": self.figure}


def sweep(
    data: Any,
    y: Any = None,
    *,
    models: Models = None,
    vary: str | None = None,
    values: Any = None,
    sizes: Any = None,
    fix: Any = None,
    tune: bool | None = None,
    config: Config = None,
    metric: str = "auc",
    holdout: int | float | str | None = None,
    file_order: bool = False,
    folds: int | None = None,
    inner_folds: int = Design.inner_folds,
    repeats: int = Design.repeats,
    seed: int = Design.seed,
    jobs: int | None = None,
    progress: Progress | None = None,
    **data_options: Any,
) -> SweepResult:
    """Measure models at each value of the setting `vary`, or without it at each training size.

    The arguments are the options of `cytodiag sweep`, with underscores for hyphens. `values` and
    `sizes` may also be lists, and `fix` a dict.

    >>> result = sweep("wbc", models="knn", vary="k", values=[1, 5, 15])
    >>> result.table["model"].tolist()
    ['knn', 'knn', 'knn', 'baseline']
    """
    given, options = dict(locals()), DataOptions.of(**data_options)
    _refuse_conflicts(given, options)
    if metric not in MEASURES:
        raise unknown("metric", metric, MEASURES)
    recipes = with_fixed(_recipes(models, config), fix, vary)
    asked = _protocol(given)
    values = setting_values(recipes.values(), vary, values) if vary else None
    sizes = None if sizes is None else values_of(sizes, "--sizes")
    dataset = load_dataset(data, y, options)
    sweeper = Sweeper(dataset, affordable(dataset, asked), jobs, progress)
    record = sweeper.by_setting(recipes, vary, values) if vary else sweeper.by_size(recipes, sizes)
    if sweeper.protocol != asked:
        record = replace(record, notes=(HELD_OUT, *record.notes))
    if record.failures and len(record.failures) == len(recipes) - 1:
        raise nothing_fitted(record.failures)
    return SweepResult(record, vary, metric)


def _protocol(given: dict[str, Any]) -> Protocol:
    design, tune = Design.of(given), given["tune"]
    return Protocol(
        folds=None if given["folds"] is None else design.folds,
        inner_folds=design.inner_folds,
        repeats=design.repeats,
        holdout=value_of(given["holdout"]),
        file_order=bool(given["file_order"]),
        tuned=bool(not given["vary"] or given["config"]) if tune is None else bool(tune),
        seed=design.seed,
    )


def _recipes(models: Models, config: Config) -> dict[str, Recipe]:
    lineup = make_lineup(list(FAMILIES) if models is None else models, config)
    if "auto" in lineup.members or len(lineup.members) == 1:
        singles = ", ".join(name for name in FAMILIES if name != "baseline")
        raise InputError(f"A sweep takes single families, not auto or baseline alone: {singles}.")
    return {name: Recipe(lineup.searches[name]) for name in lineup.members}


def _refuse_conflicts(given: dict[str, Any], options: DataOptions) -> None:
    vary, held_out = given["vary"], given["holdout"] is not None
    redrawn = given["repeats"] != 1 or options.fold_column
    conflicts = {
        "--vary needs --models, as in: --models knn --vary k.": vary and given["models"] is None,
        "--values needs --vary, which names the setting.": not vary and given["values"] is not None,
        "Give --vary for a setting or --sizes for a learning curve, not both.": (
            vary and given["sizes"] is not None
        ),
        "--holdout rest is for learning curves. With --vary, give rows or a share.": (
            vary and given["holdout"] == REST
        ),
        "--holdout makes one split, so leave out --folds, --repeats and --fold-column.": (
            held_out and (redrawn or given["folds"] is not None)
        ),
        "--file-order fixes the folds, so leave out --repeats and --fold-column.": (
            given["file_order"] and redrawn
        ),
        "--config gives grids to tune on, so leave out --no-tune.": (
            given["config"] and given["tune"] is False
        ),
        "--by and --reference belong to compare, not to sweep.": options.by or options.reference,
    }
    for message in filter(conflicts.get, conflicts):
        raise InputError(message)
