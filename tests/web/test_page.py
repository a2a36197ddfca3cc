import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import cytodiag

SLOW = 120_000  # milliseconds; a first study compiles its kernels


@pytest.fixture
def tab(page, client):
    """The page in a narrow window. It may raise no error and reach no other address."""
    errors, addresses = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda m: "Content Security" in m.text and errors.append(m.text))
    page.on("request", lambda request: addresses.append(request.url))
    page.set_viewport_size({"width": 375, "height": 800})
    page.goto(str(client.base_url))
    page.locator("nav [aria-current]").wait_for()  # the scripts have started
    yield page
    assert not errors
    assert all(url.startswith((str(client.base_url), "data:", "blob:")) for url in addresses)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def press(tab, name, role="button"):
    enter(tab.get_by_role(role, name=name, exact=True))


def enter(control):
    control.click(trial=True, timeout=SLOW)  # waits until it can be used
    control.press("Enter")


def downloaded(tab, name):
    with tab.expect_download() as download:
        press(tab, name, "link")
    return download.value.path()


def test_from_a_file_to_a_model(tab, cohort, tmp_path):
    table = cohort.rename(columns={"diagnosis": "finding"}).replace(
        {"malignant": "A", "benign": "Z"}
    )
    table.to_csv(path := tmp_path / "clinic.csv", index=False)
    press(tab, "Study", "link")
    tab.get_by_label("Upload your own").set_input_files(path)
    expect(tab.locator("#check-problem")).to_contain_text("Which column is the outcome?")
    expect(tab.locator("#run")).to_be_hidden()
    tab.locator("#target").select_option("finding")
    tab.get_by_label("A", exact=True).press("Space")
    expect(tab.locator("#overview")).to_contain_text("3 features. Positive class: finding = A (50")
    enter(tab.locator("#columns-box summary"))
    tab.get_by_role("checkbox", name="<b>age</b>").press("Space")
    expect(tab.locator("#notes")).to_contain_text("<b>age</b>: left out by you")
    expect(tab.get_by_role("checkbox", name="<b>age</b>")).to_be_focused()

    enter(tab.locator("#design summary"))
    tab.get_by_label("Folds", exact=True).fill("3")
    for box in tab.locator("#models input:not([value=logistic])").all():
        box.press("Space")
    with tab.expect_response(re.compile("/api/jobs/")):
        press(tab, "Compare models")
    tab.reload()  # loses nothing
    report = tab.frame_locator("iframe")
    expect(report.locator("h1")).to_contain_text("clinic.csv", timeout=SLOW)
    assert "clinic.csv" in downloaded(tab, "Download report").read_text("utf-8")

    press(tab, "Train")
    expect(tab.locator("#trained")).to_be_visible(timeout=SLOW)
    options = {"target": "finding", "positive": "A", "ignore": "<b>age</b>", "folds": 3}
    expected = cytodiag.train(path, model="logistic", **options)
    assert cytodiag.load(downloaded(tab, "Download model")).summary == expected.summary
    press(tab, "Score cases with it")
    expect(tab.locator("#model-cohort")).to_contain_text("Trained on clinic.csv")


def test_a_study_shows_progress_and_can_be_cancelled(tab):
    press(tab, "Study", "link")
    enter(tab.locator("[data-table=wpbc]"))
    expect(tab.locator("#notes")).to_contain_text("time: survival or follow-up time")
    enter(tab.locator("#design summary"))
    tab.get_by_label("Repeats").fill("100")
    press(tab, "Compare models")
    expect(tab.locator("#compare-job")).to_contain_text("fits done", timeout=SLOW)
    tab.keyboard.press("Enter")  # Cancel has the focus
    expect(tab.locator("#compare-job")).to_have_text("Cancelled.")
    expect(tab.locator("#compare")).to_be_focused()


def test_the_page_asks_about_sheets_and_patients(tab, cohort, tmp_path):
    visits = cohort.assign(patient_id=[f"S{n // 3}_{n % 3}" for n in range(150)])
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        cohort.to_excel(book, sheet_name="first", index=False)
        visits.to_excel(book, sheet_name="visits", index=False)
    press(tab, "Study", "link")
    tab.get_by_label("Upload your own").set_input_files(path)
    press(tab, "visits")
    enter(tab.get_by_role("button", name="Keep each stem"))
    expect(tab.locator("#overview")).to_contain_text("150 rows from 50 patients")


def test_the_page_settles_each_doubtful_column_with_a_button(tab, cohort, tmp_path):
    ill, row = cohort["diagnosis"] == "malignant", np.arange(150)
    table = cohort.assign(treated=ill ^ (row < 6), crp=np.where(row == 3, "clotted", row % 37 / 4))
    table.to_csv(path := tmp_path / "export.csv", index=False)
    press(tab, "Study", "link")
    tab.get_by_label("Upload your own").set_input_files(path)
    expect(tab.locator(".doubt")).to_have_count(2)
    enter(tab.get_by_role("button", name="Count them as missing"))
    expect(tab.locator(".doubt")).to_have_count(1)
    enter(tab.get_by_role("button", name="Leave it out"))
    expect(tab.locator("#overview")).to_contain_text("150 rows, 4 features")
    expect(tab.locator("#notes")).to_contain_text("treated: left out by you")


def test_scoring_one_case(tab, model, case):
    expect(tab.locator("#model-figures")).to_contain_text(
        f"{model.summary['performance']['auc']['value']:.3f}"
    )
    tab.get_by_label("Paste a spreadsheet row").fill("24,5\t61\tformer")
    tab.keyboard.press("Tab")
    size, outcome = tab.get_by_label("size"), tab.locator("#outcome")
    expect(size).to_have_value("24.5")
    tab.keyboard.press("Enter")
    line = model.predict(case).iloc[0]
    expect(outcome).to_contain_text(f"{line['p_malignant']:.1%}")
    expect(outcome).to_contain_text(f"Decision: {line['decision']}")
    expect(outcome.locator("tr").first).to_have_text(
        f"size 24.5{model.explain(case)['size'][0]:+.2f}"
    )

    size.fill("2450")
    expect(outcome).to_be_empty()
    size.press("Enter")
    expect(outcome).to_contain_text("No decision")
    expect(outcome).to_contain_text("Far outside the training range: size")
    size.fill("large")
    press(tab, "Score this case")
    expect(size).to_have_attribute("aria-invalid", "true")
    expect(size).to_be_focused()


def test_scoring_a_table_with_an_uploaded_model(tab, cohort, tmp_path):
    (other := cytodiag.train(cohort, model="knn", folds=3)).save(saved := tmp_path / "m.cyto")
    cohort.to_csv(path := tmp_path / "new.csv", index=False)
    tab.locator("#model-file").set_input_files(saved)
    expect(tab.locator("#model-notes")).to_contain_text("stores patients' rows")
    tab.get_by_label("Upload cases").set_input_files(path)
    risks = pd.read_csv(downloaded(tab, "Download predictions"))["p_malignant"]
    assert risks.tolist() == pytest.approx(other.predict(path)["p_malignant"].tolist())


def test_the_api_reference_needs_no_internet(tab, client):
    tab.goto(str(client.base_url.join("/docs")))
    expect(tab.locator("#endpoints")).to_contain_text("POST /api/predict/batch")
