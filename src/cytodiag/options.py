"""Every option, once. The command line, the Python functions and the web API follow from this.

A stage takes the dataclass of its own options, and `COMMANDS` says which of them a command has.
"""

import os
from dataclasses import dataclass, replace
from typing import Any, Self

from cytodiag.declaring import (
    Option,
    Options,
    band,
    fraction,
    free,
    numbers,
    size,
    span,
    switch,
    text,
    texts,
    whole,
)
from cytodiag.errors import InputError

NO_HORIZON = "none"
RULES = ("sensitivity", "specificity", "threshold")  # the ways to set a threshold


@dataclass(frozen=True, kw_only=True)
class FileOptions(Options):
    """How a file was saved. None leaves it to be worked out."""

    sheet: str | None = text("NAME", "The sheet, or the table in a zip or an R file.")
    header: str | None = text(
        "ROW",
        "The row of column names, or 'none'.",
        r"none|\d{1,9}",
        "a row number or 'none'",
        label="Heading row",
    )
    separator: str | None = text("CHAR", "What parts the cells; or 'tab' or 'space'.")
    decimal: str | None = text(
        ".|,", "The decimal mark.", "[.,]", "'.' or ','", label="Decimal mark"
    )
    encoding: str | None = text(
        "NAME", "The text encoding, such as cp1251.", r"[\w .:-]*", "a name such as cp1251"
    )
    transpose: bool = switch("Each patient is a column.", label="Patients are in columns")


@dataclass(frozen=True, kw_only=True)
class Roles(Options):
    """What a table's columns and values are."""

    target: str | None = text("COLUMN", "The outcome column.", label="Outcome")
    positive: tuple[str, ...] = texts(
        "A,B", "The outcome values that count as positive.", False, label="Positive class"
    )
    all_classes: bool = switch("Tell every class from every other.", label="All classes")
    time: str | None = text(
        "COLUMN", "The time to the event or to the last contact.", label="Follow-up time"
    )
    horizon: float | str | None = span(
        NO_HORIZON,
        "Predict the event by this time, in its column's units; none is a plain yes or no.",
        usual="a round time that the follow-up supports",
    )
    group: str | None = text("COLUMN", "The patient column, or 'none'.", label="Patient column")
    group_pattern: str | None = text(
        "REGEX", "The part of an ID that is the patient.", label="Patient ID pattern"
    )
    ignore: tuple[str, ...] = texts("A,B", "Columns to leave out.")
    keep: tuple[str, ...] = texts("A,B", "Columns to take as they are, despite a check.")
    categorical: tuple[str, ...] = texts("A,B", "Columns of categories without an order.")
    numeric: tuple[str, ...] = texts("A,B", "Columns whose unreadable cells count as missing.")
    missing: tuple[str, ...] = texts(
        "[COLUMN=]CODE", "A value that means missing.", label="Missing codes"
    )
    fold_column: str | None = text(
        "COLUMN", "Your own outer folds, such as sites.", label="Site column"
    )
    reference: tuple[str, ...] = texts(
        "A,B", "An existing score, or a few columns, to beat.", label="Reference columns"
    )
    by: str | None = text("COLUMN", "Also report each subgroup of this column.", label="Subgroups")


@dataclass(frozen=True, kw_only=True)
class DataOptions(FileOptions, Roles):
    """What a user can say about a table."""

    def __post_init__(self) -> None:
        if self.horizon == NO_HORIZON:
            self.refuse("--horizon none", "time")
        if self.all_classes:
            timed = ["time", "horizon"] * (self.horizon != NO_HORIZON)
            self.refuse("--all-classes", "positive", *timed)


DEFAULTS = DataOptions()


@dataclass(frozen=True, kw_only=True)
class ModelOptions(Options):
    """What is fitted. Python's `models` may hold classifiers, and its `config` may be a dict."""

    models: Any = free("A,B", "The models to run.", list[str], usual="all")
    model: str = free("NAME", "Any model that compare offers.", default="auto")
    config: Any = free("FILE.toml", "Your own grids to tune on.", local=True)
    features: Any = free(
        "N,N",
        "Keep a panel of this many columns; several sizes are tuned and compared.",
        list[int | float | str],
        read=numbers,
        label="Panel size",
    )
    selection: str | None = text(
        "forward|chi-square",
        "How a panel's columns are chosen; chi-square judges each alone.",
        "forward|chi-square",
        "forward or chi-square",
        usual="forward",
        label="Panel selection",
    )
    allow_patient_rows: bool = switch(
        "Let auto use families that store patients' rows.",
        label="Allow patients' rows in the model",
    )


@dataclass(frozen=True, kw_only=True)
class Resampling(Options):
    folds: int | None = whole(None, "Outer folds.", 2, 100_000, usual="10, fewer for a small class")
    inner_folds: int = whole(5, "Folds for tuning, inside each outer fold.", 2, 1000)
    repeats: int = whole(1, "Times to repeat with new outer folds.", 1, 1000)
    seed: int = whole(0, "The same seed gives the same results.", 0, 2**63 - 1)


