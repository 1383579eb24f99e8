"""A job's members: stored in blocks of columns."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from app.jobs.models import MemberBlock
from sineless.data.blobs import Arrays, pack, unpack
from sineless.data.members import Members, is_division, take

_BLOCK = 1 << 16
_STEPS, _REPEATS = ".steps", ".repeats"


def encode(members: Members) -> list[dict[str, Any]]:
    """The blocks to store. This is apart from `save` so that it runs outside the transaction."""
    if not members:
        return []
    count = len(members["cluster"])
    blocks = []
    for first in range(0, max(count, 1), _BLOCK):
        arrays: Arrays = {}
        for name, column in members.items():
            arrays |= _compress(name, column[first : first + _BLOCK])
        blocks.append({"first": first, "end": min(first + _BLOCK, count), "arrays": pack(arrays)})
    return blocks


def _compress(name: str, column: Any) -> Arrays:
    if column.dtype.kind != "i" or len(column) == 0:
        return {name: column}
    steps = np.diff(column, prepend=0)
    changed = np.append(True, steps[1:] != steps[:-1])
    # Evenly spaced, as the starts of sliding windows are.
    if np.count_nonzero(changed) * 16 < len(column):
        edges = np.flatnonzero(changed)
        return {name + _STEPS: steps[edges], name + _REPEATS: np.diff(edges, append=len(column))}
    return {name: column.astype(np.min_scalar_type(-int(np.abs(column).max()) - 1))}


def _expand(arrays: Arrays) -> Members:
    members = {}
    for key, array in arrays.items():
        if key.endswith(_STEPS):
            name = key.removesuffix(_STEPS)
            members[name] = np.cumsum(np.repeat(array, arrays[name + _REPEATS]))
        elif not key.endswith(_REPEATS):
            is_narrowed = array.dtype.kind == "i" and not is_division(key)
            members[key] = array.astype(np.int64) if is_narrowed else array
    return members


def save(session: Session, job_id: str, blocks: list[dict[str, Any]]) -> None:
    if blocks:
        session.execute(insert(MemberBlock), [{"job_id": job_id, **block} for block in blocks])


def count(session: Session, job_id: str) -> int | None:
    """None for a kind of job that has no members."""
    return session.scalar(select(func.max(MemberBlock.end)).filter_by(job_id=job_id))


def scan(session: Session, job_id: str, offset: int = 0) -> Iterator[tuple[int, Members]]:
    """The members from `offset` on, a block at a time, each with the offset of its first."""
    firsts = select(MemberBlock.first).filter_by(job_id=job_id).where(MemberBlock.end > offset)
    for first in session.scalars(firsts.order_by(MemberBlock.first)).all() or [0]:
        blob = session.scalars(
            select(MemberBlock.arrays).filter_by(job_id=job_id, first=first)
        ).one()
        skipped = max(offset - first, 0)
        yield first + skipped, take(_expand(unpack(blob)), slice(skipped, None))


def load(session: Session, job_id: str) -> Members:
    if count(session, job_id) is None:
        return {}
    blocks = [block for _, block in scan(session, job_id)]
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
