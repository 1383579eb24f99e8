"""A job's members as rows, in JSON or CSV."""

import io
from collections.abc import Iterator

import numpy as np
import polars as pl
from pydantic_core import to_json
from sqlalchemy.orm import Session

from app.analysis.arrays import Ints
from app.analysis.members import ROLES, Members
from app.datasets.dataset import Dataset
from app.db import Database
from app.jobs.members import scan, take


def json_page(
    session: Session, job_id: str, dataset: Dataset, cluster: int | None, offset: int, limit: int
) -> bytes:
    names, tables, cursor = pl.Series(dataset.names), [], None
    for first, members in scan(session, job_id, offset):
        wanted = _in_cluster(members, cluster)
        tables.append(_readable(take(members, wanted[:limit]), dataset, names))
        if len(wanted) > limit:
            cursor = str(first + wanted[limit])
            break
        limit -= len(wanted)
    items = io.BytesIO()
    pl.concat(tables).write_json(items)
    return b'{"items":%b,"next":%b}' % (items.getvalue(), to_json(cursor))


def csv_pieces(
    database: Database, job_id: str, dataset: Dataset, cluster: int | None
) -> Iterator[bytes]:
    # A leading apostrophe keeps a spreadsheet from running a name as a formula.
    names = pl.Series(dataset.names).str.replace(r"^( *[=+\-@\t\r])", "'${1}")
    offset = 0
    while True:
        # A connection for each block, so that slow downloads do not use up the pool.
        with database.read() as session:
            first, members = next(scan(session, job_id, offset))
        if offset and not len(members["cluster"]):
            return
        piece = io.BytesIO()
        table = _readable(take(members, _in_cluster(members, cluster)), dataset, names)
        table.write_csv(piece, include_header=not offset, line_terminator="\r\n")
        yield piece.getvalue()
        offset = max(first + len(members["cluster"]), 1)


def _in_cluster(members: Members, cluster: int | None) -> Ints:
    labels = members["cluster"]
    return np.arange(len(labels)) if cluster is None else np.flatnonzero(labels == cluster)


def _readable(members: Members, dataset: Dataset, names: pl.Series) -> pl.DataFrame:
    series, starts = members["series"], members["start"]
    columns = {name: pl.Series(column, nan_to_null=True) for name, column in members.items()}
    columns["series"] = names.gather(series)
    if "role" in columns:
        columns["role"] = pl.Series(ROLES).gather(members["role"])
    if dataset.times:
        columns["start_time"] = dataset.times.column(series, starts)
        columns["end_time"] = dataset.times.column(series, starts + members["length"] - 1)
    return pl.DataFrame(columns)
