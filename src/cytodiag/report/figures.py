"""The report's figures. Margins are fixed, since automatic layout would double the time."""

import textwrap
from collections.abc import Collection
from itertools import pairwise
from typing import Any, Literal

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cytodiag.phrases import count, counted, listing
from cytodiag.report.findings import Side, class_name, side_name
from cytodiag.report.numbers import whole_percent
from cytodiag.report.readers import horizon, units
from cytodiag.report.style import BLUE, COLOURS, GREY, INK, ORANGE, PALE, short
from cytodiag.stats.intervals import Estimate, ends, point_value
from cytodiag.stats.smoothing import SmoothCurve
from cytodiag.study.lineup import BASELINE, COLOUR, REFERENCE, full_name, title_of
from cytodiag.summary.types import (
    CalibrationBin,
    ClassesStanding,
    ClassPlots,
    CohortSummary,
    Leaderboard,
    OperatingPoint,
    PanelSummary,
    Plots,
    RiskDistribution,
    RiskGroups,
    Standing,
    TimeSummary,
)

Series = Literal["false_positive_rate", "sensitivity", "recall", "precision"]
HALF, FULL = 4.2, 8.7  # widths in inches
UNIT = (-0.012, 1.012)  # from 0 to 1, with room for a line along the edge
CENTRED: dict[str, Any] = {"ha": "center", "va": "center", "fontweight": "bold"}
DASHED: dict[str, Any] = {"color": GREY, "linewidth": 0.9, "linestyle": (0, (4, 3))}


def intervals(
    estimates: dict[str, Estimate],
    title: str,
    line: float | None,
    colours: dict[str, str] | None = None,
    hollow: Collection[str] = (),
) -> Figure:
    """A dot and its interval for each label, from the top down, with a dashed line to judge by."""
    labels = [short(label, 52) for label in estimates]
    left = 0.25 + 0.072 * max(map(len, labels))
    axes = _axes(FULL, 0.75 + 0.225 * len(labels), left, title)
    for place, (label, estimate) in enumerate(estimates.items()):
        colour = colours.get(label, GREY) if colours else BLUE
        face = "white" if label in hollow else colour
        if estimate["low"] is not None:
            axes.plot(ends(estimate)[1:], [place, place], color=colour)
        if estimate["value"] is not None:
            axes.plot(estimate["value"], place, "o", color=colour, markerfacecolor=face)
    if line is not None:
        axes.axvline(line, zorder=1, **DASHED)
    axes.set_yticks(range(len(labels)), labels, color=INK)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.spines["left"].set_visible(False)
    axes.grid(False, axis="y")
    return _figure(axes)


def leaderboard(summary: Leaderboard) -> Figure:
    models: dict[str, Standing | ClassesStanding] = {**summary["models"]}
    lowest = min(
        (ends(model["auc"])[1] for name, model in models.items() if name != BASELINE), default=0
    )
    if (
        lowest > 0.7 and len(models) > 2
    ):  # far-off no skill would squeeze the intervals into a corner
        del models[BASELINE]
    return intervals(
        {title_of(name): model["auc"] for name, model in models.items()},
        "AUC with 95% interval",
        colours={
            title_of(REFERENCE): ORANGE,
            title_of(COLOUR): ORANGE,
            title_of(summary["recommended"]): BLUE,
        },
        hollow=[title_of(name) for name, model in models.items() if not model["tied_with_best"]],
        line=0.5 if BASELINE in models else None,
    )


def roc(name: str, plots: Plots, point: OperatingPoint) -> Figure:
    axes = _panel("False-positive rate", "Sensitivity", UNIT)
    _model_lines(axes, name, plots, "false_positive_rate", "sensitivity")
    axes.plot([0, 1], [0, 1], label="no skill", **DASHED)
    place = point_value(point["false_positive_rate"]), point_value(point["sensitivity"])
    axes.plot(*place, "o", color=INK, label="operating point", zorder=5)
    return _with_legend(axes, "lower right")