@dataclass(frozen=True, kw_only=True)
class Design(Resampling):
    """How a study runs."""

    sensitivity: float = fraction(0.95, "What the threshold must reach.")
    specificity: float | None = fraction(None, "Set the threshold to reach this instead.")
    threshold: float | None = fraction(None, "Call a case positive from this risk instead.")
    uncertain: tuple[float, float] = band(
        (0.1, 0.9), "Risks between these are uncertain.", label="Uncertain band"
    )
    permutations: int = whole(0, "Reruns on shuffled labels, for a p-value.", 0, 100_000)

    @classmethod
    def of(cls, **given: Any) -> Self:
        if sum(given.get(rule) is not None for rule in RULES) > 1:
            raise InputError("Give only one of --sensitivity, --specificity and --threshold.")
        return super().of(**given)

    @property
    def aim(self) -> tuple[str, float]:
        """The option that sets the threshold, and its value."""
        rule = next(rule for rule in reversed(RULES) if getattr(self, rule) is not None)
        return rule, getattr(self, rule)


@dataclass(frozen=True, kw_only=True)
class SweepOptions(Options):
    """What a sweep varies. Python's `values` and `sizes` may be lists, and its `fix` a dict."""

    vary: str | None = text("SETTING", "The setting to sweep, in place of training size.")
    values: Any = free(
        "LIST", "Such as 1,3,5 or 1..30 or 5..50:5 or 0.01..100:x10.", usual="the model's grid"
    )
    sizes: Any = free("LIST", "Training sizes, as rows or shares.")
    fix: Any = free("SETTING=VALUE", "Hold another setting here.", list[str], repeats=True)
    metric: str = text(
        "NAME",
        "What is plotted: auc, accuracy, sensitivity, specificity or precision.",
        default="auc",
    )


@dataclass(frozen=True, kw_only=True)
class Protocol(Resampling):
    """How a sweep measures each point."""

    holdout: Any = free(
        "ROWS|SHARE|rest",
        "Test on this many rows in place of cross-validation; rest is what each size leaves.",
    )
    file_order: bool = switch("Do not shuffle; a holdout is the last rows.")
    tune: bool | None = switch(
        "Tune and calibrate inside the folds.", None, usual="only for training sizes"
    )


@dataclass(frozen=True, kw_only=True)
class Scoring(Options):
    prevalence: float | None = fraction(None, "Adjust the risks, and not the decisions, to this.")
    explain: bool = switch("Name the features that contribute most to each case.")


@dataclass(frozen=True, kw_only=True)
class ReportOptions(Options):
    report: str | None = free(
        "DIR",
        "Write a report and a manuscript here, with the equation, tree or score card.",
        read=os.fspath,
        expects="a folder's name",
        local=True,
        recorded=False,
    )


@dataclass(frozen=True, kw_only=True)
class UpdateOptions(Options):
    update: str | None = free(
        "FILE",
        "Save the model here, recalibrated to this cohort.",
        read=os.fspath,
        expects="a file name",
        local=True,
    )


_PATH: dict[str, Any] = {"read": os.path.expanduser, "expects": "a path", "local": True}


@dataclass(frozen=True, kw_only=True)
class ImageOptions(Options):
    """How images are measured. Python's `labels` may be a DataFrame."""

    labels: Any = free(
        "CSV", "Diagnoses and more, joined by the column 'image'.", local=True, recorded=False
    )
    pixel_size: float | None = size(
        "MICRONS",
        "The width of a pixel.",
        0.001,
        100,
        usual="as the files say",
        label="Pixel size in microns",
    )
    diameter: float | None = size(
        "PIXELS",
        "The width of a typical nucleus.",
        4,
        1000,
        usual="5.5 microns, or 22",
        label="Nucleus width in pixels",
    )
    preparation: str | None = text(
        "tissue|smear",
        "What the images show.",
        "tissue|smear",
        "tissue or smear",
        usual="by the stain",
    )
    masks: str | None = free("DIR", "Use these outlines: label images or GeoJSON.", **_PATH)
    outlines: str | None = free("DIR", "Write the outlines here, with a page to check.", **_PATH)
    embed: str | None = free("MODEL", "Add the features of this Hugging Face model.", **_PATH)


@dataclass(frozen=True, kw_only=True)
class Resources(Options):
    """Where the work runs. This changes no result, and an address may be private."""

    jobs: int | None = whole(
        None, "Cores to use.", -1, 100_000, usual="all", local=True, recorded=False
    )
    scheduler: str | None = text(
        "ADDRESS", "Send the data to this Dask cluster.", local=True, recorded=False
    )


def _taken(*stages: type[Options], without: str = "", only: str = "") -> dict[str, Option]:
    declared = {name: option for stage in stages for name, option in stage.declared().items()}
    names = only.split() or [name for name in declared if name not in without.split()]
    return {name: declared[name] for name in names}


_STUDY = ModelOptions, Design, DataOptions, Resources
# A model takes a folder of images in place of a table, and no client can name a folder.
_OF_FOLDERS = {name: replace(o, local=True) for name, o in _taken(ImageOptions).items()}
COMMANDS = {
    "compare": _taken(*_STUDY, without="model"),
    "inspect": _taken(DataOptions),
    "measure": _taken(ImageOptions) | _taken(Resources, only="jobs"),
    "sweep": _taken(ModelOptions, only="models config")
    | _taken(SweepOptions, Protocol, DataOptions, Resources, without="reference by all_classes"),
    "reproduce": _taken(Design, Resources, only="seed jobs"),
    "train": _taken(ReportOptions, *_STUDY, without="models permutations by"),
    "predict": _taken(Scoring)
    | _taken(Roles, only="keep missing")
    | _taken(FileOptions)
    | _OF_FOLDERS,
    "validate": _taken(UpdateOptions, DataOptions, without="fold_column") | _OF_FOLDERS,
}
OPTIONS = {name: option for taken in COMMANDS.values() for name, option in taken.items()}
