"""Curves with bands for their 95% intervals."""

from collections.abc import Sequence
from math import ceil
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from cytodiag.arrays import Floats
from cytodiag.report.figures import DASHED, FULL
from cytodiag.report.numbers import whole_percent
from cytodiag.report.style import COLOURS, PALE, short
from cytodiag.report.table import Row
from cytodiag.study.lineup import BASELINE
from cytodiag.sweeps.summary import SweepSummary
from cytodiag.sweeps.text import MEASURES, label, subject, validation

MOST_TOGETHER = 3  # more bands than this hide each other, so each model gets a panel
MARKERS = "os^v"
LOG_SPAN = 30  # values that span this factor in growing steps get a logarithmic axis
KEY = "With 95% intervals."


def sweep_figure(summary: SweepSummary) -> Figure:
    metric, points = summary["metric"], [dict(point) for point in summary["points"]]
    curves = by_model(points)
    baseline = curves.pop(BASELINE) if len(curves) > 1 else []
    apart = len(curves) > MOST_TOGETHER
    title = f"{short(summary['data']['name'])}: {subject(summary)}"
    key = f"By {short(validation(summary), 70)}. {KEY}"
    figure, grid = panels(len(curves) if apart else 1, f"{title}\n{key}")
    if apart:
        draw_apart(grid, curves, metric)
    else:
        for place, (model, own) in enumerate(curves.items()):
            draw_curve(grid[0], own, metric, short(model), place)
    for axes in grid:
        _draw_baseline(axes, baseline, points, metric)
    finish(figure, short(summary["vary"] or "Training rows"), metric)
    return figure


def by_model(points: Sequence[Row]) -> dict[str, list[Row]]:
    models = dict.fromkeys(point["model"] for point in points)
    return {model: [point for point in points if point["model"] == model] for model in models}


def panels(
    count: int, title: str, share: Literal["all", "row"] = "all"
) -> tuple[Figure, list[Axes]]:
    """`share` says which panels have the same vertical scale."""
    columns = 2 if count == 4 else min(count, 3)
    rows = ceil(count / columns)
    size = (6.4, 4.2) if count == 1 else (FULL, 1.3 + 2.2 * rows)
    figure = Figure(figsize=size, layout="constrained")
    figure.suptitle(title, x=0.01, ha="left", fontsize=10)
    grid = list(figure.subplots(rows, columns, sharey=share, squeeze=False).flat)
    for spare in grid[count:]:
        spare.remove()
    return figure, grid[:count]


def draw_apart(grid: Sequence[Axes], curves: dict[str, list[Row]], metric: str) -> None:
    """Each curve in a panel of its own, over faint lines for the others."""
    for axes, (model, own) in zip(grid, curves.items(), strict=True):
        axes.set_title(short(model))
        for other in curves.values():
            axes.plot(_places(other), _ends(other, metric)[0], color=PALE, linewidth=0.8)
        draw_curve(axes, own, metric)


def draw_curve(
    axes: Axes, points: Sequence[Row], metric: str, name: str | None = None, place: int = 0
) -> None:
    """A line in its band, or dots with bars where the values are words. Undefined is a gap."""
    x, (value, low, high) = np.array(_places(points), float), _ends(points, metric)
    look: dict[str, Any] = {"color": COLOURS[place], "marker": MARKERS[place]}
    if _numeric(points) and len(points) > 1:
        axes.fill_between(x, low, high, color=look["color"], alpha=0.14, linewidth=0)
        axes.plot(x, value, label=name, markersize=3.5, **look)
        _scale(axes, x)
    else:
        x = x + 0.1 * place * (not _numeric(points))
        axes.errorbar(x, value, (value - low, high - value), label=name, linestyle="", **look)
        axes.set_xticks(_places(points), [short(label(point["value"]), 16) for point in points])
        axes.set_xlim(_places(points)[0] - 0.5, _places(points)[-1] + 0.6)


def finish(figure: Figure, across: str, metric: str, up: str | None = None) -> None:
    """Label the axes, and gather one legend for all panels."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, names = axes.get_legend_handles_labels()
        entries = dict(zip(names, handles, strict=True)) | entries
        axes.set_xlabel(across)
        if metric != "auc":
            in_percent(axes.yaxis)
        if axes.get_subplotspec().is_first_col():  # type: ignore[union-attr]
            axes.set_ylabel(up or MEASURES[metric].heading)
            low, high = axes.get_ylim()
            room = (high - low) / 40  # for a marker at 0 or 1
            axes.set_ylim(max(low, -room), min(high, 1 + room))
    if entries:
        figure.legend(entries.values(), entries, loc="outside lower center", ncols=len(entries))


def in_percent(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda share, _: whole_percent(share))


def _draw_baseline(axes: Axes, baseline: list[Row], points: list[Row], metric: str) -> None:
    """No skill is shown when it is near, as from afar it would flatten the curves."""
    level = _ends(baseline, metric)[0]
    lows = _ends([point for point in points if point["model"] != BASELINE], metric)[1]
    if metric not in ("auc", "accuracy") or not baseline or lows.min() > level.max() + 0.1:
        return
    if len(baseline) == 1:
        axes.axhline(level[0], label="no skill", **DASHED)
    else:
        axes.plot(_places(baseline), level, label="no skill", **DASHED)


def _scale(axes: Axes, x: Floats) -> None:
    gaps = np.diff(x)
    if x[0] > 0 and x[-1] / x[0] >= LOG_SPAN and gaps[-1] > 10 * gaps[0]:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:,g}")
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        whole = bool((x == x.round()).all())
        axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=whole))


def _numeric(points: Sequence[Row]) -> bool:
    return all(type(point["value"]) in (int, float) for point in points)


def _places(points: Sequence[Row]) -> list[float]:
    return [p["value"] for p in points] if _numeric(points) else list(range(len(points)))


def _ends(points: Sequence[Row], metric: str) -> Floats:
    """(value, low, high), each with one entry for a point."""
    return np.array([[p[metric][end] for p in points] for end in ("value", "low", "high")], float)