def precision_recall(name: str, plots: Plots) -> Figure:
    axes = _panel("Sensitivity (recall)", "Precision", UNIT)
    _model_lines(axes, name, plots, "recall", "precision")
    axes.axhline(plots["curves"]["prevalence"], label="no skill", **DASHED)
    return _with_legend(axes)


def _model_lines(axes: Axes, name: str, plots: Plots, x: Series, y: Series) -> None:
    for model, curve in [(name, plots["curves"]), *plots["other_curves"].items()]:
        look: dict[str, Any] = {"color": PALE, "linewidth": 0.7, "label": "other models"}
        if model in (name, REFERENCE):
            look = {
                "color": BLUE if model == name else ORANGE,
                "zorder": 3,
                "label": short(full_name(model), 40),
            }
        axes.plot(curve[x], curve[y], **look)


def calibration(bins: list[CalibrationBin], smooth: SmoothCurve | None = None) -> Figure:
    top = min(1.0, 1.1 * max(max(band["risk"], ends(band["observed"])[2]) for band in bins))
    if smooth:
        top = min(1.0, max(top, smooth["risk"][-1], *smooth["observed"]))
    limits = (UNIT[0] * top, UNIT[1] * top)
    axes = _panel("Predicted risk", "Observed rate", limits, limits)
    axes.plot([0, 1], [0, 1], label="ideal", **DASHED)
    risks = [band["risk"] for band in bins]
    rate, low, high = zip(*(ends(band["observed"]) for band in bins), strict=True)
    axes.vlines(risks, low, high, color=BLUE, linewidth=1, alpha=0.55)
    marks = "o" if smooth else "o-"
    axes.plot(risks, rate, marks, color=BLUE, linewidth=1, clip_on=False, label="bands of risk")
    if smooth:
        along = smooth["risk"]
        axes.fill_between(along, smooth["low"], smooth["high"], color=ORANGE, alpha=0.15, lw=0)
        axes.plot(along, smooth["observed"], color=ORANGE, label="smooth, with 95% band")
        if rate[0] > risks[0] + 0.25 * top:  # risks far too low fill the upper left
            return _with_legend(axes, "lower right")
    return _with_legend(axes, "upper left")


def risk_distribution(
    shares: RiskDistribution, data: CohortSummary, point: OperatingPoint
) -> Figure:
    above, below = max(shares["positive"]), max(shares["negative"])
    room = 0.14 * (above + below)
    axes = _panel("Predicted risk", "Share of the class", (-below - room, above + room))
    middles = [(low + high) / 2 for low, high in pairwise(shares["edges"])]
    axes.axvspan(*point["uncertain_bounds"], color=PALE, alpha=0.2, linewidth=0)
    sides: list[tuple[Side, str, int]] = [("positive", ORANGE, 1), ("negative", BLUE, -1)]
    for side, colour, sign in sides:
        heights = [sign * share for share in shares[side]]
        axes.bar(middles, heights, 0.044, color=colour)
        place = (0.5, 0.5 + sign * 0.455)
        axes.annotate(
            short(side_name(data, side), 44),
            place,
            xycoords="axes fraction",
            color=colour,
            **CENTRED,
        )
    axes.axvline(point["threshold"], **DASHED)
    axes.yaxis.set_major_formatter(lambda value, _: whole_percent(abs(value)))
    return _figure(axes)


def decision_curve(name: str, plots: Plots) -> Figure:
    curve = plots["curves"]
    thresholds, top = curve["thresholds"], curve["prevalence"]
    axes = _panel("Risk at which one would act", "Net benefit", (-0.15 * top, 1.08 * top))
    axes.set_xlim(0, thresholds[-1])
    axes.plot(
        thresholds, curve["net_benefit"], color=BLUE, label=short(full_name(name), 40), zorder=3
    )
    if reference := plots["other_curves"].get(REFERENCE):
        axes.plot(
            reference["thresholds"], reference["net_benefit"], color=ORANGE, label="reference model"
        )
    axes.plot(thresholds, curve["treat_all"], label="treat all", **DASHED)
    axes.axhline(0, color=INK, linewidth=0.9, label="treat none")
    axes.yaxis.set_major_formatter("{x:z.3g}")
    return _with_legend(axes)


