"""`cytodiag.compare`, `cytodiag.train` and `cytodiag.validate`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from cytodiag.api.calling import command_line, takes, versions
from cytodiag.api.predicting import Source, TrainedModel, load
from cytodiag.api.results import Comparison, Training, ValidationResult
from cytodiag.api.updating import check_destination
from cytodiag.data.cases import load_cohort
from cytodiag.data.loading import load_dataset
from cytodiag.model.model import Model
from cytodiag.options import (
    DataOptions,
    Design,
    ModelOptions,
    ReportOptions,
    Resources,
    UpdateOptions,
)
from cytodiag.report.folder import check_folder
from cytodiag.study.lineup import make_lineup, one_model
from cytodiag.study.nested import NestedValidation
from cytodiag.study.runner import Progress, running
from cytodiag.study.validation import run_validation
from cytodiag.summary.equation import with_limits
from cytodiag.summary.model import nested_estimate, rule_text, training_record


@takes("compare")
def compare(
    data: Any, y: Any = None, *, progress: Progress | None = None, **options: Any
) -> Comparison:
    """Tune and compare classifiers by nested cross-validation.

    Parameters
    ----------
    {data}
    {progress}
    {options}

    Returns
    -------
    Comparison
        Print it for the leaderboard. It has DataFrames such as `leaderboard` and `predictions`,
        every number in `summary`, and `save(folder)` for the report.

    Notes
    -----
    `models` may also hold scikit-learn classifiers, as `{"name": (classifier, grid)}`. `config`
    and `missing` may be dicts.

    Examples
    --------
    >>> result = compare("wdbc", models="logistic,svm")
    >>> list(result.leaderboard.index)[-1]
    'baseline'
    """
    reading, design = DataOptions.of(**options), Design.of(**options)
    lineup = make_lineup(ModelOptions.of(**options))
    dataset = load_dataset(data, y, reading)
    with running(dataset, Resources.of(**options), progress) as runner:
        study = NestedValidation(runner, design).study(lineup)
    command = command_line("compare", [dataset.name], options)
    return Comparison(replace(study, versions=versions(), command=command))


@takes("train")
def train(
    data: Any, y: Any = None, *, progress: Progress | None = None, **options: Any
) -> TrainedModel:
    """Measure a model by nested cross-validation, then fit it on all rows.

    Parameters
    ----------
    {data}
    {progress}
    {options}

    Returns
    -------
    TrainedModel
        It has `predict`, `explain` and `save`. Print it for its measured performance.

    Examples
    --------
    >>> model = train("wdbc", model="logistic")
    >>> model.predict("wdbc").columns.tolist()
    ['row', 'p_malignant', 'decision', 'uncertain', 'flags']
    """
    design, (name, lineup) = Design.of(**options), one_model(ModelOptions.of(**options))
    if (folder := ReportOptions.of(**options).report) is not None:
        check_folder(folder, "train")
    dataset = load_dataset(data, y, DataOptions.of(**options))
    lineup = lineup.suited_to(dataset.outcome)
    with running(dataset, Resources.of(**options), progress) as runner:
        runner.total, nested = len(lineup.entries[name].members), NestedValidation(runner, design)
        study, classifier = nested.study(lineup), nested.final_classifier(lineup, name)
    command = command_line("train", [dataset.name], options)
    result = Training(replace(study, versions=versions(), command=command))
    measured = nested_estimate(result.summary), training_record(result.summary)
    trained = TrainedModel(with_limits(Model.of(name, dataset, classifier, *measured), dataset, 1))
    if folder is not None:
        rule = rule_text(trained.model, dataset.labels)
        result.summary["trained"] = trained.summary | {"rule": rule}
        result.save(folder)
    return trained


@takes("validate")
def validate(
    model: Source | TrainedModel, data: Any, y: Any = None, **options: Any
) -> ValidationResult:
    """Measure a model on another labelled cohort, and recalibrate it there if asked.

    Parameters
    ----------
    {model}
    {data}
    {options}

    Returns
    -------
    ValidationResult
        Print it for the results. It has the DataFrames `performance`, `shift` and `predictions`,
        every number in `summary`, and `save(folder)` for the report. Its `updated_model` is the
        model recalibrated to this cohort, which `update` saves.
    """
    trained, path = load(model), UpdateOptions.of(**options).update
    if path is not None:
        check_destination(path, trained, model, data)
    loaded = trained.model
    dataset = load_cohort(data, y, loaded.schema, DataOptions.of(**options), loaded.profile.ranges)
    file = Path(model).name if isinstance(model, str | os.PathLike) else "MODEL"
    command = command_line("validate", [file, dataset.name], options)
    result = ValidationResult(run_validation(loaded, dataset, versions(), command), bool(path))
    if path:
        result.updated_model.save(path)
    return result
