from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logit, logsumexp
from scipy.stats import norm, rankdata
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KernelDensity, KNeighborsClassifier
from sklearn.preprocessing import KBinsDiscretizer

from cytodiag.families import knn

TOP_P = min(100, knn.FAMILY.settings["p"].most)


def log_odds(model, x):
    return model.predict_log_proba(x) @ [-1, 1]


def votes(pipeline, new, k):
    """Undo the half vote that each class is given."""
    return expit(pipeline.score(new)[0]) * (k + 1) - 0.5


def test_baseline_agrees_with_scikit_learn(cohort, fitted):
    x, y, new = cohort
    expected = log_odds(DummyClassifier().fit(x, y), new)
    assert_allclose(fitted("baseline", x, y).score(new)[0], expected)


@pytest.mark.parametrize("smoothing", [1e-9, 0.1])
def test_nb_gaussian_agrees_with_scikit_learn(cohort, fitted, smoothing):
    x, y, new = cohort
    expected = log_odds(GaussianNB(var_smoothing=smoothing).fit(x, y), new)
    assert_allclose(fitted("nb-gaussian", x, y, smoothing=smoothing).score(new)[0], expected)


@pytest.mark.parametrize("decimals", [0, 9])
@pytest.mark.parametrize("bandwidth", [0.3, 2.0])
def test_nb_kde_agrees_with_scikit_learn(cohort, fitted, bandwidth, decimals):
    x, y, new = cohort
    x = x.round(decimals)

    def log_density(rows):
        density = KernelDensity(bandwidth=bandwidth, leaf_size=len(rows))
        return sum(density.fit(rows[:, [j]]).score_samples(new[:, [j]]) for j in range(5))

    expected = logit(y.mean()) + log_density(x[y]) - log_density(x[~y])
    assert_allclose(fitted("nb-kde", x, y, bandwidth=bandwidth).score(new)[0], expected, atol=1e-6)


def test_nb_kde_is_exact_where_the_densities_underflow(cohort, fitted):
    x, y, new = cohort
    terms = -(((50 * new[:, None] - x) / 0.1) ** 2) / 2
    positive, negative = (logsumexp(terms[:, c], 1, b=1 / c.sum()).sum(axis=1) for c in (y, ~y))
    ours = fitted("nb-kde", x, y, bandwidth=0.1).score(50 * new)[0]
    assert_allclose(ours, logit(y.mean()) + positive - negative)


def test_nb_kde_changes_little_when_it_merges_points(fitted):
    rng = np.random.default_rng(0)
    y = rng.random(6000) < 0.4
    x, new = rng.normal(size=(6000, 2)) + y[:, None], rng.normal(size=(100, 2))
    merged, exact = (fitted("nb-kde", x, y, **s).score(new) for s in ({}, {"points": 6000}))
    assert 0 < np.abs(expit(merged) - expit(exact)).max() < 0.005


@pytest.mark.parametrize("smoothing", [0.3, 1])
def test_nb_discrete_agrees_with_scikit_learn(cohort, fitted, smoothing):
    x, y, new = cohort
    bins = KBinsDiscretizer(4, encode="ordinal", quantile_method="averaged_inverted_cdf").fit(x)
    counted = CategoricalNB(alpha=smoothing).fit(bins.transform(x), y)
    expected = log_odds(counted, bins.transform(new))
    binned = fitted("nb-discrete", x, y, bins=4, smoothing=smoothing)
    assert_allclose(binned.score(new)[0], expected)
    as_codes = fitted("nb-discrete", bins.transform(x), y, bins=10, smoothing=smoothing)
    assert_allclose(as_codes.score(bins.transform(new))[0], expected)


@pytest.mark.parametrize("blur", [0.04, 0.2])
def test_blurred_counts_are_a_kernel_sum_over_the_ranks_of_the_rows(cohort, fitted, blur):
    x, y = cohort[0].round(), cohort[1]
    expected = np.full(len(y), np.log(y.sum() / (~y).sum()))
    for column in x.T:
        values, places = np.unique(rankdata(column) / len(y), return_inverse=True)
        for sign, rows in ((1, y), (-1, ~y)):
            near = norm.pdf(values[:, None], values[places[rows]], blur) / norm.pdf(0, 0, blur)
            counts = near.sum(axis=1) + 2
            expected += sign * np.log(counts / counts.sum())[places]
    ours = fitted("nb-discrete", x, y, bins=32, blur=blur, smoothing=2)
    assert_allclose(ours.score(x)[0], expected)


