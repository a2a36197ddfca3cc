"""The Methods section, as prose that a paper can print. The report and the manuscript share it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath

from cytodiag.data.measured import MASKS, Measuring
from cytodiag.families import FAMILIES
from cytodiag.phrases import count, counted
from cytodiag.report import findings
from cytodiag.report.numbers import risk, whole_percent
from cytodiag.report.readers import (
    horizon,
    label,
    labelled,
    opening,
    series,
    the,
    times,
    units,
    unused,
    were,
)
from cytodiag.report.references import Citations
from cytodiag.study.lineup import REFERENCE, full_name
from cytodiag.summary.types import (
    ClassesComparisonSummary,
    Leaderboard,
    ModelSummary,
    OperatingPoint,
    PanelSummary,
    Validated,
)

Sections = dict[str, list[str]]  # heading -> paragraphs
_LIBRARIES = {"numpy": "NumPy", "scipy": "SciPy", "pandas": "pandas", "numba": "Numba"}


@dataclass(frozen=True)
class Methods:
    """Each part yields sentences. `places` says where a table is, as in " (Table S1)"."""

    places: Mapping[str, str]
    cite: Citations = field(default_factory=Citations)

    def of_study(self, study: Leaderboard) -> Sections:
        if "sample_size" in study:
            calls = self._threshold(study["models"][study["recommended"]]["operating_point"])
            trained = study.get("trained")
        else:
            calls, trained = self._likeliest(study), None
        return _written(
            {
                "Participants and predictors": [
                    self._cohort(study),
                    self._images(study),
                    self._predictors(study),
                ],
                "Model development": [
                    self._models(study),
                    self._panel(study["panel"], study),
                    self._tuning(study),
                    calls,
                    self._final(trained),
                ],
                "Internal validation": [self._folds(study)],
                "Statistical analysis": [
                    self._measures(study),
                    self._intervals(study),
                    self._tests(study),
                    self._software(study),
                ],
            }
        )

    def of_validation(self, summary: Validated) -> Sections:
        return _written(
            {
                "Participants and model": [
                    self._cohort(summary),
                    self._images(summary),
                    self._saved(summary),
                ],
                "Statistical analysis": [
                    self._measures(summary),
                    self._fixed_intervals(summary),
                    self._software(summary),
                ],
            }
        )

    def _cohort(self, summary: Leaderboard | Validated) -> Iterator[str]:
        data = summary["data"]
        source = f" from {counted(data['patients'], 'patient')}" * (data["patients"] < data["rows"])
        yield f"The analysis included {units(data, data['rows'])}{source}."
        if data["rows_read"] > data["rows"]:
            lacking = "outcome or follow-up time" if data["time"] else "outcome"
            yield f"Records without a known {lacking} were excluded."
        target, positive = label(data, data["target"]), data["positive"]
        if time := data["time"]:
            yield (
                f"The outcome was the occurrence of the event ({target} = {positive}) by "
                f"{horizon(data)}, with follow-up time taken from "
                f"“{label(data, time['column'])}”. Follow-up that ended earlier without the event "
                "was treated as censored, and censoring was assumed to be unrelated to risk."
            )
        elif not positive:
            yield f"The outcome was “{target}”, with {len(data['classes'])} classes."
        else:
            yield (
                f"The outcome was “{target}”, with “{positive}” as the positive class and "
                f"“{data['negative']}” as the negative class."
            )

    def _images(self, summary: Leaderboard | Validated) -> Iterator[str]:
        if not (records := summary["data"].get("measured")):
            return
        way = Measuring.parse(records[0])
        by = "separately" if way.segmenter == MASKS else f"by cytodiag’s network {way.segmenter}"
        yield (
            f"Nuclei were outlined {by}, and those touching the image’s border were excluded. Ten "
            f"features of size, shape and texture{self.cite('Street')} were measured, with sizes "
            f"in {'micrometres' if way.pixel_size else 'pixels'}, and summarised for each image "
            "by their mean, standard error and mean of the three largest values."
        )
        if way.embed:
            yield f"Each image was also embedded with {PurePath(way.embed).name.split('@')[0]}."

    def _predictors(self, study: Leaderboard) -> Iterator[str]:
        data = study["data"]
        features, kinds = len(data["features"]), len(data["categorical"])
        yield (
            f"There {were(features)} {counted(features, 'candidate predictor')}"
            + (f", of which {count(kinds)} {were(kinds)} categorical." if kinds else ".")
        )
        if left := len(unused(data)):
            yield (
                f"{'One' if left == 1 else f'A further {count(left)}'} "
                f"{'further variable was' if left == 1 else 'variables were'} not used for "
                f"prediction{self.places.get('left-out', '')}."
            )
        yield from self._preparation()
        if study["missing"]:
            means = "Missing values were replaced by the mean of the training data"
            means += ", and a missing category by the categories’ shares" * bool(kinds)
            median = "the points score gave a missing value the points of the training median."
            if findings.models(study) == ["points"]:
                yield opening(median)
            else:
                yield f"{means}; {median}" if "points" in study["models"] else f"{means}."
        if "sample_size" not in study:
            return
        size = study["sample_size"]
        yield (
            "The minimum sample size was calculated by the criteria of Riley and "
            f"colleagues{self.cite('Riley')} for {counted(size['parameters'], 'parameter')} and a "
            f"Cox–Snell R² of {size['r2']:.2f}."
        )

    def _preparation(self) -> Iterator[str]:
        if place := self.places.get("preparation"):
            yield f"Decisions in preparing the data are listed in the supplement{place}."

    def _models(self, study: Leaderboard) -> Iterator[str]:
        name = study["recommended"]
        families = sorted(
            set(findings.models(study)) - {"auto"}, key=lambda n: full_name(n).lower()
        )
        if len(families) > 1:
            listed = series(full_name(family) + self.cite(family) for family in families)
            yield f"We compared {len(families)} methods: {listed}."
        elif families:
            yield f"We fitted {the(families[0])}{self.cite(families[0])}."
        if "auto" in study["models"]:
            members = sorted(study["ensemble"], key=full_name)
            yield (
                f"A stacked ensemble{self.cite('auto')} added up the calibrated log odds of "
                f"{series(full_name(m) + self.cite(m) * (m not in families) for m in members)}, "
                "with non-negative weights fitted to their inner out-of-fold predictions."
            )
        if "points" in families:
            yield (
                f"The {'points ' * (len(families) > 1)}score’s items were chosen by forward "
                "selection, a penalised additive model was fitted to them, and that model was "
                "approximated by whole points for bands with round limits."
            )
        if name == "auto" and families:
            yield (
                "We report the ensemble as the primary model, because its choice among methods is "
                "itself made inside the cross-validation."
            )
        elif len(families) > 1:
            yield (
                f"We report {the(name)} as the primary model because it had the highest "
                "cross-validated discrimination; this choice makes its estimates optimistic."
            )
        if reference := study["reference"]:
            yield (
                "The reference model was a tuned ridge logistic regression on "
                f"{labelled(study['data'], reference['columns'])}."
            )
        if study["colour"]:
            yield (
                "Image colour was withheld from the models. To control for staining, a tuned ridge "
                "logistic regression on each colour’s mean and standard deviation was assessed on "
                "the same folds."
            )
        if failed := list(study["failures"]):
            yield f"{opening(series(map(the, failed)))} could not be fitted."

    def _panel(self, panel: PanelSummary | None, study: Leaderboard) -> Iterator[str]:
        if not panel:
            return
        sizes = series((count(size["size"]) for size in panel["sizes"]), "or")
        beside = f", in addition to {labelled(study['data'], panel['always'])}"
        how = "as those with the highest chi-square statistic over five bins"
        if panel["selection"] == "forward":
            how = (
                "by forward selection, with the score test of a ridge logistic regression on "
                "normal scores"
            )
        yield (
            f"Modelling was restricted to a panel of {sizes} predictor{'s' * (sizes != '1')}"
            f"{beside * bool(panel['always'])}. The panel was chosen {how}, anew in every inner "
            "and outer training set."
        )
        if len(panel["sizes"]) > 1:
            yield "Its size was chosen by the log loss in the inner folds."

    def _likeliest(self, study: ClassesComparisonSummary) -> Iterator[str]:
        low, high = map(risk, study["uncertain_bounds"])
        yield (
            "One model was fitted for each class against the rest, on the same folds, and the "
            "risks were divided by their sum. Each case was assigned to its most probable class. A "
            f"prediction was regarded as uncertain if any risk lay between {low} and {high}, or if "
            "none reached 50%."
        )

    def _tuning(self, study: Leaderboard) -> Iterator[str]:
        yield (
            f"Hyperparameters were chosen from a grid{self.places.get('grids', '')} by the log "
            "loss in the inner folds, and scores were converted to risks by sigmoid "
            f"calibration{self.cite('Platt')} on the inner out-of-fold predictions. No class was "
            "oversampled."
        )
        if any(FAMILIES[name].raced for name in study["grids"] if name in FAMILIES):
            yield (
                "For the slower methods, combinations that fell clearly behind were dropped before "
                "the last inner fold, and tuning could use a smaller version of the final fit."
            )
        if study["data"]["time"]:
            yield from self._censoring(study)
        kept = {
            name: grid["values"].get("features", ["all"]) for name, grid in study["grids"].items()
        }
        if ranked := sorted(name for name in kept if kept[name] != ["all"] and name != "points"):
            yield (
                f"For {series(map(the, ranked))}, predictors were selected by the chi-square "
                "statistic of five bins."
            )
        if study["approximations"]:
            yield (
                "Because of the size of the data, some steps were approximated"
                f"{self.places.get('preparation', '')}."
            )

    def _censoring(self, study: Leaderboard) -> Iterator[str]:
        fitted = {name: FAMILIES.get(name) for name in study["grids"] if name != REFERENCE}
        timed = [name for name, family in fitted.items() if family and family.timed]
        shared = [name for name, family in fitted.items() if family and family.fractions]
        if timed:
            yield f"{opening(series(map(the, timed)))} used the whole follow-up."
        if shared:
            yield (
                f"For {series(map(the, shared))}, a censored record’s outcome was its "
                f"Kaplan–Meier{self.cite('Kaplan')} probability of the event in the remaining time."
            )
        if rest := [name for name in fitted if name not in timed + shared]:
            which = "The other methods" if timed + shared else opening(series(map(the, rest)))
            yield f"{which} used only the records with a known outcome."
        yield "Tuning and calibration were weighted for the censoring in the training data."

    def _threshold(self, point: OperatingPoint) -> Iterator[str]:
        if found := findings.target(point):
            yield (
                "The classification threshold was set on the inner out-of-fold predictions by the "
                f"Neyman–Pearson rule{self.cite('Tong')}, which aims at a {found[0]} of at least "
                f"{whole_percent(found[1])} with 95% confidence. The rule was smoothed by a kernel "
                "where there were enough patients, and given a small safety margin."
            )
        else:
            yield f"The classification threshold was fixed at a risk of {risk(point['threshold'])}."
        low, high = map(risk, point["uncertain_bounds"])
        yield (
            f"A prediction was regarded as uncertain if the risk lay between {low} and {high}, or "
            "if the classification went against the more probable class."
        )

    def _final(self, trained: ModelSummary | None) -> Iterator[str]:
        if not trained:
            return
        yield "The final model was obtained by applying the same procedure to all the data."
        if (equation := trained["equation"]) and equation["level"]:
            yield (
                f"Its {equation['ratio']}s are penalised. Their intervals are Wald intervals from "
                "an unpenalised refit, extended where necessary to include the penalised estimate."
            )
            if equation["level"] > 0.95:
                yield (
                    "For predictors that were selected, the nominal level was raised to "
                    f"{100 * equation['level']:.5g}% by a Bonferroni correction{self.cite('Dunn')} "
                    "for the candidates that were left out."
                )

    def _folds(self, study: Leaderboard) -> Iterator[str]:
        design, data = study["design"], study["data"]
        yield (
            f"Performance was estimated by nested cross-validation{self.cite('Varma')} with "
            f"{design['folds']} outer and {design['inner_folds']} inner folds"
            + (f", repeated {times(design['repeats'])}." if design["repeats"] > 1 else ".")
        )
        if column := design["fold_column"]:
            yield f"Each value of “{label(data, column)}” was held out in turn as an outer fold."
        else:
            yield f"Folds were drawn at random (seed {design['seed']}) and stratified by outcome."
        if data["patients"] < data["rows"]:
            yield "All records of a patient were kept in the same fold."
        last = ", calibration and the threshold" if data["positive"] else " and calibration"
        yield (
            "Every step that learns from data, from imputation and scaling to selection, "
            f"tuning{last}, used only the training part of each outer fold."
        )

    def _measures(self, summary: Leaderboard | Validated) -> Iterator[str]:
        auc = "the area under the receiver operating characteristic curve (AUC)"
        if summary["data"]["positive"]:
            yield (
                f"We assessed discrimination by {auc}, overall accuracy by the Brier score, "
                "calibration by its slope, its intercept and the ratio of observed to expected "
                f"events{self.cite('Van Calster')}, and clinical usefulness by net "
                f"benefit{self.cite('Vickers')}."
            )
        else:
            yield (
                f"For each class against the rest, we assessed discrimination by {auc} and "
                f"calibration by its slope and intercept{self.cite('Van Calster')}. The AUCs were "
                "averaged over the classes, and the Brier scores were summed."
            )
        if summary["data"]["time"]:
            yield (
                "Measures were weighted by the inverse probability of remaining under "
                f"follow-up{self.cite('Graf')}, and net benefit used the Kaplan–Meier"
                f"{self.cite('Kaplan')} risk among those classified as positive."
            )
        if groups := summary["subgroups"]:
            column = label(summary["data"], groups["column"])
            yield f"Performance was also assessed within subgroups of “{column}”."

    def _intervals(self, study: Leaderboard) -> Iterator[str]:
        if study["design"]["pooled_auc"]:
            yield (
                "Because some folds held only one class, the AUC was computed on the pooled "
                "held-out predictions, which tends to lower it."
            )
        else:
            yield "The AUC was averaged over the outer folds."
        yield (
            "For 95% confidence intervals (CI), we took the larger of the variance between "
            f"patients{self.cite('LeDell', 'Bayle')} and that between folds, and multiplied it by "
            "1.6, a factor set by simulation to allow for the overlap of training sets; it was "
            "raised further for models with many tied risks. Intervals were formed on the logit "
            "scale for the AUC and the Brier score, and by Wilson’s method"
            f"{self.cite('Wilson')} for proportions. Those for the AUC were never narrower than "
            f"Newcombe’s score interval{self.cite('Newcombe')}."
        )
        if study["design"]["folds"] < 7:
            yield "With so few folds, a t interval over the folds was used where it was wider."

    def _tests(self, study: Leaderboard) -> Iterator[str]:
        test = "a rank test whose variance was corrected for the overlap of training sets"
        if not study["data"]["positive"]:
            test = "a two-sided test derived from its confidence interval"
        elif not study["design"]["fold_column"]:
            test = (
                f"the corrected resampled t test{self.cite('Nadeau')} and a rank test, taking "
                "the larger two-sided p value"
            )
        yield f"The AUC was compared with 0.5 by {test}."
        if len(findings.models(study)) > 1:
            yield (
                "Models were compared by the 95% model confidence set"
                f"{self.cite('Hansen')} for the Brier score."
            )
        if study["reference"]:
            yield "Differences from the reference model were paired within the same folds."
        if study.get("heterogeneity"):
            yield (
                "The AUCs and calibration intercepts of the held-out groups were pooled by "
                f"random-effects meta-analysis{self.cite('Paule')}."
            )
        if study["importance"]:
            yield (
                "A predictor’s importance was the rise in the held-out Brier score when its values "
                "were replaced by those of random training records."
            )
        if permuted := study["permutation"]:
            yield (
                f"As a permutation test{self.cite('Ojala')}, the whole procedure was repeated "
                f"{times(len(permuted['aucs']))} with shuffled outcomes."
            )

    def _saved(self, summary: Validated) -> Iterator[str]:
        name = summary["model"]
        yield (
            f"We applied a previously developed {the(name).removeprefix('the ')}{self.cite(name)} "
            f"with {counted(len(summary['data']['features']), 'predictor')}, without refitting it "
            "or changing its rule for classification. Missing values were handled as in "
            "development."
        )
        if place := self.places.get("left-out"):
            yield f"Other variables were not used for prediction{place}."
        yield from self._preparation()
        if summary["refused"]["rows"]:
            yield (
                "Records that were mostly blank or far outside the range of the development data "
                "received no prediction and were excluded from the measures."
            )

    def _fixed_intervals(self, summary: Validated) -> Iterator[str]:
        yield (
            "The 95% confidence interval (CI) for the AUC was DeLong’s"
            f"{self.cite('DeLong')} on the logit scale, and never narrower than Newcombe’s score "
            f"interval{self.cite('Newcombe')}. Intervals for proportions were Wilson’s"
            f"{self.cite('Wilson')}, and those for calibration used sandwich standard errors."
        )
        if summary["data"]["patients"] < summary["data"]["rows"]:
            yield "All intervals allowed for several records from one patient."
        if "update" not in summary:  # several classes
            return
        yield (
            "Where the data allowed, a calibration curve was fitted as a restricted cubic spline "
            "of the log odds."
        )
        if reference := summary["reference"]:
            yield (
                "The AUC was compared with that of "
                f"{labelled(summary['data'], reference['columns'])} by DeLong’s paired test."
            )
        if update := summary["update"]:
            yield (
                "We then updated the model by refitting its intercept and its threshold, and its "
                "slope if the interval excluded 1. The update was assessed by "
                f"{update['folds']}-fold cross-validation, grouped by patient."
            )

    def _software(self, summary: Leaderboard | Validated) -> Iterator[str]:
        if versions := summary["provenance"]["versions"]:
            libraries = series(f"{title} {versions[name]}" for name, title in _LIBRARIES.items())
            yield (
                f"Analyses used cytodiag {versions['cytodiag']} with Python {versions['python']}, "
                f"{libraries}."
            )


def _written(sections: Mapping[str, list[Iterator[str]]]) -> Sections:
    return {head: [*filter(None, map(" ".join, parts))] for head, parts in sections.items()}
