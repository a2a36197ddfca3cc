"""Invented tables with the faults of real exports. Unless a test says otherwise, each has 120 rows
with 42 positives, and the features age, albumin and crp.
"""

import io
import re
import shlex
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import cytodiag
from cytodiag import InputError
from cytodiag.cli import app
from cytodiag.data.loading import load_dataset
from cytodiag.options import DataOptions
from cytodiag.tables.question import Doubts

FILES = Path(__file__).parent / "files"
QUICK = {"folds": 5, "inner_folds": 3}


def load(name, **options):
    return load_dataset(FILES / name, None, DataOptions.of(**options))


def said(dataset):
    return " ".join(note.text for note in dataset.assumptions + dataset.warnings)


def column(dataset, name):
    return dataset.x[:, dataset.schema.names.index(name)]


def auc(name, model):
    return cytodiag.compare(FILES / name, models=model, **QUICK).leaderboard["auc"][model]


@pytest.mark.parametrize(
    ("name", "options", "leaks"),
    [
        ("stage_num_one_typo.csv", {}, ["stage"]),
        ("stage_two_typos.csv", {}, ["stage"]),
        ("grade_one_benign.csv", {}, ["grade"]),
        ("near_copy_status.csv", {"target": "OS_STATUS"}, ["VITAL_STATUS"]),
        ("sibling_endpoint.csv", {"target": "PFS_STATUS"}, ["OS_STATUS", "OS_MONTHS"]),
        (
            "followup_time_names.csv",
            {"horizon": "none"},
            ["Relapse Free Status (Months)", "DAYS_LAST_FOLLOWUP"],
        ),
        ("last_contact_nearly_one_class.csv", {"target": "vital_status"}, ["last_contact_days_to"]),
        (
            "redcap_form_status.csv",
            {},
            ["record_id", "baseline_complete", "oncology_followup_complete"],
        ),
        ("unnamed_id_column.csv", {}, ["a"]),
    ],
)
def test_just_these_columns_are_left_out(name, options, leaks):
    assert list(load(name, **options).ignored) == leaks


@pytest.mark.parametrize(
    ("name", "options", "doubted", "message"),
    [
        ("severe_form_of_outcome.csv", "--target pancreatitis", "severe_pancreatitis", "positive"),
        ("ids_in_scientific_notation.csv", "", "patient_id", "spreadsheet has rounded"),
        ("long_stray_advice.csv", "", "albumin", "not numbers"),
        ("redcap_repeating_rows.csv", "", "crp", "rows without an outcome"),
    ],
)
def test_a_doubt_stops_the_run_once_with_options_to_paste(name, options, doubted, message):
    def run(flags):
        return CliRunner().invoke(app, ["inspect", str(FILES / name), *shlex.split(flags)])

    asked = run(options).exception
    assert isinstance(asked, Doubts)
    assert message in next(doubt.problem for doubt in asked.doubts if doubt.column == doubted)
    offers = re.findall(r": (--.*)", str(asked))
    for offer in offers if len(asked.doubts) == 1 else offers[-1:]:
        assert run(f"{options} {offer}").exit_code == 0


@pytest.mark.parametrize(
    ("name", "patients", "group"),
    [
        ("visits_hosp_no.csv", 100, "hosp_no"),
        ("dups_hospital_id.csv", 150, None),
        ("dups_with_record_id.csv", 300, None),
        ("hospital_number_ungrouped.csv", 90, "MRD No."),
        ("site_prefix_ids.csv", 120, None),
        ("tnm.csv", 300, None),
    ],
)
def test_patients(name, patients, group):
    dataset = load(name)
    assert (dataset.patients.max() + 1, dataset.schema.group) == (patients, group)
    assert group not in dataset.schema.names


@pytest.mark.parametrize("name", ["visits_hosp_no.csv", "dups_hospital_id.csv"])
def test_coin_tosses_cannot_be_predicted(name):
    assert auc(name, "forest") < 0.62


def test_tnm_is_a_feature():
    assert auc("tnm.csv", "logistic") == pytest.approx(0.82, abs=0.05)


@pytest.mark.parametrize(
    ("name", "feature", "missing", "highest"),
    [
        ("missing_words_in_measure.tsv", "albumin", 12, 60),
        ("code_family_in_measure.csv", "tumour_mm", 16, 70),
        ("labelled_missing_in_measure.dta", "drinks_per_week", 18, 24),
        ("stata_big_missing.csv", "injury_code", 8, 6),
        ("masked_age_300.csv", "admission_age", 9, 90),
    ],
)
def test_codes_and_words_are_missing_in_training_and_in_new_cases(name, feature, missing, highest):
    dataset = load(name)
    values = column(dataset, feature)
    assert np.isnan(values).sum() == missing
    assert 0 <= np.nanmin(values) < np.nanmax(values) <= highest
    assert repr(feature) in said(dataset)
    model = cytodiag.load(cytodiag.train(FILES / name, model="logistic", folds=2).to_bytes())
    flags = model.predict(FILES / name)["flags"]
    assert flags.tolist() == np.where(np.isnan(values), f"imputed: {feature}", "").tolist()


