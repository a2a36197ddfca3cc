"""The Results for several classes."""

from dataclasses import dataclass

from cytodiag.phrases import count
from cytodiag.report import classes
from cytodiag.report.manuscript.results import AUC, INTERVALS, SharedResults, leading
from cytodiag.report.numbers import percent, rough, score
from cytodiag.report.readers import label, the, units, with_ci
from cytodiag.stats.intervals import point_value
from cytodiag.summary.performance import FEWEST
from cytodiag.summary.types import (
    ClassesComparisonSummary,
    ClassesParts,
    ClassesPerformance,
    ClassesValidationSummary,
)

SCORES = f"The Brier score is the sum over the classes. {INTERVALS} {AUC}."


@dataclass(frozen=True)
class ClassesResults(SharedResults):
    model: ClassesPerformance

    def of_study(self, study: ClassesComparisonSummary) -> None:
        self._participants("", leading(study))
        self.script.head("Discrimination")
        shown = classes.leaderboard(study).only("auc", "brier", "accuracy")
        self._leaderboard(study, self.script.table("Cross-validated performance.", shown, SCORES))
        self._rivals(study)
        self._classes()
        self._predictors(study)
        self._parts(study["sites"], "Held-out groups")
        self._parts(study["subgroups"], "Subgroups")

    def of_validation(self, summary: ClassesValidationSummary) -> None:
        rows = summary["refused"]["rows"]
        refused = f"The model gave no prediction for {units(summary['data'], rows)}."
        self._participants(refused * bool(rows), [])
        self._shift(summary["shift"])
        self.script.head("Discrimination")
        table = self.script.table(
            "Performance in this cohort, and as expected.",
            classes.against_training(summary),
            SCORES,
        )
        self.script.say(self._scores(table))
        self._classes()
        self._parts(summary["subgroups"], "Subgroups")

    def _classes(self) -> None:
        script, model = self.script, self.model
        if "roc" not in script.pictures:
            return
        script.head("Performance by class")
        table = script.table(
            f"Performance of {the(self.name)} for each class against the rest.",
            classes.by_class(model),
            f"Slope and intercept are those of calibration. {INTERVALS} {AUC}; n/a, not estimable; "
            "PPV, positive predictive value.",
        )
        figure = script.figure(
            "Receiver operating characteristic curve (left) and calibration (right) for each class "
            "against the rest.",
            "roc",
            "calibration",
        )
        each = model["classes"].items()
        aucs = sorted((point_value(c["auc"]), k) for k, c in each if c["auc"]["value"] is not None)
        (low, hardest), (high, easiest) = aucs[0], aucs[-1]
        script.say(
            f"The AUC ranged from {score(low)} for “{hardest}” to {score(high)} for “{easiest}” "
            f"({table}, {figure}). Over all classes, the calibration slope was "
            f"{with_ci(model['calibration']['slope'], rough)}."
        )
        table = script.table(
            "True class (rows) against the most probable class (columns).", classes.confusion(model)
        )
        script.say(
            f"The most probable class was correct in {with_ci(model['accuracy'], percent)} of the "
            f"{units(script.data)} ({table}).",
            *(
                f"The commonest error was to classify “{truth}” as “{called}” ({count(cases)} of "
                f"{count(model['classes'][truth]['rows'])})."
                for cases, truth, called in classes.confusions(model)[:1]
            ),
            f"The share of uncertain predictions was {with_ci(model['uncertain_share'], percent)}, "
            "and the error rate among the rest was "
            f"{with_ci(model['error_rate_among_rest'], percent)}.",
        )

    def _parts(self, parts: ClassesParts | None, heading: str) -> None:
        if not (parts and parts["parts"]):
            return
        column = label(self.script.data, parts["column"])
        hidden = f"Groups of under {FEWEST} patients are not shown. " * bool(parts["hidden_parts"])
        self.script.head(heading)
        table = self.script.table(
            f"Performance by “{column}”.",
            classes.parts(parts | {"column": column}),
            hidden + SCORES,
        )
        self.script.say(f"{table} shows performance by “{column}”.")
