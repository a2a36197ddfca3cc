import json

import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

import cytodiag
from cytodiag.cli import app
from cytodiag.data.builtin import builtin_frame
from cytodiag.papers.anvesh_report import near


@pytest.fixture(scope="module")
def result():
    return cytodiag.reproduce("anvesh", jobs=2)


def row(result, model):
    return result.tables["7.1"].set_index("model").loc[model]


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("Gaussian NB", GaussianNB()),
        ("SVM", SVC(C=1e6, gamma=1 / 60)),
        ("SVM, C = 1", SVC(gamma=1 / 60)),
    ],
)
def test_table_7_1_agrees_with_scikit_learn(result, name, model):
    frame = builtin_frame("wbc")
    x, y = frame.iloc[:, 1:10].astype(float), frame["class"]
    for point in row(result, name).itertuples():
        n = point.train_rows
        filled = x.fillna(x[:n].mean())
        expected = model.fit(filled[:n], y[:n]).score(filled[n:], y[n:])
        assert (point.accuracy, point.test_rows) == pytest.approx((expected, 699 - n))


def test_the_published_gaussian_row_is_always_benign_and_ours_is_not(result):
    benign = row(result, "Always benign")["accuracy"].tolist()
    assert row(result, "Gaussian NB")["published"].tolist() == pytest.approx(benign, abs=1e-6)
    for model in "Gaussian NB", "MLP":
        assert row(result, model)["accuracy"].min() > 0.95


def test_verdicts_on_the_rows(result):
    assert result.claims["reproduced"][:6].tolist() == [False, True, True, False, True, False]


@pytest.mark.parametrize(
    ("gap", "rows", "expected"),
    [(0.014, 499, True), (0.016, 499, False), (2 / 99, 99, True), (3 / 99, 99, False)],
)
def test_the_rule_allows_points_or_cases(gap, rows, expected):
    assert near({"accuracy": {"value": 0.9}, "test_rows": rows}, 0.9 + gap) == expected


def test_each_curve_passes_through_table_7_1(result):
    curves = result.tables["7.1-to-7.4-curves"].set_index(["model", "value"])["accuracy"]
    for model, value in {"k-NN": 10, "MLP": 25, "RBF network": 10, "SVM": 30}.items():
        assert curves[model, value] == row(result, model).set_index("train_rows")["accuracy"][400]


def test_the_nested_column_is_what_compare_measures(result):
    compared = cytodiag.compare("wbc", models="knn").summary["models"]["knn"]["auc"]["value"]
    nested = result.tables["cross-validated"].set_index("model")
    assert nested.loc["k-NN", "auc"] == pytest.approx(compared)


def test_the_command_writes_the_same_results_on_one_core(result, tmp_path):
    run = CliRunner().invoke(app, ["reproduce", "anvesh", "--jobs=1", "--out", str(tmp_path)])
    assert run.stdout == f"{result}\n"
    assert max(map(len, run.stdout.splitlines())) <= 80
    assert json.loads((tmp_path / "results.json").read_text()) == json.loads(result.to_json())
    assert sorted(f.stem for f in tmp_path.glob("*.svg")) == [f"figure-7.{n}" for n in range(1, 6)]
    assert len(pd.read_csv(tmp_path / "table-7.1.csv")) == 8 * 5


def test_an_unknown_paper_gets_a_message():
    with pytest.raises(cytodiag.InputError, match="Did you mean 'anvesh'"):
        cytodiag.reproduce("anves")
