import numpy as np
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from cytodiag.data.outcome import Binary
from cytodiag.fitting.calibration import calibrate, soft_clip


def test_on_many_rows_it_is_a_logistic_regression_on_each_score():
    rng = np.random.default_rng(0)
    y = rng.random(20_000) < 0.2
    scores = np.array([y + rng.normal(size=len(y)), 40 + 9 * y + 20 * rng.normal(size=len(y))])
    intercepts, slopes, losses = calibrate(scores, Binary.of(y))
    for score, intercept, slope in zip(scores, intercepts, slopes, strict=True):
        oracle = LogisticRegression(C=1e9, solver="newton-cholesky").fit(score[:, None], y)
        assert_allclose([intercept, slope], [oracle.intercept_[0], oracle.coef_[0, 0]], rtol=0.01)
    assert losses[0] < losses[1]


def test_it_never_reverses_a_model_and_survives_separation_constants_and_giants():
    y = np.arange(40) < 10
    giants = np.where(np.arange(40) % 7 == 0, -1e12, 1e9 * (y - 0.5))
    scores = soft_clip(np.array([-5.0 * y, 5.0 * y, np.zeros(40), giants]))
    intercepts, slopes, losses = calibrate(scores, Binary.of(y))
    assert (slopes > 0).all()
    assert np.isfinite([intercepts, slopes, losses]).all()
    assert losses.argmin() == 1


def test_tempering_keeps_ordinary_scores_and_the_order_of_all():
    scores = np.array([-1e12, -300, -19.5, 0, 3, 20, 21, 1e9])
    assert_allclose(soft_clip(scores)[2:6], scores[2:6])
    assert (np.diff(soft_clip(scores)) > 0).all()
