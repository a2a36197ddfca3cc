import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.stats import chi2_contingency
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import KBinsDiscretizer, MinMaxScaler
from sklearn.svm import SVC

from cytodiag import InputError
from cytodiag.families import svm
from cytodiag.fitting.search import candidate_of
from cytodiag.numerics.svm_dual.path import solve_path


@pytest.mark.parametrize("cost", [0.01, 1, 30])
@pytest.mark.parametrize(
    ("kernel", "settings"),
    [
        ("linear", {}),
        ("rbf", {}),
        ("rbf", {"gamma": 0.02}),
        ("polynomial", {}),
        ("polynomial", {"degree": 2, "gamma": 0.3, "coef0": 1.0}),
        ("sigmoid", {"gamma": 0.01, "coef0": -0.5}),
    ],
)
def test_svm_agrees_with_libsvm(cohort, fitted, kernel, settings, cost):
    x, y, new = cohort
    oracle = SVC(kernel=kernel.removesuffix("nomial"), C=cost, tol=1e-7, **settings).fit(x, y)
    ours = fitted("svm", x, y, kernel=kernel, C=cost, **settings).score(new)[0]
    assert_allclose(ours, oracle.decision_function(new), rtol=0.01, atol=0.05)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_svm_has_a_hard_margin_at_the_largest_cost(cohort, fitted, kernel):
    x, _, new = cohort
    y, cost = x[:, 0] > x[:, 1], min(1e12, svm.FAMILY.settings["C"].most)
    expected = SVC(kernel=kernel, C=1e6, tol=1e-7).fit(x, y).decision_function(new)
    assert_allclose(fitted("svm", x, y, kernel=kernel, C=cost).score(new)[0], expected, 0.01, 0.05)


@pytest.mark.parametrize("reading", ["membership", "centres"])
def test_svm_kmeans_agrees_with_a_scikit_learn_composition(fitted, reading):
    # Clumps so far apart that every k-means finds the same three, also within each class.
    rng = np.random.default_rng(0)
    clump = np.arange(240) % 3
    raw = rng.normal(size=(240, 6)) + 12 * np.eye(6)[clump] + 12 * np.eye(6)[clump + 3]
    labels = raw[:, 0] % 12 / 6 + clump / 2 + rng.normal(size=240) > 1.5
    y, scaler = labels[:200], MinMaxScaler().fit(raw[:200])
    x, new = scaler.transform(raw[:200]), scaler.transform(raw[200:])

    bins = KBinsDiscretizer(5, encode="ordinal", quantile_method="averaged_inverted_cdf")
    tables = [np.histogram2d(c, y, (5, 2))[0] for c in bins.fit_transform(x).T]
    kept = np.sort(np.argsort([-chi2_contingency(table).statistic for table in tables])[:4])
    machine, kmeans = SVC(C=10, gamma=0.5, tol=1e-7), KMeans(3, n_init=5, random_state=0)
    if reading == "membership":
        kmeans.fit(x)
        x, new = (np.hstack([a[:, kept], np.eye(3)[kmeans.predict(a)]]) for a in (x, new))
        expected = machine.fit(x, y).decision_function(new)
    else:
        centres = np.vstack([kmeans.fit(x[y == label]).cluster_centers_ for label in (0, 1)])
        expected = machine.fit(centres[:, kept], [0, 0, 0, 1, 1, 1]).decision_function(new[:, kept])

    settings = {"reading": reading, "k": 3, "features": 4, "C": 10, "gamma": 0.5}
    pipeline = fitted("svm-kmeans", raw[:200], y, scaling="minmax", **settings)
    assert_array_equal(pipeline.selected_features(), kept)
    assert_allclose(pipeline.score(raw[200:])[0], expected, atol=0.01)


