from dataclasses import replace

import numpy as np
from pytest import approx
from sklearn.metrics import roc_auc_score

from cytodiag.data.dataset import Feature, Partition
from cytodiag.summary.validation import summarise_validation


def test_refused_rows_are_counted_and_left_out(records):
    dataset = records.dataset(subgroups=Partition("sex", ("f", "m"), np.arange(300) % 2))
    validation = records.validation(dataset, refused=[0, 1, 2])
    summary = summarise_validation(validation)
    assert summary["refused"] == {"rows": 3, "positives": 1}
    expected = roc_auc_score(dataset.y[3:], validation.risk[3:])
    assert summary["performance"]["auc"]["value"] == approx(expected)
    assert [part["refused"] for part in summary["subgroups"]["parts"].values()] == [2, 1]


def test_a_subgroup_that_was_nearly_all_refused_is_listed_without_figures(records):
    dataset = records.dataset(subgroups=Partition("site", ("a", "b"), np.arange(300) // 150))
    part = summarise_validation(records.validation(dataset, range(145)))["subgroups"]["parts"]["a"]
    assert (part["rows"], part["refused"], part["brier"]["value"]) == (150, 145, None)


def test_only_the_features_that_moved_are_called_shifted(records):
    dataset = records.dataset(features=40, unseen=np.zeros((300, 40), bool))
    features = list(dataset.schema.features)
    dataset.x[:, 1] += 1
    dataset.x[:, 2] *= 3
    dataset.x[:100, 3] = np.nan
    for column in 4, 5:
        features[column] = Feature(f"x{column}", ("a", "b"))
    dataset.x[:, 4], dataset.x[:, 5] = 0, np.arange(300) % 2
    dataset.x[:60, 5], dataset.unseen[:60, 5] = np.nan, True
    dataset = replace(dataset, schema=replace(dataset.schema, features=tuple(features)))
    training = records.dataset(features=40, seed=1, schema=dataset.schema)
    training.x[:, 4:6] = np.arange(300)[:, None] % 2
    shift = summarise_validation(records.validation(dataset, training=training))["shift"]
    assert {name: moved["reasons"] for name, moved in shift.items() if moved["shifted"]} == {
        "x1": ["mean_shift"],
        "x2": ["outside_range"],
        "x3": ["missing_change"],
        "x4": ["category_shift"],
        "x5": ["unseen"],
    }
