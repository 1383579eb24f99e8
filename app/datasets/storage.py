"""Datasets to rows and back.

Series are stored in blocks, so that no value nears a database's size limit and a page of series
reads only its own part.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any

import numpy as np
from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from app.datasets.models import SeriesBlock, StoredDataset
from app.db import new_id, now
from sineless.data.archive import time_arrays
from sineless.data.blobs import pack, unpack
from sineless.data.dataset import Dataset
from sineless.data.recordings import Recordings, offsets_of
from sineless.data.time.times import Times

FORMAT_VERSION = 1
_BLOCK_VALUES = 1 << 20


def save(session: Session, dataset: Dataset, owner: str, inline: bool) -> StoredDataset:
    data = dataset.recordings
    stored = StoredDataset(
        id=new_id(),
        owner=owner,
        created_at=now(),
        inline=inline,
        format_version=FORMAT_VERSION,
        kind=dataset.kind,
        series_count=data.count,
        summary={
            "channel_count": data.channels,
            "value_count": data.values.size,
            "gap_count": int(np.isnan(data.values).sum()),
            "min_length": int(data.lengths.min()),
            "max_length": int(data.lengths.max()),
            "has_times": dataset.times is not None,
            "has_labels": dataset.labels is not None,
            "reading": dataset.reading,
        },
    )
    session.add(stored)
    session.flush()
    for block in _blocks(dataset):
        session.execute(insert(SeriesBlock), {"dataset_id": stored.id, **block})
    return stored


def _blocks(dataset: Dataset) -> Iterator[dict[str, Any]]:
    data, times = dataset.recordings, dataset.times
    block_of_series = data.offsets[:-1] * data.channels // _BLOCK_VALUES
    edges = [*np.unique(block_of_series, return_index=True)[1].tolist(), data.count]
    for first, end in pairwise(edges):
        lengths = np.diff(data.offsets[first : end + 1])
        arrays = {
            "values": data.values[:, data.offsets[first] : data.offsets[end]],
            "lengths": lengths,
        }
        if times:
            firsts = times.firsts[first:end]
            used = slice(firsts.min(), (firsts + lengths).max())
            arrays |= time_arrays(times.take(used, firsts - firsts.min()))
        texts = {
            "names": dataset.names[first:end],
            "labels": dataset.labels and dataset.labels[first:end],
            "attributes": {key: column[first:end] for key, column in dataset.attributes.items()},
            "utc": bool(times and times.utc),
        }
        yield {"first": first, "end": end, "texts": texts, "arrays": pack(arrays)}


def load(
    session: Session, stored: StoredDataset, first: int = 0, end: int | None = None
) -> Dataset:
    """The series first..end-1, of which there must be at least one."""
    end = stored.series_count if end is None else min(end, stored.series_count)
    ours = select(SeriesBlock.first).filter_by(dataset_id=stored.id).order_by(SeriesBlock.first)
    starts = session.scalars(ours.where(SeriesBlock.end > first, SeriesBlock.first < end)).all()
    channels = stored.summary["channel_count"]
    # Room for all of it: what stays untouched takes no memory.
    values, filled = np.empty((channels, stored.summary["value_count"] // channels)), 0
    texts, lengths, time_firsts, offsets = [], [], [], []
    times: list[Any] = []
    for start in starts:  # one at a time, so that the values are held only once
        block = ours.with_only_columns(SeriesBlock.texts, SeriesBlock.arrays).filter_by(first=start)
        text, blob = session.execute(block).one()
        arrays = unpack(blob)
        steps = arrays["values"].shape[1]
        values[:, filled : filled + steps], filled = arrays["values"], filled + steps
        texts.append(text)
        lengths.append(arrays["lengths"].copy())
        if "times" in arrays:
            time_firsts.append(arrays["time_firsts"] + sum(map(len, times)))
            times.append(arrays["times"].copy())
        if "utc_offsets" in arrays:
            offsets.append(arrays["utc_offsets"].copy())
    dataset = _with_texts(
        stored,
        Recordings(np.ascontiguousarray(values[:, :filled]), offsets_of(np.concatenate(lengths))),
        texts,
    )
    if times:
        joined = Times(np.concatenate(times), np.concatenate(time_firsts), texts[0]["utc"])
        joined = replace(joined, offsets=np.concatenate(offsets)) if offsets else joined
        dataset = replace(dataset, times=joined)
    if dataset.recordings.count == end - first:
        return dataset
    return dataset.take(np.arange(first, end) - starts[0])


def load_outline(session: Session, stored: StoredDataset) -> Dataset:
    """Like `load`, for those who need no values: all that are not gaps may be zero."""
    summary = stored.summary
    if (
        stored.kind == "distances"  # which a job checks
        or summary["gap_count"]
        or summary["has_times"]
        or summary["min_length"] < summary["max_length"]
    ):
        return load(session, stored)
    offsets = np.arange(stored.series_count + 1) * summary["max_length"]
    zeros = np.broadcast_to(0.0, (summary["channel_count"], offsets[-1]))
    texts = select(SeriesBlock.texts).filter_by(dataset_id=stored.id).order_by(SeriesBlock.first)
    return _with_texts(stored, Recordings(zeros, offsets), session.scalars(texts).all())


def _with_texts(
    stored: StoredDataset, recordings: Recordings, texts: Sequence[dict[str, Any]]
) -> Dataset:
    return Dataset(
        recordings,
        list(chain.from_iterable(block["names"] for block in texts)),
        stored.kind,
        texts[0]["labels"] and list(chain.from_iterable(block["labels"] for block in texts)),
        {
            key: list(chain.from_iterable(block["attributes"][key] for block in texts))
            for key in texts[0]["attributes"]
        },
        reading=stored.summary["reading"],
    )
