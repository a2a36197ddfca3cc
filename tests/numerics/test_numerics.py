import numpy as np
import pytest
from numba import njit
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special
from scipy.spatial.distance import cdist
from scipy.special import expit
from scipy.stats import chi2_contingency
from scipy.stats.contingency import crosstab
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from cytodiag.numerics.bins import bin_codes, bin_edges
from cytodiag.numerics.chi_square import best_columns, chi_square, rank_columns
from cytodiag.numerics.compiled import exp
from cytodiag.numerics.distances import power_distances
from cytodiag.numerics.growing import Rules, grow_trees
from cytodiag.numerics.kmeans import kmeans, nearest_centre
from cytodiag.numerics.logistic import log_loss
from cytodiag.numerics.svm_dual.path import TOLERANCE, solve_path
from cytodiag.numerics.trees import LEAF, sum_leaves


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def codes_of(values, bins):
    x = np.array(values, float)[:, None]
    return bin_codes(x, bin_edges(x, bins))[0]


@pytest.mark.parametrize("bins", [2, 5, 32, 255])
def test_bins_hold_equal_counts_in_order(rng, bins):
    codes = codes_of(np.sort(rng.lognormal(size=1000)), bins)
    assert (np.diff(codes.astype(int)) >= 0).all()
    assert set(np.bincount(codes, minlength=bins)) <= {1000 // bins, 1000 // bins + 1}


def test_each_of_a_few_values_gets_a_bin_however_rare():
    assert codes_of([0] * 97 + [1, 2, 3], 4)[-4:].tolist() == [0, 1, 2, 3]
    assert codes_of([0, 1, 2] + [3] * 97, 4)[:4].tolist() == [0, 1, 2, 3]
    assert codes_of([7] * 5, 4).tolist() == [0] * 5


@pytest.mark.parametrize("common", [-1, 99.5, 200], ids=["floor", "middle", "ceiling"])
def test_a_common_value_leaves_the_other_bins_to_the_rest(common):
    counts = np.bincount(codes_of([common] * 800 + [*range(200)], 5))
    assert sorted(counts) == [50, 50, 50, 50, 800]


def test_chi_square_agrees_with_scipy(rng):
    y = rng.random(300) < 0.3
    x = np.column_stack([rng.normal(size=300) + y, rng.integers(0, 2, 300), rng.poisson(1 + y)])
    tables = [crosstab(codes, y).count for codes in bin_codes(x, bin_edges(x, 5))]
    expected = [chi2_contingency(table, correction=False) for table in tables]
    statistic, freedom = chi_square(x, y)
    assert_allclose(statistic, [result.statistic for result in expected])
    assert_array_equal(freedom, [result.dof for result in expected])


def test_columns_rank_by_significance_and_constant_ones_last(rng):
    y = rng.random(200) < 0.5
    x = rng.normal(size=(200, 40)) + np.linspace(0, 0.8, 40) * y[:, None]
    x[:, ::2] = x[:, ::2] > 0
    x[:, 0] = 1
    statistic, freedom = chi_square(x, y)
    constant, *ranked = rank_columns(x, y)[::-1]
    surprise = -np.log(special.chdtrc(freedom[ranked], statistic[ranked]))
    assert constant == 0
    assert np.diff(surprise).min() > -0.5


@pytest.mark.parametrize(
    ("features", "kept"),
    [(1, [2]), (9, [0, 1, 2, 3]), (0.5, [0, 2]), (0.01, [2]), (1.0, [0, 1, 2, 3])],
)
def test_features_is_a_count_or_a_share(features, kept):
    assert best_columns(np.array([2, 0, 3, 1]), features).tolist() == kept


@pytest.mark.parametrize("offset", [0, 1e8])
@pytest.mark.parametrize("power", [1, 2, 2.5])
def test_distances_agree_with_scipy(rng, power, offset):
    a, b = rng.normal(size=(7, 4)) + offset, rng.normal(size=(9, 4)) + offset
    assert_allclose(power_distances(a, b, power), cdist(a, b, "minkowski", p=power) ** power)


def test_kmeans_ends_where_scikit_learn_would_stop_and_about_as_well(rng):
    x = rng.normal(size=(200, 3))
    ours = []
    for seed in range(20):
        centres = kmeans(x, 6, seed)
        settled = KMeans(6, init=centres, n_init=1, tol=0).fit(x)
        assert_allclose(centres, settled.cluster_centers_)
        assert_array_equal(nearest_centre(x, centres), settled.labels_)
        ours.append(settled.inertia_)
    theirs = [KMeans(6, n_init=1, random_state=seed).fit(x).inertia_ for seed in range(20)]
    assert np.mean(ours) < 1.05 * np.mean(theirs)


def test_kmeans_gives_no_more_centres_than_distinct_rows():
    x = np.tile([[0.1], [0.2], [0.7]], (5, 1))
    assert_allclose(np.sort(kmeans(x, 8, 0), axis=0), x[:3])


@pytest.mark.parametrize("gamma", [0.001, 0.1, 3])
def test_the_svm_path_is_feasible_and_as_good_as_libsvm(rng, gamma):
    x = rng.normal(size=(150, 4)).round()  # with equal rows, so the kernel is singular
    sign = np.where(x[:, 0] + rng.normal(size=150) > 0.5, 1.0, -1.0)
    gram, costs = rbf_kernel(x, gamma=gamma), np.array([0.01, 1, 1, 30, 1000])
    for cost, dual, intercept in zip(costs, *solve_path(gram, sign, costs), strict=True):
        alpha, margin = dual * sign, sign * (gram @ dual + intercept)
        assert 0 <= alpha.min() <= alpha.max() <= cost
        assert abs(dual.sum()) < 1e-8 * cost
        assert (margin[alpha < cost] > 1 - TOLERANCE).all()
        assert (margin[alpha > 0] < 1 + TOLERANCE).all()
        oracle, theirs = SVC(kernel="precomputed", C=cost).fit(gram, sign), np.zeros(150)
        theirs[oracle.support_] = oracle.dual_coef_[0]
        reached, expected = (b @ sign - b @ gram @ b / 2 for b in (dual, theirs))
        assert reached == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("depth", "leaf"), [(3, 1), (20, 15)])
