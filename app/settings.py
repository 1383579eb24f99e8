"""The operator's settings, read from SINELESS_* environment variables."""

from functools import cached_property
from hashlib import sha256

from joblib import cpu_count
from platformdirs import user_data_path
from pydantic import Field, SecretStr, field_validator
from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError

from sineless.limits import Limits

DEFAULT_OWNER = "default"


def _default_database_url() -> str:
    return f"sqlite:///{user_data_path('sineless') / 'sineless.db'}"


class Settings(Limits):
    database_url: str = Field(default_factory=_default_database_url)
    api_keys: SecretStr = SecretStr("")
    # At least two, so that a small job need not wait for a long one.
    slots: int = Field(default_factory=lambda: min(max(cpu_count(), 2), 8), ge=1)
    max_queued_jobs: int = Field(10_000, ge=1)
    retention_days: float | None = Field(None, gt=0, le=100_000)

    @field_validator("database_url")
    @classmethod
    def _is_shareable(cls, url: str) -> str:
        try:
            parsed = make_url(url)
        except ArgumentError:
            raise ValueError("must be a SQLAlchemy URL, such as sqlite:///sineless.db") from None
        if parsed.get_backend_name() in ("postgres", "postgresql"):
            return parsed.set(drivername="postgresql+psycopg").render_as_string(hide_password=False)
        if parsed.get_backend_name() != "sqlite":
            raise ValueError("must begin with sqlite:// or postgresql://")
        if parsed.database in (None, "", ":memory:"):
            raise ValueError("must name a file: the processes cannot share a database in memory")
        return url

    @field_validator("api_keys")
    @classmethod
    def _are_pairs(cls, keys: SecretStr) -> SecretStr:
        _owners_by_digest(keys)
        return keys

    @cached_property
    def owners(self) -> dict[bytes, str]:
        """Each key's owner, by the key's digest."""
        return _owners_by_digest(self.api_keys)


def key_digest(key: str) -> bytes:
    return sha256(key.encode()).digest()


def _owners_by_digest(keys: SecretStr) -> dict[bytes, str]:
    owners: dict[bytes, str] = {}
    for pair in filter(str.strip, keys.get_secret_value().split(",")):
        owner, _, key = (part.strip() for part in pair.partition(":"))
        if not owner or not key:
            raise ValueError("must be comma-separated owner:key pairs")
        if owners.setdefault(key_digest(key), owner) != owner:
            raise ValueError("gives one key to two owners")
    return owners
