"""The one family of errors. Over HTTP each is an RFC 9457 problem, and a client raises it again."""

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
    """Any error that Sineless raises on purpose."""

    status = 500
    title = "Internal error"

    def __init__(self, detail: str) -> None:
        super().__init__(detail)
        self.errors: list[FieldProblem] = []

    def problem(self) -> Problem:
        return Problem(
            type=f"urn:sineless:{self.title.lower().replace(' ', '-')}",
            title=self.title,
            status=self.status,
            detail=str(self),
            errors=self.errors,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # The default would call the constructor wrongly, which hangs a pool of processes.
        return error_of, (self.problem(),)


class InvalidError(SinelessError, ValueError):
    """Data or options that cannot work. `errors` names each field at fault."""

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


class UnavailableError(SinelessError):
    status, title = 503, "Unavailable"


class CrashError(SinelessError):
    status, title = 500, "Job crashed"


class MemoryLimitError(SinelessError):
    status, title = 507, "Memory limit reached"


class TimeLimitError(SinelessError):
    status, title = 504, "Time limit reached"


def error_of(problem: Problem) -> SinelessError:
    """The error that a problem stands for."""
    kinds = (kind for kind in SinelessError.__subclasses__() if kind.title == problem.title)
    kind = next(kinds, SinelessError)
    error = kind.__new__(kind, problem.detail)
    error.status, error.title, error.errors = problem.status, problem.title, problem.errors
    return error


def past_time_limit(seconds: float) -> TimeLimitError:
    return TimeLimitError(
        f"The job ran past its time limit of {seconds:g} s. Use less data, or raise "
        "`time_limit` (up to the server's SINELESS_TIME_LIMIT)."
    )


def out_of_memory() -> MemoryLimitError:
    return MemoryLimitError("The job ran out of memory. Use less data or a larger `windows.step`.")
