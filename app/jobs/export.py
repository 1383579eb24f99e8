"""A job's members, and each series' shares of them, as rows, in JSON or CSV."""

import io
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from pydantic_core import to_json
from sqlalchemy.orm import Session

from app.db import Database
from app.jobs.members import scan
from sineless.data.dataset import Dataset
from sineless.data.export import MemberRows
from sineless.data.members import Members, in_division, is_division, take
from sineless.data.shares import count_members
from sineless.kernels.arrays import Ints
from sineless.kernels.parallel import spans

_MOST_CELLS = 1_000_000  # of a table of shares, at one time


class Choice(NamedTuple):
    """Which members are asked for, and in which division."""

    cluster: int | None
    other_k: int | None
    all_k: bool

    def of(self, members: Members) -> tuple[Members, Ints]:
        """The columns, and the rows."""
        shown = in_division(members, self.other_k)
        if self.all_k:
            shown |= {name: column for name, column in members.items() if is_division(name)}
        labels = shown["cluster"]
        is_wanted = np.full(len(labels), True) if self.cluster is None else labels == self.cluster
        return shown, np.flatnonzero(is_wanted)


def json_page(
    session: Session, job_id: str, dataset: Dataset, choice: Choice, offset: int, limit: int
) -> bytes:
    rows, tables, cursor = MemberRows(dataset), [], None
    for first, block in scan(session, job_id, offset):
        members, wanted = choice.of(block)
        tables.append(rows.table(take(members, wanted[:limit])))
        if len(wanted) > limit:
            cursor = str(first + wanted[limit])
            break
        limit -= len(wanted)
    return _page(pl.concat(tables), cursor)


def _page(table: pl.DataFrame, cursor: str | None) -> bytes:
    items = io.BytesIO()
    table.write_json(items)
    return b'{"items":%b,"next":%b}' % (items.getvalue(), to_json(cursor))


def csv_pieces(
    database: Database, job_id: str, dataset: Dataset, choice: Choice, count: int
) -> Iterator[bytes]:
    rows, offset = MemberRows(dataset), 0
    while True:
        # A connection for each block, so that slow downloads do not use up the pool.
        with database.read() as session:
            first, members = next(scan(session, job_id, offset))
        yield rows.csv(take(*choice.of(members)), with_header=not offset)
        if (offset := first + len(members["cluster"])) >= count:
            return


def shares_page(
    members: Members, dataset: Dataset, clusters: int, offset: int, limit: int
) -> bytes:
    count = len(dataset.names)
    first = min(offset, count)
    end = min(first + min(limit, _MOST_CELLS // (clusters + 1) + 1), count)
    table = MemberRows(dataset).shares(count_members(members, first, end, clusters), first)
    shares = pl.concat_list(pl.col(r"^cluster_\d+$")) if clusters else pl.lit([])
    table = table.select("series", "members", shares.alias("shares"), "no_cluster")
    return _page(table, str(end) if end < count else None)


def shares_csv_pieces(members: Members, dataset: Dataset, clusters: int) -> Iterator[bytes]:
    rows = MemberRows(dataset)
    for first, end in spans(len(dataset.names), _MOST_CELLS // (clusters + 1) + 1):
        yield rows.shares_csv(count_members(members, first, end, clusters), first)
