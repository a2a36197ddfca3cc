"""The SVM-Kmeans paper's tables beside ours."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cytodiag.options import Resources
from cytodiag.papers import gad
from cytodiag.papers.gad import COHORTS, KEPT, KS, PAPER_SVM, VARIANTS, CohortResults
from cytodiag.papers.gad_claims import claims
from cytodiag.papers.gad_shortcuts import PAPER_KS, cluster_accuracies, shortcuts, timings
from cytodiag.papers.published import (
    AS_READ,
    BEST_K,
    PROPOSED,
    RESTORED,
    TABLE_III,
    UNSURE,
    Reported,
)
from cytodiag.papers.rerun import Exhibit, Rerun, crosstab, points, rows_of
from cytodiag.phrases import count
from cytodiag.report import findings
from cytodiag.report.numbers import percent, shown, with_interval
from cytodiag.report.table import ReportColumn, ReportTable, Row
from cytodiag.report.text import table
from cytodiag.study.runner import Progress
from cytodiag.summary.cohort import describe_data
from cytodiag.sweeps.running import Sweep
from cytodiag.sweeps.text import MEASURES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SOURCE = (
    'Walaa Gad, "SVM-Kmeans: Support Vector Machine based on Kmeans Clustering for Breast Cancer '
    'Diagnosis", on WDBC and WPBC. Positive classes: malignant, and recurrent.'
)
PROTOCOL = (
    "10-fold cross-validation. Imputation, min-max scaling, k-means, chi-square selection and "
    "tuning see only the training rows. WPBC's Time is left out, as it gives the outcome away.",
    'The text allows two readings. Under "membership" a case\'s cluster joins its features; under '
    '"centres" the SVM trains on each class\'s cluster centres.',
    f'"paper" is its C = {PAPER_SVM["C"]} and gamma = {PAPER_SVM["gamma"]}; "tuned" chooses them '
    f"on inner folds and calibrates. It does not say how many features it keeps; we keep {KEPT}.",
)
# The closest that cytodiag has to a method of Table III, and whether it is tuned.
NEAREST = {
    "CART": ("C4.5", False),
    "Hybrid approach": ("Forest", False),
    "SMO": ("Linear SVM", False),
    "Jordan-Elman net": ("MLP", True),
    "RBF-SVM": ("SVM", True),
}
MARKS = {AS_READ: "", RESTORED: "*", UNSURE: "?"}
DATA, VARIANT = ReportColumn("data", "Data"), ReportColumn("variant", "Variant")
RATES = [MEASURES["precision"], ReportColumn("recall", "Recall", percent), MEASURES["accuracy"]]


def rerun(seed: int, resources: Resources, progress: Progress | None) -> Rerun:
    cohorts = [gad.run(cohort, seed, resources, progress) for cohort in COHORTS]
    clusters = {r.dataset.name: cluster_accuracies(r) for r in cohorts}
    gains = [row for r in cohorts for row in shortcuts(r)]
    seconds = [timings(r.dataset) for r in cohorts]
    exhibits = [
        _classifiers(cohorts),
        *(_against_k(r, figure) for r, figure in zip(cohorts, "56", strict=True)),
        _table_iii(cohorts),
        _by_horizon(gad.by_horizon(cohorts[-1]), cohorts[-1]),
        _speed(seconds),
        _shortcuts(gains),
        _naming_clusters(clusters),
    ]
    verdicts = claims(cohorts, seconds)
    return Rerun(SOURCE, PROTOCOL, exhibits, verdicts, lambda: _figures(cohorts, gains))


def _figures(cohorts: Sequence[CohortResults], gains: list[Row]) -> dict[str, "Figure"]:
    from cytodiag.papers.figures import of_gad  # Matplotlib is slow to load

    return of_gad(cohorts, gains)


def _classifiers(cohorts: Sequence[CohortResults]) -> Exhibit:
    rows = [
        {"data": r.dataset.name, "model": name, "fixed": r.plain[name]["accuracy"]}
        | {"tuned": point["accuracy"], "tuned_auc": point["auc"]}
        for r in cohorts
        for name, point in r.tuned.items()
    ]
    fixed, tuned = (
        ReportColumn("fixed", "Fixed settings", percent),
        ReportColumn("tuned", "Tuned", percent),
    )
    auc = MEASURES["auc"]._replace(key="tuned_auc", heading="Its AUC")
    board = ReportTable([DATA, ReportColumn("model", "Model"), fixed, tuned, auc], rows)
    note = (
        "Fixed: the SVM at the paper's C and gamma, the others at cytodiag's defaults. "
        "95% intervals in brackets."
    )
    title = "Figures 3 and 4: accuracy of five classifiers"
    return Exhibit("3-and-4-classifiers", title, board, board.text(["fixed", "tuned"]), note)


def _against_k(results: CohortResults, figure: str) -> Exhibit:
    rows: list[Row] = [
        point | {"variant": variant.name, "k": point["value"], "recall": point["sensitivity"]}
        for variant, curve in results.curves.items()
        for point in curve
    ]

    def cell(row: Row) -> str:
        return " ".join(f"{shown(row[rate.key]['value'], points):>5}" for rate in RATES)

    data = results.dataset.name
    title = f"Figure {figure}: percent precision, recall and accuracy against k, on {data.upper()}"
    undefined = any(row["precision"]["value"] is None for row in rows)
    note = "n/a: no case was called positive." * undefined
    full = ReportTable([VARIANT, ReportColumn("k", "k", count), *RATES], rows)
    return Exhibit(f"{figure}-{data}", title, full, crosstab(rows, ["k"], "variant", cell), note)


def _table_iii(cohorts: Sequence[CohortResults]) -> Exhibit:
    by_name = {results.dataset.name: results for results in cohorts}
    rows: list[Row] = [
        {"method": row.method, "data": row.data, "published": round(row.accuracy / 100, 4)}
        | {"source": row.source, "ours": name, "accuracy": accuracy}
        for row in TABLE_III
        for name, accuracy in _ours(row, by_name[row.data])
    ]
    lines = [
        [row["data"], row["method"], _marked(row), row["ours"], _accuracy(row)] for row in rows
    ]
    text = table(["Data", "Method", "Published", "Ours", "Accuracy"], lines, "<<<<<")
    columns = [
        DATA,
        ReportColumn("method", "Method"),
        ReportColumn("published", "Published", percent),
    ]
    columns += [
        ReportColumn("source", "Source"),
        ReportColumn("ours", "Ours"),
        MEASURES["accuracy"],
    ]
    note = (
        "Our copy of the paper lost every digit 2. * marks a figure restored from the leads that "
        "its text gives, and ? one that may lack a 2 and could not be restored. Beside other "
        f"authors' methods stands our nearest, if any; it is no rerun. "
        f"{PROPOSED} is at k = {BEST_K}."
    )
    return Exhibit("III", "Table III", ReportTable(columns, rows), text, note)


def _by_horizon(sweep: Sweep, printed: CohortResults) -> Exhibit:
    leaders = {variant.name: printed.at_best_k(variant) for variant in VARIANTS} | printed.tuned
    undefined = {"auc": dict.fromkeys(("value", "low", "high"))}
    rows = [
        {"model": p["model"], "plain": leaders.get(p["model"], undefined)["auc"], "timed": p["auc"]}
        for p in rows_of(sweep)
    ]
    plain = MEASURES["auc"]._replace(key="plain", heading="AUC, yes or no")
    timed = MEASURES["auc"]._replace(key="timed", heading=f"AUC, by {sweep.dataset.schema.horizon}")
    board = ReportTable([ReportColumn("model", "Model"), plain, timed], rows)
    note = findings.follow_up(describe_data(sweep.dataset))
    note += " The paper's task counts those who left as free of recurrence. All models are tuned."
    title = "WPBC as the paper takes it, and with its censoring"
    return Exhibit("wpbc-horizon", title, board, board.text(["plain", "timed"]), note)


def _ours(row: Reported, results: CohortResults) -> list[tuple[str, Row]]:
    if row.method == PROPOSED:
        return [(variant.name, results.at_best_k(variant)["accuracy"]) for variant in VARIANTS]
    if row.method not in NEAREST:
        return [("", dict.fromkeys(("value", "low", "high")))]
    name, tuned = NEAREST[row.method]
    return [
        (name + ", tuned" * tuned, (results.tuned if tuned else results.plain)[name]["accuracy"])
    ]


def _marked(row: Row) -> str:
    return f"{100 * row['published']:g}%{MARKS[row['source']]}"


def _accuracy(row: Row) -> str:
    return with_interval(row["accuracy"], percent) if row["ours"] else ""


def _speed(seconds: list[Row]) -> Exhibit:
    headings = {
        "all_features": "All features",
        "selected": f"{KEPT} features",
        "selection": "Selecting",
    }
    steps = [
        ReportColumn(key, name, lambda s: f"{1000 * s:.2f} ms") for key, name in headings.items()
    ]
    times = ReportTable([DATA, *steps], seconds)
    title = "Time to train the paper's SVM on all rows, on this machine"
    return Exhibit("speed", title, times, times.text())


def _shortcuts(gains: list[Row]) -> Exhibit:
    def cell(row: Row) -> str:
        return f"{points(row['with'])} {100 * row['gain']:+z5.1f}"

    shares = [ReportColumn(key, key.capitalize(), percent) for key in ("without", "with", "gain")]
    full = ReportTable([DATA, ReportColumn("shortcut", "Shortcut"), VARIANT, *shares], gains)
    lines = [row | {"variant": row["variant"].replace(", ", " ")} for row in gains]
    note = (
        f"k from test: the best of {', '.join(map(str, PAPER_KS))} on the test folds, in place of "
        f"the inner ones; k is {BEST_K} in the other rows. Select first: chi-square sees all rows "
        "before the split. Keep Time: WPBC's follow-up time is a feature. Score cluster: the "
        "k-means cluster is the truth, in place of the diagnosis. A shortcut that comes near a "
        "published figure is a possible explanation of it, not a proven one."
    )
    title = "What each shortcut would give: percent accuracy, and the points that it adds"
    text = crosstab(lines, ["data", "shortcut"], "variant", cell)
    return Exhibit("shortcuts", title, full, text, note)


def _naming_clusters(clusters: dict[str, list[float]]) -> Exhibit:
    rows = [
        {"data": data, "k": k, "heading": f"k={k}", "accuracy": share}
        for data, shares in clusters.items()
        for k, share in zip(KS, shares, strict=True)
    ]
    full = ReportTable([DATA, ReportColumn("k", "k", count), MEASURES["accuracy"]], rows)
    text = crosstab(rows, ["data"], "heading", lambda row: points(row["accuracy"]))
    title = f"Percent accuracy if scored against the cluster, for each k ({VARIANTS[0].name})"
    note = f"Unlike above, the folds are the diagnosis's. The paper's curves peak at k = {BEST_K}."
    return Exhibit("clusters", title, full, text, note)
