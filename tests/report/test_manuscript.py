import json
import re

import docx
import numpy as np
import pandas as pd
import pyreadstat
import pytest
from PIL import Image

import cytodiag
from cytodiag.report.readers import without_flags


class Paper:
    def __init__(self, folder):
        self.folder, document = folder, docx.Document(folder / "manuscript.docx")
        self.pictures = len(document.inline_shapes)
        self.prose = "\n".join(p.text for p in document.paragraphs if p.style.name == "Normal")
        self.captions = [p.text for p in document.paragraphs if p.style.name == "Caption"]
        self.sources = [p.text for p in document.paragraphs if p.style.name == "Bibliography"]
        self.tables = [[[c.text for c in row.cells] for row in t.rows] for t in document.tables]
        self.text = "\n".join(document.element.xpath("//w:t/text()"))
        self.summary = json.loads((folder / "results.json").read_text())

    def table(self, corner):
        return next(rows for rows in self.tables if rows[0][0] == corner)


@pytest.fixture(scope="module")
def spss(tmp_path_factory):
    rng, row = np.random.default_rng(0), np.arange(200)
    ill = (row % 3 == 0) * 1.0
    table = pd.DataFrame(
        {
            "v1": rng.normal(60, 9, 200).round(),
            "v2": np.where(row < 100, 1.0, 2.0),
            "v3": rng.normal(size=200) + 2 * ill,
            "v4": (((row % 12 == 1) | (row < 4)) * 1.0),  # two of these are ill
            "hospital": rng.choice(["north", "south", "east"], 200),
            "dx": np.where(row < 195, ill, np.nan),
        }
    )
    table.loc[10:15, "v1"] = np.nan
    path = tmp_path_factory.mktemp("spss") / "cohort.sav"
    pyreadstat.write_sav(
        table,
        path,
        column_labels=["Age (years)", "Sex", "Serum marker", "Fever", None, "Final diagnosis"],
        variable_value_labels={
            "v2": {1: "female", 2: "male"},
            "v4": {0: "absent", 1: "present"},
            "dx": {0: "benign", 1: "malignant"},
        },
    )
    return path


@pytest.fixture(scope="module")
def compared(spss, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compared")
    options = {"models": "logistic,nb-kde", "folds": 3, "by": "v2", "reference": "v1"}
    cytodiag.compare(spss, target="dx", **options).save(folder)
    return Paper(folder)


@pytest.fixture(scope="module")
def trained(spss, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    cytodiag.train(spss, target="dx", model="points", folds=3, report=folder)
    return Paper(folder)


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("followed")
    cytodiag.train("wpbc", model="cox", features=[2, 3], folds=3, report=folder)
    return Paper(folder)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder, grade = tmp_path_factory.mktemp("graded"), np.arange(120) % 3
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 2)) + grade[:, None])
    table = table.add_prefix("size").assign(grade=np.array(["high", "low", "mid"])[grade])
    cytodiag.compare(table, "grade", all_classes=True, models="logistic", folds=3).save(folder)
    return Paper(folder)


@pytest.fixture(params=["compared", "trained", "followed", "graded"])
def paper(request):
    return request.getfixturevalue(request.param)


def test_every_table_figure_and_source_is_cited_in_order(paper):
    for kind in "Table ", "Table S", "Figure ":
        cited = dict.fromkeys(re.findall(rf"{kind}\d+", paper.prose))
        assert [*cited] == re.findall(rf"^{kind}\d+", "\n".join(paper.captions), re.MULTILINE) != []
    numbers = re.findall(r"\d+", " ".join(re.findall(r"\[[\d, ]+\]", paper.prose)))
    assert [*dict.fromkeys(numbers)] == [source.split(".")[0] for source in paper.sources]


def test_the_prose_has_the_summarys_figures_and_no_flag(paper):
    auc = paper.summary["models"][paper.summary["recommended"]]["auc"]
    assert "was {value:.3f} (95% CI {low:.3f}–{high:.3f})".format(**auc) in paper.prose
    assert not re.search(r"--\w|\bNone\b|\bnan\b|[{}]", paper.text)


def test_readers_see_full_names_labels_and_grids(compared):
    assert not re.search(r"\b(v\d|dx|nb-kde|baseline)\b", compared.text)
    assert "kernel-density naive Bayes" in compared.prose
    assert "The reference model, with Age (years)," in compared.prose
    assert [row[0] for row in compared.table("Sex")[1:]] == ["female", "male"]
    assert "kernel bandwidth: 0.1, 0.2, 0.4, 0.8, 1.6" in compared.text
    assert "Serum marker" in (compared.folder / "figure-importance.svg").read_text()


