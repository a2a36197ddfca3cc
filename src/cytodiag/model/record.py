"""What a model remembers of its training. Renaming a field changes the file's format."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Interval:
    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Calls:
    """Held-out decisions at one cut. Counts are means over repeats."""

    tp: float
    fp: float
    fn: float
    tn: float
    accuracy: Interval
    sensitivity: Interval
    specificity: Interval
    precision: Interval
    npv: Interval
    f1: Interval


@dataclass(frozen=True)
class NestedEstimate:
    """How the procedure that made a classifier did in the outer folds."""

    auc: Interval
    brier: Interval
    at_half: Calls
    at_threshold: Calls
    thresholds: tuple[float, ...]  # the least, the median and the most that the folds chose
    supported: float  # the least that their thresholds supported
    uncertain: float  # rows
    uncertain_share: Interval
    other_errors: float  # among the rows that were not uncertain
    other_error_rate: Interval
    beats_no_skill: bool
    p_no_skill: float
    candidates: int
    main_column: str | None = None  # that the result rests on
    auc_without: Interval | None = None


@dataclass(frozen=True)
class Limits:
    """For a regression's coefficients; see stats.effects."""

    terms: dict[str, list[float]]  # empty if the patients were too few
    rivals: int  # the columns that selection left out
    stretch: float | None = (
        None  # the factor on Cox's penalised coefficients that fits the times best
    )


@dataclass(frozen=True)
class ClassEstimate:
    auc: Interval
    sensitivity: Interval
    precision: Interval
    calls: tuple[float, ...]  # how many of its rows were called each class


@dataclass(frozen=True)
class ClassesEstimate:
    """As a NestedEstimate, for a model of several classes."""

    auc: Interval
    brier: Interval
    accuracy: Interval
    beats_no_skill: bool
    classes: tuple[ClassEstimate, ...]
    main_column: str | None = None
    auc_without: Interval | None = None


@dataclass(frozen=True)
class Cohort:
    name: str
    rows: int
    rows_read: int
    patients: int
    ignored: dict[str, str]
    assumptions: tuple[str, ...]
    warnings: tuple[str, ...]
    classes: dict[str, int] | None = None  # None where the prevalence gives them
    events: int = 0  # by the horizon, if there is one
    censored: int = 0  # before it


@dataclass(frozen=True)
class TrainingRecord:
    cohort: Cohort
    folds: int
    inner_folds: int
    repeats: int
    fold_column: str | None
    seed: int
    pooled_auc: bool
    notes: tuple[str, ...]
    command: str
    versions: dict[str, str]
    data_sha256: str
    panel: dict[str, int] | None = None  # how many outer folds chose each column


@dataclass(frozen=True)
class Update:
    """A recalibration on another cohort. The classifier's weights and intercept include it."""

    cohort: str
    rows: int  # that the model scored
    positives: int
    patients: int
    intercept: float  # the log odds became `intercept + slope *` the earlier ones
    slope: float
    earlier_threshold: float
    earlier_prevalence: float
    folds: int
    estimate: NestedEstimate  # from cross-validating the update on that cohort
    command: str
    versions: dict[str, str]
    data_sha256: str
