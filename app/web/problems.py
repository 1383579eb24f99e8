"""Turning every failure into application/problem+json."""

import errno
import logging
import reprlib
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import IntegrityError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from app.db import OUTAGES, cause_of
from app.errors import (
    ConflictError,
    FieldProblem,
    InvalidError,
    Problem,
    SinelessError,
    UnavailableError,
)

MEDIA_TYPE = "application/problem+json"
_MOST_ERRORS = 10
_FIXES = {
    "missing": "is required. Add it",
    "extra_forbidden": "is not a known field. Remove it or check its spelling against /docs",
    "finite_number": "is not a finite number. Write null for a gap",
    "union_tag_not_found": "needs its {discriminator}. Add it",
}
log = logging.getLogger(__name__)


def problem_response(error: SinelessError) -> JSONResponse:
    return JSONResponse(error.problem(), error.status, error.headers, MEDIA_TYPE)


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The OpenAPI entries for the problems that a route can answer with."""
    content = {MEDIA_TYPE: {"schema": {"$ref": f"#/components/schemas/{Problem.__name__}"}}}
    return {s: {"description": HTTPStatus(s).phrase, "content": content} for s in statuses}


def install_handlers(app: FastAPI) -> None:
    async def handle(_request: Request, error: Exception) -> JSONResponse:
        return problem_response(_as_ours(error))

    expected = (SinelessError, RequestValidationError, HTTPException, IntegrityError, OSError)
    for kind in (*expected, *OUTAGES, ClientDisconnect, Exception):
        app.add_exception_handler(kind, handle)


def _as_ours(error: Exception) -> SinelessError:
    if isinstance(error, SinelessError):
        return error
    if isinstance(error, RequestValidationError):
        first, *rest = (_describe(one, error.body) for one in error.errors()[:_MOST_ERRORS])
        return InvalidError(first.field, first.message, *rest)
    if isinstance(error, HTTPException):
        ours = SinelessError(
            f"{error.detail}. See /docs for the operations.", dict(error.headers or {})
        )
        ours.status, ours.title = error.status_code, HTTPStatus(error.status_code).phrase
        return ours
    if isinstance(error, IntegrityError):
        return ConflictError("Another request changed what this one refers to. Send it again.")
    if isinstance(error, OUTAGES):
        log.error("The database failed: %s", cause_of(error))
        return UnavailableError("The database is unavailable or full. Try again shortly.")
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return UnavailableError("The server's disk is full. Try again later.")
    if isinstance(error, ClientDisconnect):
        return InvalidError("body", "ended early. Send it again.")
    if isinstance(error, OSError):  # the server logs any other fault itself
        log.error("A request failed", exc_info=error)
    return SinelessError("The service hit a fault of its own. The operator's log has the details.")


def _describe(error: Mapping[str, Any], body: Any) -> FieldProblem:
    source, *location = error["loc"]
    field = _path(location, body) if source == "body" else str(location[0])
    kind, context, given = error["type"], error.get("ctx", {}), error.get("input")
    if kind in _FIXES:
        message = _FIXES[kind].format(**context)
    elif kind == "value_error":
        message = str(context["error"])
    elif limits := [context[bound] for bound in ("ge", "le") if abs(context.get(bound, 0)) > 1e99]:
        message = f"is {reprlib.repr(given)}, beyond the limit of {limits[0]:g}. Rescale the values"
    elif isinstance(given, dict):
        message = error["msg"]
    else:
        message = f"{error['msg']}, not {reprlib.repr(given)}"
    return FieldProblem(field=field or source, message=f"{message}.")


def _path(location: Sequence[str | int], body: Any) -> str:
    """The location as the user wrote it, without the names that pydantic gives union members."""
    path = ""
    for part in location:
        if isinstance(body, list) and isinstance(part, int):
            path, body = f"{path}[{part}]", body[part]
        elif isinstance(body, dict) and not _is_tag(part, body):
            path, body = f"{path}.{part}", body.get(part)
    return path.lstrip(".")


def _is_tag(part: str | int, body: dict[Any, Any]) -> bool:
    named = part in (body.get("name"), body.get("kind"))
    return part not in body and (named or str(part).startswith("<"))