def test_the_report_has_the_same_methods(compared):
    page = (compared.folder / "report.html").read_text("utf-8")
    for opening in "We compared", "Performance was estimated", "We assessed":
        assert re.search(f"^{opening}.*", compared.prose, re.MULTILINE)[0] in page


def test_table_1_keeps_the_order_and_no_total_gives_a_small_count_away(compared, spss):
    head, *rows = compared.table("Characteristic")
    assert head[1:4] == ["Total\n(n = 195)", "malignant\n(n = 65)", "benign\n(n = 130)"]
    cells = {row[0].strip(): row[1:] for row in rows}
    assert [*cells] == [
        *("Age (years)", "Missing", "Sex", "female", "male", "Serum marker", "Fever", "present")
    ]
    age = pyreadstat.read_sav(spss)[0].dropna().v1
    assert cells["Age (years)"][0] == "{1:g} ({0:g}–{2:g})".format(*age.quantile([0.25, 0.5, 0.75]))
    assert cells["female"][:3] == ["100 (51.3%)", "34 (52.3%)", "66 (50.8%)"]
    assert cells["present"][:2] == ["not shown", "fewer than 5"]
    assert "Of 200 records, 5 were excluded, leaving 195" in compared.prose


def test_each_figure_comes_as_pdf_and_at_300_dpi(compared):
    for svg in compared.folder.glob("*.svg"):
        assert svg.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        with Image.open(svg.with_suffix(".png")) as picture:
            assert round(picture.info["dpi"][0]) == 300
    assert compared.pictures == len([*compared.folder.glob("*.svg")])


def test_a_trained_models_report_gives_its_card(trained):
    card = trained.summary["trained"]["card"]
    bands = [(b["values"], str(b["points"])) for item in card["items"] for b in item["bands"]]
    assert [(row[1], row[2]) for row in trained.table("Item")[1:] if row[1] != "missing"] == bands
    risks = [f"{row['risk']:.2%}" for row in card["totals"]]
    assert [row[1] for row in trained.table("Total points")[1:]] == risks
    page = (trained.folder / "report.html").read_text("utf-8")
    assert all(text in page for text in ["Serum marker", *risks])


def test_a_horizon_reaches_the_prose_the_flow_and_the_equation(followed):
    time = followed.summary["data"]["time"]
    assert f"By 24 months, {time['events']} had had the event" in followed.prose
    flow = (followed.folder / "figure-flow.svg").read_text()
    assert "Censored" in flow and f"n = {time['censored']}" in flow
    assert followed.table("Term")[0][2] == "Hazard ratio (95% CI)"


def test_a_panel_is_named_with_how_it_was_chosen_and_what_each_size_achieves(followed):
    panel = followed.summary["panel"]
    assert "restricted to a panel of 2 or 3 predictors" in followed.prose
    named = re.search(r"the panel consisted of (.*?)\. Each", followed.prose)[1]
    assert re.split(", | and ", named) == panel["columns"]
    assert {row[0]: int(row[1]) for row in followed.table("Predictor")[1:]} == panel["chosen"]
    assert [row[0] for row in followed.table("Predictors")[1:]] == ["2", "3"]


def test_several_classes_have_a_column_each_and_their_confusion_table(graded):
    sizes = [f"{name}\n(n = 40)" for name in ("high", "low", "mid")]
    assert graded.table("Characteristic")[0][2:] == sizes
    calls = graded.summary["models"]["logistic"]["confusion"]
    expected = [[name, *(f"{n:g}" for n in row.values())] for name, row in calls.items()]
    assert graded.table("True class")[1:] == expected
    assert "threshold" not in graded.prose


def test_train_refuses_another_commands_folder_before_it_starts(compared):
    with pytest.raises(ValueError, match="holds the results of `cytodiag compare`"):
        cytodiag.train("no such file", report=compared.folder)


@pytest.mark.parametrize(
    ("note", "plain"),
    [
        ("'a' is 0 in 9 rows: missing (--keep).", "'a' is 0 in 9 rows: missing."),
        ("a site; test on each in turn with --fold-column 'St. Mary'", "a site"),
        ("Few are left. A shorter --horizon gives surer results.", "Few are left."),
        (
            "'t' is the time (--time). For a plain yes or no, give --horizon none.",
            "'t' is the time.",
        ),
        (
            "Bands keep their order in 'x--keep', '--by'.",
            "Bands keep their order in 'x--keep', '--by'.",
        ),
    ],
)
def test_notes_lose_their_advice_and_keep_the_users_names(note, plain):
    assert without_flags(note) == plain
