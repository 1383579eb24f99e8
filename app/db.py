"""The database: connections, transactions and migrations."""

import secrets
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from pydantic_core import from_json, to_json
from sqlalchemy.orm import DeclarativeBase, Session

from app.errors import NotFoundError

Row = TypeVar("Row")


class Base(DeclarativeBase):
    # Named constraints are what lets a later migration alter them on SQLite.
    metadata = sa.MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )


class Moment(sa.TypeDecorator[datetime]):
    """A UTC time that comes back with its zone, which SQLite does not keep."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC)


def now() -> datetime:
    return datetime.now(UTC)


def new_id() -> str:
    """A UUID that sorts by creation time, so that a list can page by id."""
    random = secrets.randbits(80) & ~(0xF << 76 | 0x3 << 62) | 7 << 76 | 2 << 62
    milliseconds, rest = divmod(time.time_ns(), 1_000_000)
    fraction = rest * 4096 // 1_000_000  # version 7 allows twelve more bits of time
    return str(uuid.UUID(int=milliseconds << 80 | random & ~(0xFFF << 64) | fraction << 64))


class Database:
    def __init__(self, url: str, checkpoints: bool = True) -> None:
        """Without `checkpoints`, a large commit on SQLite leaves tidying the log to others."""
        self.url = url
        self.engine = sa.create_engine(
            url,
            max_overflow=-1,
            # A NaN or an infinity becomes null, so none can reach an answer.
            json_serializer=lambda value: to_json(value, inf_nan_mode="null").decode(),
            json_deserializer=from_json,
        )
        self._writer = self.engine.execution_options(writing=True)
        if self.engine.dialect.name == "sqlite":
            Path(self.engine.url.database or "").parent.mkdir(parents=True, exist_ok=True)
            sa.event.listen(self.engine, "connect", partial(_configure_sqlite, checkpoints))
            sa.event.listen(self.engine, "begin", _begin_sqlite)

    def read(self) -> Session:
        return Session(self.engine)

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction that commits on leaving."""
        with Session(self._writer, expire_on_commit=False) as session, session.begin():
            yield session

    def migrate(self) -> None:
        from alembic import command, config  # slow to import, and compute processes never need it

        package = Path(__file__).parent
        installed = package / "_migrations"
        options = config.Config()
        scripts = installed if installed.is_dir() else package.parent / "alembic"
        options.set_main_option("script_location", str(scripts).replace("%", "%%"))
        with self.write() as session:
            options.attributes["connection"] = session.connection()
            command.upgrade(options, "head")


def _configure_sqlite(checkpoints: bool, connection: Any, _record: Any) -> None:
    connection.isolation_level = None  # transactions begin in _begin_sqlite, not in the driver
    for pragma in ("busy_timeout=30000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
    if not checkpoints:
        connection.execute("PRAGMA wal_autocheckpoint=0")


def _begin_sqlite(connection: sa.Connection) -> None:
    # A transaction that reads and then writes fails at once on contention unless it locks first.
    writing = connection.get_execution_options().get("writing")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")


def owned(session: Session, table: type[Row], owner: str, row_id: str, noun: str) -> Row:
    """The row with this id. Another owner's row is answered exactly like a missing one."""
    row = session.get(table, row_id) if row_id.isprintable() else None
    if row is None or getattr(row, "owner", None) != owner:
        raise NotFoundError(f"There is no {noun} {row_id!r}. List them with GET /v1/{noun}s.")
    return row
