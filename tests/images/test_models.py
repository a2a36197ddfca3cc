"""Studies and models on measured images."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

import cytodiag
from cytodiag import InputError
from cytodiag.cli import app
from cytodiag.data.measured import COLOUR, NUCLEAR

PAP = Path(__file__).parents[2] / "examples" / "pap"
QUICK = {"folds": 3, "inner_folds": 2}


@pytest.fixture(scope="module")
def table():
    return cytodiag.measure(PAP / "images", labels=PAP / "labels.csv", preparation="smear")


@pytest.fixture(scope="module")
def model(table):
    return cytodiag.load(cytodiag.train(table, model="logistic", **QUICK).to_bytes())


@pytest.fixture
def folder(tmp_path):
    """Two of the fields, in files that do not give their scale."""
    for name in "004", "028":
        Image.open(PAP / "images" / f"{name}.jpg").save(tmp_path / f"{name}.png")
    return tmp_path


def made_up(telling):
    random, ill = np.random.default_rng(0), np.arange(120) % 2
    frame = pd.DataFrame(random.normal(20, 1, (120, 42)), columns=[*NUCLEAR, *COLOUR])
    frame[telling] += 4 * ill
    return frame.assign(diagnosis=ill, nuclei=50 + 9 * ill, measured_with="segmenter=masks")


@pytest.mark.parametrize(
    ("telling", "verdict"), [(COLOUR[0], "does not beat colour"), (NUCLEAR[0], "beats colour")]
)
def test_colour_is_a_yardstick_and_no_feature(telling, verdict):
    result = cytodiag.compare(made_up(telling), models="logistic", **QUICK)
    assert list(result.leaderboard.index) == ["logistic", "colour", "baseline"]
    assert result.summary["data"]["features"] == list(NUCLEAR)
    assert (result.leaderboard.auc["colour"] > 0.95) == (telling in COLOUR)
    assert (result.leaderboard.auc["logistic"] > 0.95) == (telling in NUCLEAR)
    assert verdict in str(result).partition("Nested cross")[0]
    trained = cytodiag.train(made_up(telling), model="logistic", **QUICK)
    assert ("not shown to beat colour" in str(trained)) == (telling in COLOUR)


def test_the_report_says_so_on_its_first_screen():
    result = cytodiag.compare(made_up(COLOUR[0]), models="logistic", reference="nuclei", **QUICK)
    assert list(result.leaderboard.index) == ["logistic", "reference", "colour", "baseline"]
    assert "does not beat colour" in result.report().partition("</header>")[0]


def test_the_methods_say_how_the_nuclei_were_measured(table):
    report = cytodiag.compare(table, models="nb-gaussian", **QUICK).report()
    assert "Nuclei were outlined by cytodiag’s network smear-" in report
    assert "with sizes in micrometres" in report and "Street WN" in report


def test_several_classes_and_a_panel_have_the_yardstick_too():
    frame = made_up(COLOUR[0])
    frame.loc[::3, "diagnosis"] = 2
    result = cytodiag.compare(frame, models="logistic", all_classes=True, features=2, **QUICK)
    assert result.leaderboard.auc["colour"] > 0.7 > result.leaderboard.auc["logistic"]
    assert "does not beat colour" in result.report().partition("</header>")[0]


def test_another_tables_colours_are_features():
    frame = made_up(NUCLEAR[0])[[*COLOUR, "diagnosis"]]
    assert cytodiag.inspect(frame).summary["data"]["features"] == list(COLOUR)


def test_images_without_nuclei_are_left_out_of_a_study():
    frame = made_up(NUCLEAR[0])
    frame.loc[:4, list(NUCLEAR)] = np.nan
    data = cytodiag.inspect(frame).summary["data"]
    assert data["rows"] == 115 and "5 images without" in data["warnings"][0]


def test_a_folder_is_measured_as_the_training_images_were(model, table, folder):
    Image.new("RGB", (200, 200), "white").save(folder / "empty.png")
    scored, expected = model.predict(folder), model.predict(table)
    assert scored.image.tolist() == ["004.png", "028.png", "empty.png"]
    assert scored.p_abnormal[:2].tolist() == pytest.approx(expected.p_abnormal[[0, 3]].tolist())
    assert pd.isna(scored.decision[2]) and "no nuclei" in scored.image_flags[2]
    assert set(model.measure(folder).measured_with) == set(table.measured_with)
    assert "0.492 microns" in scored.attrs["assumptions"][0]


def test_validate_takes_a_folder_and_its_labels(model, table, tmp_path):
    model.save(file := str(tmp_path / "pap.cytodiag"))
    words = ["validate", file, str(PAP / "images")]
    done = CliRunner().invoke(app, [*words, "--labels", str(PAP / "labels.csv")])
    assert done.stdout.partition("Operating")[2].strip() in str(cytodiag.validate(model, table))
    assert "scored 20 rows" in " ".join(done.stdout.split())
    assert "--labels" in str(CliRunner().invoke(app, words).exception)


def test_a_table_that_went_through_excel(model, table, tmp_path):
    table.to_excel(book := tmp_path / "pap.xlsx", index=False)
    table.to_csv(german := tmp_path / "pap.csv", sep=";", decimal=",", index=False)
    for file in book, german:
        assert model.predict(file).p_abnormal.equals(model.predict(table).p_abnormal)
    other = table.assign(measured_with=table.measured_with.str.replace("0.492", "0.25"))
    other.to_excel(book, index=False)
    with pytest.raises(InputError, match="at another scale"):
        model.predict(book)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preparation": "smear", "pixel_size": 0.25}, "at another scale"),
        ({"preparation": "smear", "pixel_size": 0.492, "diameter": 22}, "at another scale"),
        ({"preparation": "smear", "diameter": 11.18}, "another segmenter, embedding or scale"),
        ({"preparation": "tissue", "pixel_size": 0.492}, "another segmenter"),
    ],
)
def test_another_scale_or_segmenter_is_refused(model, table, folder, options, message):
    other = cytodiag.measure(folder, **options).assign(diagnosis=["abnormal", "normal"])
    for use in model.predict, lambda data: cytodiag.validate(model, data):
        with pytest.raises(InputError, match=message):
            use(other)
    if "another segmenter" in message:
        with pytest.raises(InputError, match="mixes images"):
            cytodiag.inspect(pd.concat([table, other], ignore_index=True))


def test_only_one_typed_case_may_lack_the_record(model, table):
    bare = table[list(NUCLEAR)]
    with pytest.raises(InputError, match="does not say"):
        model.predict(bare)
    assert model.predict(bare.iloc[0].to_dict()).decision[0] == model.predict(table).decision[0]


def test_a_wisconsin_model_refuses_measured_images(table, folder):
    wdbc = cytodiag.train("wdbc", model="nb-gaussian", **QUICK)
    renamed = table.rename(columns=dict(zip(NUCLEAR, wdbc.model.schema.names, strict=True)))
    for data in folder, table, renamed, table[list(NUCLEAR)]:
        with pytest.raises(InputError, match="do not transfer"):
            wdbc.predict(data)
