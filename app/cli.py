"""The `sineless` command.

Each compute process imports this module again as it starts, so the server's own imports wait
inside the commands.
"""

import logging
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from app.one_file import cluster_file, rank_file
from sineless.errors import SinelessError

if TYPE_CHECKING:
    from app.db import Database
    from app.settings import Settings

cli = typer.Typer(
    help="Cluster time series, and learn whether the clusters are real.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
log = logging.getLogger("sineless")

File = Annotated[Path, typer.Argument(help="CSV, TSV, text, .xlsx, .npy, .ts or Parquet.")]
Select = Annotated[list[str] | None, typer.Option(help="The name of a series to use. Repeatable.")]


def _setting(examples: str) -> Any:
    about = f"A field of the job or a way of reading, such as {examples} or decimal=comma."
    return typer.Option("--set", metavar="NAME=VALUE", help=f"{about} Repeatable.")


@cli.command()
def run(
    file: File,
    report: Annotated[
        Path | None, typer.Option(help="Where the report goes. Default: NAME.report.html, here.")
    ] = None,
    members: Annotated[Path | None, typer.Option(help="Also write the members, as CSV.")] = None,
    select: Select = None,
    settings: Annotated[list[str] | None, _setting("algorithm.k=3, windows.length=1d")] = None,
) -> None:
    """Cluster a file, print the verdict and write a report, with no server and no database."""
    with _in_this_process():
        cluster_file(
            file, report or Path(f"{file.stem}.report.html"), members, select, settings or []
        )


@cli.command()
def anomalies(
    file: File,
    report: Annotated[
        Path | None, typer.Option(help="Where the report goes. Default: NAME.anomalies.html, here.")
    ] = None,
    table: Annotated[Path | None, typer.Option(help="Also write the ranked list, as CSV.")] = None,
    select: Select = None,
    settings: Annotated[list[str] | None, _setting("length=1d, count=20")] = None,
) -> None:
    """Rank what is unusual in a file, print the first and write a report, with no server."""
    with _in_this_process():
        rank_file(
            file, report or Path(f"{file.stem}.anomalies.html"), table, select, settings or []
        )


@cli.command()
def serve(
    host: Annotated[str, typer.Option(help="Any address but loopback needs keys.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    worker: Annotated[bool, typer.Option(help="Also run jobs in this process.")] = True,
) -> None:
    """Migrate the database, then run the API and a worker."""
    from app.main import create_app
    from app.web.guard import is_loopback
    from app.web.server import run_server

    settings = _read_settings()
    if not settings.owners and not is_loopback(host):
        _refuse(f"Listening on {host} needs keys. Set SINELESS_API_KEYS to owner:key pairs.")
    run_server(create_app(settings, _open_database(settings), worker), host, port)


@cli.command("worker")
def work() -> None:
    """Run jobs only, on any machine that reaches the database."""
    from app.worker.engine import JobQueue, Worker

    settings = _read_settings()
    database = _open_database(settings)
    JobQueue(database)
    stopped = threading.Event()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: stopped.set())
    worker = Worker(database, settings, on_end=lambda _job_id: None)
    worker.start()
    stopped.wait()
    worker.stop()
    database.close()


@cli.command()
def backup(copy: Annotated[Path, typer.Argument(help="A file that does not exist yet.")]) -> None:
    """Copy the SQLite database to one file. The service may keep running."""
    from app import backups

    with _refusing(backups.BackupError, OSError):
        backups.back_up(_read_settings().database_url, copy)
    typer.echo(f"Backed up to {copy}.")


@cli.command()
def restore(copy: Annotated[Path, typer.Argument(help="A backup.")]) -> None:
    """Replace the SQLite database with a backup. Stop the service first."""
    from app import backups

    with _refusing(backups.BackupError, OSError):
        replaced = backups.restore(_read_settings().database_url, copy)
    typer.echo(f"Restored {copy}.")
    if replaced:
        typer.echo(f"What it replaced is in {replaced.parent}. Delete that when you are sure.")


def _read_settings() -> Settings:
    from app import logs
    from app.settings import Settings
    from sineless.limits import from_environment

    logs.configure()
    with _refusing(SinelessError):
        return from_environment(Settings)


def _open_database(settings: Settings) -> Database:
    from alembic.util import CommandError
    from sqlalchemy.exc import SQLAlchemyError

    from app.db import Database, cause_of

    try:
        database = Database(settings.database_url)
        log.info("Database: %s", database.engine.url)  # the URL's text hides its password
        database.migrate()
    except (SQLAlchemyError, OSError) as error:
        _refuse(f"Cannot open the database: {cause_of(error)}")
    except ModuleNotFoundError:
        _refuse("PostgreSQL needs the extra `postgres`. In a checkout: pip install '.[postgres]'")
    except CommandError as error:
        _refuse(f"A later release wrote this database; upgrade Sineless to open it. ({error})")
    return database


@contextmanager
def _refusing(*errors: type[Exception]) -> Iterator[None]:
    """For errors whose own words are the message."""
    try:
        yield
    except errors as error:
        _refuse(str(error))


@contextmanager
def _in_this_process() -> Iterator[None]:
    try:
        with _refusing(SinelessError):
            yield
    except KeyboardInterrupt:
        os._exit(130)  # an orderly exit would wait for the compiler


def _refuse(message: str) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(1)
