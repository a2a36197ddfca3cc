"""Measures under censoring. survival_oracles.py and survival_oracles.R gave the values."""

import numpy as np
from pytest import approx

from cytodiag.data.outcome import Outcome
from cytodiag.data.survival import FollowUp
from cytodiag.stats.metrics import measure
from cytodiag.stats.samples import Sample
from cytodiag.stats.usefulness import decision_curve, net_benefit

ROW = np.arange(240)
RISK = (1 + ROW * 37 % 49) / 50
END, LEFT = (1 + ROW * 53 % 97) * (1.1 - RISK) + ROW / 1000, 1.5 + ROW * 29 % 71
TIME, EVENT = np.minimum(END, LEFT), END <= LEFT
TIED = FollowUp(np.ceil(TIME), EVENT, 30)
SAMPLE = Sample(Outcome.by_horizon(FollowUp(TIME, EVENT, 30)).questions[0], ROW)


def test_kaplan_meier_agrees_with_r_and_lifelines():
    assert TIED.risk(np.array([10, 30, 31])) == approx([0.2318326317, 0.6069490002, 0.6212417638])


def test_the_weights_agree_with_r():
    weights = FollowUp(TIED.time, EVENT, 29.5).weights()
    assert weights[:8] == approx(
        [1, 1.315364714, 1.063126272, 0, 1.341687646, 0, 1.258892776, 1.654951578]
    )


def test_weights_and_fractions_both_give_kaplan_meiers_risk_despite_ties():
    assert Outcome.by_horizon(TIED).questions[0].prevalence == approx(0.6069490002)
    assert (TIED.weights().mean(), TIED.fractions().mean()) == approx((1, 0.6069490002))


def test_auc_and_brier_agree_with_scikit_survival():
    found = measure(SAMPLE, RISK[None])
    assert (found["auc"]["value"], found["brier"]["value"]) == approx((0.77567916, 0.20039196))


def test_net_benefit_agrees_with_dcurves():
    thresholds = np.array([0.11, 0.31, 0.51])
    assert decision_curve(SAMPLE.truth, RISK, thresholds) == approx(
        [0.533267, 0.407871, 0.302066], 1e-5
    )
    assert decision_curve(SAMPLE.truth, 1 + RISK, thresholds) == approx(
        [0.562566, 0.435773, 0.205476], 1e-5
    )
    assert net_benefit(SAMPLE, RISK[None], 0.31)["value"] == approx(0.40787084)


def test_a_subgroup_is_weighted_by_its_own_follow_up():
    brief = LEFT < 40
    own = FollowUp(TIME[brief], EVENT[brief], 30)
    assert SAMPLE.subset(brief).truth.prevalence == approx(own.risk(30))
    assert SAMPLE.subset(LEFT < 20).class_counts == (0, 0)  # nobody reached the horizon
