"""How much data and work is accepted. A process reads them from SINELESS_* variables."""

import os
from functools import lru_cache
from pathlib import Path

import psutil
from pydantic import ByteSize, Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from sineless.errors import FieldProblem, InvalidError, TooLargeError

# A stored block holds whole series, and databases cap a single value at about a gigabyte.
MOST_VALUES_IN_SERIES = 50_000_000


def _default_memory_limit() -> int:
    memory = psutil.virtual_memory().total
    container = Path("/sys/fs/cgroup/memory.max")
    if container.exists() and (limit := container.read_text().strip()).isdigit():
        memory = min(memory, int(limit))
    return min(memory * 3 // 4, 8 * 10**9)


class Limits(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SINELESS_", env_ignore_empty=True, hide_input_in_errors=True
    )

    time_limit: float = Field(3600, gt=0)
    memory_limit: ByteSize = Field(
        default_factory=lambda: ByteSize(_default_memory_limit()), ge=200_000_000
    )
    max_body_bytes: int = Field(1 << 30, ge=1)
    max_values: int = Field(200_000_000, ge=1)
    max_series: int = Field(2_000_000, ge=1)
    max_grid_size: int = Field(10**10, ge=1)

    def check_body(self, size: int) -> None:
        if size > self.max_body_bytes:
            raise TooLargeError(
                f"The body is over the limit of {self.max_body_bytes} bytes. Send less, "
                "or have the operator raise SINELESS_MAX_BODY_BYTES."
            )


_NAMES = [f"SINELESS_{name.upper()}" for name in Limits.model_fields]


def from_environment[Variables: Limits](model: type[Variables]) -> Variables:
    try:
        return model()
    except ValidationError as error:
        first, *rest = (
            FieldProblem(
                field=f"SINELESS_{str(fault['loc'][0]).upper()}", message=f"{fault['msg']}."
            )
            for fault in error.errors()
        )
        raise InvalidError(first.field, first.message, *rest) from None


def current_limits() -> Limits:
    return _limits_under(*map(os.environ.get, _NAMES))


@lru_cache(maxsize=1)
def _limits_under(*_variables: str | None) -> Limits:
    """Reading them takes longer than a small clustering does, so it waits until one changes."""
    return from_environment(Limits)


def check_size(count: int, total: int, longest: int, limits: Limits, field: str) -> None:
    for size, limit, noun in (
        (count, limits.max_series, "series"),
        (total, limits.max_values, "values"),
        (longest, MOST_VALUES_IN_SERIES, "values in one series"),
    ):
        if size > limit:
            raise InvalidError(field, f"makes {size:,} {noun}; the limit is {limit:,}. Use fewer.")


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.{1 if size >= 1e9 else 2}f} GB"
