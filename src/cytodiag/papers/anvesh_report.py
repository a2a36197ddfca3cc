"""The thesis's tables and claims beside ours."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from cytodiag.options import Resources
from cytodiag.papers.anvesh import (
    ALWAYS_BENIGN,
    FIGURE_ROWS,
    LEARNING,
    SOFT_SVM,
    ThesisResults,
    run,
)
from cytodiag.papers.published import TABLE_7_1, TRAINING_SIZES
from cytodiag.papers.rerun import MOST_POINTS, Claim, Exhibit, Rerun, crosstab, points
from cytodiag.phrases import count, listing
from cytodiag.report.numbers import percent, score
from cytodiag.report.table import ReportColumn, ReportTable, Row
from cytodiag.report.text import paragraph
from cytodiag.study.runner import Progress
from cytodiag.sweeps.text import points_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_CASES = 2
LEADERS = ("KDE NB", "k-NN", "RBF network", "SVM")
LAGGARDS = ("Gaussian NB", "MLP")
SOURCE = (
    'M Anvesh, "Machine Learning Approaches for Breast Cancer Diagnosis and their Comparison" '
    "(2014), on WBC. Positive class: malignant."
)
PROTOCOL = (
    "Train on the first n of 699 rows, in file order, and test on the rest.",
    "The thesis's own algorithms: online backpropagation, an RBF network without a bias trained "
    "by the delta rule, and a hard-margin SVM.",
    "Our choices where it is silent: raw 1-10 scores, the training mean for missing values, a KDE "
    f"bandwidth of 1, a learning rate of {LEARNING['rate']} for {LEARNING['epochs']} epochs, and "
    "RBF targets of -1 and +1.",
)


def rerun(seed: int, resources: Resources, progress: Progress | None) -> Rerun:
    results = run(seed, resources, progress)
    exhibits = [_table_7_1(results), _curves(results), _cross_validated(results)]
    claims = [*(_row_claim(results, model) for model in TABLE_7_1), *_conclusions(results)]
    return Rerun(SOURCE, PROTOCOL, exhibits, claims, lambda: _figures(results))


def _figures(results: ThesisResults) -> dict[str, "Figure"]:
    from cytodiag.papers.figures import of_anvesh  # Matplotlib is slow to load

    return of_anvesh(results)


def _row(results: ThesisResults, model: str) -> list[Row]:
    return [point for point in results.by_size if point["model"] == model]


def _accuracies(results: ThesisResults, model: str) -> list[float]:
    return [point["accuracy"]["value"] for point in _row(results, model)]


def _table_7_1(results: ThesisResults) -> Exhibit:
    cells = [
        {"model": point["model"], "source": source, "n": f"n = {point['value']}", "share": share}
        for point in results.by_size
        for source, share in [("thesis", point["published"]), ("ours", point["accuracy"]["value"])]
        if share is not None
    ]
    shown = crosstab(cells, ["model", "source"], "n", _two_decimals)
    table = points_table(results.by_size, None)
    table = ReportTable(
        [*table.columns, ReportColumn("published", "Published", percent)], table.rows
    )
    title = "Table 7.1 and Figure 7.5: percent accuracy after training on the first n rows"
    return Exhibit("7.1", title, table, shown, _why_they_differ(results))


def _two_decimals(cell: Row) -> str:
    return f"{round(100 * cell['share'], 4):.2f}"  # the thesis has rounded to four already


def _why_they_differ(results: ThesisResults) -> str:
    benign = _accuracies(results, ALWAYS_BENIGN)
    bayes, network = (
        max(
            round(abs(point["published"] - level) * point["test_rows"])
            for point, level in zip(_row(results, model), benign, strict=True)
        )
        for model in LAGGARDS
    )
    return (
        f"The thesis's Gaussian NB row differs from calling every case benign by {bayes} cases, "
        f"and its MLP row by at most {network}. That is what a model scores when it gives one "
        "answer to nearly every case, so those rows most likely reflect the programs, not the "
        f'methods. "{SOFT_SVM}" is not in the thesis; it shows what a soft margin changes.'
    )


def _curves(results: ThesisResults) -> Exhibit:
    rows, lines = [], []
    for figure, curve in results.curves.items():
        rows += [point | {"figure": figure.name, "setting": figure.axis} for point in curve]
        shares = {point["value"]: point["accuracy"]["value"] for point in curve}
        best = max(shares, key=shares.__getitem__)
        line = (
            f"{figure.model}, {figure.axis.lower()} {min(shares)} to {max(shares)}: from "
            f"{percent(min(shares.values()))} to {percent(shares[best])}, first highest at {best}"
        )
        lines.append(paragraph(line, f"  {figure.name}  "))
    names = [ReportColumn("figure", "Figure"), ReportColumn("setting", "Setting")]
    table = ReportTable([*names, *points_table(rows, "value").columns], rows)
    title = f"Figures 7.1 to 7.4: accuracy against one setting, at n = {FIGURE_ROWS}"
    note = (
        "The thesis took Table 7.1's settings from the peaks of such curves, on the same test "
        "rows. A peak picked in that way is optimistic."
    )
    return Exhibit("7.1-to-7.4-curves", title, table, "\n".join(lines), note)


def _cross_validated(results: ThesisResults) -> Exhibit:
    fixed = {point["model"]: point["accuracy"] for point in results.fixed}
    late = {p["model"]: p["accuracy"] for p in results.by_size if p["value"] == FIGURE_ROWS}
    rows = [p | {"late": late[p["model"]], "fixed": fixed[p["model"]]} for p in results.tuned]
    columns = [
        ReportColumn("model", "Model"),
        ReportColumn("late", f"n = {FIGURE_ROWS}", percent),
        ReportColumn("fixed", "Same settings", percent),
        ReportColumn("accuracy", "Tuned, nested", percent),
        ReportColumn("auc", "Its AUC", score),
    ]
    table = ReportTable(columns, rows)
    note = (
        f"The last rows are unusually easy: in cross-validation the six models err on "
        f"{percent(results.error_early)} of the first {FIGURE_ROWS} rows and on "
        f"{percent(results.error_late)} of the rest. At n = {FIGURE_ROWS}, the test rows also hold "
        f"{count(results.split_rows)} whose sample ID was trained on. The tuned column is the one "
        "to quote."
    )
    title = "The same models by 10-fold cross-validation, with each sample ID kept together"
    return Exhibit("cross-validated", title, table, table.text(["accuracy", "auc"]), note)


def near(point: Row, published: float) -> bool:
    gap = abs(point["accuracy"]["value"] - published)
    return 100 * gap <= MOST_POINTS or round(gap * point["test_rows"]) <= MOST_CASES


def _row_claim(results: ThesisResults, model: str) -> Claim:
    row = _row(results, model)
    misses = [point["value"] for point in row if not near(point, point["published"])]
    gap = max((point["accuracy"]["value"] - point["published"] for point in row), key=abs)
    found = f"Ours is up to {points(abs(gap))} points {'higher' if gap > 0 else 'lower'}"
    found += f", and misses at n = {listing(misses)}." if misses else "."
    if model == "SVM":
        pairs = zip(_row(results, SOFT_SVM), row, strict=True)
        hits = sum(near(soft, hard["published"]) for soft, hard in pairs)
        found += f" With C = 1, {hits} of {len(row)} sizes meet the rule."
    rule = f"at every n, ours is within {MOST_POINTS} points or {MOST_CASES} cases of the thesis."
    return Claim(f"Table 7.1, {model}.", not misses, rule, found)


def _conclusions(results: ThesisResults) -> Iterator[Claim]:
    rule = "the conclusion holds in our Table 7.1, averaged over n."
    mean = {m: sum(_accuracies(results, m)) / len(TRAINING_SIZES) for m in TABLE_7_1}
    low, high = min(mean[m] for m in LEADERS), max(mean[m] for m in LEADERS)
    yield Claim(
        f"{listing(LEADERS)} are almost equal (within {MOST_POINTS} points).",
        100 * (high - low) <= MOST_POINTS,
        rule,
        f"They range from {percent(low)} to {percent(high)}.",
    )
    yield Claim(
        f"Gaussian NB and the MLP are lower than all four (by over {MOST_POINTS} points).",
        all(100 * (low - mean[model]) > MOST_POINTS for model in LAGGARDS),
        rule,
        f"They score {' and '.join(percent(mean[model]) for model in LAGGARDS)}.",
    )
