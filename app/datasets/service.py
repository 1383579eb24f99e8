"""What can be done with stored datasets."""

import reprlib
from typing import Any

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.datasets import storage
from app.datasets.dataset import Dataset
from app.datasets.models import StoredDataset
from app.datasets.schemas import Stored
from app.db import owned, take_turn
from app.errors import ConflictError, InvalidError
from app.jobs.models import JobDataset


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
    if reference.select is None:
        return dataset
    index_of = {name: index for index, name in enumerate(dataset.names)}
    for name in reference.select:
        if name not in index_of:
            raise InvalidError(
                f"{field}.select",
                f"there is no series {name!r}. Choose from {list_names(dataset)}.",
            )
    return dataset.take(np.unique([index_of[name] for name in reference.select]))


def list_names(dataset: Dataset) -> str:
    shortener = reprlib.Repr()
    shortener.maxlist, shortener.maxstring = 50, 100
    return shortener.repr(dataset.names)


def series_items(dataset: Dataset) -> list[dict[str, Any]]:
    data, times = dataset.recordings, dataset.times
    return [
        {
            "name": name,
            "values": (data.series(i)[0] if data.channels == 1 else data.series(i)).tolist(),
            "times": times and times.at(i, np.arange(data.series(i).shape[1])),
            "label": dataset.labels[i] if dataset.labels else None,
            "attributes": {key: column[i] for key, column in dataset.attributes.items()},
        }
        for i, name in enumerate(dataset.names)
    ]
