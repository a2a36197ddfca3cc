import os
import shutil

import numpy as np
import pytest
from scipy.special import expit, logit

from cytodiag.data.dataset import Dataset, Feature, Schema
from cytodiag.data.outcome import Outcome
from cytodiag.fitting.folds import Fold
from cytodiag.model.classifier import Classifier
from cytodiag.model.model import Model
from cytodiag.model.threshold import Cut
from cytodiag.options import Design
from cytodiag.study.lineup import Role
from cytodiag.study.record import Choice, HeldOut, Study
from cytodiag.study.validation import Validation
from cytodiag.summary.model import nested_estimate


@pytest.fixture(scope="module")
def browser():
    """Chromium from PATH. It closes with each module, as Playwright holds an event loop open."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        if os.environ.get("CYTODIAG_REQUIRE_BROWSER"):
            pytest.fail("CYTODIAG_REQUIRE_BROWSER is set, but there is no chromium on PATH")
        pytest.skip("browser test: there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


class Records:
    """Made-up records, for testing what reads them without fitting anything.

    The first feature is `signal` standard deviations higher in the positive class, and a model
    sees it through its own amount of noise.
    """

    @staticmethod
    def dataset(rows=300, features=4, signal=2.0, seed=0, **fields):
        y = np.arange(rows) % 3 == 0
        x = np.random.default_rng(seed).normal(size=(rows, features))
        x[:, 0] += signal * (y - 0.5)
        schema = Schema(tuple(Feature(f"x{i}") for i in range(features)), "status", "ill", "well")
        plain = {
            "name": "made-up",
            "schema": schema,
            "x": x,
            "outcome": Outcome.of(y),
            "rows_read": rows,
        }
        return Dataset(**plain | {"patients": np.arange(rows), "rows": np.arange(rows)} | fields)

    @staticmethod
    def risk(dataset, noise=0.0, seed=0):
        seen = dataset.x[:, 0] + noise * np.random.default_rng(seed).normal(size=len(dataset.y))
        return expit(2 * seen / (1 + noise**2) + logit(1 / 3))

    @classmethod
    def study(cls, dataset, noise=None, folds=10, repeats=1, **fields):
        noise = noise or {"auto": 0.0, "svm": 0.1, "c45": 2.0}
        splits = tuple(cls._folds(dataset, folds, repeats))
        risks = {
            name: np.array([cls.risk(dataset, size, [n, r]) for r in range(repeats)])
            for n, (name, size) in enumerate(noise.items())
        }
        risks["baseline"] = np.empty((repeats, len(dataset.y)))
        for fold in splits:
            risks["baseline"][fold.repeat, fold.test] = dataset.y[fold.train].mean()
        choices = tuple(
            Choice({"C": 1.0 + (f.index < 3)}, {}, None, Cut(0.1, 0.95, 0.95)) for f in splits
        )
        results = {
            name: HeldOut(Role.of(name), risk, risk >= 0.1, (risk > 0.1) & (risk < 0.9), choices, 2)
            for name, risk in risks.items()
        }
        design = Design(folds=folds, repeats=repeats)
        return Study(dataset, design, splits, results, next(iter(noise)), **fields)

    @staticmethod
    def _folds(dataset, folds, repeats):
        for repeat in range(repeats):
            order = np.lexsort([np.random.default_rng(repeat).random(len(dataset.y)), dataset.y])
            fold_of = dataset.sites.codes if dataset.sites else np.argsort(order) % folds
            for k in np.unique(fold_of).tolist():
                yield Fold(repeat, k, np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k))

    @classmethod
    def validation(cls, dataset, refused=(), expected=None, training=None):
        classifier = Classifier((), (), 0.0, Cut(0.1, 0.95, 0.95), (0.1, 0.9))
        model = Model.of("auto", training or dataset, [classifier])
        model = model.measured(nested_estimate(expected), None) if expected else model
        refused = np.isin(np.arange(len(dataset.y)), refused)
        risk = np.where(refused, np.nan, cls.risk(dataset))
        outputs = risk, risk >= 0.1, (risk > 0.1) & (risk < 0.9), refused
        return Validation(dataset, model, *outputs, {}, "validate")


@pytest.fixture(scope="session")
def records():
    return Records
