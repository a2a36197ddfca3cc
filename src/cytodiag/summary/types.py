"""The shape of each summary. They are plain JSON data, and docs/report.md explains the keys."""

from typing import Any, NotRequired, TypedDict, final

from cytodiag.stats.contrasts import Contrast
from cytodiag.stats.intervals import Estimate
from cytodiag.stats.metrics import Measures, Rates, Referral
from cytodiag.stats.smoothing import SmoothCurve


class TimeSummary(TypedDict):
    column: str
    horizon: float
    unit: str  # empty if the column's name does not give it
    events: int  # by the horizon
    censored: int  # before it
    risk: float  # Kaplan and Meier's, by the horizon


class CohortSummary(TypedDict):
    name: str
    rows: int
    rows_read: int
    patients: int
    target: str
    positive: str  # both are empty where every class is told from the rest
    negative: str
    positives: int  # the rows with the positive label, whatever their time
    classes: dict[str, int]
    time: TimeSummary | None
    group: str | None
    features: NotRequired[list[str]]  # a model describes these on their own
    categorical: NotRequired[list[str]]
    labels: NotRequired[dict[str, str]]  # column -> the file's own label for it
    measured: NotRequired[list[str]]  # how its images were, if it is a table of them
    ignored: dict[str, str]
    assumptions: list[str]
    warnings: list[str]


class ColumnSummary(TypedDict):
    name: str
    role: str
    type: str
    missing: float
    reason: str | None


class InspectionSummary(TypedDict):
    data: CohortSummary
    columns: list[ColumnSummary]
    duplicate_rows: int


class Provenance(TypedDict):
    command: str
    versions: dict[str, str]
    data_sha256: str


class DesignSummary(TypedDict):
    folds: int
    inner_folds: int
    repeats: int
    fold_column: str | None
    seed: int
    pooled_auc: bool


class Aims(TypedDict):
    """What a threshold was set for. All are None for a fixed risk."""

    target_sensitivity: float | None
    supported_sensitivity: float | None
    target_specificity: float | None
    supported_specificity: float | None


class Threshold(Rates, Aims):
    threshold: float
    threshold_range: NotRequired[list[float]]  # over a study's folds


class OperatingPoint(Threshold, Referral):
    uncertain_bounds: list[float]


class Performance(Measures):
    operating_point: OperatingPoint
    beats_no_skill: bool


class Standing(Performance):
    """A line of the leaderboard."""

    p_no_skill: float
    tied_with_best: bool  # not shown to be worse than the model with the lowest Brier score
    p_best: float
    candidates: int


class NetBenefit(TypedDict):
    threshold: float
    model: Estimate
    treat_all: float | None


class RiskQuality(TypedDict):
    calibration: dict[str, Estimate]  # slope, intercept and observed_expected
    net_benefit: list[NetBenefit]


class Part(Measures, RiskQuality):
    rows: int
    positives: int
    refused: int
    operating_point: Referral


class Division(TypedDict):
    column: str
    hidden_parts: int
    hidden_rows: int


class Parts(Division):
    parts: dict[str, Part]


class Pooled(TypedDict):
    mean: Estimate
    new_site: Estimate  # with a prediction interval
    range: list[float]
    tau: float  # on the logit scale
    p: float
    differs: bool


class Heterogeneity(TypedDict):
    column: str
    sites: int
    left_out: int
    auc: Pooled
    intercept: Pooled


class PredictiveValues(TypedDict):
    prevalence: float
    precision: Estimate
    npv: Estimate


class Analysis(TypedDict):
    data: CohortSummary
    missing: dict[str, int]
    provenance: Provenance


class Assessment(Analysis, RiskQuality):
    """What a comparison and a validation of a yes or no share."""

    predictive_values: list[PredictiveValues]
    subgroups: Parts | None


class RestsOn(TypedDict):
    column: str
    auc_without: Estimate


class ReferenceSummary(TypedDict):
    columns: list[str]
    auc_difference: Contrast
    brier_difference: Estimate


class ColourSummary(ReferenceSummary):
    auc: Estimate
    beaten: bool


class Permutation(TypedDict):
    aucs: list[float]
    p: float


@final
class DevelopmentSize(TypedDict):
    parameters: int
    r2: float
    patients: int  # whose outcome is known
    required: int
    adequate: bool


