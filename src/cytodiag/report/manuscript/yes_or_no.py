"""The Results for an outcome that is a yes or a no."""

from dataclasses import dataclass

from cytodiag.phrases import count, counted
from cytodiag.report import findings, result_tables, rule_tables, support
from cytodiag.report.manuscript.results import AUC, INTERVALS, PREDICTIVE, SharedResults, leading
from cytodiag.report.manuscript.word import Passage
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
    series,
    the,
    units,
    were,
    with_ci,
)
from cytodiag.summary.performance import FEWEST
from cytodiag.summary.types import (
    Assessment,
    ComparisonSummary,
    ModelSummary,
    Parts,
    Performance,
    Plots,
    ValidationSummary,
)

RATES = "sensitivity", "specificity", "precision", "npv"


@dataclass(frozen=True)
class Results(SharedResults):
    summary: Assessment
    model: Performance
    plots: Plots | None

    def of_study(self, study: ComparisonSummary) -> None:
        size = study["sample_size"]
        known = f", with {size['patients']:,} known outcomes at that time" * bool(
            study["data"]["time"]
        )
        self._participants(
            f"The minimum sample size was {counted(size['required'], 'patient')}, which the "
            f"cohort {'met' if size['adequate'] else 'did not reach'}{known}.",
            leading(study),
        )
        self.script.head("Discrimination")
        table = self.script.table(
            "Cross-validated performance.",
            result_tables.leaderboard(study).only("auc", "brier", *RATES),
            f"Rates are at a risk of 50%. {INTERVALS} {AUC}; {PREDICTIVE}.",
        )
        self._leaderboard(study, table)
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
        self._shift(summary["shift"])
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
        if self.plots:
            script.head("Classification")
            self._calls(table)
        if refused["positives"]:
            script.say(
                "With the positive cases that received no prediction counted as missed, the "
                f"sensitivity was {with_ci(summary['sensitivity_with_refused'], percent)}."
            )
        self._parts(summary["subgroups"], "subgroups", "Subgroups")
        self._update(summary)

    def _risks(self) -> None:
        script, fit, plots = self.script, self.summary["calibration"], self.plots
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
        risks = self.script.table(f"Predicted and observed risk by {by}.", table(self.plots))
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
        needed = [feature["name"] for feature in trained["features"]]
        tree = trained["rule"] if not tables else None
        weights = (f"{the(m['family'])} {m['weight']:.0%}" for m in trained["members"])
        script.say(
            f"Fitted to all the data, {the(self.name)} classified a case as positive from a risk "
            f"of {risk(trained['threshold'])}.",
            f"With its own selection of predictors, it needs only {labelled(script.data, needed)}."
            * bool(trained["panel"]),
            f"Its weights were as follows: {series(weights)}." * (len(trained["members"]) > 1),
            f"It is given in full in {series(tables)}." * bool(tables),
            rule_tables.TREE * bool(tree),
        )
        script.blocks += [Passage(line, "Rule") for line in (tree or "").splitlines()]
