"""What the first screen says of models, and that the figures agree with it."""

import re

import numpy as np
import pandas as pd
import pytest

import cytodiag
from cytodiag.summary.curves import comparison_details


def said(result):
    return " ".join(str(result).split())


def test_a_clearly_worse_model_is_called_worse_and_no_other_is_called_equal():
    result = cytodiag.compare("wdbc", models="svm,logistic,c45")
    models, gaps = result.summary["models"], result.summary["brier_gaps"]
    verdicts = result.leaderboard["standing"]
    assert verdicts[["svm", "logistic", "c45"]].tolist() == [
        "best",
        "not shown to be worse",
        "worse",
    ]
    gap = models["c45"]["brier"]["value"] - models["svm"]["brier"]["value"]
    assert 0 < gaps["c45"]["low"] < gaps["c45"]["value"] == pytest.approx(gap)
    assert "tied" not in said(result)
    assert "cannot rule out" not in said(result)


def test_a_moderate_model_is_said_to_rank_and_not_to_rule_out():
    rng, y = np.random.default_rng(0), np.arange(300) % 3 == 0
    result = cytodiag.compare(rng.normal(0.55 * y[:, None], size=(300, 3)), y, models="logistic")
    first = said(result).split("Nested cross-validation")[0]
    assert "It ranks patients, but cannot rule out" in first
    assert "with the threshold set for 80% sensitivity it finds" in first
    assert "beats treating all or none" in first


def test_the_roc_curves_area_is_the_auc_where_sites_differ_in_prevalence():
    rng, site = np.random.default_rng(0), np.arange(400) % 4
    y = rng.random(400) < 0.1 + 0.25 * site
    table = {"a": rng.normal(0.6 * y + site), "site": site, "outcome": y.astype(int)}
    result = cytodiag.compare(pd.DataFrame(table), models="logistic", fold_column="site")
    curve = comparison_details(result.study)["plots"]["curves"]
    area = np.trapezoid(curve["sensitivity"], curve["false_positive_rate"])
    assert area == pytest.approx(result.summary["models"]["logistic"]["auc"]["value"], abs=1e-3)


def test_the_page_calls_models_by_their_full_names(tmp_path):
    study = cytodiag.compare("wbc", models="logistic,nb-gaussian", reference="mitoses", folds=2)
    study.save(tmp_path / "out")
    page = (tmp_path / "out" / "report.html").read_text().partition('id="methods"')[0]
    prose = re.sub(r'<small>.*?</small>|src="[^"]*"', "", page)
    assert "ridge logistic regression" in prose
    assert not re.search(r"nb-gaussian|(?<!idge )logistic", prose)
    assert "nb-gaussian" in str(study)