@pytest.mark.parametrize("k", [1, 4, 15])
@pytest.mark.parametrize(
    ("metric", "p"), [("euclidean", 2), ("minkowski", 1), ("minkowski", 3.5), ("minkowski", TOP_P)]
)
def test_knn_agrees_with_scikit_learn(cohort, fitted, metric, p, k):
    x, y, new = cohort
    expected = k * KNeighborsClassifier(k, p=p).fit(x, y).predict_proba(new)[:, 1]
    assert_allclose(votes(fitted("knn", x, y, k=k, metric=metric, p=p), new, k), expected, 0, 1e-9)


@pytest.mark.parametrize("singular", [False, True])
def test_knn_agrees_with_scikit_learn_on_mahalanobis_distance(cohort, fitted, singular):
    x, y, new = cohort
    inverse = {"VI": np.linalg.inv(np.cov(x.T))}
    oracle = KNeighborsClassifier(algorithm="brute", metric="mahalanobis", metric_params=inverse)
    expected = 5 * oracle.fit(x, y).predict_proba(new)[:, 1]
    if singular:  # columns that add nothing
        x, new = (np.column_stack([a, a[:, 0] - 3 * a[:, 1], np.ones(len(a))]) for a in (x, new))
    assert_allclose(votes(fitted("knn", x, y, metric="mahalanobis"), new, 5), expected, 0, 1e-9)


@pytest.fixture
def grades():
    """Whole numbers from 1 to 4, among which nearly every k-th neighbour is tied."""
    rng = np.random.default_rng(1)
    x = rng.integers(1, 5, (230, 4)).astype(float)
    return x[:200], x[:200].sum(axis=1) + rng.normal(size=200) > 10, x[200:]


@pytest.mark.parametrize("k", [1, 6, 500])
@pytest.mark.parametrize("p", [1, 2, 3])
def test_knn_shares_votes_among_tied_rows(grades, fitted, p, k):
    x, y, new = grades
    voters, expected = min(k, len(x)), []
    for distances in (np.abs(new[:, None] - x) ** p).sum(axis=2):
        edge = sorted(distances)[voters - 1]
        closer, tied = y[distances < edge].tolist(), y[distances == edge].tolist()
        expected.append(
            float(sum(closer) + (voters - len(closer)) * Fraction(sum(tied), len(tied)))
        )
    pipeline = fitted("knn", x / 10, y, k=k, metric="minkowski", p=p)  # tenths are inexact
    assert_allclose(votes(pipeline, new / 10, voters), expected, atol=1e-9)


@pytest.mark.parametrize("scaling", ["none", "standard", "minmax", "rank"])
@pytest.mark.parametrize("metric", ["euclidean", "minkowski", "mahalanobis"])
def test_knn_ignores_the_order_of_rows(grades, fitted, metric, scaling):
    x, y, new = grades
    orders = [np.random.default_rng(seed).permutation(len(x)) for seed in range(4)]
    first, *others = (
        fitted("knn", x[order], y[order], metric=metric, scaling=scaling).score(new)
        for order in orders
    )
    assert_allclose(others, [first] * 3, atol=1e-12)


@pytest.mark.parametrize("metric", ["euclidean", "minkowski"])
@pytest.mark.parametrize("k", [1, 7, 61, 400])
def test_ties_share_votes_across_the_tiles_of_a_long_table(fitted, metric, k):
    rng = np.random.default_rng(0)
    x, new = rng.integers(0, 9, (2500, 3)).astype(float), rng.integers(0, 9, (30, 3)).astype(float)
    y = rng.random(2500) < 0.4
    distances = (np.abs(new[:, None] - x) ** (2 if metric == "euclidean" else 1)).sum(axis=2)
    edge = np.sort(distances)[:, [k - 1]]
    closer, tied = distances < edge, distances == edge
    votes = (closer * y).sum(1) + (k - closer.sum(1)) * (tied * y).sum(1) / tied.sum(1)
    ours = fitted("knn", x, y, k=k, metric=metric).score(new)[0]
    assert_allclose(ours, np.log((votes + 0.5) / (k - votes + 0.5)), atol=1e-12)
