"""A manuscript's Results section."""

from dataclasses import dataclass

from cytodiag.phrases import count, counted
from cytodiag.report import cohort_tables, findings, result_tables, rule_tables, support
from cytodiag.report.numbers import (
    interval,
    p_value,
    percent,
    risk,
    rough,
    score,
    signed,
    whole_percent,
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
from cytodiag.report.typescript import Typescript
from cytodiag.report.word import Passage
from cytodiag.stats.intervals import ends, point_value
from cytodiag.summary.characteristics import SMALLEST_CELL
from cytodiag.summary.performance import FEWEST
from cytodiag.summary.types import (
    Assessment,
    ComparisonSummary,
    Details,
    ModelSummary,
    Parts,
    Performance,
    ValidationSummary,
)

MOST_DESCRIBED = 150  # predictors in Table 1; of more, it shows the leading few
LEADING = 30
INTERVALS = "95% confidence intervals are in parentheses."
AUC = "AUC, area under the receiver operating characteristic curve"
PREDICTIVE = "NPV, negative predictive value; PPV, positive predictive value"
RATES = "sensitivity", "specificity", "precision", "npv"


@dataclass(frozen=True)
class Results:
    script: Typescript
    summary: Assessment
    details: Details
    name: str
    model: Performance

    def of_study(self, study: ComparisonSummary) -> None:
        size = study["sample_size"]
        self._participants(
            f"The minimum sample size was {counted(size['required'], 'patient')}, which the "
            f"cohort {'met' if size['adequate'] else 'did not reach'}.",
            list(study["importance"]),
        )
        self.script.head("Discrimination")
        self._leaderboard(study)
        self._rivals(study)
        self._risks()
        self.script.head("Classification")
        table = self.script.table(
            f"Classification by {the(self.name)} at several thresholds.",
            result_tables.thresholds(study),
            "Each threshold was set inside the cross-validation; the risk shown is the median over "
            f"the folds. {INTERVALS} {PREDICTIVE}.",
        )
        self._calls(table)
        self._predictors(study)
        self._parts(study["sites"], "sites", "Held-out groups")
        self._heterogeneity(study)
        self._parts(study["subgroups"], "subgroups", "Subgroups")
        if trained := study.get("trained"):
            self._final(trained)

    def of_validation(self, summary: ValidationSummary) -> None:
        script, data, refused = self.script, summary["data"], summary["refused"]
        self._participants(
            f"The model gave no prediction for {units(data, refused['rows'])}, of which "
            f"{count(refused['positives'])} {were(refused['positives'])} positive."
            * bool(refused["rows"]),
            [],
        )
        if shifted := [name for name, moved in summary["shift"].items() if moved["shifted"]]:
            script.say(
                f"The distribution of {counted(len(shifted), 'predictor')} differed clearly from "
                f"that in development{', most of all' if len(shifted) > 6 else ':'} "
                f"{labelled(data, shifted[:6])}."
            )
        script.head("Discrimination")
        table = script.table(
            "Performance in this cohort, and as expected.",
            result_tables.against_training(summary).only("auc", "brier", *RATES),
            f"Rates are at the model’s own threshold. {INTERVALS} {AUC}; {PREDICTIVE}.",
        )
        expected, reference = summary["expected"], summary["reference"]
        script.say(
            self._scores(table),
            f"The AUC expected from earlier cross-validation was {with_ci(expected['auc'], score)}."
            if expected
            else "",
            f"In the {units(data, reference['rows'])} with both, the AUC of "
            f"{labelled(data, reference['columns'])} was {with_ci(reference['auc'], score)}, and "
            f"that of the model differed from it by {with_ci(reference['auc_difference'], signed)}."
            if reference
            else "",
        )
        self._risks()
        if self.details["plots"]:
            script.head("Classification")
            self._calls(table)
        if refused["positives"]:
            script.say(
                "With the positive cases that received no prediction counted as missed, the "
                f"sensitivity was {with_ci(summary['sensitivity_with_refused'], percent)}."
            )
        self._parts(summary["subgroups"], "subgroups", "Subgroups")
        self._update(summary)

    def _participants(self, more: str, leading: list[str]) -> None:
        script, data, features = self.script, self.summary["data"], self.details["characteristics"]
        script.head("Participants")
        flow = script.figure(f"Flow of {units(data)} through the study.", "flow")
        note = (
            "Values are median (interquartile range) or number (percentage of known values). SMD, "
            "standardised mean difference, positive less negative. To protect privacy, counts "
            f"under {SMALLEST_CELL}, the totals that would reveal them and categories of under "
            f"{FEWEST} patients are not shown."
        )
        if data["time"]:
            note += " Events are counted here whenever they occurred."
        if len(features) > MOST_DESCRIBED:
            shown = {*(leading or [feature["feature"] for feature in features])[:LEADING]}
            features = [feature for feature in features if feature["feature"] in shown]
            which = f"{len(features)} most important" if leading else f"first {len(features)}"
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
            f"The AUC of {the(self.name)} was {with_ci(self.model['auc'], score)} and its Brier "
            f"score was {with_ci(self.model['brier'], score)} ({table})."
        )

    def _leaderboard(self, study: ComparisonSummary) -> None:
        table = self.script.table(
            "Cross-validated performance.",
            result_tables.leaderboard(study).only("auc", "brier", *RATES),
            f"Rates are at a risk of 50%. {INTERVALS} {AUC}; {PREDICTIVE}.",
        )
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

    def _rivals(self, study: ComparisonSummary) -> None:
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

    def _risks(self) -> None:
        script, fit, plots = self.script, self.summary["calibration"], self.details["plots"]
        if not plots:
            return
        ranking = script.figure(
            f"Receiver operating characteristic curve (left) and precision–recall curve (right) of "
            f"{the(self.name)}.",
            "roc",
            "precision-recall",
        )
        script.say(
            f"{ranking} shows the receiver operating characteristic and precision–recall curves."
        )
        script.head("Calibration and net benefit")
        figure = script.figure(
            f"Calibration of {the(self.name)} in bands of predicted risk, with 95% confidence "
            "intervals (left), and its decision curve (right).",
            "calibration",
            "decision-curve",
        )
        faults = support.calibration_faults(self.summary["calibration"]).replace(
            "too timid", "too moderate"
        )
        tried, useful = self.summary["net_benefit"], support.useful_risks(self.summary)
        span = " to ".join(whole_percent(tried[end]["threshold"]) for end in (0, -1))
        script.say(
            f"The calibration slope was {with_ci(fit['slope'], rough)}, the intercept "
            f"{with_ci(fit['intercept'], rough)} and the ratio of observed to expected events "
            f"{with_ci(fit['observed_expected'], rough)} ({figure}).",
            f"The predicted risks were {faults}." * bool(faults),
            f"Among decision thresholds from {span}, the estimated net benefit exceeded that of "
            f"treating all or none by at least {support.LEAST_GAIN} at {series(useful) or 'none'}.",
        )
        if plots["risk_groups"]:
            self._risk_groups()

    def _risk_groups(self) -> None:
        by, table = horizon(self.summary["data"]), result_tables.risk_groups
        curves = self.script.figure(
            "Kaplan–Meier curves by predicted risk, with the numbers at risk. A curve stops when "
            "fewer than five remain.",
            "kaplan-meier",
        )
        risks = self.script.table(
            f"Predicted and observed risk by {by}.", table(self.details["plots"])
        )
        self.script.say(
            f"{curves} shows follow-up in groups of predicted risk, and {risks} compares their "
            "predicted and observed risks."
        )

    def _calls(self, table: str) -> None:
        point = self.model["operating_point"]
        figure = self.script.figure(
            "Predicted risks by outcome. The dashed line is the threshold, and the shaded band "
            "marks uncertain predictions.",
            "risks",
        )
        found, typical = findings.target(point), "median " * ("threshold_range" in point)
        threshold = f"At the fixed threshold of {risk(point['threshold'])}"
        if found:
            threshold = (
                f"At the threshold set {findings.aim(point)} (a {typical}risk of "
                f"{risk(point['threshold'])})"
            )
        self.script.say(
            f"{threshold}, sensitivity was {with_ci(point['sensitivity'], percent)} and "
            f"specificity {with_ci(point['specificity'], percent)}; the positive predictive value "
            f"was {with_ci(point['precision'], percent)} and the negative predictive value "
            f"{with_ci(point['npv'], percent)} ({table}).",
            f"There were too few cases to assure that {found[0]}: the threshold supported "
            f"{percent(found[2])} with 95% confidence."
            if found and found[2] < found[1] - 1e-9
            else "",
            f"The share of uncertain predictions was {with_ci(point['uncertain_share'], percent)}, "
            f"and the error rate among the rest was "
            f"{with_ci(point['error_rate_among_rest'], percent)} ({figure}).",
        )

    def _predictors(self, study: ComparisonSummary) -> None:
        if not (rises := study["importance"]):
            return
        self.script.head("Predictors")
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

    def _parts(self, parts: Parts | None, kind: str, heading: str) -> None:
        if not parts:
            return
        script, column = self.script, label(self.summary["data"], parts["column"])
        script.head(heading)
        hidden = f"Groups of under {FEWEST} patients are not shown." * bool(parts["hidden_parts"])
        if not parts["parts"]:
            script.say(f"No group of “{column}” had the {FEWEST} patients needed to report on it.")
            return
        shown = result_tables.parts(parts | {"column": column})
        table = script.table(
            f"Performance by “{column}”.",
            shown.only("rows", "positives", "auc", *RATES[:2], "slope", "intercept"),
            f"Rates are at the model’s threshold; slope and intercept are those of calibration. "
            f"{INTERVALS} {hidden} {AUC}; n/a, not estimable.",
        )
        figure = script.figure(
            f"AUC by “{column}”, with 95% confidence intervals. The dashed line is the whole "
            "cohort.",
            kind,
        )
        aucs = [
            auc for part in parts["parts"].values() if (auc := part["auc"]["value"]) is not None
        ]
        script.say(
            f"{table} and {figure} show performance by “{column}”.",
            f"The AUC ranged from {score(min(aucs))} to {score(max(aucs))}." if aucs[1:] else "",
        )

    def _heterogeneity(self, study: ComparisonSummary) -> None:
        if not (found := study["heterogeneity"]):
            return
        auc, intercept = found["auc"], found["intercept"]
        self.script.say(
            f"Pooled over {found['sites']} groups, the AUC was {with_ci(auc['mean'], score)} and "
            f"the calibration intercept {with_ci(intercept['mean'], rough)}; tests for "
            f"heterogeneity gave p {p_value(auc['p'])} and p {p_value(intercept['p'])}.",
            f"The 95% prediction intervals for a new group were {interval(auc['new_site'], score)} "
            f"and {interval(intercept['new_site'], rough)}." * (auc["new_site"]["low"] is not None),
        )

    def _update(self, summary: ValidationSummary) -> None:
        if not (update := summary["update"]):
            return
        self.script.head("Model updating")
        table = self.script.table(
            "The model before and after updating.",
            result_tables.update(summary).only("brier", *RATES),
            f"The updated figures are cross-validated. {INTERVALS} {PREDICTIVE}.",
        )
        self.script.say(
            f"The update multiplied the log odds by {rough(update['slope'])} and added "
            f"{rough(update['intercept'])}, and moved the threshold from a risk of "
            f"{risk(update['earlier_threshold'])} to {risk(update['threshold'])}. In "
            "cross-validation it changed the Brier score by "
            f"{with_ci(update['brier_difference'], signed)} ({table})."
        )

    def _final(self, trained: ModelSummary) -> None:
        script = self.script
        script.head("Final model")
        tables = [
            script.table(shown.caption, shown.table, shown.note)
            for shown in rule_tables.of(trained, script.data).values()
        ]
        tree = trained["rule"] if not tables else None
        weights = (f"{the(m['family'])} {m['weight']:.0%}" for m in trained["members"])
        script.say(
            f"Fitted to all the data, {the(self.name)} classified a case as positive from a risk "
            f"of {risk(trained['threshold'])}.",
            f"Its weights were as follows: {series(weights)}." * (len(trained["members"]) > 1),
            f"It is given in full in {series(tables)}." * bool(tables),
            rule_tables.TREE * bool(tree),
        )
        script.blocks += [Passage(line, "Rule") for line in (tree or "").splitlines()]
