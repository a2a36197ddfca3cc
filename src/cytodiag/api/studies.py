"""`cytodiag.compare`, `cytodiag.train` and `cytodiag.validate`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cytodiag.api.calling import command_line, takes, versions
from cytodiag.api.classes import ClassesComparison, ClassesTraining, ClassesValidation
from cytodiag.api.measuring import as_table
from cytodiag.api.predicting import Source, TrainedModel, load
from cytodiag.api.results import Comparison, Training, ValidationResult
from cytodiag.api.updating import check_destination
from cytodiag.data.cases import load_cohort
from cytodiag.data.loading import load_dataset
from cytodiag.errors import InputError
from cytodiag.model.model import Model
from cytodiag.model.narrowing import narrowed
from cytodiag.options import (
    RULES,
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
from cytodiag.study.record import Study
from cytodiag.study.runner import Progress, running
from cytodiag.study.validation import run_validation
from cytodiag.summary.classes_model import classes_estimate
from cytodiag.summary.equation import with_limits
from cytodiag.summary.model import describe_model, nested_estimate, rule_text, training_record


@takes("compare")
def compare(
    data: Any, y: Any = None, *, progress: Progress | None = None, **options: Any
) -> Comparison | ClassesComparison:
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
        every number in `summary`, and `save(folder)` for the report. With `all_classes` it also
        has `classes` and `confusion`.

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
    reading, design = DataOptions.of(**options), _design(options)
    lineup = make_lineup(ModelOptions.of(**options))
    dataset = load_dataset(data, y, reading)
    with running(dataset, Resources.of(**options), progress) as runner:
        studies = NestedValidation(runner, design).studies(lineup)
    studies = _signed(studies, "compare", options)
    return ClassesComparison(studies) if dataset.schema.classes else Comparison(*studies)


def _design(options: Mapping[str, Any]) -> Design:
    rules = [rule for rule in RULES if options.get(rule) is not None]
    if rules and options.get("all_classes"):
        raise InputError(
            f"--{rules[0]} does not apply to --all-classes, which calls the likeliest class. For a "
            "threshold, name one class with --positive."
        )
    return Design.of(**options)


def _signed(
    studies: Sequence[Study], command: str, options: Mapping[str, Any]
) -> tuple[Study, ...]:
    line = command_line(command, [studies[0].dataset.name], options)
    return tuple(replace(study, versions=versions(), command=line) for study in studies)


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
    design, (name, lineup) = _design(options), one_model(ModelOptions.of(**options))
    if (folder := ReportOptions.of(**options).report) is not None:
        check_folder(folder, "train")
    dataset = load_dataset(data, y, DataOptions.of(**options))
    lineup = lineup.suited_to(dataset.outcome)
    with running(dataset, Resources.of(**options), progress) as runner:
        nested = NestedValidation(runner, design)
        runner.total = nested.units(lineup.only([name]))
        studies = _signed(nested.studies(lineup), "train", options)
        model = Model.of(name, dataset, nested.final_classifiers(lineup, name))
    result: Training | ClassesTraining
    if dataset.schema.classes:
        result = ClassesTraining(studies)
        model = model.measured(classes_estimate(result.summary), training_record(result.summary))
    else:
        result = Training(*studies)
        model = model.measured(nested_estimate(result.summary), training_record(result.summary))
        model = with_limits(model, dataset)
    model = narrowed(model)
    if folder is not None:
        if isinstance(result, Training):
            rule = rule_text(model, dataset.labels)
            result.summary["trained"] = describe_model(model) | {"rule": rule}
        result.save(folder)
    return TrainedModel(model)


@takes("validate")
def validate(
    model: Source | TrainedModel,
    data: Any,
    y: Any = None,
    *,
    progress: Progress | None = None,
    **options: Any,
) -> ValidationResult | ClassesValidation:
    """Measure a model on another labelled cohort, and recalibrate it there if asked.

    Parameters
    ----------
    {model}
    {data}
    {progress}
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
        if trained.model.schema.classes:
            raise InputError("--update does not apply to a model of several classes.")
        check_destination(path, trained, model, data)
    loaded = trained.model
    data = as_table(data, loaded.schema, options, progress, needs_labels=y is None)
    dataset = load_cohort(data, y, loaded.schema, DataOptions.of(**options), loaded.profile.ranges)
    file = Path(model).name if isinstance(model, str | os.PathLike) else "MODEL"
    command = command_line("validate", [file, dataset.name], options)
    each = run_validation(loaded, dataset, versions(), command)
    if loaded.schema.classes:
        return ClassesValidation(each)
    result = ValidationResult(each[0], bool(path))
    if path:
        result.updated_model.save(path)
    return result
