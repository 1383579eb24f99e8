"""What can be done with stored datasets."""

import threading
from typing import Any

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.datasets import storage
from app.datasets.models import JobDataset, StoredDataset
from app.db import Database, owned, take_turn
from sineless.data.dataset import Dataset
from sineless.data.forms import Stored
from sineless.data.reading.files import read_file
from sineless.data.reading.schemas import Choices
from sineless.errors import ConflictError
from sineless.limits import Limits

# Reading takes several times the file's size in memory, so further uploads wait their turn.
_at_once = threading.Semaphore(2)


def read_upload(content: bytes, choices: Choices, limits: Limits) -> Dataset:
    with _at_once:
        return read_file(content, choices, limits)


def find(session: Session, owner: str, dataset_id: str) -> StoredDataset:
    return owned(session, StoredDataset, owner, dataset_id, "dataset")


def describe(stored: StoredDataset) -> dict[str, Any]:
    names = ("id", "created_at", "kind", "inline", "series_count")
    return {name: getattr(stored, name) for name in names} | stored.summary


def newest(session: Session, owner: str, before: str | None, limit: int) -> list[dict[str, Any]]:
    query = select(StoredDataset).where(StoredDataset.owner == owner)
    if before:
        query = query.where(StoredDataset.id < before)
    return [
        describe(row)
        for row in session.scalars(query.order_by(StoredDataset.id.desc()).limit(limit))
    ]


def delete(session: Session, owner: str, dataset_id: str) -> None:
    take_turn(session, owner)
    stored = find(session, owner, dataset_id)
    if job_id := session.scalar(
        select(JobDataset.job_id).filter_by(dataset_id=dataset_id).limit(1)
    ):
        raise ConflictError(f"Job {job_id} uses this dataset. Delete the jobs that use it first.")
    session.delete(stored)


def resolve(
    session: Session, owner: str, reference: Stored, field: str = "data", outline: bool = False
) -> Dataset:
    """The series that a job's reference names, in the dataset's own order."""
    load = storage.load_outline if outline else storage.load
    dataset = load(session, find(session, owner, reference.dataset_id))
    return dataset.select(reference.select, field)


def series_items(dataset: Dataset) -> list[dict[str, Any]]:
    data, times = dataset.recordings, dataset.times

    def offsets(index: int) -> dict[str, Any]:
        if not times or times.offsets is None:
            return {}
        own = times.offsets[times.firsts[index] :][: data.series(index).shape[1]]
        return {"utc_offsets": own.tolist()}

    return [
        {
            "name": name,
            "values": (data.series(i)[0] if data.channels == 1 else data.series(i)).tolist(),
            "times": times and times.at(i, np.arange(data.series(i).shape[1])),
            "label": dataset.labels[i] if dataset.labels else None,
            "attributes": {key: column[i] for key, column in dataset.attributes.items()},
        }
        | offsets(i)
        for i, name in enumerate(dataset.names)
    ]


def store(database: Database, dataset: Dataset, owner: str, inline: bool = False) -> dict[str, Any]:
    with database.write() as session:
        return describe(storage.save(session, dataset, owner, inline))