def kaplan_meier(found: RiskGroups, time: TimeSummary) -> Figure:
    """The numbers at risk stand below the axis, in the colours of their curves."""
    groups, marks, line = found["groups"], found["marks"], 0.19
    below = 0.85 + line * len(groups)
    unit = f", in {time['unit']}" if time["unit"] else ""
    axes = _axes(FULL, 2.9 + below, 1.2, f"{short(time['column'])}{unit}", bottom=below)
    colours = (BLUE, GREY, ORANGE) if len(groups) == 3 else (BLUE, ORANGE)

    def write(text: str, x: float | None, row: int, **look: Any) -> None:
        place = {"xytext": (-30 * (x is None), -72 * (0.62 + line * row))}
        look |= {"ha": "right" if x is None else "center", "va": "center", **place}
        axes.annotate(
            text,
            (x or 0, 0),
            xycoords=("data", "axes fraction"),
            textcoords="offset points",
            annotation_clip=False,
            **look,
        )

    write("At risk", None, 0, fontweight="bold")
    for row, (group, colour) in enumerate(zip(groups, colours, strict=False), 1):
        curve = group["event_free"]
        label = f"{group['name']} risk" if len(groups) > 1 else group["name"]
        axes.step(found["times"][: len(curve)], curve, where="post", color=colour, label=label)
        write(group["name"], None, row, color=colour)
        for mark, rows in zip(marks, group["at_risk"], strict=True):
            write(f"{rows:,}", mark, row, color=colour)
    axes.axvline(time["horizon"], label="horizon", **DASHED)
    axes.set(ylabel="Free of the event", ylim=UNIT, xlim=(0, 1.02 * found["times"][-1]))
    axes.set_xticks(marks, [f"{mark:,.0f}" if mark >= 100 else f"{mark:.3g}" for mark in marks])
    axes.yaxis.set_major_formatter(lambda value, _: whole_percent(value))
    return _with_legend(axes)


def flow(data: CohortSummary, refused: int = 0) -> Figure:
    """From the rows that were read down to the outcomes, with what was left out at the side."""
    steps, rows = [units(data, data["rows"])], data["rows"]
    steps[0] += f"\nfrom {counted(data['patients'], 'patient')}" * (data["patients"] < rows)
    steps[0] += f"\n({count(refused)} given no prediction)" * bool(refused)
    ends = {class_name(data, "positive"): data["positives"]}
    ends[class_name(data, "negative")] = rows - data["positives"]
    ends = ends if data["positive"] else data["classes"]
    if time := data["time"]:
        free = rows - time["events"] - time["censored"]
        ends = {
            "Event by": time["events"],
            "Event-free at": free,
            "Censored before": time["censored"],
        }
    axes = Figure(figsize=(6.2, 3.1)).add_axes((0, 0, 1, 1), xlim=(0, 1), ylim=(0, 1))
    axes.set_axis_off()
    frame = {"boxstyle": "square,pad=0.7", "facecolor": "white", "edgecolor": INK, "lw": 0.8}

    def box(text: str, x: float, y: float, path: list[tuple[float, float]]) -> None:
        axes.plot(*zip(*path, (x, y), strict=True), color=INK, linewidth=0.8)
        axes.text(x, y, text, ha="center", va="center", bbox=frame, linespacing=1.4)

    lacking = "outcome or time" if time else "outcome"
    box(f"Available\n{counted(data['rows_read'], 'record')}", 0.5, 0.89, [])
    box(f"Excluded: no {lacking}\nn = {count(data['rows_read'] - rows)}", 0.8, 0.72, [(0.5, 0.72)])
    box(f"Analysed\n{steps[0]}", 0.5, 0.5, [(0.5, 0.89)])
    when = f"\n{horizon(data)}" if time else ""
    texts = [f"{short(k, 72 // len(ends))}{when}\nn = {count(n)}" for k, n in ends.items()]
    if len(ends) > 4:  # too many for a box each
        sizes = (f"{short(name, 16)}: {count(size)}" for name, size in ends.items())
        texts = [textwrap.fill(listing(sizes), 80, max_lines=3)]
    for at, text in enumerate(texts):
        x = (at + 0.5) / len(texts)
        box(text, x, 0.13, [(0.5, 0.5), (0.5, 0.3), (x, 0.3)])
    return _figure(axes)


