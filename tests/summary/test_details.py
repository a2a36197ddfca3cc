from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from cytodiag.data.dataset import Feature
from cytodiag.summary.characteristics import characteristics
from cytodiag.summary.curves import comparison_details


def test_quartiles_and_missing_values(records):
    dataset = records.dataset()
    dataset.x[:7, 0] = np.nan
    first = characteristics(dataset)[0]
    assert first["missing"] == 7
    expected = np.nanquantile(dataset.x[dataset.y, 0], [0.25, 0.5, 0.75])
    assert first["rows"][0]["classes"][0] == approx(expected)
    assert first["difference"] == approx(2, abs=0.3)


def test_nothing_is_shown_of_a_handful_of_patients(records):
    dataset = records.dataset(features=3)
    dataset.x[12:, 1] = np.nan
    dataset.x[:, 2] = np.arange(300) < 2
    features = (*dataset.schema.features[:2], Feature("town", ("City", "Hamlet")))
    _, sparse, town = characteristics(
        replace(dataset, schema=replace(dataset.schema, features=features))
    )
    assert sparse["rows"] == []
    assert town["rows"] == []  # the city's count would give the hamlet's


@pytest.mark.parametrize(
    ("ill", "well", "shown"),
    [(1, 0, []), (2, 40, [("1", None, 40)]), (-1, 40, [("0", None, -40)]),
     (20, 40, [("1", 20, 40)])],
)  # fmt: skip
def test_no_small_count_can_be_worked_out(records, ill, well, shown):
    dataset = records.dataset()
    dataset.x[:, 0] = 0
    dataset.x[np.flatnonzero(dataset.y)[:ill], 0] = 1
    dataset.x[np.flatnonzero(~dataset.y)[:well], 0] = 1
    rows = characteristics(dataset)[0]["rows"]
    found = [
        (row["category"], (row["classes"][0] or [None])[0], row["classes"][1][0]) for row in rows
    ]
    assert found == [(value, cell, rest % (~dataset.y).sum()) for value, cell, rest in shown]


def test_curves_are_thinned_but_keep_their_area(records):
    study = records.study(records.dataset(rows=6000))
    details = comparison_details(study)["plots"]
    curve = details["curves"]
    area = np.trapezoid([0, *curve["sensitivity"]], [0, *curve["false_positive_rate"]])
    assert len(curve["sensitivity"]) <= 300
    assert area == approx(roc_auc_score(study.dataset.y, study.results["auto"].risk[0]), abs=1e-3)
    assert sum(details["risk_distribution"]["positive"]) == approx(1)
    for band in details["calibration_bins"]:
        assert band["observed"]["value"] == approx(band["risk"], abs=0.09)
