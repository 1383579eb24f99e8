"""The one family of errors. Each becomes an RFC 9457 problem, in an answer or in a failed job."""

from typing import Any

from pydantic import BaseModel, Field


class FieldProblem(BaseModel):
    """One thing that is wrong with a request."""

    field: str = Field(description="Where, such as `algorithm.k` or `data.values[3]`.")
    message: str = Field(description="What is wrong, and how to fix it.")


class Problem(BaseModel):
    """An error, as in RFC 9457."""

    type: str = Field(description="A stable name for the kind of error.")
    title: str = Field(description="The kind of error, in words.")
    status: int = Field(description="The HTTP status that fits it.")
    detail: str = Field(description="The value at fault, the limit and the fix.")
    errors: list[FieldProblem] = Field([], description="The fields at fault, if any.")


class SinelessError(Exception):
    status = 500
    title = "Internal error"

    def __init__(self, detail: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(detail)
        self.headers = headers
        self.errors: list[FieldProblem] = []

    def problem(self) -> dict[str, Any]:
        name = self.title.lower().replace(" ", "-")
        return Problem(
            type=f"urn:sineless:{name}",
            title=self.title,
            status=self.status,
            detail=str(self),
            errors=self.errors,
        ).model_dump()


class InvalidError(SinelessError):
    status, title = 422, "Invalid request"

    def __init__(self, field: str, message: str, *more: FieldProblem) -> None:
        errors = [FieldProblem(field=field, message=message), *more]
        super().__init__(" ".join(f"{error.field}: {error.message}" for error in errors))
        self.errors = errors


class UnauthorizedError(SinelessError):
    status, title = 401, "Key needed"


class ForbiddenError(SinelessError):
    status, title = 403, "Forbidden"


class NotFoundError(SinelessError):
    status, title = 404, "Not found"


class ConflictError(SinelessError):
    status, title = 409, "Conflict"


class TooLargeError(SinelessError):
    status, title = 413, "Too large"


class MediaTypeError(SinelessError):
    status, title = 415, "Unsupported media type"


class QueueFullError(SinelessError):
    status, title = 429, "Too many jobs"

    def __init__(self, detail: str) -> None:
        super().__init__(detail, {"Retry-After": "5"})


class UnavailableError(SinelessError):
    status, title = 503, "Unavailable"

    def __init__(self, detail: str) -> None:
        super().__init__(detail, {"Retry-After": "2"})


class CrashError(SinelessError):
    status, title = 500, "Job crashed"


class MemoryLimitError(SinelessError):
    status, title = 507, "Memory limit reached"


class TimeLimitError(SinelessError):
    status, title = 504, "Time limit reached"
