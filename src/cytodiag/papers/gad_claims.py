"""A verdict on each claim of the SVM-Kmeans paper."""

from collections.abc import Iterator, Sequence

from cytodiag.papers import published
from cytodiag.papers.gad import COMPARED, LARGER_CLASS, CohortResults
from cytodiag.papers.published import BEST_K, PROPOSED, TABLE_III
from cytodiag.papers.rerun import MOST_POINTS, Claim
from cytodiag.report.numbers import percent, with_interval
from cytodiag.report.table import Row
from cytodiag.stats.intervals import Estimate, point_value

LEAST_SAVING = 0.1
REACHES = (
    f"our most accurate variant at k = {BEST_K} is higher or within {MOST_POINTS:g} points. "
    "Picking that one favours the paper."
)
LEADS = "our most accurate variant is ahead by any margin. A lead of a few cases may be chance."


def claims(cohorts: Sequence[CohortResults], seconds: Sequence[Row]) -> list[Claim]:
    return [
        *(claim for results in cohorts for claim in _figures(results)),
        *(claim for results in cohorts for claim in _rankings(results)),
        *map(speed_up, seconds),
    ]


def _figures(results: CohortResults) -> Iterator[Claim]:
    data, (variant, point) = results.dataset.name, results.leader()
    alone = {"paper": results.plain["SVM"]["accuracy"], "tuned": results.tuned["SVM"]["accuracy"]}
    how = max(alone, key=lambda settings: alone[settings]["value"])
    yield _reaches(f"{data.upper()}, the SVM alone", published.PLAIN_SVM[data], alone[how], how)
    stated = {
        "accuracy in Table III": (published.proposed(data), "accuracy"),
        "accuracy in the text": (published.AT_BEST_K[data], "accuracy"),
    }
    if data == "wdbc":  # the paper gives these beside its WDBC accuracy
        stated["precision"] = published.PRECISION, "precision"
        stated["recall"] = published.RECALL, "sensitivity"
    for name, (figure, measure) in stated.items():
        yield _reaches(f"{data.upper()}, {PROPOSED} {name}", figure, point[measure], variant.name)


def _reaches(subject: str, stated: float, ours: Estimate, how: str) -> Claim:
    found = f"Ours ({how}): {with_interval(ours, percent)}."
    reached = 100 * point_value(ours) >= stated - MOST_POINTS
    return Claim(f"{subject}: {stated:g}%.", reached, REACHES, found)


def _rankings(results: CohortResults) -> Iterator[Claim]:
    data, (variant, point) = results.dataset.name, results.leader()
    ours = point["accuracy"]["value"]
    best = {
        name: max(board[name]["accuracy"]["value"] for board in (results.plain, results.tuned))
        for name in (*COMPARED, LARGER_CLASS)
    }
    alone = best.pop("SVM")
    yield _leads(f"{data.upper()}: the SVM beats the other classifiers.", alone, best)
    curve = [point for point in results.curves[variant] if point["value"] != BEST_K]
    other_ks = {f"k = {point['value']}": point["accuracy"]["value"] for point in curve}
    yield _leads(f"{data.upper()}: k = {BEST_K} is best.", ours, other_ks)
    rows = [row for row in TABLE_III if row.data == data and row.method != PROPOSED]
    listed = {row.method: row.accuracy / 100 for row in rows}
    yield _leads(f"{data.upper()}: {PROPOSED} beats the rest of Table III.", ours, listed)


def _leads(claim: str, ours: float, rivals: dict[str, float]) -> Claim:
    rival = max(rivals, key=rivals.__getitem__)
    found = f"{ours:.2%} against {rivals[rival]:.2%} for {rival}."
    return Claim(claim, ours > rivals[rival], LEADS, found)


def speed_up(seconds: Row) -> Claim:
    alone = seconds["selected"] / seconds["all_features"]
    both = alone + seconds["selection"] / seconds["all_features"]
    return Claim(
        f"{seconds['data'].upper()}: selection speeds training up.",
        both <= 1 - LEAST_SAVING,
        f"selecting and then training saves at least {LEAST_SAVING:.0%} of the time.",
        f"It takes {both:.0%} as long, or {alone:.0%} without the cost of selecting.",
    )
