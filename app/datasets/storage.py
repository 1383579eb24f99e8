"""Datasets to rows and back.

Series are stored in blocks, so that no value nears a database's size limit and a page of series
reads only its own part.
"""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

import numpy as np
from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from app.analysis.recordings import Recordings, offsets_of
from app.blobs import pack, unpack
from app.datasets.dataset import Dataset, Times
from app.datasets.models import SeriesBlock, StoredDataset
from app.db import new_id, now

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
            arrays["times"] = times.values[firsts.min() : (firsts + lengths).max()]
            arrays["time_firsts"] = firsts - firsts.min()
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
    query = (
        select(SeriesBlock.first, SeriesBlock.texts, SeriesBlock.arrays)
        .where(
            SeriesBlock.dataset_id == stored.id, SeriesBlock.end > first, SeriesBlock.first < end
        )
        .order_by(SeriesBlock.first)
    )
    blocks = [(start, texts, unpack(blob)) for start, texts, blob in session.execute(query)]
    starts, texts, arrays = zip(*blocks, strict=True)

    def joined(name: str) -> Any:
        parts = [block[name] for block in arrays]
        return np.ascontiguousarray(parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1))

    times = None
    if "times" in arrays[0]:
        before = offsets_of([len(block["times"]) for block in arrays])
        firsts = [block["time_firsts"] + before[i] for i, block in enumerate(arrays)]
        times = Times(joined("times"), np.concatenate(firsts), texts[0]["utc"])
    dataset = Dataset(
        Recordings(joined("values"), offsets_of(joined("lengths"))),
        list(chain.from_iterable(block["names"] for block in texts)),
        stored.kind,
        texts[0]["labels"] and list(chain.from_iterable(block["labels"] for block in texts)),
        {
            key: list(chain.from_iterable(block["attributes"][key] for block in texts))
            for key in texts[0]["attributes"]
        },
        times,
        stored.summary["reading"],
    )
    if dataset.recordings.count == end - first:
        return dataset
    return dataset.take(np.arange(first, end) - starts[0])
