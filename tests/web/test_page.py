import io
import re
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import cytodiag
from cytodiag.data.measured import NUCLEAR
from cytodiag.options import COMMANDS
from cytodiag.web.page_routes import setup

SLOW = 120_000  # milliseconds; a first study compiles its kernels
PAP = Path(__file__).parents[2] / "examples" / "pap"
AGE = "<b>age</b>"
expect.set_options(timeout=SLOW)


@pytest.fixture
def watched(page):
    """The page in a narrow window. It may raise no error and reach no other machine."""
    errors, addresses = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda m: "Content Security" in m.text and errors.append(m.text))
    page.on("request", lambda request: addresses.append(request.url))
    page.set_viewport_size({"width": 375, "height": 800})
    page.set_default_timeout(SLOW)
    yield page
    assert not errors
    assert all(url.startswith(("http://127.0.0.1:", "data:", "blob:")) for url in addresses)
    assert page.is_closed() or page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.fixture
def tab(watched, client):
    watched.goto(str(client.base_url))
    return watched


@pytest.fixture
def upload(watched, tmp_path):
    def upload(label, content, name="clinic.csv"):
        text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
        (path := tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        watched.get_by_label(label).set_input_files(path)
        return path

    return upload


@pytest.fixture
def study(tab, upload):
    press(tab, "Study", "link")
    return lambda *file: upload("Upload your own", *file)


def press(tab, name, role="button"):
    enter(tab.get_by_role(role, name=name, exact=True))


def enter(control):
    expect(control).to_be_enabled()
    control.press("Enter")


def unfold(tab, title):
    enter(tab.locator("summary:visible", has_text=title))


def field(tab, label):
    return tab.get_by_label(label, exact=True).locator("visible=true")


def feature(tab, name):
    return tab.locator("#features label", has_text=name).locator("input, select")


def says(tab, selector, text):
    expect(tab.locator(selector).locator("visible=true")).to_contain_text(text)


def downloaded(tab, name, role="link"):
    with tab.expect_download() as download:
        tab.get_by_role(role, name=name, exact=True).click(delay=100)  # as slowly as a hand
    return download.value.path()


def paste(tab, text):
    tab.get_by_label("Paste a spreadsheet row").fill(text)
    tab.keyboard.press("Tab")


def only_logistic(tab):
    unfold(tab, "Study settings")
    field(tab, "Folds").fill("3")
    press(tab, "None")
    tab.locator("#models [value=logistic]").press("Space")


def hold_next(tab, address):
    """Holds up the next such request. Gives functions that wait for it, and that let it go on."""
    held = []
    tab.route(re.compile(address), lambda route: held.append(route), times=1)

    def arrived():
        while not held:
            tab.wait_for_timeout(20)

    def release():
        with tab.expect_event("requestfinished", lambda request: request == held[0].request):
            held[0].continue_()
        tab.wait_for_timeout(300)  # for a wrong result to show, if it would

    return arrived, release


# Studies


def test_from_a_file_to_a_model(tab, study, cohort):
    finding = cohort["diagnosis"].replace({"malignant": "A", "benign": "Z"})
    path = study(cohort.drop(columns="diagnosis").assign(finding=finding))
    says(tab, "#study-problem", "Which column is the outcome?")
    expect(tab.locator("#run")).to_be_hidden()
    field(tab, "Outcome").select_option("finding")
    field(tab, "A").press("Space")
    says(tab, ".overview", "3 features. Positive class: finding = A (50")
    unfold(tab, "Columns")
    tab.get_by_role("checkbox", name=AGE).press("Space")
    says(tab, ".notes", f"{AGE}: left out by you")
    expect(tab.get_by_role("checkbox", name=AGE)).to_be_focused()

    only_logistic(tab)
    field(tab, "Sensitivity, %").fill("80")
    unfold(tab, "File settings")
    field(tab, "Missing codes").fill("-99")
    tab.locator("#compare").click(delay=600)  # the first click after typing counts
    says(tab, "#compare-job", "Cancel")
    tab.reload()
    report = tab.frame_locator("iframe").locator("h1")
    expect(report).to_contain_text("clinic.csv")
    assert "clinic.csv" in downloaded(tab, "Download report").read_text("utf-8")
    assert "word/document.xml" in ZipFile(downloaded(tab, "Download manuscript")).namelist()

    # A finished study outlasts a wrong upload, another table, and its own table again.
    study(b"%PDF-1.4", "scan.pdf")
    says(tab, "#study-file-problem", "scan.pdf is a PDF")
    expect(report).to_be_visible()
    enter(tab.locator("#wbc"))
    says(tab, ".overview", "wbc: 699 rows")
    expect(tab.locator(".results")).to_be_hidden()
    press(tab, "clinic.csv, with its results")
    with tab.expect_response(re.compile("/reading")):
        tab.get_by_label("Upload your own").set_input_files(path)
    expect(report).to_be_visible()

    # A changed setting outdates the report, and is the one that is trained with.
    expect(tab.locator(".outdated")).to_have_count(0)
    field(tab, "Set the cut by").select_option("specificity")
    field(tab, "Specificity, %").fill("70")
    says(tab, ".outdated", "Specificity was not set, and is now 70%")
    press(tab, "Train")
    says(tab, "#train-job", "Cancel")
    tab.reload()
    says(tab, "#trained", "clinic-logistic.cyto")
    tab.reload()
    options = {"target": "finding", "positive": "A", "ignore": AGE, "missing": "-99", "folds": 3}
    expected = cytodiag.train(path, model="logistic", specificity=0.7, **options)
    assert cytodiag.load(downloaded(tab, "Download model")).summary == expected.summary
    assert "odds ratio" in downloaded(tab, "Download its report").read_text("utf-8").lower()
    press(tab, "Restore its settings")
    says(tab, ".outdated", "This model is out of date")
    press(tab, "Score cases with it")
    says(tab, "#model", "Trained on clinic.csv")


def test_settings_survive_a_reload_in_view_and_stay_with_their_table(tab, study, cohort):
    study(cohort.assign(site=np.resize(list("abcde"), 150)))
    unfold(tab, "Study settings")
    field(tab, "Site column").select_option("site")
    field(tab, "Sensitivity, %").fill("80")
    unfold(tab, "Study settings")
    tab.reload()
    says(tab, "#design summary", "Site column: site \xb7 Sensitivity: 80%")
    with tab.expect_request(re.compile("/compare")) as sent:
        press(tab, "Compare models")
    assert sent.value.post_data_json == {"sensitivity": 0.8, "fold_column": "site"}
    press(tab, "Cancel")
    says(tab, "#compare-job", "Cancelled.")
    enter(tab.locator("#wdbc"))
    says(tab, "#design summary", "the defaults suit most tables")


def test_a_job_can_be_seen_and_cancelled_after_a_lost_connection_or_tab(tab, client):
    press(tab, "Study", "link")
    enter(tab.locator("#wdbc"))
    unfold(tab, "Study settings")
    field(tab, "Repeats").fill("100")
    press(tab, "Compare models")
    expect(tab.get_by_role("button", name="Cancel")).to_be_focused()
    tab.context.set_offline(True)
    says(tab, "#silence", "There is no answer")
    tab.context.set_offline(False)
    expect(tab.locator("#silence")).to_be_hidden()
    enter(tab.locator("#wdbc"))  # the table that is already chosen
    says(tab, "#compare-job", "fits done")

    client.post("/api/tables/wbc/train", json={})
    again = tab.context.new_page()
    tab.close()
    again.goto(str(client.base_url))
    for title in "Training, started in another tab or program", "Comparing models: wdbc":
        job = again.locator("#elsewhere .job", has_text=title)
        enter(job.get_by_role("button", name="Cancel"))
        expect(job).to_have_count(0)
    assert client.get("/api/queue").json() == []


def test_no_other_tab_or_table_erases_a_study(tab, study, cohort):
    idle = tab.context.new_page()
    idle.goto(tab.url)
    study(cohort)
    only_logistic(tab)
    press(tab, "Compare models")
    says(tab, ".results", "From clinic.csv")
    tab.evaluate("""async () => {
        const { change, state } = await import("/static/state.js");
        const [done] = state.studies;
        const copies = [1, 2, 3].map((n) => ({ ...done, table: { ...done.table, name: `${n}` } }));
        change(state, { studies: [...copies, done] });
    }""")
    enter(tab.locator("#wbc"))
    says(tab, "#choose", "clinic.csv, with its results")
    enter(idle.locator("#wbc"))
    says(idle, ".overview", "wbc")
    new = tab.context.new_page()
    new.goto(tab.url)
    says(new, "#choose", "clinic.csv, with its results")


def test_the_table_that_was_chosen_last_wins(tab, study, cohort):
    arrived, release = hold_next(tab, "/api/tables$")
    study(cohort)
    arrived()
    enter(tab.locator("#wbc"))
    says(tab, ".overview", "wbc: 699 rows")
    release()
    says(tab, ".overview", "wbc: 699 rows")


def test_choosing_the_other_positive_class(tab, study, cohort):
    study(cohort)
    field(tab, "benign").check()
    says(tab, ".overview", "diagnosis = benign (100")
    expect(field(tab, "malignant")).not_to_be_checked()
    field(tab, "Outcome").select_option("smoker")
    for value in "current", "former", "never":
        field(tab, value).check()
    says(tab, "#study-problem", "Every value of 'smoker' counts as positive")
    field(tab, "never").uncheck()
    says(tab, ".overview", "smoker = current+former")


def test_the_page_asks_about_sheets_and_patients(tab, study, cohort, tmp_path):
    visits = cohort.assign(patient_id=[f"S{n // 3}_{n % 3}" for n in range(150)])
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        cohort.to_excel(book, sheet_name="first", index=False)
        visits.to_excel(book, sheet_name="visits", index=False)
    study(path.read_bytes(), path.name)
    press(tab, "visits")
    enter(tab.get_by_role("button", name="Keep each stem"))
    says(tab, ".overview", "150 rows from 50 patients")
    study(cohort)  # the sheet stays with its file
    says(tab, ".overview", "clinic.csv: 150 rows, 3 features")


def test_a_patient_column_that_groups_nothing_leads_to_a_pattern(tab, study, cohort):
    study(cohort.assign(patient_id=[f"P{n // 2}{'LR'[n % 2]}x{n}" for n in range(150)]).iloc[::2])
    field(tab, "Patient column").select_option("patient_id")
    says(
        tab, ".notes", "groups nothing. If only a part of each ID is the patient, give that part in"
    )
    unfold(tab, "Follow-up")
    field(tab, "Patient ID pattern").fill(r"^P(\d)")
    says(tab, ".overview", "75 rows from 10 patients")


def test_a_follow_up_time_and_its_horizon(tab, upload):
    press(tab, "Study", "link")
    enter(tab.locator("#wpbc"))
    says(tab, ".overview", "the event by 24 months")
    unfold(tab, "Follow-up")
    unfold(tab, "Study settings")
    expect(cox := tab.locator("#models [value=cox]")).to_be_checked()
    field(tab, "Follow-up time").select_option("time")
    field(tab, "Horizon").fill("36")
    says(tab, ".overview", "the event by 36 months")
    enter(tab.get_by_role("button", name="No horizon"))
    expect(cox).to_have_count(0)

    timed = cytodiag.train("wpbc", model="cox", folds=3)
    press(tab, "Score", "link")
    upload("Open another model file", timed.to_bytes(), "timed.cyto")
    says(tab, ".model-name", "timed.cyto")
    press(tab, "Typical values")
    press(tab, "Score this case")
    says(tab, ".risk", "by 24 months")


def test_several_classes_and_a_panel(tab, study, upload, cohort):
    graded = cohort.assign(
        diagnosis=pd.qcut(cohort["size"] + np.arange(150) % 7, 3, ["a", "b", "c"])
    )
    path = study(graded)
    says(tab, "#study-problem", "Or tick \u201cAll classes\u201d")
    field(tab, "All classes").check()
    says(tab, ".overview", "Classes of diagnosis: a")
    unfold(tab, "Study settings")
    field(tab, "Panel size").fill("1, 2")
    field(tab, "Panel selection").select_option("chi-square")
    field(tab, "Reference columns").select_option("smoker")
    expect(field(tab, "Set the cut by")).to_have_count(0)
    with tab.expect_request(re.compile("/compare")) as sent:
        press(tab, "Compare models")
    press(tab, "Cancel")
    says(tab, "#compare-job", "Cancelled.")
    options = sent.value.post_data_json
    panel = {"features": [1, 2], "selection": "chi-square", "reference": ["smoker"]}
    assert options == {"target": "diagnosis", "all_classes": True, **panel}

    trained = cytodiag.train(path, model="logistic", folds=3, **options | {"features": 1})
    press(tab, "Score", "link")
    upload("Open another model file", trained.to_bytes(), "graded.cyto")
    says(tab, "#model", "Mean AUC")
    expect(tab.locator("#features label")).to_have_count(2)
    paste(tab, "P1\t29\t61\tformer\tc")
    press(tab, "Score this case")
    line = trained.predict({"size": 29, "smoker": "former"}).iloc[0]
    says(tab, ".classes", f"c{line['p_c']:.1%}b{line['p_b']:.1%}")
    risks = tab.locator(".reasons td:last-child").all_inner_texts()
    assert risks[-2] == risks[-1] == f"{line['p_c']:.1%}"


def test_doubts_are_settled_with_a_button_and_any_code_can_be_typed(tab, study, cohort):
    ill, row = cohort["diagnosis"] == "malignant", np.arange(150)
    crp = np.where(row == 3, "clotted", row % 37 / 4)
    grade = np.resize(["low", "high", "mixed", "anaplastic; Grade IV", "low"], 150)
    study(cohort.assign(treated=ill ^ (row < 6), crp=crp, grade=grade))
    expect(tab.locator(".doubt")).to_have_count(2)
    press(tab, "Count them as missing")
    expect(tab.locator(".doubt")).to_have_count(1)
    press(tab, "Leave it out")
    says(tab, ".notes", "treated: left out by you")
    unfold(tab, "File settings")
    field(tab, "Missing codes").fill("grade=anaplastic; Grade IV\nsmoker=former")
    unfold(tab, "Columns")
    expect(tab.locator("#columns tr", has_text="grade").last).to_contain_text("20.0%")


def test_every_declared_option_has_a_control_and_a_wrong_one_is_named(tab, study, cohort):
    study(cohort)
    for title in "Follow-up", "File settings", "Study settings":
        unfold(tab, title)
    own = {
        "positive",
        "all_classes",
        "selection",
        "ignore",
        "keep",
        "categorical",
        "numeric",
        "models",
        *setup()["rules"][1:],
    }
    for name, option in COMMANDS["compare"].items():
        if not option.local and name not in own:
            expect(tab.locator(f"#study-{name}")).to_be_visible()
    assert "--" not in tab.locator("main").inner_text()
    field(tab, "Sensitivity, %").fill("0.8")
    says(tab, "#design", "Type 80 for 80%")
    field(tab, "Sensitivity, %").fill("950")
    unfold(tab, "Study settings")
    press(tab, "Compare models")
    says(tab, "#compare-job", "Sensitivity must be a percentage between 0 and 100.")
    expect(field(tab, "Sensitivity, %")).to_have_attribute("aria-invalid", "true")
    field(tab, "Sensitivity, %").fill("95")
    expect(field(tab, "Sensitivity, %")).not_to_have_attribute("aria-invalid", "true")
    expect(field(tab, "Sensitivity, %")).to_be_focused()  # its panel stays open


def test_from_images_to_a_table_with_their_outlines(tab, upload):
    press(tab, "Study", "link")
    unfold(tab, "microscope images")
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in "004.jpg", "008.jpg":
            archive.write(PAP / "images" / name, f"slides/{name}")
        archive.writestr("slides/blank.png", "no image")
    upload("JPEG, PNG or TIFF", packed.getvalue(), "slides.zip")
    upload("Sheet of diagnoses", (PAP / "labels.csv").read_bytes(), "labels.csv")
    field(tab, "Preparation").select_option("smear")
    press(tab, "Measure the nuclei")
    says(tab, ".measured", "slides.zip: 2 images measured")
    says(tab, ".measured", "blank.png: unreadable")
    tab.reload()
    expect(tab.frame_locator("iframe").get_by_alt_text("004.jpg")).to_be_visible()
    table = pd.read_csv(downloaded(tab, "Download the table"))
    expected = cytodiag.measure(PAP / "images" / "004.jpg", preparation="smear")
    assert table["nucleus_area_mean"][0] == expected["nucleus_area_mean"][0]
    assert "diagnosis" in table
    press(tab, "Use these measurements")
    says(tab, ".overview", "slides-measurements.csv")
    field(tab, "Preparation").select_option("tissue")
    says(tab, ".measured", "This measurement is out of date")
    says(tab, "#choose", "slides-measurements.csv is from earlier images or settings")
    new = tab.context.new_page()
    new.goto(tab.url)
    unfold(new, "microscope images")
    says(new, ".measured", "slides.zip: 2 images measured")
    press(tab, "Remove slides.zip")
    expect(tab.locator("#choose")).not_to_contain_text("earlier images")


def test_a_model_of_images_scores_images(tab, upload):
    table = cytodiag.measure(image := PAP / "images" / "004.jpg", diameter=15)
    made_up = table.iloc[[0] * 40].assign(image=[f"{n}.jpg" for n in range(40)], ill=[0, 1] * 20)
    made_up[list(NUCLEAR)] *= np.random.default_rng(0).uniform(0.8, 1.2, (40, len(NUCLEAR)))
    trained = cytodiag.train(made_up, target="ill", model="nb-gaussian", folds=3)
    upload("Open another model file", trained.to_bytes(), "pap.cyto")
    upload("JPEG, PNG or TIFF", image.read_bytes(), image.name)
    press(tab, "Measure the nuclei")
    press(tab, "Use these measurements")
    scored = pd.read_csv(downloaded(tab, "Download predictions", "button"))
    assert scored["p_1"][0] == pytest.approx(trained.predict(table)["p_1"][0])
    upload("JPEG, PNG or TIFF", (PAP / "images" / "008.jpg").read_bytes(), image.name)
    says(tab, "#cases", "is from earlier images")
    expect(tab.locator("#cases-done")).to_be_hidden()


# Scoring


def test_scoring_one_case(tab, model, case):
    says(tab, "#model", f"{model.summary['performance']['auc']['value']:.3f}")
    paste(tab, "24,5\t61\tformer")
    size, outcome = feature(tab, "size"), tab.locator("#outcome")
    expect(size).to_have_value("24.5")
    size.press("Enter")
    line = model.predict(case).iloc[0]
    says(tab, "#outcome", f"{line['p_malignant']:.1%}")
    says(tab, "#outcome", f"Decision: {line['decision']}")
    says(tab, "#outcome", f"size 24.5{model.explain(case)['size'][0]:+.2f}")
    assert "24.5" not in tab.evaluate("JSON.stringify([sessionStorage, localStorage])")

    unfold(tab, "Prevalence")
    field(tab, "Prevalence, %").fill("5")
    says(tab, ".risk", f"{model.predict(case, prevalence=0.05)['p_malignant'][0]:.1%}")
    odds = model.summary["threshold"] / (1 - model.summary["threshold"]) * (5 / 95) / (50 / 100)
    says(tab, ".scale", f"threshold {odds / (1 + odds):.1%}")

    size.fill("2450")
    expect(outcome).not_to_contain_text("Decision")
    size.press("Enter")
    says(tab, "#outcome", "Far outside the training range: size")
    size.fill("large")
    press(tab, "Score this case")
    expect(size).to_have_attribute("aria-invalid", "true")
    expect(size).to_be_focused()


def test_an_explanation_leads_from_a_starting_risk_to_the_final_one(tab):
    press(tab, "Typical values")
    press(tab, "Score this case")
    says(tab, ".reasons", "Final risk")
    risks = tab.locator(".reasons td:last-child").all_inner_texts()
    assert tab.locator(".reasons th").first.inner_text() == "Starting risk"
    assert risks[0] != risks[-2] == risks[-1] == tab.locator(".risk strong").inner_text()


def test_a_paste_shows_how_it_was_matched_and_erases_nothing(tab):
    size, smoker = feature(tab, "size"), feature(tab, "smoker")
    paste(tab, "24.5\t61\tformer\t")  # one cell too many, as many as with an ID in front
    says(tab, ".matched", f"size 24.5{AGE} 61smoker former")
    paste(tab, "P7\t22\t50\tnever\tbenign")
    says(tab, "#paste", "a whole row of the training table")
    paste(tab, "1\t2")
    says(tab, "#paste", "the pasted row has 2 cells")
    expect(size).to_have_value("22")

    paste(tab, "31\t33\t\t")
    says(tab, "#paste", "It is not clear which cell is which")
    expect(size).to_have_value("22")
    enter(tab.locator(".doubt", has_text="patient_id (not used) 31").get_by_role("button"))
    expect(size).to_have_value("33")

    paste(tab, "24.5\t61\tpipe")
    says(tab, "#paste", "Not understood, so please correct or clear: smoker")
    press(tab, "Score this case")
    says(tab, "#case-problem", "is not a value of smoker")
    smoker.select_option("not known")
    press(tab, "Score this case")
    says(tab, "#outcome", "Not given, so filled in: smoker")


def test_codes_are_chosen_and_thousands_are_read(tab, upload, cohort):
    table = cohort.assign(area=cohort["size"] * 50).drop(columns="size")
    coded = cytodiag.train(
        table.assign(thal=np.resize([3, 6, 7, 3, 6], 150)), model="logistic", folds=3
    )
    upload("Open another model file", coded.to_bytes(), "coded.cyto")
    expect(feature(tab, "thal").locator("option")).to_have_text(["not known", "3", "6", "7"])
    press(tab, "Typical values")
    feature(tab, "area").fill("1,214")
    press(tab, "Score this case")
    typical = {own["name"]: own["typical"] for own in coded.summary["features"]}
    says(tab, ".risk", f"{coded.predict(typical | {'area': 1214})['p_malignant'][0]:.1%}")


def test_the_case_that_was_scored_last_wins(tab, model, case):
    paste(tab, "30\t61\tformer")
    arrived, release = hold_next(tab, "/api/predict")
    press(tab, "Score this case")
    arrived()
    paste(tab, "24.5\t61\tformer")
    press(tab, "Score this case")
    says(tab, ".risk", risk := f"{model.predict(case)['p_malignant'][0]:.1%}")
    release()
    says(tab, ".risk", risk)


def test_a_table_of_cases_names_its_model_and_shows_its_notes(tab, upload, other, cohort):
    upload("Open another model file", other.to_bytes(), "near.cyto")
    says(tab, "#model", "stores patients' rows")
    cases = cohort.drop(columns="diagnosis").head(20).assign(patient_id="Ren\xe9e M\xfcller")
    lines = cases.to_csv(index=False, header=False) + "Mary Ann Lee,,,\nSource: the clinic,,,\n"
    path = upload("Upload cases", lines.encode("cp1252"), "new.csv")
    for note in "21 rows scored by near.cyto", "text was read as", "were skipped", "by position":
        says(tab, "#cases-done", note)
    tab.reload()
    unfold(tab, "File settings")
    field(tab, "Missing codes").fill("smoker=never")
    scored = pd.read_csv(downloaded(tab, "Download predictions", "button"))
    expected = other.predict(path, missing="smoker=never")["p_malignant"]
    assert scored["p_malignant"].tolist() == pytest.approx(expected.tolist(), nan_ok=True)
    assert scored["model_file"][0].startswith("near.cyto")
    upload("Upload cases", cohort, "next.csv")
    says(tab, "#cases-done", "next.csv: 150 rows")
    expect(field(tab, "Missing codes")).to_have_value("")


def test_a_model_is_never_swapped_unseen(watched, upload, serving, model, other, cohort):
    tab = watched
    with serving(model, name="first.cyto") as client:
        tab.goto(str(client.base_url))
        press(tab, "Typical values")
        press(tab, "Score this case")
        says(tab, "#outcome", "Scored by first.cyto")
        press(tab, "Validate", "link")
        path = upload("Upload a cohort", cohort.assign(size=cohort["size"] + 2), "abroad.csv")
        field(tab, "Update the model").check()
        press(tab, "Validate")
        expect(tab.frame_locator("iframe").locator("h1")).to_contain_text("abroad.csv")
        updated = cytodiag.load(downloaded(tab, "Download model")).summary
        expected = cytodiag.validate(model, path).updated_model.summary
        assert updated["threshold"] == expected["threshold"] != model.summary["threshold"]
        with tab.context.new_page() as new:
            new.goto(tab.url)
            says(new, ".results", "first-updated.cyto")
    press(tab, "Download report", "link")
    says(tab, ".results", "There is no answer")

    with serving(other, port=client.base_url.port, name="second.cyto") as client:
        says(tab, ".results", "no longer holds these results")
        press(tab, "Score", "link")
        for _ in range(2):
            says(
                tab, ".model-chooser", re.compile("no longer holds first.cyto.*serves second.cyto")
            )
            expect(tab.locator("#outcome")).to_be_hidden()
            tab.reload()
        enter(tab.get_by_role("button", name="Use second.cyto"))
        says(tab, ".model-name", "second.cyto")

        upload("Open another model file", model.to_bytes(), "third.cyto")
        says(tab, ".model-name", "third.cyto")
        tab.goto("about:blank")
        for _ in range(8):
            client.post("/api/models", files={"file": other.to_bytes()})
        tab.goto(str(client.base_url))
        says(tab, ".model-chooser", "no longer holds third.cyto")


def test_a_restart_with_the_open_model_is_no_change(watched, upload, serving, model):
    with serving() as client:
        watched.goto(f"{client.base_url}#score")
        upload("Open a model file", model.to_bytes(), "clinic.cyto")
        says(watched, ".model-name", "clinic.cyto")
    with serving(model, port=client.base_url.port, name="clinic.cyto"):
        watched.reload()
        says(watched, ".model-name", "clinic.cyto")
        expect(watched.locator(".model-chooser .problem")).to_have_count(0)


def test_the_api_reference_needs_no_internet(tab, client):
    tab.goto(str(client.base_url.join("/docs")))
    says(tab, "#endpoints", "POST /api/predict/batch")