@pytest.mark.parametrize("cost", [0.001, 1, 100])
@pytest.mark.parametrize("shape", ["tall", "wide", "separable"])
def test_logistic_agrees_with_scikit_learn(cohort, fitted, shape, cost):
    x, y, new = cohort
    if shape == "wide":
        mixing = np.random.default_rng(1).normal(size=(5, 50))
        x, y, new = np.sin(x[:30] @ mixing), y[:30], np.sin(new @ mixing)
    y = x[:, 0] > 0 if shape == "separable" else y
    oracle = LogisticRegression(C=cost, solver="newton-cholesky", tol=1e-12).fit(x, y)
    ours = fitted("logistic", x, y, C=cost).score(new)[0]
    assert_allclose(ours, oracle.decision_function(new), rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_the_dual_is_optimal_where_the_kernel_is_nearly_singular(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(300, 1 + seed % 3)).round(1)
    sign = np.where(x[:, 0] + rng.normal(size=300) > 0, 1.0, -1.0)
    gram, costs = np.exp(-0.3 * ((x[:, None] - x) ** 2).sum(axis=2)), np.array([1.0, 30, 1000])
    for dual, cost in zip(solve_path(gram, sign, costs)[0], costs, strict=True):
        alpha, slope = dual * sign, sign - gram @ dual
        rises, falls = dual < np.maximum(sign * cost, 0), dual > np.minimum(sign * cost, 0)
        assert 0 <= alpha.min() <= alpha.max() <= cost
        assert abs(dual.sum()) < 1e-6
        assert slope[rises].max() - slope[falls].min() < 1.01e-3


def test_a_machine_that_does_not_converge_is_never_used(fitted):
    rng = np.random.default_rng(0)
    x, y = 1e3 * rng.normal(size=(60, 2)), rng.random(60) < 0.5
    with pytest.raises(InputError, match="found no solution"):
        fitted("svm", x, y, kernel="polynomial", gamma=1, C=1e9, scaling="none")


@pytest.mark.parametrize(("gamma", "cost"), [(0.3, 1), (0.05, 10), (0.002, 1000)])
def test_landmarks_reach_the_optimum_of_the_rounded_hinge(cohort, fitted, gamma, cost):
    x, y, new = cohort
    pipeline = fitted("svm", x, y, C=cost, gamma=gamma, landmarks=30)
    vectors = pipeline.state["vectors"]
    values, axes = np.linalg.eigh(rbf_kernel(vectors, gamma=gamma))
    design, new_design = (rbf_kernel(a, vectors, gamma) @ axes / np.sqrt(values) for a in (x, new))

    def loss(w):
        short = 1.5 - (2 * y - 1) * (design @ w[1:] + w[0])
        return (
            cost * np.where(short > 1, short - 0.5, short.clip(0) ** 2 / 2).sum()
            + w[1:] @ w[1:] / 2
        )

    best = minimize(loss, np.zeros(len(vectors) + 1), method="BFGS", jac="3-point").x
    assert_allclose(pipeline.score(new)[0], new_design @ best[1:] + best[0], 0.02, 0.05)


@pytest.mark.parametrize("kernel", ["rbf", "linear", "polynomial", "sigmoid"])
def test_landmarks_rank_a_long_table_as_well_as_libsvm(fitted, kernel):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(5000, 6))
    y = rng.logistic(size=5000) < x[:, 0] * x[:, 1] + np.sin(2 * x[:, 2]) + x[:, 3]
    exact = SVC(kernel=kernel.removesuffix("nomial")).fit(x[:2500], y[:2500])
    pipeline = fitted("svm", x[:2500], y[:2500], kernel=kernel)
    assert len(pipeline.state["vectors"]) < 700
    scores = pipeline.score(x[2500:])[0], exact.decision_function(x[2500:])
    ours, theirs = (roc_auc_score(y[2500:], own) for own in scores)
    assert ours > theirs - 0.005


@pytest.mark.parametrize("kernel", ["rbf", "linear", "sigmoid"])
@pytest.mark.parametrize("positives", [1, 50])
def test_landmarks_on_constant_columns_give_the_commoner_class(fitted, kernel, positives):
    x, y = np.zeros((200, 2)), np.arange(200) < positives
    assert (fitted("svm", x, y, kernel=kernel, landmarks=20).score(x) < 0).all()


def test_tuning_uses_the_solver_of_the_final_fit():
    candidate = candidate_of(svm.FAMILY, {})
    assert svm.draft(candidate, svm.EXACT_ROWS)["landmarks"] == "all"
    assert svm.draft(candidate, svm.EXACT_ROWS + 1)["landmarks"] == svm.TUNING_LANDMARKS
