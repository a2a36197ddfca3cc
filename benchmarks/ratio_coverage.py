"""How often the intervals of printed odds and hazard ratios hold the true ratio.

python benchmarks/ratio_coverage.py [RUNS]. After a selection, the truth is the ratio that the
selected columns have among 20,000 patients.
"""

import sys
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from timing import show

import cytodiag


class Scenario(NamedTuple):
    patients: int
    columns: int
    effects: tuple[float, ...]  # of the first columns
    model: str = "logistic"
    features: int | None = None
    rows: int = 1  # for each patient
    censored: bool = False


SOME = (1.0, 0.5, 0.25)
SCENARIOS = {
    "5 columns, 100 patients": Scenario(100, 5, SOME),
    "One strong column of 20, 200 patients": Scenario(200, 20, (1.5,)),
    "5 columns, 2,000 patients": Scenario(2000, 5, SOME),
    "Three rows for each of 100 patients": Scenario(100, 5, SOME, rows=3),
    "5 selected of 100, all noise": Scenario(200, 100, (), features=5),
    "5 selected of 100, three real": Scenario(300, 100, SOME, features=5),
    "Censored, logistic": Scenario(300, 5, SOME, censored=True),
    "Censored, Cox": Scenario(300, 5, SOME, "cox", censored=True),
}


def draw(scenario, patients, rng):
    """The columns, the true coefficients, and times that are at most 1 for a positive case."""
    x = 0.8 * rng.normal(size=(patients, scenario.columns)) + 0.6 * rng.normal(size=(patients, 1))
    effects = np.pad(scenario.effects, (0, scenario.columns - len(scenario.effects)))
    noise = -rng.gumbel(size=patients) if scenario.model == "cox" else rng.logistic(size=patients)
    return x, effects, np.exp(noise + 0.5 - x @ effects)


def run(scenario, rng, population):
    x, effects, time = draw(scenario, scenario.patients, rng)
    table = pd.DataFrame(x).add_prefix("x").assign(outcome=time <= 1, patient=range(len(x)))
    options = {"model": scenario.model, "features": scenario.features, "group": "patient"}
    if scenario.censored:
        lost = rng.uniform(0, 3, len(x))
        table = table.assign(outcome=time <= lost, years=np.minimum(time, lost))
        options |= {"time": "years", "horizon": 1}
    table = table.loc[table.index.repeat(scenario.rows)]
    keep = [f"x{at}" for at in range(scenario.columns)]
    model = cytodiag.train(table, keep=keep, folds=2, jobs=1, **options)
    terms = model.summary["equation"]["terms"]
    chosen = [int(term["feature"][1:]) for term in terms]
    truth = effects[chosen]
    if scenario.features and scenario.effects:
        everyone, _, times = population
        truth = LogisticRegression(C=1e6).fit(everyone[:, chosen], times <= 1).coef_[0]
    for term, true, at in zip(terms, truth, chosen, strict=True):
        ratio = term["ratio"]
        yield ratio["low"] <= np.exp(true * term["per"]) <= ratio["high"], at == 0


def rows(runs):
    for seed, (name, scenario) in enumerate(SCENARIOS.items()):
        rng = np.random.default_rng(seed)
        population = draw(scenario, 20_000, rng)
        found = [term for _ in range(runs) for term in run(scenario, rng, population)]
        covered, strongest = np.array(found).T
        yield (
            name,
            f"{covered.mean():.1%}",
            f"{covered[strongest].mean():.1%}" * bool(scenario.effects),
        )


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 200
    show(f"Coverage in {runs} runs", ["Scenario", "All terms", "The strongest"], rows(runs))
