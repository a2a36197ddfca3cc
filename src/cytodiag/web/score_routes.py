"""Describing a model, and scoring cases with it."""

from pathlib import PurePath
from typing import Annotated, Any

from fastapi import APIRouter, Body, Form, Response, UploadFile
from pydantic import BaseModel, Field

from cytodiag.api.predicting import load
from cytodiag.options import DataOptions
from cytodiag.report.spreadsheet import csv_bytes
from cytodiag.tables.question import Question
from cytodiag.web.bodies import CaseSettings, Explain, Keep, Prevalence
from cytodiag.web.cases import Case, read_pasted, read_records, scores
from cytodiag.web.problems import json_response
from cytodiag.web.storage import ChosenModel, CurrentStorage
from cytodiag.web.uploads import Upload, download
from cytodiag.web.wording import model_wording

MOST_CASES, MOST_EXPLAINED, MOST_PASTED = 100_000, 2000, 100_000

router = APIRouter(prefix="/api", tags=["Score"])


class Score(BaseModel):
    identifiers: dict[str, str] = Field(description="The case's identifier fields, as text.")
    risk: float | None = Field(description="The positive class's probability; null if refused.")
    decision: str | None = Field(description="A class label; null if the case is refused.")
    uncertain: bool
    flags: str = Field(description="Why the case is doubtful; empty if it is not.")
    contributions: dict[str, float] | None = Field(
        description="With explain, what each feature adds to the log odds."
    )


class TableForm(CaseSettings):
    file: UploadFile


@router.post("/predict", response_model=Score)
def predict(
    model: ChosenModel, case: Case, explain: Explain = False, prevalence: Prevalence = None
) -> Response:
    """Score one case: an object with a value for each feature, or null where it is not known."""
    cases = read_records([case], model.model)
    return json_response(scores(model.model, cases, prevalence, explain)[0])


@router.post("/predict/batch", response_model=list[Score])
def predict_batch(
    model: ChosenModel,
    records: Annotated[list[Case], Body(min_length=1, max_length=MOST_CASES)],
    explain: Explain = False,
    prevalence: Prevalence = None,
    keep: Keep = (),
) -> Response:
    """Score a list of cases, in order."""
    _check_explainable(len(records), explain)
    cases = read_records(records, model.model, keep)
    return json_response(scores(model.model, cases, prevalence, explain))


@router.post("/predict/table", response_class=Response)
def predict_table(
    model: ChosenModel,
    form: Annotated[TableForm, Form(media_type="multipart/form-data")],
    explain: Explain = False,
    prevalence: Prevalence = None,
) -> Response:
    """Score a file, and give the CSV that `cytodiag predict` writes."""
    upload, options = Upload.of(form.file), form.given()
    table = upload.table(DataOptions.of(**options), model.model.schema.columns)
    _check_explainable(len(table), explain)
    scored = model.predict(table, prevalence=prevalence, explain=explain, **options)
    name = f"{PurePath(upload.name).stem}-predictions.csv"
    response = download(csv_bytes(scored), name, "text/csv")
    counts = {
        "X-Rows": len(scored),
        "X-Refused": scored["decision"].isna().sum(),
        "X-Flagged": (scored["flags"] != "").sum(),
    }
    response.headers.update({header: str(count) for header, count in counts.items()})
    return response


@router.get("/model")
def describe_model(model: ChosenModel) -> dict[str, Any]:
    """The model's features, threshold and measured performance, as in `cytodiag train --json`."""
    return {**model.summary, "wording": model_wording(model.summary)}


@router.get("/model/file", response_class=Response)
def model_file(model: ChosenModel) -> Response:
    """The model file. It stores patients' rows if the description says `holds_patient_rows`."""
    name = f"{PurePath(model.summary['data']['name']).stem}-{model.summary['model']}.cyto"
    return download(model.to_bytes(), name, "application/octet-stream")


@router.post("/model/paste")
def paste(
    model: ChosenModel, text: Annotated[str, Body(embed=True, max_length=MOST_PASTED)]
) -> dict[str, Any]:
    """Read a row copied from a spreadsheet as a case, without scoring it."""
    return read_pasted(text, model.model)


@router.post("/models", status_code=201)
def upload_model(storage: CurrentStorage, file: UploadFile) -> dict[str, str]:
    """Hold a model file and give its id."""
    return {"id": storage.models.put(load(file.file.read()))}


def _check_explainable(cases: int, explain: bool) -> None:
    if explain and cases > MOST_EXPLAINED:
        raise Question(f"At most {MOST_EXPLAINED:,} cases are explained at a time.", "explain")
