"""Describing a model, and scoring cases with it."""

import io
import json
from pathlib import PurePath
from typing import Annotated, Any

import pandas as pd
from fastapi import APIRouter, Body, Form, Response, UploadFile
from pydantic import BaseModel, Field

from cytodiag.api.predicting import TrainedModel
from cytodiag.model.file import read_model
from cytodiag.options import DataOptions
from cytodiag.report.spreadsheet import csv_bytes
from cytodiag.tables.question import Question
from cytodiag.tables.table import Table
from cytodiag.web.bodies import CaseSettings, Explain, Keep, PredictSettings, Prevalence
from cytodiag.web.cases import Case, read_records, scores
from cytodiag.web.pasting import read_pasted
from cytodiag.web.problems import json_response
from cytodiag.web.storage import ChosenModel, CurrentStorage, ModelFile
from cytodiag.web.uploads import Upload, download
from cytodiag.web.wording import at_prevalence, model_wording, number_codes

MOST_CASES, MOST_EXPLAINED, MOST_PASTED = 100_000, 2000, 100_000

router = APIRouter(prefix="/api", tags=["Score"])


class Score(BaseModel):
    identifiers: dict[str, str] = Field(description="The case's identifier fields, as text.")
    risk: float | None = Field(description="The positive class's probability; null if refused.")
    risks: dict[str, float] | None = Field(
        description="Of several classes, each one's probability. `risk` is then the decision's."
    )
    decision: str | None = Field(description="A class label; null if the case is refused.")
    uncertain: bool
    flags: str = Field(description="Why the case is doubtful; empty if it is not.")
    contributions: dict[str, float] | None = Field(
        description="With explain, what each feature adds to the log odds."
    )
    starting_risk: float | None = Field(
        description="With explain, the risk before any value is known."
    )


class TableForm(CaseSettings):
    file: UploadFile


@router.post("/predict", response_model=Score)
def predict(
    model: ChosenModel, case: Case, explain: Explain = False, prevalence: Prevalence = None
) -> Response:
    """Score one case: an object with a value for each feature, or null where it is not known."""
    cases = read_records([case], model.trained.model)
    return json_response(scores(model.trained.model, cases, prevalence, explain)[0])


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
    cases = read_records(records, model.trained.model, keep)
    return json_response(scores(model.trained.model, cases, prevalence, explain))


@router.post("/predict/table", response_class=Response)
def predict_table(
    model: ChosenModel,
    form: Annotated[TableForm, Form(media_type="multipart/form-data")],
    explain: Explain = False,
    prevalence: Prevalence = None,
) -> Response:
    """Score a file, and give the CSV that `cytodiag predict` writes."""
    options = form.given()
    table = Upload.of(form.file).table(
        DataOptions.of(**options), model.trained.model.schema.columns
    )
    return _csv(table, _scored(model, table, prevalence=prevalence, explain=explain, **options))


@router.post("/tables/{table}/predict", response_class=Response)
def predict_held(
    storage: CurrentStorage, model: ChosenModel, table: str, settings: PredictSettings
) -> Response:
    """Score a table that the server holds. The CSV's last column names the model's file."""
    opened = storage.table(table, settings, model.trained.model.schema.columns)
    scored = _scored(model, opened, **settings.given())
    scored.insert(scored.shape[1], "model_file", model.label, allow_duplicates=True)
    return _csv(opened, scored)


def _scored(model: ModelFile, table: Table, **options: Any) -> pd.DataFrame:
    _check_explainable(len(table), options.get("explain", False))
    return model.trained.predict(table, **options)


def _csv(table: Table, scored: pd.DataFrame) -> Response:
    name = f"{PurePath(table.name).stem}-predictions.csv"
    response = download(csv_bytes(scored), name, "text/csv")
    told = {
        "X-Rows": len(scored),
        "X-Refused": int(scored["decision"].isna().sum()),
        "X-Flagged": int((scored["flags"] != "").sum()),
        "X-Assumed": scored.attrs["assumptions"],
    }
    response.headers.update({header: json.dumps(value) for header, value in told.items()})
    return response


@router.get("/model")
def describe_model(model: ChosenModel, prevalence: Prevalence = None) -> dict[str, Any]:
    """The model's features, threshold and measured performance, as in `cytodiag train --json`.

    With `prevalence`, the threshold and the uncertain band move as the risks do.
    """
    summary = at_prevalence(model.trained, prevalence)
    file = {"name": model.name, "digest": model.digest, "label": model.label}
    saved = model.trained.model
    inputs = {"codes": number_codes(saved), "takes_images": bool(saved.schema.measured)}
    return {**summary, **inputs, "file": file, "wording": model_wording(summary)}


@router.get("/model/file", response_class=Response)
def model_file(model: ChosenModel) -> Response:
    """The model file. It stores patients' rows if the description says `holds_patient_rows`."""
    return download(model.trained.to_bytes(), model.name, "application/octet-stream")


@router.post("/model/paste")
def paste(
    model: ChosenModel, text: Annotated[str, Body(embed=True, max_length=MOST_PASTED)]
) -> dict[str, Any]:
    """Read a row copied from a spreadsheet as a `case`. That is null if its order is unclear."""
    return read_pasted(text, model.trained.model)


@router.post("/models", status_code=201)
def upload_model(storage: CurrentStorage, file: UploadFile) -> dict[str, str]:
    """Hold a model file and give its id."""
    upload = Upload.of(file)
    model = ModelFile(
        TrainedModel(read_model(io.BytesIO(upload.content), upload.name)), upload.name
    )
    return {"id": storage.models.put(model), "label": model.label}


def _check_explainable(cases: int, explain: bool) -> None:
    if explain and cases > MOST_EXPLAINED:
        raise Question(f"At most {MOST_EXPLAINED:,} cases are explained at a time.", "explain")
