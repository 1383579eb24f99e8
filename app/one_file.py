"""`sineless run` and `sineless anomalies`: a job on one file, in this process."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import typer

import sineless
from app.fields import nested_options
from sineless.data.reading.schemas import LISTED_CHOICES, Choices
from sineless.errors import InvalidError
from sineless.report.explanations.anomalies import whereabouts

_MOST_PRINTED = 10


def cluster_file(
    file: Path, report: Path, members: Path | None, select: list[str] | None, settings: list[str]
) -> None:
    _check_outputs(file, {"--report": report, "--members": members})
    result = _run(sineless.cluster, file, select, settings)
    _finish(result, report)
    if members:
        typer.echo(f"Members: {result.write_members(members)}")


def rank_file(
    file: Path, report: Path, table: Path | None, select: list[str] | None, settings: list[str]
) -> None:
    _check_outputs(file, {"--report": report, "--table": table})
    result = _run(sineless.anomalies, file, select, settings)
    for rank, one in enumerate(result.anomalies[:_MOST_PRINTED], 1):
        doubt = " (may be chance)" * (one.meaningful is False)
        place = whereabouts(one, result.parameters, result.data)
        typer.echo(f"{rank:>2}. {place}: {one.description}{doubt}")
    _finish(result, report)
    if table:
        typer.echo(f"Table: {result.write_table(table)}")


def _run[Answer](
    call: Callable[..., Answer], file: Path, select: list[str] | None, settings: list[str]
) -> Answer:
    choices, fields = _sorted_out(settings)
    fields.setdefault("select", select)
    result = call(sineless.read(file, **choices), **fields)
    typer.echo(result)
    return result


def _finish(result: sineless.Clustering | sineless.Anomalies, report: Path) -> None:
    for note in result.notes:
        typer.echo(f"Note: {note}")
    typer.echo(f"Report: {result.report(report)}")


def _check_outputs(file: Path, outputs: dict[str, Path | None]) -> None:
    """Before the work, which may be long."""
    taken = [file]
    for option, path in outputs.items():
        if path is None:
            continue
        if path.is_dir() or not path.resolve().parent.is_dir():
            raise InvalidError(option, f"{str(path)!r} is no file in a folder that exists.")
        for other in taken:
            if path.resolve() == other.resolve() or (
                path.is_file() and other.exists() and path.samefile(other)
            ):
                raise InvalidError(option, f"would overwrite {str(other)!r}. Give another path.")
        taken.append(path)


def _sorted_out(settings: list[str]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The ways of reading, and the job's fields."""
    choices: dict[str, Any] = {}
    fields = {}
    for setting in settings:
        name, has_value, text = setting.partition("=")
        if not has_value or name in ("data", "self"):
            raise InvalidError("--set", f"is {setting!r}. Write it like algorithm.k=3.")
        if name in LISTED_CHOICES:
            choices.setdefault(name, []).append(text)
        elif name in Choices.model_fields:
            choices[name] = text
        else:
            fields[name] = text
    return choices, nested_options(fields)
