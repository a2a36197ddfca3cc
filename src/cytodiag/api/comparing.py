"""`cytodiag.compare`."""

from dataclasses import replace
from typing import Any

from cytodiag.api.provenance import command_line, versions
from cytodiag.api.results import Comparison
from cytodiag.data.loading import load_dataset
from cytodiag.data.options import DataOptions
from cytodiag.study.lineup import Config, Models, make_lineup
from cytodiag.study.nested import Progress, Runner
from cytodiag.study.record import Design
from cytodiag.study.workers import workers


def compare(
    data: Any,
    y: Any = None,
    *,
    models: Models = None,
    config: Config = None,
    features: Any = None,
    allow_patient_rows: bool = False,
    folds: int | None = None,
    inner_folds: int = Design.inner_folds,
    repeats: int = Design.repeats,
    seed: int = Design.seed,
    sensitivity: float = Design.sensitivity,
    uncertain: tuple[float, float] = Design.uncertain,
    permutations: int = Design.permutations,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **data_options: Any,
) -> Comparison:
    """Tune and compare classifiers by nested cross-validation.

    `data` is a built-in name, a path, a DataFrame, or X with `y`. The other arguments are the
    options of `cytodiag compare`, with underscores for hyphens. `models` may also hold
    scikit-learn classifiers, as `{"name": (classifier, grid)}`, and `config` may be a dict.

    >>> result = compare("wdbc", models="logistic,svm")
    >>> list(result.leaderboard.index)[-1]
    'baseline'
    """
    given = {name: value for name, value in locals().items() if name not in ("data", "y")}
    given |= given.pop("data_options")
    options = DataOptions.of(**data_options)
    design = Design.of(given)
    lineup = make_lineup(models, config, features, allow_patient_rows, bool(options.reference))
    dataset = load_dataset(data, y, options)
    with workers(dataset, jobs, scheduler) as pool:
        study = Runner(dataset, design, pool, progress).study(lineup, folds)
    command = command_line(["compare", dataset.name], compare, given)
    return Comparison(replace(study, versions=versions(), command=command))
