"""How often 95% intervals cover the truth, tuning included, and noise passes for skill.

    python3 run.py benchmark interval_coverage [RUNS]

Each run draws a cohort, takes the nested estimate that `train` reports, and measures the model that
it fitted on 10,000 new patients. That is the truth. Exits with 1 if an AUC's is below 93%.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from timing import show

import cytodiag

MEASURES = ("auc", "accuracy", "sensitivity", "specificity")
AT_THRESHOLD = ("sensitivity", "specificity")
GOAL = 0.93
FEATURES, INFORMATIVE = 8, 4


@dataclass(frozen=True)
class Scenario:
    name: str
    model: str
    patients: int
    prevalence: float
    distance: float  # between the classes' means, in standard deviations
    visits: int = 1  # the most rows that a patient has
    repeats: int = 1
    sites: int = 0  # given as the folds; with many, some hold one class and the AUC is pooled
    spread: float = 0.0  # of the distance between sites

    def draw(self, random: np.random.Generator, patients: int, sites: int = 0) -> pd.DataFrame:
        """New patients each come from a new site."""
        ill = random.random(patients) < self.prevalence
        site = np.arange(patients) % (sites or patients)
        distance = random.normal(self.distance, self.spread, patients)[site]
        x = random.normal(size=(patients, FEATURES))
        x[:, :INFORMATIVE] += (ill * distance)[:, None] / INFORMATIVE**0.5
        patient = np.repeat(np.arange(patients), random.integers(1, self.visits + 1, patients))
        rows = x[patient] + 0.3 * random.normal(size=(len(patient), FEATURES))
        cohort = pd.DataFrame(rows).add_prefix("x").assign(outcome=ill[patient].astype(int))
        if sites:
            cohort["site"] = site[patient]
        return cohort.assign(patient=patient) if self.visits > 1 else cohort


SCENARIOS = (
    Scenario("weak", "logistic", 200, 0.3, 0.7),
    Scenario("small", "knn", 60, 0.5, 1.6),
    Scenario("moderate", "auto", 100, 0.4, 1.5),
    Scenario("near-perfect", "svm", 150, 0.4, 4.5),
    Scenario("rare", "logistic", 400, 0.08, 1.8),
    Scenario("grouped", "knn", 80, 0.4, 1.6, visits=5),
    Scenario("3 repeats", "nb-gaussian", 150, 0.4, 1.3, repeats=3),
    Scenario("unstable", "c45", 200, 0.4, 1.5),
    Scenario("unstable, 5 repeats", "c45", 100, 0.4, 1.8, repeats=5),
    Scenario("unstable network", "mlp", 80, 0.4, 1.2),
    Scenario("noise", "logistic", 60, 0.4, 0.0),
    Scenario("4 sites", "logistic", 300, 0.4, 1.5, sites=4),
    Scenario("5 unlike sites", "logistic", 400, 0.4, 1.5, sites=5, spread=0.4),
    Scenario("pooled AUC", "nb-gaussian", 120, 0.25, 1.5, sites=20),
    Scenario("unstable, strong", "c45", 300, 0.4, 3.5),
    Scenario("tied, strong", "knn", 300, 0.4, 3.5),
)
NOISE = Scenario("noise", "all", 60, 0.5, 0.0)


def one_run(scenario: Scenario, seed: int) -> list[float]:
    """The true AUC, its interval's width, and whether each interval covered its truth."""
    random = np.random.default_rng([SCENARIOS.index(scenario), seed])
    model = cytodiag.train(
        scenario.draw(random, scenario.patients, scenario.sites),
        model=scenario.model,
        group="patient" if scenario.visits > 1 else None,
        repeats=scenario.repeats,
        fold_column="site" if scenario.sites else None,
        **settings(seed),
    )
    claimed = model.summary["performance"]
    truth = cytodiag.validate(model, scenario.draw(random, 10_000)).summary["performance"]
    pairs = [(claimed[m], truth[m]) for m in MEASURES]
    pairs += [(claimed["operating_point"][m], truth["operating_point"][m]) for m in AT_THRESHOLD]
    covered = [said["low"] <= true["value"] <= said["high"] for said, true in pairs]
    return [truth["auc"]["value"], claimed["auc"]["high"] - claimed["auc"]["low"], *covered]


def false_alarm(sites: int, seed: int) -> bool:
    cohort = NOISE.draw(np.random.default_rng(seed), NOISE.patients)
    if sites:
        cohort["site"] = cohort.index % sites
    result = cytodiag.compare(cohort, fold_column="site" if sites else None, **settings(seed))
    models = result.summary["models"]
    return any(model["beats_no_skill"] for model in models.values())


def settings(seed: int) -> dict:
    markers = [f"x{at}" for at in range(FEATURES)]  # strong ones could be taken for leaks
    return {"target": "outcome", "positive": 1, "keep": markers, "seed": seed, "jobs": 1}


def main(runs: int = 200) -> int:
    with ProcessPoolExecutor() as pool:
        means = [np.mean(list(pool.map(partial(one_run, s), range(runs))), 0) for s in SCENARIOS]
        alarms = [sum(pool.map(partial(false_alarm, n), range(runs // 2))) for n in (0, 4)]
    rows = [
        [
            s.name,
            s.model,
            s.patients,
            f"{auc:.3f}",
            f"{width:.3f}",
            *(f"{share:.1%}" for share in covered),
        ]
        for s, (auc, width, *covered) in zip(SCENARIOS, means, strict=True)
    ]
    header = ["scenario", "model", "patients", "true AUC", "width", *MEASURES]
    header += [f"{measure} at the threshold" for measure in AT_THRESHOLD]
    show(f"Coverage of 95% intervals in {runs} runs of each scenario", header, rows)
    print(f"Of {runs // 2} comparisons on noise, those in which some model beat no skill:")
    print(f"{alarms[0]} with random folds, {alarms[1]} with four sites as folds")
    return int(np.array(means)[:, 2].min() < GOAL)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
