"""Turning every failure into application/problem+json."""

import errno
import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import IntegrityError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from app.db import OUTAGES, cause_of
from sineless.errors import (
    ConflictError,
    InvalidError,
    Problem,
    SinelessError,
    UnavailableError,
)
from sineless.options import refusal

MEDIA_TYPE = "application/problem+json"
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "5"},
    503: {"Retry-After": "2"},
}
log = logging.getLogger(__name__)


def problem_response(
    error: SinelessError, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    headers = headers or _HEADERS.get(error.status)
    return JSONResponse(error.problem().model_dump(), error.status, headers, MEDIA_TYPE)


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The OpenAPI entries for the problems that a route can answer with."""
    content = {MEDIA_TYPE: {"schema": {"$ref": f"#/components/schemas/{Problem.__name__}"}}}
    return {s: {"description": HTTPStatus(s).phrase, "content": content} for s in statuses}


def install_handlers(app: FastAPI) -> None:
    async def handle(_request: Request, error: Exception) -> JSONResponse:
        return problem_response(
            _as_ours(error), error.headers if isinstance(error, HTTPException) else None
        )

    expected = (SinelessError, RequestValidationError, HTTPException, IntegrityError, OSError)
    for kind in (*expected, *OUTAGES, ClientDisconnect, Exception):
        app.add_exception_handler(kind, handle)


def _as_ours(error: Exception) -> SinelessError:
    if isinstance(error, SinelessError):
        return error
    if isinstance(error, RequestValidationError):
        return _refusal_of(error)
    if isinstance(error, HTTPException):
        ours = SinelessError(f"{error.detail}. See /docs for the operations.")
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


def _refusal_of(error: RequestValidationError) -> InvalidError:
    """A location begins with its source. A path in the body follows, or a parameter's name."""
    faults = [
        fault | {"loc": fault["loc"][1 : None if fault["loc"][0] == "body" else 2]}
        for fault in error.errors()
    ]
    return refusal(faults, error.body)
