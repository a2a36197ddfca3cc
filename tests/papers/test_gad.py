import json

import pytest
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

import cytodiag
from cytodiag.data.loading import load_dataset
from cytodiag.options import Resampling
from cytodiag.papers import published
from cytodiag.papers.gad_claims import speed_up
from cytodiag.study.splitting import outer_folds


@pytest.fixture(scope="module")
def result():
    return cytodiag.reproduce("gad")


def test_the_papers_svm_agrees_with_scikit_learn(result):
    data = load_dataset("wdbc")
    folds = [(fold.train, fold.test) for fold in outer_folds(data, Resampling())[0]]
    model = make_pipeline(MinMaxScaler(), SVC(C=1, gamma=0.01))
    expected = (cross_val_predict(model, data.x, data.y, cv=folds) == data.y).mean()
    ours = result.tables["3-and-4-classifiers"].set_index(["data", "model"])["fixed"]
    assert ours["wdbc", "SVM"] == pytest.approx(expected, abs=1.01 / 569)


def test_a_curve_is_the_sweep_that_a_user_can_run(result):
    fix = "reading=centres,features=20,C=1,gamma=0.01"
    swept = cytodiag.sweep("wdbc", models="svm-kmeans", vary="k", values="2..10", fix=fix).table
    curve = result.tables["5-wdbc"].query("variant == 'centres, paper'")
    assert curve["recall"].tolist() == swept["sensitivity"][:9].tolist()


def test_as_printed_it_calls_no_case_of_wpbc_recurrent(result):
    curve = result.tables["6-wpbc"].query("variant == 'membership, paper'")
    assert curve["accuracy"].tolist() == pytest.approx([151 / 198] * 9)
    assert curve["precision"].isna().all()


def test_the_headline_figures_are_out_of_reach(result):
    headlines = result.claims[result.claims["claim"].str.contains("SVM-Kmeans accuracy")]
    assert headlines["reproduced"].tolist() == [False] * 4


def test_of_the_shortcuts_only_the_cluster_comes_near_the_claim(result):
    best = result.tables["shortcuts"].query("data == 'wpbc'").groupby("shortcut")["with"].max()
    assert best.pop("Score cluster") > 0.95
    assert len(best) == 3
    assert best.max() < 0.85


def test_keeping_time_helps(result):
    assert result.tables["shortcuts"].query("shortcut == 'Keep Time'")["gain"].sum() > 0


def test_restored_figures_match_the_leads_in_the_text_once_the_twos_are_gone():
    leads = [
        published.proposed(row.data) - row.accuracy
        for row in published.TABLE_III
        if row.source == published.RESTORED
    ]
    assert [f"{leads[0]:.1f}".replace("2", ""), f"{leads[1]:.2f}".replace("2", "")] == ["7.", ".18"]


@pytest.mark.parametrize(("selection", "expected"), [(0.1, True), (0.45, False)])
def test_a_speed_up_counts_the_cost_of_selecting(selection, expected):
    seconds = {"data": "wdbc", "all_features": 1, "selected": 0.5, "selection": selection}
    assert speed_up(seconds).reproduced == expected


def test_text_json_and_files(result):
    text, files = str(result), result.files()
    assert max(map(len, text.splitlines())) <= 80
    assert all(mark in text for mark in ("92.61%*", "76.32%*", "70.7%?"))
    assert len(json.loads(files["results.json"])["claims"]) == len(result.claims)
    figures = [name for name in files if name.endswith(".svg")]
    assert figures == [f"figure-{name}.svg" for name in (*"3456", "shortcuts")]