class Stability(TypedDict):
    settings: dict[str, dict[str, int]]  # setting -> value -> folds
    weights: dict[str, dict[str, float]]  # member -> mean, least and most
    selecting_folds: int
    features: dict[str, int]


class GridSummary(TypedDict):
    candidates: int
    values: dict[str, list[str]]  # of each setting that the grid names, and of the scaling


class PanelSize(TypedDict):
    size: int
    columns: list[str]  # as chosen on all rows
    auc: Estimate
    brier: Estimate
    folds: int  # whose inner folds preferred this size


class PanelSummary(TypedDict):
    selection: str
    columns: list[str]  # as chosen on all rows, at the size that most folds preferred
    always: list[str]  # the reference's, which come on top
    folds: int
    chosen: dict[str, int]  # how many folds chose each column
    sizes: list[PanelSize]


class StudySummary(Analysis):
    """What a comparison has for any kind of outcome."""

    grids: dict[str, GridSummary]
    ensemble: list[str]  # auto's members, if it ran
    design: DesignSummary
    recommended: str
    lowest_brier: str
    brier_gaps: dict[str, Estimate]  # each model's score less the lowest, paired
    best: str
    failures: dict[str, str]
    notes: list[str]
    approximations: list[str]
    rests_on: RestsOn | None
    reference: ReferenceSummary | None
    colour: ColourSummary | None
    permutation: Permutation | None
    panel: PanelSummary | None
    importance: dict[str, Estimate]


@final
class ComparisonSummary(StudySummary, Assessment):
    trained: NotRequired["ModelSummary"]  # in the report of `train`
    other_thresholds: list[Threshold]
    models: dict[str, Standing]
    sample_size: DevelopmentSize
    sites: Parts | None
    heterogeneity: Heterogeneity | None
    stability: dict[str, Stability]


class Refused(TypedDict):
    rows: int
    positives: int


class FixedReference(ReferenceSummary):
    rows: int  # with both a risk and a score
    auc: Estimate
    model_auc: Estimate


class UpdateSummary(TypedDict):
    cohort: str
    rows: int
    positives: int
    patients: int
    intercept: float
    slope: float
    earlier_threshold: float
    folds: int
    provenance: Provenance


class UpdateGain(UpdateSummary, Aims):
    threshold: float
    performance: Standing  # cross-validated
    brier_difference: Estimate


@final
class ValidationSize(TypedDict):
    smaller_class: int
    required: int
    adequate: bool


class Shift(TypedDict):
    shifted: bool
    reasons: list[str]
    mean_shift: float | None
    outside_range: float | None
    category_shift: float | None
    unseen: float | None
    missing_change: float | None
    missing: float | None


@final
class ValidationSummary(Assessment):
    model: str
    refused: Refused
    sensitivity_with_refused: Estimate  # of all positive rows, with the refused ones as missed
    performance: Performance
    expected: Standing | None
    no_skill_brier: float | None
    sample_size: ValidationSize
    shift: dict[str, Shift]
    reference: FixedReference | None
    earlier_updates: list[UpdateSummary]
    update: UpdateGain | None


class MemberSummary(TypedDict):
    family: str
    weight: float
    settings: dict[str, Any]


class FeatureSummary(TypedDict):
    name: str
    categories: NotRequired[list[str]]
    low: NotRequired[float]
    high: NotRequired[float]
    typical: str | float


class CardBand(TypedDict):
    values: str  # a range, or the names of categories
    points: int


class CardItem(TypedDict):
    feature: str
    bands: list[CardBand]
    missing: int  # the points for a missing value


class CardTotal(TypedDict):
    total: int
    risk: float
    positive: bool  # by the model's threshold


class Card(TypedDict):
    items: list[CardItem]
    totals: list[CardTotal]


class EquationTerm(TypedDict):
    name: str
    feature: str
    level: bool  # 1 if its category applies, or else 0
    reference: bool
    coefficient: float  # for one unit
    ratio: Estimate
    per: float | None  # the units that the ratio is for
    fill: float | None  # what a missing number counts as


