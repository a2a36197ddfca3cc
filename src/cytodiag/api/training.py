"""`cytodiag.train`."""

from dataclasses import replace
from typing import Any

from cytodiag.api.predicting import TrainedModel
from cytodiag.api.provenance import command_line, versions
from cytodiag.data.loading import load_dataset
from cytodiag.data.options import DataOptions
from cytodiag.errors import InputError
from cytodiag.model.model import Model
from cytodiag.model.profile import profile_of
from cytodiag.study.lineup import Config, make_lineup, one_model
from cytodiag.study.nested import Progress, Runner
from cytodiag.study.record import Design
from cytodiag.study.workers import workers
from cytodiag.summary.comparison import summarise
from cytodiag.summary.model import training_record


def train(
    data: Any,
    y: Any = None,
    *,
    model: str = "auto",
    config: Config = None,
    features: Any = None,
    allow_patient_rows: bool = False,
    folds: int | None = None,
    inner_folds: int = Design.inner_folds,
    repeats: int = Design.repeats,
    seed: int = Design.seed,
    sensitivity: float = Design.sensitivity,
    uncertain: tuple[float, float] = Design.uncertain,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **data_options: Any,
) -> TrainedModel:
    """Measure a model by nested cross-validation, then fit it on all rows.

    The arguments are those of `compare`, for one built-in model.

    >>> model = train("wdbc", model="logistic")
    >>> model.predict("wdbc").columns.tolist()
    ['row', 'p_malignant', 'decision', 'uncertain', 'flags']
    """
    given = {name: value for name, value in locals().items() if name not in ("data", "y")}
    given |= given.pop("data_options")
    options, design, name = DataOptions.of(**data_options), Design.of(given), one_model(model)
    if options.by or options.reference:
        raise InputError("--by and --reference belong to compare, not to train.")
    lineup = make_lineup(name, config, features, allow_patient_rows)
    dataset = load_dataset(data, y, options)
    with workers(dataset, jobs, scheduler) as pool:
        runner = Runner(dataset, design, pool, progress, total=len(lineup.members[name]))
        study = runner.study(lineup, folds)
        classifier = runner.final_classifier(lineup, name)
    command = command_line(["train", dataset.name], train, given)
    record = training_record(summarise(replace(study, versions=versions(), command=command)))
    prevalence = float(dataset.y.mean())
    return TrainedModel(
        Model(name, dataset.schema, classifier, profile_of(dataset), prevalence, record)
    )
