"""Copying a SQLite database out and back in. It is several files, so `cp` cannot do either."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import sqlalchemy as sa

from app.db import now

_SUFFIXES = ("", "-wal", "-shm", "-journal")


class BackupError(Exception):
    pass


def back_up(database_url: str, copy: Path) -> None:
    database = _file_of(database_url, "pg_dump -Fc NAME")
    # A log left there by another database would be replayed over the copy.
    if taken := _files_of(copy):
        raise BackupError(f"{taken[0]} exists. Choose a new name for the backup.")
    with _snapshot(database, copy.parent) as snapshot:
        shutil.copymode(database, snapshot)
        snapshot.rename(copy)


def restore(database_url: str, copy: Path) -> Path | None:
    """Returns where the database that was replaced now is."""
    database = _file_of(database_url, "pg_restore")
    database.parent.mkdir(parents=True, exist_ok=True)
    with _snapshot(copy, database.parent) as snapshot:
        if database.exists():
            _require_unused(database)
            shutil.copymode(database, snapshot)
        replaced = _set_aside(database)
        snapshot.rename(database)
    return replaced


def _file_of(database_url: str, postgres_command: str) -> Path:
    url = sa.make_url(database_url)
    if url.get_backend_name() != "sqlite":
        raise BackupError(f"This command is for SQLite. On PostgreSQL, use `{postgres_command}`.")
    return Path(url.database or "").resolve()


def _files_of(database: Path) -> list[Path]:
    return [file for suffix in _SUFFIXES if (file := Path(f"{database}{suffix}")).exists()]


def _connect(database: Path, seconds: float = 30) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(database, timeout=seconds))


@contextmanager
def _snapshot(source: Path, folder: Path) -> Iterator[Path]:
    """A checked copy in one file. It is made in `folder`, so that a rename puts it in place."""
    if not source.is_file():
        raise BackupError(f"There is no database at {source}.")
    if not folder.is_dir():
        raise BackupError(f"There is no folder {folder}.")
    with TemporaryDirectory(prefix="unfinished-copy-", dir=folder) as scratch:
        snapshot = Path(scratch, "copy")
        try:
            with _connect(source) as original, _connect(snapshot) as copy:
                original.backup(copy, pages=-1)  # in steps, every write would make it start again
                copy.execute("PRAGMA journal_mode=DELETE")
                if copy.execute("PRAGMA quick_check").fetchone() != ("ok",):
                    raise BackupError(f"{source} is damaged.")
                tables = {name for (name,) in copy.execute("SELECT name FROM sqlite_master")}
        except sqlite3.Error as error:
            raise BackupError(f"Cannot copy {source}: {error}.") from None
        if not tables >= {"alembic_version", "datasets", "jobs"}:
            raise BackupError(f"{source} is not a Sineless database.")
        yield snapshot


def _require_unused(database: Path) -> None:
    try:
        with _connect(database, seconds=1) as connection:
            connection.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
    except sqlite3.Error as error:
        # Damage is the usual reason to restore, so it does not stand in the way.
        if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return
        raise BackupError(
            f"{database} is in use or protected ({error}). Stop every Sineless process, then "
            "restore as the user who runs them."
        ) from None


def _set_aside(database: Path) -> Path | None:
    if not (files := _files_of(database)):
        return None
    folder = Path(mkdtemp(prefix=f"replaced-{now():%Y-%m-%d}-", dir=database.parent))
    for file in files:
        file.rename(folder / file.name)
    return folder / database.name
