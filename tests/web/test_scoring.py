import io
import json

import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.special import logit

from cytodiag.cli import app
from cytodiag.web import score_routes

JSON = {"Content-Type": "application/json"}
AGE = "<b>age</b>"


def test_every_route_gives_the_command_lines_numbers(client, model, cohort, tmp_path):
    cases = cohort.head(20).copy()
    cases.loc[1, "size"], cases.loc[2, "size"], cases.loc[3, "smoker"] = None, 9000, "pipe"
    cases.to_csv(table := tmp_path / "new.csv", index=False)
    model.save(saved := tmp_path / "m.cyto")
    words = ["predict", str(saved), str(table), "--prevalence", "0.1", "--explain"]
    printed = CliRunner().invoke(app, words).stdout_bytes
    lines = pd.read_csv(io.BytesIO(printed))
    query = "?prevalence=0.1&explain=true"

    answer = client.post(f"/api/predict/table{query}", files={"file": table.read_bytes()})
    assert answer.content == printed
    assert [answer.headers[f"X-{n}"] for n in ("Rows", "Flagged", "Refused")] == ["20", "3", "1"]

    records = json.loads(cases.to_json(orient="records"))
    batch = client.post(f"/api/predict/batch{query}", json=records).json()
    singles = [client.post(f"/api/predict{query}", json=record).json() for record in records]
    for scores in map(pd.DataFrame, (batch, singles)):
        assert scores["risk"].tolist() == pytest.approx(lines["p_malignant"].tolist(), nan_ok=True)
        assert scores["decision"].equals(lines["decision"])
        assert scores["uncertain"].equals(lines["uncertain"])
        assert scores["flags"].equals(lines["flags"].fillna(""))
        assert scores["identifiers"][0] == {"patient_id": cases["patient_id"][0]}
        assert scores["contributions"][0] == pytest.approx(model.explain(cases).iloc[0].to_dict())
        assert scores["contributions"][2] is None


@pytest.mark.parametrize("value", ["large", "1,234", [1], {"a": 1}, float("inf"), 10**400])
def test_a_bad_value_is_named(client, case, value):
    answer = client.post("/api/predict", content=json.dumps(case | {"size": value}), headers=JSON)
    assert (answer.status_code, answer.json()["field"]) == (422, "size")
    assert "'size'" in answer.json()["detail"]


def test_a_missing_field_is_named_with_its_case(client, case):
    partial = {"size": 20, AGE: 50}
    assert client.post("/api/predict", json={}).json()["field"] == "size"
    assert client.post("/api/predict", json=partial).json()["field"] == "smoker"
    problem = client.post("/api/predict/batch", json=[case, partial]).json()
    assert problem["detail"].startswith("Case 1 (counting from 0) lacks 'smoker'")


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("/api/predict", "{", "body"),
        ("/api/predict", '"wdbc"', "body"),
        ("/api/predict/batch", "[]", "body"),
        ("/api/predict/batch", "[NaN]", "body"),
        ("/api/predict?prevalence=nan", "{}", "prevalence"),
        ("/api/predict?explain=perhaps", "{}", "explain"),
        ("/api/predict/table", "{}", "file"),
        ("/api/model/paste", '{"text": "\\ud800"}', "text"),
    ],
)
def test_a_bad_request_is_named(client, path, body, field):
    answer = client.post(path, content=body, headers=JSON)
    assert (answer.status_code, answer.json()["field"]) == (422, field)


TEXT = st.text(st.characters(exclude_categories=()) | st.sampled_from('\t\n\r,;"1.\0\ud800'))
VALUES = st.none() | st.booleans() | st.integers() | st.floats() | TEXT | st.lists(st.integers())


@settings(
    max_examples=100, derandomize=True, deadline=None, database=None,
    suppress_health_check=list(HealthCheck),
)  # fmt: skip
@given(st.dictionaries(st.sampled_from(["size", "SIZE", "smoker", "id"]) | TEXT, VALUES), TEXT)
def test_no_input_is_a_server_error(client, case, changes, text):
    for path, body in (
        ("/api/predict?explain=true", case | changes),
        ("/api/model/paste", {"text": text}),
    ):
        assert client.post(path, content=json.dumps(body), headers=JSON).status_code in (200, 422)


def test_an_explanation_leads_from_its_starting_risk_to_the_final_one(client, case):
    score = client.post("/api/predict?explain=true&prevalence=0.1", json=case).json()
    moved = logit(score["risk"]) - logit(score["starting_risk"])
    assert moved == pytest.approx(sum(score["contributions"].values()))


def test_a_prevalence_moves_the_threshold_with_the_risks(client, model):
    moved = client.get("/api/model?prevalence=0.1").json()["threshold"]
    assert logit(moved) == pytest.approx(
        logit(model.summary["threshold"]) + logit(0.1) - logit(1 / 3)
    )


def test_explanations_are_bounded(client, case, monkeypatch):
    monkeypatch.setattr(score_routes, "MOST_EXPLAINED", 2)
    answer = client.post("/api/predict/batch?explain=true", json=[case] * 3)
    assert answer.json()["field"] == "explain"


@pytest.mark.parametrize(
    ("text", "values", "unread"),
    [
        ("24.5\t61\tformer\r\n", [24.5, 61, "former"], []),
        ("P1\t\t61\tFormer", [None, 61, "former"], []),
        ("24.5\t61\tformer\t", [24.5, 61, "former"], []),
        ("\t24.5\t61\tformer\t\t", [24.5, 61, "former"], []),
        ("P1\t24.5\t61\tformer\tbenign", [24.5, 61, "former"], []),
        ("24,5;61;", [24.5, 61, None], []),
        (f"smoker\tnote\t{AGE}\tsize\nnever\tx\t61\t24,5", [24.5, 61, "never"], []),
        ("large,61,pipe", [None, 61, None], ["size", "smoker"]),
    ],
)
def test_a_pasted_row(client, text, values, unread):
    read = client.post("/api/model/paste", json={"text": text}).json()
    assert (list(read["case"].values()), read["unread"]) == (values, unread)


@pytest.mark.parametrize("text", ["1\t2", "1\t2\tnever\n" * 2, "1\t2\tnever\n" * 3, ""])
def test_a_paste_that_is_not_one_whole_case_is_refused(client, text):
    assert client.post("/api/model/paste", json={"text": text}).status_code == 422


def test_an_uploaded_model_stands_beside_the_first(client, model, other, case):
    chosen = {"model": client.post("/api/models", files={"file": other.to_bytes()}).json()["id"]}
    described = client.get("/api/model", params=chosen).json()
    assert described["holds_patient_rows"]
    assert "stores patients' rows" in described["wording"]["cautions"][0]
    risk = client.post("/api/predict", params=chosen, json=case).json()["risk"]
    assert risk == other.predict(case)["p_malignant"][0]
    assert client.get("/api/model/file").content == model.to_bytes()
    assert "damaged" in client.post("/api/models", files={"file": b"a,b"}).json()["detail"]


def test_without_a_model_scoring_says_so(serving, case):
    with serving() as client:
        answer = client.post("/api/predict", json=case)
    assert answer.status_code == 404
    assert "without a model" in answer.json()["detail"]


def test_openapi_describes_the_answer(client, case):
    schemas = client.get("/openapi.json").json()["components"]["schemas"]
    assert list(schemas["Score"]["properties"]) == [*client.post("/api/predict", json=case).json()]
    assert list(schemas["Problem"]["properties"]) == [*client.post("/api/predict").json()]