@pytest.mark.parametrize(
    ("name", "feature", "value", "rows"),
    [
        ("troponin_censored.csv", "troponin", 4, 78),
        ("lab_below_limit.csv", "troponin", 0.005, 19),
        ("top_coded_age.csv", "age", 90, 7),
    ],
)
def test_cells_past_a_limit_are_numbers(name, feature, value, rows):
    assert np.sum(column(load(name), feature) == value) == rows


def test_new_cases_past_a_limit_score_as_their_neighbours():
    model = cytodiag.train(FILES / "troponin_train.csv", **QUICK)
    at_top, over, at_four, under, *_ = model.predict(FILES / "troponin_new.csv")["p_yes"]
    assert (over, under) == pytest.approx((at_top, at_four), abs=0.001)
    assert under < 0.2 < 0.8 < over


@pytest.mark.parametrize("trained_on", ["ki67.csv", "ki67.xlsx", "fractions", "points"])
def test_a_percentage_is_the_same_in_every_file(trained_on):
    """pandas, like a model of format 1, takes a workbook's 35% for 0.35."""
    fractions = pd.read_excel(FILES / "ki67.xlsx", engine="openpyxl")
    own = {"fractions": fractions, "points": fractions.assign(ki67=100 * fractions["ki67"])}
    table = own.get(trained_on, FILES / trained_on)
    model = cytodiag.train(table, model="logistic", folds=2)
    for name in "ki67.csv", "ki67.xlsx":
        pd.testing.assert_frame_equal(model.predict(FILES / name), model.predict(table))
    alone = model.predict({"age": 51, "ki67": "39%"})
    assert alone["p_malignant"][0] == pytest.approx(model.predict(table)["p_malignant"][1])


def test_fractions_given_to_a_model_of_percentages_stop_it():
    model = cytodiag.train(FILES / "ki67.csv", model="logistic", folds=2)
    with pytest.raises(InputError, match="'ki67' seems to be on another scale"):
        model.predict(pd.read_excel(FILES / "ki67.xlsx", engine="openpyxl"))


@pytest.mark.parametrize(
    ("name", "positive", "rows"),
    [("outcome_missing_codes.csv", 1, 105), ("outcome_labelled_unavailable.dta", "Severe", 106)],
)
def test_an_unknown_outcome_is_no_negative(name, positive, rows):
    dataset = load(name, positive=positive)
    assert (len(dataset.y), dataset.y.sum()) == (rows, 38)


def test_codes_with_parts_are_categories_without_an_order():
    cluster = load("cluster_codes_with_suffix.csv").schema.features[-1]
    assert (len(cluster.categories), cluster.midpoints) == (10, ())


def test_what_is_said():
    assert "Being filled predicts the outcome: 'lactate'" in said(load("informative_missing.csv"))
    assert "not the last column, 'Biopsy'" in said(load("target_name_beats_last_column.csv"))
    assert "--fold-column hospital_id" in load("dups_hospital_id.csv").ignored["hospital_id"]


@pytest.mark.parametrize(
    ("name", "features"),
    [
        ("multiline_notes.csv", 3),
        ("hash_header_lines.txt", 6),
        ("extra_header_rows.txt", 4),
        ("two_row_excel_header.xlsx", 4),
        ("names_differ_by_case.csv", 5),
        ("gzipped_csv.csv.gz", 3),
        ("sas_transport.xpt", 3),
        ("r_data_file.rds", 3),
        ("other_code_page.csv", 3),
    ],
)
def test_layouts_and_formats(name, features):
    dataset = load(name)
    assert (dataset.x.shape, dataset.y.sum()) == ((120, features), 42)


def test_names_that_differ_by_case_each_need_their_column():
    table = pd.read_csv(FILES / "names_differ_by_case.csv")
    model = cytodiag.train(table, model="logistic", folds=2)
    pd.testing.assert_frame_equal(model.predict(table.iloc[:, ::-1]), model.predict(table))
    with pytest.raises(InputError, match=r"lacks 1 .*'e'"):
        model.predict(table.drop(columns="e"))


def test_no_model_or_report_names_what_one_patient_has():
    path, options = FILES / "rare_labels.csv", {"positive": "cancer", "folds": 2}
    model = cytodiag.train(path, model="logistic", **options)
    written = [zipfile.ZipFile(io.BytesIO(model.to_bytes())).read("model.json")]
    written += cytodiag.compare(path, models="logistic", **options).files().values()
    validated = cytodiag.validate(model, path)
    written += validated.files().values()
    assert not any(re.search(b"Tuvalu|Erdheim", content) for content in written)
    assert validated.summary["data"]["rows"] == 120
    assert "Erdheim" in str(cytodiag.inspect(path, positive="cancer"))


def test_a_reversed_coding_is_named():
    model = cytodiag.train(FILES / "validate_reversed_coding_train.csv", model="logistic", folds=2)
    shown = " ".join(str(cytodiag.validate(model, FILES / "validate_reversed_coding.csv")).split())
    assert "worse than chance here: the outcome's coding may be reversed" in shown
