"""The parts of the Results that any kind of outcome has."""

from dataclasses import dataclass, replace

from cytodiag.phrases import count, counted
from cytodiag.report import cohort_tables, findings, panel
from cytodiag.report.manuscript.typescript import Typescript
from cytodiag.report.numbers import (
    p_value,
    percent,
    score,
    signed,
)
from cytodiag.report.readers import (
    horizon,
    label,
    labelled,
    opening,
    series,
    the,
    units,
    were,
    with_ci,
)
from cytodiag.stats.intervals import ends, point_value
from cytodiag.summary.characteristics import SMALLEST_CELL
from cytodiag.summary.performance import FEWEST
from cytodiag.summary.types import (
    Analysis,
    Characteristic,
    ClassesPerformance,
    Leaderboard,
    PanelSummary,
    Performance,
    Shift,
)

MOST_DESCRIBED = 150  # predictors in Table 1; of more, it shows the leading few
LEADING = 30
INTERVALS = "95% confidence intervals are in parentheses."
AUC = "AUC, area under the receiver operating characteristic curve"
PREDICTIVE = "NPV, negative predictive value; PPV, positive predictive value"


@dataclass(frozen=True)
class SharedResults:
    script: Typescript
    summary: Analysis
    features: list[Characteristic]
    name: str
    model: Performance | ClassesPerformance

    def _participants(self, more: str, leading: list[str]) -> None:
        script, data, features = self.script, self.summary["data"], self.features
        script.head("Participants")
        flow = script.figure(f"Flow of {units(data)} through the study.", "flow")
        note = (
            "Values are median (interquartile range) or number (percentage of known values). To "
            f"protect privacy, counts under {SMALLEST_CELL}, the totals that would reveal them and "
            f"categories of under {FEWEST} patients are not shown."
        )
        if data["positive"]:
            note += " SMD, standardised mean difference, positive less negative."
        if data["time"]:
            note += " Events are counted here whenever they occurred."
        if len(features) > MOST_DESCRIBED:
            shown = {*(leading or [feature["feature"] for feature in features])[:LEADING]}
            features = [feature for feature in features if feature["feature"] in shown]
            which = f"{len(features)} leading" if leading else f"first {len(features)}"
            note += f" Only the {which} of {count(len(data['features']))} predictors are listed."
        table = script.table(
            "Characteristics of the cohort.", cohort_tables.first_table(data, features), note
        )
        script.say(self._counts(flow), f"{table} shows their characteristics.", self._gaps(), more)

    def _counts(self, flow: str) -> str:
        data = self.summary["data"]
        said = f"We analysed {units(data, data['rows'])} ({flow})."
        if lacking := data["rows_read"] - data["rows"]:
            said = (
                f"Of {counted(data['rows_read'], 'record')}, {count(lacking)} {were(lacking)} "
                f"excluded, leaving {count(data['rows'])} ({flow})."
            )
        if time := data["time"]:
            return (
                f"{said} By {horizon(data)}, {count(time['events'])} had had the event "
                f"and {count(time['censored'])} had been censored; the Kaplan–Meier risk was "
                f"{percent(time['risk'])}."
            )
        if not data["positive"]:
            sizes = (f"{name} ({count(size)})" for name, size in data["classes"].items())
            return f"{said} The classes were {series(sizes)}."
        share = percent(data["positives"] / data["rows"])
        return f"{said} The outcome was positive in {count(data['positives'])} ({share})."

    def _gaps(self) -> str:
        data, missing = self.summary["data"], self.summary["missing"]
        if not missing:
            return "No predictor had missing values."
        name, rows = next(iter(missing.items()))
        worst = f"{label(data, name)} ({percent(rows / data['rows'])})"
        if len(missing) == 1:
            return f"Values were missing only for {worst}."
        return f"Values were missing for {len(missing):,} predictors, most often for {worst}."

    def _scores(self, table: str) -> str:
        return (
            f"The {'' if self.summary['data']['positive'] else 'mean '}AUC of {the(self.name)} was "
            f"{with_ci(self.model['auc'], score)} and its Brier score was "
            f"{with_ci(self.model['brier'], score)} ({table})."
        )

    def _leaderboard(self, study: Leaderboard, table: str) -> None:
        p = p_value(study["models"][self.name]["p_no_skill"])
        skill = "was" if self.model["beats_no_skill"] else "was not shown to be"
        permuted, rests = study["permutation"], study["rests_on"]
        self.script.say(
            self._scores(table),
            f"Its discrimination {skill} better than chance (p {p}).",
            f"With shuffled outcomes the highest AUC was {score(max(permuted['aucs']))} "
            f"(permutation p {p_value(permuted['p'])})."
            if permuted
            else "",
            f"This result depended on one predictor, {label(study['data'], rests['column'])}, "
            f"without which the AUC was {with_ci(rests['auc_without'], score)}."
            if rests
            else "",
        )

    def _rivals(self, study: Leaderboard) -> None:
        names, lowest = findings.models(study), study["lowest_brier"]
        if len(names) > 1:
            aucs = [point_value(study["models"][name]["auc"]) for name in names]
            figure = self.script.figure(
                "Cross-validated AUC of each model, with 95% confidence intervals. Hollow points "
                "mark models outside the confidence set for the best Brier score.",
                "leaderboard",
            )
            worse = [name for name in names if not study["models"][name]["tied_with_best"]]
            verdict = "No other model was shown to be worse"
            if worse:
                verdict = f"{opening(series(map(the, worse)))} {were(len(worse))} shown to be worse"
            if 0 < len(worse) < len(names) - 1:
                verdict += "; the others could not be distinguished from the best"
            self.script.say(
                f"The AUCs of the {len(names)} models ranged from {score(min(aucs))} to "
                f"{score(max(aucs))} ({figure}), and {the(lowest)} had the lowest Brier score. "
                f"{verdict}."
            )
        if reference := study["reference"]:
            gain = reference["auc_difference"]
            self.script.say(
                f"The reference model, with {labelled(study['data'], reference['columns'])}, had "
                f"an AUC of {with_ci(study['models']['reference']['auc'], score)}. That of "
                f"{the(self.name)} differed from it by {with_ci(gain, signed)}, p "
                f"{p_value(gain['p'])}, and its Brier score by "
                f"{with_ci(reference['brier_difference'], signed)}."
            )
        if colour := study["colour"]:
            gain = colour["auc_difference"]
            self.script.say(
                f"Colour alone had an AUC of {with_ci(colour['auc'], score)}. "
                f"That of {the(self.name)} differed from it by {with_ci(gain, signed)}, p "
                f"{p_value(gain['p'])}."
            )

    def _predictors(self, study: Leaderboard) -> None:
        if not (rises := study["importance"]):
            return
        self.script.head("Predictors")
        if study["panel"]:
            self._panel(study["panel"])
        figure = self.script.figure(
            f"Importance of the leading predictors in {the(self.name)}, with 95% confidence "
            "intervals. Correlated predictors share their importance.",
            "importance",
        )
        clear = [name for name, rise in rises.items() if ends(rise)[1] > 0][:5]
        lead = "No single predictor had an importance whose interval excluded zero"
        if clear:
            lead = (
                f"The most important {'predictors' if clear[1:] else 'predictor'} with an interval "
                f"above zero {were(len(clear))} {labelled(study['data'], clear)}"
            )
        self.script.say(f"{lead} ({figure}).")

    def _panel(self, found: PanelSummary) -> None:
        script, data, folds = self.script, self.summary["data"], found["folds"]
        listed = panel.columns(found)
        rows = [row for at, row in enumerate(listed.rows) if at < 15 or row["in_panel"] == "yes"]
        table = script.table(
            f"How often the {folds} outer folds selected each predictor.",
            replace(listed, rows=rows),
            f"The panel has the {counted(len(found['columns']), 'predictor')} selected on all the "
            "data."
            + " Predictors that were seldom selected are not listed."
            * (len(rows) < len(listed.rows)),
        )
        own = [found["chosen"][name] for name in found["columns"]] or [0]
        often = f"{min(own)} to {max(own)}" if min(own) < max(own) else f"{own[0]}"
        beside = f", in addition to {labelled(data, found['always'])}" * bool(found["always"])
        names = found["columns"]
        sized = " at the size that most folds preferred" * (len(found["sizes"]) > 1)
        members = labelled(data, names) if len(names) <= LEADING else f"{len(names):,} predictors"
        script.say(
            f"Selected on all the data{sized}, the panel consisted of {members}{beside}. "
            f"{'Each' if own[1:] else 'It'} was selected in {often} of the {folds} outer folds "
            f"({table})."
        )
        if len(sizes := found["sizes"]) > 1:
            table = script.table(
                "Cross-validated performance by the size of the panel.",
                panel.sizes(found).only("auc", "brier", "folds"),
                f"Folds are those whose inner cross-validation preferred that size. {INTERVALS}",
            )
            figure = script.figure(
                "AUC by the size of the panel, with 95% confidence intervals.", "panel-sizes"
            )
            least, most = (
                f"{with_ci(size['auc'], score)} with {counted(size['size'], 'predictor')}"
                for size in (sizes[0], sizes[-1])
            )
            script.say(f"The AUC was {least} and {most} ({table}, {figure}).")

    def _shift(self, shift: dict[str, Shift]) -> None:
        if shifted := [name for name, moved in shift.items() if moved["shifted"]]:
            self.script.say(
                f"The distribution of {counted(len(shifted), 'predictor')} differed clearly from "
                f"that in development{', most of all' if len(shifted) > 6 else ':'} "
                f"{labelled(self.summary['data'], shifted[:6])}."
            )


def leading(study: Leaderboard) -> list[str]:
    """The predictors that a reader will look for first."""
    found = study["panel"]
    return [
        *dict.fromkeys(
            [*(found["always"] + found["columns"] if found else ()), *study["importance"]]
        )
    ]