def test_one_tree_on_all_rows_is_scikit_learns(rng, depth, leaf):
    x = rng.integers(0, 12, (400, 5)).astype(float)
    y = 1.0 * (x[:, 0] - x[:, 1] + 3 * rng.logistic(size=400) > 0)
    rules = Rules(1, depth, 5, float(leaf), 0.0, False, row_share=1.0, rate=0.0, start=0.0)
    tree = grow_trees(x, y, 32, rules, seed=0)
    oracle = DecisionTreeClassifier(max_depth=depth, min_samples_leaf=leaf, random_state=0)
    expected = oracle.fit(x, y).predict_proba(x)[:, 1]
    assert_allclose(sum_leaves(tree, tree["value"], tree["roots"], x), expected)


@njit
def compiled_exp(z):
    return exp(z)


def test_the_vector_exponential_has_nine_digits():
    z = np.linspace(-40, 40, 801)
    assert_allclose([compiled_exp(value) for value in z], np.exp(z), rtol=5e-9)


def test_log_odds_functions_agree_with_scipy_without_overflow():
    score = np.array([-1e9, -30, -1, 0, 2, 1e9])
    assert_allclose(expit(score), special.expit(score), atol=1e-300)
    assert_allclose(log_loss(score[:, None], np.ones(1)), -special.log_expit(score))


def test_many_trees_sum_as_a_plain_walk_does(rng):
    x = rng.normal(size=(300, 4))  # more rows than step down together, and no multiple of that
    y = 1.0 * (x[:, 0] * x[:, 1] + rng.normal(size=300) > 0)
    trees = grow_trees(x, y, 32, Rules(5, 64, 2, 1.0, 0.0, True, 1.0, 0.0, 0.0), seed=0)
    x[::7, 1], x[::11, 2] = np.nan, np.inf
    values = rng.normal(size=(2, len(trees["cut"])))
    roots = np.append(trees["roots"], len(trees["cut"]) - 1)  # the last node is a leaf

    def leaf(node, row):
        while (column := trees["column"][node]) != LEAF:
            node = trees["children"][node, int(row[column] > trees["cut"][node])]
        return node

    expected = [sum(values[:, leaf(root, row)] for root in roots) for row in x]
    assert_array_equal(sum_leaves(trees, values, roots, x).T, expected)
