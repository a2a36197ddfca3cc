"""What a user asked a sweep for, checked before the table is read."""

from dataclasses import dataclass, replace
from typing import Any

from cytodiag.data.dataset import Dataset
from cytodiag.errors import InputError, nothing_fitted, unknown
from cytodiag.families import FAMILIES
from cytodiag.options import DataOptions, ModelOptions, Protocol, Resources, SweepOptions
from cytodiag.study.lineup import Lineup, make_lineup
from cytodiag.study.runner import Progress
from cytodiag.sweeps.running import Recipe, Sweep, Sweeper
from cytodiag.sweeps.splits import REST, affordable
from cytodiag.sweeps.summary import METRICS, Metric
from cytodiag.sweeps.values import setting_values, value_of, values_of, with_fixed

HELD_OUT = "The table is large, so one holdout stands in for cross-validation. --folds 10 runs it."


@dataclass(frozen=True)
class SweepRequest:
    lineup: Lineup
    recipes: dict[str, Recipe]
    protocol: Protocol
    setting: str | None  # None for training size
    metric: Metric
    values: list[Any]  # of the setting, or the sizes; none for the usual sizes

    def run(self, dataset: Dataset, resources: Resources, progress: Progress | None) -> Sweep:
        sweeper = Sweeper(dataset, affordable(dataset, self.protocol), resources, progress)
        suited = self.lineup.suited_to(dataset.outcome).entries
        recipes = {name: self.recipes[name] for name in suited}
        if self.setting:
            sweep = sweeper.by_setting(recipes, self.setting, self.values)
        else:
            sweep = sweeper.by_size(recipes, self.values)
        if sweep.failures and len(sweep.failures) == len(recipes) - 1:
            raise nothing_fitted(sweep.failures)
        changed = sweeper.protocol != self.protocol
        return replace(sweep, notes=(HELD_OUT, *sweep.notes)) if changed else sweep


def request_of(
    asked: SweepOptions, models: ModelOptions, protocol: Protocol, reading: DataOptions
) -> SweepRequest:
    _refuse_conflicts(asked, models, protocol, reading)
    if asked.metric not in METRICS:
        raise unknown("metric", asked.metric, METRICS)
    lineup = _lineup(models)
    recipes = {name: Recipe(lineup.searches[name]) for name in lineup.entries}
    recipes = with_fixed(recipes, asked.fix, asked.vary)
    tune = bool(not asked.vary or models.config) if protocol.tune is None else protocol.tune
    protocol = replace(protocol, holdout=value_of(protocol.holdout), tune=tune)
    if asked.vary:
        values = setting_values(recipes.values(), asked.vary, asked.values)
    else:
        values = [] if asked.sizes is None else values_of(asked.sizes, "--sizes")
    return SweepRequest(lineup, recipes, protocol, asked.vary, asked.metric, values)


def _lineup(options: ModelOptions) -> Lineup:
    lineup = make_lineup(options)
    if options.models is None:
        lineup = lineup.only(name for name in lineup.entries if name != "auto")
    if "auto" in lineup.entries or not lineup.models():
        singles = ", ".join(name for name, family in FAMILIES.items() if family.uses_features)
        raise InputError(f"A sweep takes single families, not auto or baseline alone: {singles}.")
    return lineup


def _refuse_conflicts(
    asked: SweepOptions, models: ModelOptions, protocol: Protocol, reading: DataOptions
) -> None:
    vary, held_out = asked.vary, protocol.holdout is not None
    redrawn = protocol.repeats != 1 or reading.fold_column
    conflicts = {
        "--vary needs --models, as in: --models knn --vary k.": vary and models.models is None,
        "--values needs --vary, which names the setting.": not vary and asked.values is not None,
        "Give --vary for a setting or --sizes for a learning curve, not both.": (
            vary and asked.sizes is not None
        ),
        "--holdout rest is for learning curves. With --vary, give rows or a share.": (
            vary and protocol.holdout == REST
        ),
        "--holdout makes one split, so leave out --folds, --repeats and --fold-column.": (
            held_out and (redrawn or protocol.folds is not None)
        ),
        "--file-order fixes the folds, so leave out --repeats and --fold-column.": (
            protocol.file_order and redrawn
        ),
        "--config gives grids to tune on, so leave out --no-tune.": (
            models.config and protocol.tune is False
        ),
    }
    for message in filter(conflicts.get, conflicts):
        raise InputError(message)
