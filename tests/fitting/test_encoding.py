import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm, rankdata
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from cytodiag.data.dataset import Feature
from cytodiag.fitting.encoding import fit_encoder

NUMERIC = {}
NOMINAL = Feature("site", tuple("abcd"))


@pytest.mark.parametrize(
    ("scaling", "scaler"), [("standard", StandardScaler()), ("minmax", MinMaxScaler())]
)
def test_imputation_and_scaling_agree_with_scikit_learn(scaling, scaler):
    rng = np.random.default_rng(0)
    x = np.where(rng.random((80, 4)) < 0.1, np.nan, rng.lognormal(size=(80, 4)))
    x[:, 3] *= 0
    x[:, 3] += 0.1  # constant, and not exact in binary
    encoder, train = fit_encoder(x[:50], np.arange(50.0) % 2, NUMERIC, scaling, "one-hot")
    oracle = make_pipeline(SimpleImputer(), scaler).fit(x[:50])
    assert_allclose(encoder(x), oracle.transform(x), atol=1e-12)
    assert_array_equal(train, encoder(x[:50]))


def test_rank_scaling_gives_normal_scores_and_tames_a_typing_error():
    x = np.random.default_rng(0).lognormal(size=(2000, 1))
    encoder, train = fit_encoder(x, np.arange(2000.0) % 2, NUMERIC, "rank", "one-hot")
    assert np.corrcoef(train[:, 0], norm.ppf(rankdata(x) / 2001))[0, 1] > 0.995
    assert encoder(np.array([[1e9]]))[0, 0] == train.max()


def test_clipping_changes_nothing_but_wild_values():
    x, y = np.random.default_rng(0).normal(120, 15, (500, 1)), np.arange(500.0) % 2
    usual, clipped = (
        fit_encoder(x, y, NUMERIC, way, "one-hot")[1] for way in ("standard", "clipped")
    )
    assert_allclose(clipped, usual, atol=1e-12)
    x[0] = 16_020
    assert fit_encoder(x, y, NUMERIC, "clipped", "one-hot")[1][1:].std() > 0.9


def test_only_training_categories_get_a_column_and_a_blank_gets_their_shares():
    x = np.array([[0, 1], [2, 1], [3, 0], [0, 1]], float)
    encoder, _ = fit_encoder(
        x, np.array([0.0, 1, 1, 0]), {0: NOMINAL, 1: NOMINAL}, "none", "one-hot"
    )
    new = encoder(np.array([[2, 0], [1, 1], [np.nan, np.nan]]))
    assert_array_equal(new, [[0, 1, 0, 0], [0, 0, 0, 1], [0.5, 0.25, 0.25, 0.75]])


def test_a_rated_category_stands_for_its_smoothed_share_of_positives():
    x, y = np.array([[0], [0], [0], [1]], float), np.array([1.0, 1, 0, 0])
    encoder, _ = fit_encoder(x, y, {0: NOMINAL}, "none", "rate")
    rates = encoder(np.array([[0], [1], [7]], float))[:, 0]
    assert_allclose(rates, [2.5 / 4, 0.5 / 2, (3 * 2.5 / 4 + 0.5 / 2) / 4])
