import io
import json
import subprocess
import sys
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from rich.cells import cell_len

import cytodiag
from cytodiag.api.results import Comparison, ValidationResult
from cytodiag.data.dataset import Encoded, Feature, Partition, Schema
from cytodiag.data.notes import Note
from cytodiag.report.folder import check_folder

NASTY = "=<b>$x^$ [red]\x1b[2J<script>alert(1)</script>" + "年" * 40


@pytest.fixture(scope="module")
def dataset(records):
    """Every text that a user controls is awkward, and every optional part is present."""
    row = np.arange(300)
    features = (Feature(NASTY), Feature("kind", (NASTY, "b")), Feature("x2"), Feature("x3"))
    dataset = records.dataset(
        name=NASTY,
        schema=Schema(features, NASTY, NASTY, "_well", group=NASTY),
        rows_read=305,
        ignored={NASTY: "identifier"},
        assumptions=(Note(f"Assumed {NASTY}", "Mrs Smith"),),
        warnings=(Note(f"Beware {NASTY}"),),
        subgroups=Partition(NASTY, (NASTY, "b", "Mrs Smith"), np.where(row == 7, 2, row % 2)),
        sites=Partition("site", (NASTY, "b", "c", "d", "e"), row // 60),
        reference=(Encoded(Feature("x0"), row / 300),),
    )
    dataset.x[:, 1], dataset.x[:9, 2], dataset.x[17, 3] = row % 2, np.nan, 987654
    return replace(dataset, rows=row + 5)


@pytest.fixture(scope="module")
def comparison(records, dataset):
    study = records.study(
        dataset,
        {"auto": 0.0, NASTY: 0.1, "reference": 2.0},
        failures={"mlp": "it diverged"},
        notes=("Fewer folds.",),
        approximations=("Tuned on a sample.",),
        importance={NASTY: np.linspace(0.1, 0.2, 5), "x2": np.zeros(5)},
        permuted_aucs=(0.4, 0.5, 0.6),
        command=f"cytodiag compare {NASTY}",
    )
    return Comparison(study)


@pytest.fixture(scope="module")
def validation(records, dataset, comparison):
    expected = json.loads(comparison.to_json())
    return ValidationResult(records.validation(dataset, [0, 1], expected))


@pytest.fixture(params=["comparison", "validation"])
def result(request):
    return request.getfixturevalue(request.param)


def words(result):
    return " ".join(str(result).split())


def test_the_terminal_view_fits_and_holds_no_escape_code(result):
    assert max(map(cell_len, str(result).split("\n"))) <= 80
    assert "\x1b" not in str(result)
    assert "<script>" not in result._repr_html_()


def test_the_terminal_view_says_what_matters(comparison, validation):
    for phrase in [
        "Positive class",
        ": identifier",
        "5 rows of 305: no outcome",
        "Assumed",
        "Beware",
        "mlp failed and has no score: it diverged",
        "Tuned on a sample.",
        "Fewer folds.",
        "baseline 0.500",
        "does better than the reference (x0)",
        "p = 0.250",
        "Operating point",
        "false-positive rate",
    ]:
        assert phrase in words(comparison)
    assert "refused 2 of 300 rows (1 positive)" in words(validation)


def test_noise_is_called_weak_in_plain_words(records):
    result = Comparison(records.study(records.dataset(signal=0)))
    for text in words(result), result.report():
        assert "The evidence is weak" in text
        assert "No model beats no skill" in text


def test_a_winner_picked_after_the_fact_is_called_flattered(records):
    assert "flatters" in words(Comparison(records.study(records.dataset(), {"svm": 0, "knn": 1})))


def test_saved_files(result, tmp_path):
    result.save(tmp_path)
    assert json.loads((tmp_path / "results.json").read_text()) == result.summary
    for svg in tmp_path.glob("*.svg"):
        assert ElementTree.parse(svg).find(".//{*}script") is None
    for table in tmp_path.glob("*.csv"):
        cells = pd.read_csv(table, header=None, dtype=str).fillna("").to_numpy().ravel()
        assert not any(cell.startswith("=") for cell in cells)
    assert (tmp_path / "figure-roc.svg").exists()


def test_the_manuscript_keeps_text_as_text_and_shows_no_person(result):
    body = zipfile.ZipFile(io.BytesIO(result.files()["manuscript.docx"])).read("word/document.xml")
    text = "".join(ElementTree.fromstring(body).itertext())
    assert NASTY.replace("\x1b", "\\x1b") in text
    assert not any(private in text for private in ("Mrs Smith", "987,654", "cytodiag inspect"))


def test_the_early_check_knows_every_file_name(result, tmp_path):
    for name in result.files():
        (tmp_path / name).touch()
        with pytest.raises(ValueError, match=name):
            check_folder(tmp_path, "compare")
        (tmp_path / name).unlink()


def test_the_same_study_gives_the_same_bytes(comparison):
    assert Comparison(comparison.study).files() == comparison.files()


def test_the_report_shows_no_person(result):
    for name, content in result.files().items():
        assert b"Mrs Smith" not in content, name
    assert "987,654" not in result.report()


def test_cells_quoted_in_a_note_stay_out_of_the_report(records):
    dataset = records.dataset(rows=90)
    grades = ["1", "2", "3"] * 29 + ["ask Mrs Smith", "1", "2"]
    table = pd.DataFrame({"size": dataset.x[:, 0], "grade": np.roll(np.sort(grades), 9)})
    result = cytodiag.compare(table, dataset.y, models="nb-gaussian", jobs=1)
    assert "Mrs Smith" in words(cytodiag.inspect(table, dataset.y))
    assert "a few numbers and some text" in result.report()
    assert not any(b"Mrs Smith" in content for content in result.files().values())


def test_a_trained_model_describes_itself(records):
    dataset = records.dataset(rows=60)
    model = cytodiag.train(dataset.x, dataset.y, model="knn", jobs=1)
    assert max(map(len, str(model).split("\n"))) <= 80
    for phrase in "Model: knn, with", "its AUC is", "stores patients' rows", "too few positive":
        assert phrase in words(model)


def test_predictions_and_missed_cases_point_to_input_rows(records):
    study = records.study(records.dataset(rows=60), repeats=2)
    result = Comparison(replace(study, dataset=replace(study.dataset, rows=2 * np.arange(60))))
    table, fold = result.predictions, study.folds[13]
    assert list(table) == ["row", "repeat", "fold", "truth", "auto", "svm", "c45", "baseline"]
    part = table.query("repeat == 1 and fold == 3")
    assert part["row"].tolist() == (2 * fold.test).tolist()
    assert part["c45"].tolist() == study.results["c45"].risk[1, fold.test].tolist()
    assert result.missed["row"][0] == table["row"][(table["auto"] - table["truth"]).abs().idxmax()]
    assert result.leaderboard.loc["svm", "auc_low"] == result.summary["models"]["svm"]["auc"]["low"]


@pytest.mark.parametrize("refused", [range(30), range(0, 30, 3)])
def test_a_validation_that_refused_a_whole_class_still_reports(records, refused):
    dataset = records.dataset(rows=30, subgroups=Partition("sex", ("f",), np.zeros(30, int)))
    result = ValidationResult(records.validation(dataset, refused))
    assert "Too few rows were scored" in words(result)
    assert b"Too few rows were scored" in result.files()["report.html"]


def test_a_tiny_study_of_the_baseline_alone_still_reports(records):
    result = Comparison(records.study(records.dataset(rows=6), {"baseline": 0}, folds=2))
    assert "No model beats no skill" in words(result)
    assert b"No model beats no skill" in result.files()["report.html"]


def test_results_load_no_plotting_library():
    code = "import sys, cytodiag.api.results; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "jinja2", "sklearn", "scipy.stats"} & set(loaded)


def test_the_report_in_a_browser(result, page, tmp_path):
    result.save(tmp_path)
    requests, problems = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: problems.append(message.text))
    page.goto((tmp_path / "report.html").as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert not problems
    assert "<b>$x^$" in page.inner_text("h1")
    assert page.locator("script").count() == 0
    images = page.evaluate("[...document.images].map(i => i.naturalWidth > 0 && i.alt.length > 20)")
    assert images == [True] * len(list(tmp_path.glob("*.svg")))
    assert page.evaluate("[...document.links].every(a => document.querySelector(a.hash))")
    for width, media in [(1280, "screen"), (375, "screen"), (673, "print")]:
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(media=media)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
