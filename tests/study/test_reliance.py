import numpy as np
import pytest

import cytodiag

STUDY = {"models": "logistic", "folds": 4}


@pytest.fixture
def leaning(cohort):
    noise = np.random.default_rng(1).normal(size=120)
    return cohort.drop(columns="a").assign(marker=noise + 2 * (cohort["diagnosis"] == "yes"))


def test_the_first_screen_gives_the_auc_without_the_column_that_a_result_rests_on(leaning):
    result = cytodiag.compare(leaning, **STUDY)
    without = cytodiag.compare(leaning, ignore="marker", **STUDY).summary["models"]["logistic"]
    assert result.summary["rests_on"] == {"column": "marker", "auc_without": without["auc"]}
    model = cytodiag.load(cytodiag.train(leaning, model="logistic", folds=4).to_bytes())
    header = result.report().partition("</header>")[0]
    for screen in str(result)[:800], str(model)[:800], header:
        assert f"without it the AUC is {without['auc']['value']:.3f}" in " ".join(screen.split())


def test_nothing_is_said_where_another_column_stands_in(leaning):
    twinned = leaning.assign(twin=leaning["marker"] + np.arange(120) % 7 / 10)
    assert cytodiag.compare(twinned, **STUDY).summary["rests_on"] is None
