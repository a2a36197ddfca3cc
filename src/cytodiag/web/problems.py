"""Every refusal has one form: a message, and the field that it is about."""

import json
import traceback
from collections.abc import Iterable
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from cytodiag.errors import InputError
from cytodiag.tables.question import Doubt, Doubts, Question


class AnswerBody(BaseModel):
    action: str
    options: dict[str, str] = Field(description="The settings to add.")


class DoubtBody(BaseModel):
    column: str
    problem: str
    answers: list[AnswerBody] = Field(description="The cautious one comes first.")


class Problem(BaseModel):
    detail: str
    field: str | None = Field(description="The option or feature at fault, where there is one.")
    candidates: list[str] = Field(description="Values of `field` that would settle it.")
    doubts: list[DoubtBody] = Field(description="The columns that each need a decision, if any do.")


def json_response(content: Any, status: int = 200) -> Response:
    # Escaped to ASCII, since a client's text may hold half a surrogate pair.
    return Response(json.dumps(content, allow_nan=False), status, media_type="application/json")


def problem(
    status: int,
    detail: str,
    field: str | None = None,
    candidates: Iterable[str] = (),
    doubts: Iterable[Doubt] = (),
) -> Response:
    decisions = [d._asdict() | {"answers": [a._asdict() for a in d.answers]} for d in doubts]
    body = {"detail": detail, "field": field, "candidates": [*candidates], "doubts": decisions}
    return json_response(body, status)


def answer_errors(app: FastAPI) -> None:
    @app.exception_handler(InputError)
    async def bad_input(_: Request, error: InputError) -> Response:
        if isinstance(error, Question):
            doubts = error.doubts if isinstance(error, Doubts) else ()
            return problem(422, str(error), error.option, error.candidates, doubts)
        return problem(422, str(error))

    @app.exception_handler(RequestValidationError)
    async def bad_request(_: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            return problem(422, "The body is not valid JSON.", "body")
        place, *inner = first["loc"]
        field = next((part for part in inner if isinstance(part, str)), place)
        return problem(422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}.", field)

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        response = problem(error.status_code, error.detail)
        response.headers.update(error.headers or {})
        return response


def fault_text(error: BaseException) -> str:
    """Where a fault arose and its type. Its message is left out, as it may quote a cell."""
    return "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