def class_rocs(plots: dict[str, ClassPlots]) -> Figure:
    axes = _panel("False-positive rate", "Sensitivity", UNIT)
    for place, (label, own) in enumerate(plots.items()):
        curve = own["curves"]
        axes.plot(curve["false_positive_rate"], curve["sensitivity"], **_class_look(place, label))
    axes.plot([0, 1], [0, 1], **DASHED)
    return _with_legend(axes, "lower right")


def class_calibrations(plots: dict[str, ClassPlots]) -> Figure:
    axes = _panel("Predicted risk", "Observed share", UNIT)
    axes.plot([0, 1], [0, 1], **DASHED)
    for place, (label, own) in enumerate(plots.items()):
        points = [(band["risk"], point_value(band["observed"])) for band in own["bins"]]
        axes.plot(*zip(*points, strict=True), marker="o", lw=1, **_class_look(place, label))
    return _with_legend(axes, "upper left")


def _class_look(place: int, label: str) -> dict[str, Any]:
    """A legend passes over a label that starts with an underscore, and the space prevents that."""
    lap, colour = divmod(place, len(COLOURS))
    dashes = ("-", "--", ":", "-.")[lap % 4]
    return {"color": COLOURS[colour], "linestyle": dashes, "label": f" {short(label, 24)}"}


def panel_sizes(panel: PanelSummary) -> Figure:
    axes, sizes = _axes(FULL, 2.6, 0.7, "Predictors in the panel"), panel["sizes"]
    auc, low, high = zip(*(ends(size["auc"]) for size in sizes), strict=True)
    axes.vlines(range(len(sizes)), low, high, color=BLUE, linewidth=1, alpha=0.55)
    axes.plot(auc, "o-", color=BLUE)
    axes.set_xticks(range(len(sizes)), [f"{size['size']:,}" for size in sizes])
    axes.set_ylabel("AUC")
    return _figure(axes)


def permutations(aucs: list[float], observed: float) -> Figure:
    axes = _axes(FULL, 1.9, 0.65, "AUC")
    axes.hist(aucs, bins=min(20, len(aucs)), color=PALE, rwidth=0.9, label="shuffled labels")
    axes.axvline(observed, color=BLUE, label="real labels")
    axes.set_ylabel("Runs")
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    return _with_legend(axes)


def _panel(
    x: str, y: str, y_limits: tuple[float, float], x_limits: tuple[float, float] = UNIT
) -> Axes:
    axes = _axes(HALF, 3.5, 0.68, x)
    axes.set(ylabel=y, xlim=x_limits, ylim=y_limits)
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(lambda value, _: whole_percent(value))
    return axes


def _axes(width: float, height: float, left: float, title: str, bottom: float = 0.5) -> Axes:
    right, top = 0.22, 0.1
    box = left / width, bottom / height, 1 - (left + right) / width, 1 - (bottom + top) / height
    return Figure(figsize=(width, height)).add_axes(box, xlabel=title)


def _with_legend(
    axes: Axes, place: Literal["best", "lower right", "upper left"] = "best"
) -> Figure:
    handles, labels = axes.get_legend_handles_labels()
    entries = dict(zip(labels, handles, strict=True))  # the other models share one
    axes.legend(entries.values(), entries.keys(), loc=place, fontsize=8.5, handlelength=1.5)
    return _figure(axes)


def _figure(axes: Axes) -> Figure:
    assert isinstance(axes.figure, Figure)
    return axes.figure
