"""The database: connections, transactions and migrations."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic_core import from_json, to_json
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import DeclarativeBase, Session

from sineless.errors import NotFoundError

log = logging.getLogger(__name__)
# The database is down, full or busy, or has ended our connection. A later try may work.
OUTAGES = (sa.exc.OperationalError, sa.exc.InternalError, sa.exc.TimeoutError)
_LOCK_SECONDS = 30
_POSTGRES_POOL = {
    "pool_size": 10,
    "max_overflow": 5,
    "pool_pre_ping": True,
    "pool_use_lifo": True,
    "connect_args": {"connect_timeout": 5},
}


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
    return str(uuid.uuid7())


class Database:
    def __init__(self, url: str, checkpoints: bool = True) -> None:
        """Without `checkpoints`, a large commit on SQLite leaves tidying the log to others."""
        self.url = url
        self.is_sqlite = sa.make_url(url).get_backend_name() == "sqlite"
        self.engine = sa.create_engine(
            url,
            hide_parameters=True,  # users' data stays out of the log
            # A NaN or an infinity becomes null, so none can reach an answer.
            json_serializer=lambda value: to_json(value, inf_nan_mode="null").decode(),
            json_deserializer=from_json,
            **({"max_overflow": -1} if self.is_sqlite else _POSTGRES_POOL),
        )
        self._writer = self.engine.execution_options(writing=True)
        self._one_writer = threading.Lock()
        if self.is_sqlite:
            Path(self.engine.url.database or "").parent.mkdir(parents=True, exist_ok=True)
            sa.event.listen(self.engine, "connect", partial(_configure_sqlite, checkpoints))
            sa.event.listen(self.engine, "begin", _begin_sqlite)
            self._reader = self.engine
        else:
            # One snapshot for a whole read, as on SQLite, so that a deletion cannot cut into it.
            self._reader = self.engine.execution_options(isolation_level="REPEATABLE READ")
            sa.event.listen(self._reader, "before_cursor_execute", _fetch_in_binary)
            sa.event.listen(self._writer, "begin", _release_locks_if_frozen)

    def read(self) -> Session:
        return Session(self._reader)

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction that commits on leaving."""
        with (
            self._turn_to_write() if self.is_sqlite else nullcontext(),
            Session(self._writer, expire_on_commit=False) as session,
            session.begin(),
        ):
            yield session

    @contextmanager
    def _turn_to_write(self) -> Iterator[None]:
        # SQLite's own waiting sleeps and retries, which starves some writers when there are many.
        if not self._one_writer.acquire(timeout=_LOCK_SECONDS):
            raise sa.exc.TimeoutError("another writer holds the database")
        try:
            yield
        finally:
            self._one_writer.release()

    def persist[Row](
        self, action: Callable[[Session], Row], check: Callable[[], object], writing: bool = True
    ) -> Row:
        """Repeat a transaction through an outage or a full disk, until `check` raises."""
        while True:
            try:
                with self.write() if writing else self.read() as session:
                    return action(session)
            except OUTAGES as error:
                log.warning("Waiting for the database: %s", cause_of(error))
            for _ in range(10):
                check()
                time.sleep(0.1)

    def close(self) -> None:
        """On SQLite, the last process to close moves the log into the database's own file."""
        self.engine.dispose()

    def migrate(self) -> None:
        from alembic import command, config  # slow to import, and compute processes never need it

        package = Path(__file__).parent
        installed = package / "_migrations"
        options = config.Config()
        scripts = installed if installed.is_dir() else package.parent / "alembic"
        options.set_main_option("script_location", str(scripts).replace("%", "%%"))
        with self.write() as session:
            take_turn(session, "migrations")
            options.attributes["connection"] = session.connection()
            command.upgrade(options, "head")


def cause_of(error: Exception) -> str:
    return str(getattr(error, "orig", error))


def take_turn(session: Session, name: str) -> None:
    """Wait for other writers of this name to commit. On SQLite all writers take turns already."""
    if session.get_bind().dialect.name == "postgresql":
        session.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(name))))


def upsert(session: Session, table: type[Base]) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that can be given an ON CONFLICT clause."""
    is_postgres = session.get_bind().dialect.name == "postgresql"
    return postgresql.insert(table) if is_postgres else sqlite.insert(table)


def _fetch_in_binary(_connection: sa.Connection, cursor: Any, *_: Any) -> None:
    cursor.format = 1  # as text, a blob doubles in size and a long series passes the 1 GB limit


def _release_locks_if_frozen(connection: sa.Connection) -> None:
    connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout='{_LOCK_SECONDS}s'")


def _configure_sqlite(checkpoints: bool, connection: Any, _record: Any) -> None:
    connection.isolation_level = None  # transactions begin in _begin_sqlite, not in the driver
    connection.execute(f"PRAGMA busy_timeout={_LOCK_SECONDS * 1000}")
    # Large pages halve the time to store and load arrays. The size applies to a new file only.
    for pragma in ("page_size=32768", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
    if not checkpoints:
        connection.execute("PRAGMA wal_autocheckpoint=0")


def _begin_sqlite(connection: sa.Connection) -> None:
    # A transaction that reads and then writes fails at once on contention unless it locks first.
    writing = connection.get_execution_options().get("writing")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")


def owned[Row](session: Session, table: type[Row], owner: str, row_id: str, noun: str) -> Row:
    """The row with this id. Another owner's row is answered exactly like a missing one."""
    row = session.get(table, row_id) if row_id.isprintable() else None
    if row is None or getattr(row, "owner", None) != owner:
        raise NotFoundError(f"There is no {noun} {row_id!r}. List them with GET /v1/{noun}s.")
    return row