class Equation(TypedDict):
    ratio: str  # odds ratio, or hazard ratio
    intercept: float
    terms: list[EquationTerm]
    risk: str  # as a formula in their sum, S
    level: float | None  # of the intervals, as raised for selection
    note: str


class TrainingSummary(TypedDict):
    """What a model has for any kind of outcome."""

    model: str
    uncertain_bounds: list[float]
    holds_patient_rows: bool
    features: list[FeatureSummary]
    panel: dict[str, int] | None  # how many outer folds chose each column
    rests_on: RestsOn | None
    data: CohortSummary
    design: DesignSummary
    notes: list[str]
    provenance: Provenance


@final
class ModelSummary(TrainingSummary, Aims):
    positive: str
    negative: str
    prevalence: float
    threshold: float
    members: list[MemberSummary]
    rule: str | None
    card: Card | None
    equation: Equation | None
    performance: Standing
    updates: list[UpdateSummary]


class ClassScores(TypedDict):
    """One class against the rest, where each row is called its likeliest class."""

    rows: int
    auc: Estimate
    sensitivity: Estimate
    precision: Estimate
    calibration: NotRequired[dict[str, Estimate]]  # a model does not store it


class ClassesScores(TypedDict):
    auc: Estimate  # the mean over the classes
    brier: Estimate  # their sum
    accuracy: Estimate


class ClassesExpected(ClassesScores):
    beats_no_skill: bool
    classes: dict[str, ClassScores]
    confusion: dict[str, dict[str, float]]  # true class -> class called -> rows


class ClassesPart(ClassesScores):
    rows: int
    uncertain_share: Estimate
    error_rate_among_rest: Estimate


class ClassesParts(Division):
    parts: dict[str, ClassesPart]


class ClassesPerformance(ClassesExpected, ClassesPart):
    calibration: dict[str, Estimate]  # the slope of all classes' risks together


class ClassesStanding(ClassesPerformance):
    p_no_skill: float
    tied_with_best: bool
    p_best: float
    candidates: int


@final
class ClassesComparisonSummary(StudySummary):
    models: dict[str, ClassesStanding]
    uncertain_bounds: list[float]
    subgroups: ClassesParts | None
    sites: ClassesParts | None


Leaderboard = ComparisonSummary | ClassesComparisonSummary


@final
class ClassesValidationSummary(Analysis):
    model: str
    refused: dict[str, int]
    performance: ClassesPerformance
    expected: ClassesExpected
    subgroups: ClassesParts | None
    shift: dict[str, Shift]


Validated = ValidationSummary | ClassesValidationSummary


@final
class ClassesModelSummary(TrainingSummary):
    classes: list[str]
    performance: ClassesExpected


class Described(TypedDict):
    """Each class's quartiles, or its count and share; None for a count that is too small."""

    category: str | None
    total: list[float] | None
    classes: list[list[float] | None]  # the positive one first; none if they are many or small
    difference: float | None


class Characteristic(TypedDict):
    feature: str
    missing: int
    difference: float | None
    rows: list[Described]


class Curves(TypedDict):
    false_positive_rate: list[float]
    sensitivity: list[float]
    recall: list[float]
    precision: list[float]
    thresholds: list[float]
    net_benefit: list[float]
    treat_all: list[float]
    prevalence: float


class CalibrationBin(TypedDict):
    risk: float
    observed: Estimate


class RiskDistribution(TypedDict):
    edges: list[float]
    positive: list[float]
    negative: list[float]


class RiskGroup(TypedDict):
    name: str
    rows: int
    predicted: float  # by the horizon
    observed: float | None
    event_free: list[float]  # at the first of the times, while enough are at risk
    at_risk: list[int]  # at the marks


class RiskGroups(TypedDict):
    times: list[float]
    marks: list[float]
    groups: list[RiskGroup]


class Plots(TypedDict):
    curves: Curves
    other_curves: dict[str, Curves]
    calibration_bins: list[CalibrationBin]
    calibration_curve: NotRequired[SmoothCurve | None]
    risk_distribution: RiskDistribution
    risk_groups: RiskGroups | None


class ClassPlots(TypedDict):
    curves: Curves
    bins: list[CalibrationBin]


class Details(TypedDict):
    """What only a report needs."""

    characteristics: list[Characteristic]
    plots: Plots | None  # a model can refuse every row of a class
