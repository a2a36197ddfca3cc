"""Against R 4.5.3 with metafor 4.8.0 and pROC 1.19.1: Rscript tests/stats/transfer_oracles.R"""

import math

import numpy as np
from pytest import approx
from scipy.special import logit

from cytodiag.data.dataset import Partition
from cytodiag.data.outcome import Binary
from cytodiag.model.threshold import Cut
from cytodiag.stats.calibration import calibration
from cytodiag.stats.contrasts import auc_difference
from cytodiag.stats.intervals import ends
from cytodiag.stats.pooling import heterogeneity_p, pool
from cytodiag.stats.samples import Sample
from cytodiag.stats.smoothing import smooth_calibration
from cytodiag.study.updating import refit
from cytodiag.summary.performance import Scored
from cytodiag.summary.sites import heterogeneity

ROW = np.arange(240)
PATIENT = ROW // 3
RISK = (1 + ROW * 37 % 49) / 50
Y = (PATIENT * 29 + ROW % 2 * 11) % 100 < 15 + 60 * RISK
OTHER = np.round(4 * RISK) + ROW * 7 % 5
PLAIN, CLUSTERED = Sample(Binary.of(Y), ROW), Sample(Binary.of(Y), PATIENT)


def test_random_effects_match_metafor():
    found = pool(np.array([-1.3, -0.2, 0.4, 2.5]), np.array([0.15, 0.2, 0.18, 0.4]))
    assert (found.mean, found.tau) == approx((0.3220959778, 1.5634630168))
    assert found.interval == approx((-2.1973306864, 2.8415226420))
    assert found.new_site == approx((-7.2181697303, 7.8623616859))
    p = heterogeneity_p(np.array([0.1, 0.5, 0.2]), np.array([0.1, 0.2, 0.15]))
    assert p == approx(0.2005769376)


def test_two_sites_predict_no_third():
    assert math.isnan(pool(np.array([0.0, 1.0]), np.array([0.1, 0.1])).new_site[0])


def test_the_sites_aucs_pool_as_with_proc_and_metafor():
    scored = Scored(PLAIN, RISK[None], Y[None], Y[None])
    found = heterogeneity(scored, Partition("site", tuple("abcd"), ROW // 60))
    # pROC corrects each class's variance for its own count, and we for all patients.
    assert ends(found["auc"]["new_site"]) == approx((0.66337507, 0.3439128, 0.8810748), abs=0.004)


def test_the_paired_test_matches_proc():
    found = auc_difference(PLAIN, RISK[None], OTHER[None])
    assert ends(found) == approx((0.085205078125, 0.022884902004, 0.147525254246), abs=2e-4)
    assert found["p"] == approx(0.007368990443, rel=0.03)


def test_copies_of_a_patients_row_add_no_evidence():
    copied = Sample(Binary.of(Y).tiled(3), np.tile(ROW, 3))
    assert auc_difference(copied, np.tile(RISK, (1, 3)), np.tile(OTHER, (1, 3))) == approx(
        auc_difference(PLAIN, RISK[None], OTHER[None])
    )


def test_observed_over_expected_matches_a_clustered_poisson_fit():
    found = calibration(CLUSTERED, RISK[None])["observed_expected"]
    assert ends(found) == approx((0.9350475872, 0.7804392396, 1.1202845091))


def test_the_smooth_curve_matches_a_clustered_natural_spline():
    curve = smooth_calibration(CLUSTERED, RISK)
    found = [[curve[key][at] for key in ("observed", "low", "high")] for at in (0, 30, 79)]
    expected = [
        [0.1830745921, 0.06761683997, 0.4091642379],
        [0.4234628705, 0.32532399250, 0.5280363585],
        [0.7756448952, 0.54048319417, 0.9104091902],
    ]
    np.testing.assert_allclose(found, expected, rtol=1e-5)


def test_a_refit_matches_glm_and_keeps_a_slope_that_may_be_right():
    old = Cut(0.1, 0.95, 0.95)
    steep, mild = (refit(PLAIN, s, old) for s in (3 * logit(RISK), 0.5 * logit(RISK) + 1))
    assert (steep.intercept, steep.slope) == approx((-0.1402117795, 0.1172096240))
    assert (mild.intercept, mild.slope) == approx((-1.148580941, 1))
