"""The papers' figures, drawn from our results."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cytodiag.papers import anvesh, gad, published
from cytodiag.report.figures import DASHED
from cytodiag.report.style import COLOURS, INK, ORANGE
from cytodiag.report.table import Row
from cytodiag.sweeps.figures import (
    KEY,
    MARKERS,
    by_model,
    draw_curve,
    finish,
    in_percent,
    panels,
)

THEIRS: dict[str, Any] = {"color": ORANGE, "marker": "D", "markerfacecolor": "white"}
RATES = {"precision": "precision", "sensitivity": "recall", "accuracy": "accuracy"}


def of_anvesh(results: anvesh.ThesisResults) -> dict[str, Figure]:
    figures = {own.name: _against_setting(own, curve) for own, curve in results.curves.items()}
    return figures | {"7.5": _against_size(results)}


def of_gad(cohorts: Sequence[gad.CohortResults], gains: list[Row]) -> dict[str, Figure]:
    return {
        **{number: _classifiers(r, number) for number, r in zip("34", cohorts, strict=True)},
        **{number: _against_k(r, number) for number, r in zip("56", cohorts, strict=True)},
        "shortcuts": _shortcuts(gains),
    }


def _against_setting(own: anvesh.Curve, curve: list[Row]) -> Figure:
    title = f"Figure {own.name}: {own.model} on WBC, trained on the first {anvesh.FIGURE_ROWS} rows"
    figure, (axes,) = panels(1, f"{title}\n{KEY}")
    draw_curve(axes, curve, "accuracy", "ours")
    theirs = published.TABLE_7_1[own.model][published.TRAINING_SIZES.index(anvesh.FIGURE_ROWS)]
    axes.plot(own.in_table, theirs / 100, linestyle="", label="thesis, Table 7.1", **THEIRS)
    finish(figure, own.axis, "accuracy")
    return figure


def _against_size(results: anvesh.ThesisResults) -> Figure:
    curves, sizes = by_model(results.by_size), published.TRAINING_SIZES
    title = f"Figure 7.5: accuracy on the rest of WBC after training on its first rows\n{KEY}"
    figure, grid = panels(len(published.TABLE_7_1), title)
    benign = [point["accuracy"]["value"] for point in curves[anvesh.ALWAYS_BENIGN]]
    for axes, model in zip(grid, published.TABLE_7_1, strict=True):
        axes.set_title(model)
        draw_curve(axes, curves[model], "accuracy", "ours")
        theirs = [point["published"] for point in curves[model]]
        axes.plot(sizes, theirs, linestyle="", label="thesis", markersize=4, **THEIRS)
        axes.plot(sizes, benign, label="always benign", zorder=1, **DASHED)
    finish(figure, "Training rows", "accuracy")
    return figure


def _classifiers(results: gad.CohortResults, number: str) -> Figure:
    data = results.dataset.name
    title = f"Figure {number}: five classifiers on {data.upper()}, by 10-fold cross-validation"
    figure, (axes,) = panels(1, f"{title}\n{KEY}")
    for place, (name, board) in enumerate({"fixed": results.plain, "tuned": results.tuned}.items()):
        row = [board[model] | {"value": model} for model in gad.COMPARED]
        draw_curve(axes, row, "accuracy", name, 2 * place)  # orange stands for the paper
    at, theirs = gad.COMPARED.index("SVM") - 0.2, published.PLAIN_SVM[data] / 100
    axes.plot(at, theirs, linestyle="", label="paper", **THEIRS)
    if (level := results.plain[gad.LARGER_CLASS]["accuracy"]["value"]) > axes.get_ylim()[0]:
        axes.axhline(level, label="always the larger class", zorder=1, **DASHED)
    finish(figure, "", "accuracy")
    return figure


def _against_k(results: gad.CohortResults, number: str) -> Figure:
    data = results.dataset.name
    title = f"Figure {number}: SVM-Kmeans on {data.upper()}, by 10-fold cross-validation\n{KEY}"
    figure, grid = panels(len(results.curves), title, share="row")
    theirs = published.AT_BEST_K[data] / 100
    for axes, (variant, curve) in zip(grid, results.curves.items(), strict=True):
        never = all(point["precision"]["value"] is None for point in curve)
        axes.set_title(variant.name + " (calls no case positive)" * never)
        for place, (rate, name) in enumerate(RATES.items()):
            draw_curve(axes, curve, rate, name, place)
        look: dict[str, Any] = THEIRS | {
            "color": INK,
            "linestyle": "",
            "label": "accuracy in the paper",
        }
        axes.plot(published.BEST_K, theirs, **look)
    finish(figure, "Clusters, k", "accuracy", up="Rate")
    return figure


def _shortcuts(gains: list[Row]) -> Figure:
    title = "What each shortcut would give\nA line runs from the accuracy without the shortcut."
    figure, grid = panels(len(gad.COHORTS), title)
    names = list(dict.fromkeys(row["shortcut"] for row in reversed(gains)))
    for axes, data in zip(grid, gad.COHORTS, strict=True):
        axes.set_title(data.upper())
        for place, variant in enumerate(gad.VARIANTS):
            rows = [r for r in gains if (r["data"], r["variant"]) == (data, variant.name)]
            _draw_gains(axes, rows, [names.index(r["shortcut"]) for r in rows], place)
        axes.axvline(published.proposed(data) / 100, label="Table III", **DASHED)
        in_percent(axes.xaxis)
        axes.set(xlabel="Accuracy", yticks=range(len(names)), yticklabels=names)
        axes.grid(False, axis="y")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure


def _draw_gains(axes: Axes, rows: list[Row], levels: list[int], place: int) -> None:
    heights = [level + 0.27 - 0.18 * place for level in levels]
    without, taken = ([row[key] for row in rows] for key in ("without", "with"))
    axes.hlines(heights, without, taken, color=COLOURS[place])
    axes.plot(taken, heights, MARKERS[place], color=COLOURS[place], label=rows[0]["variant"])
