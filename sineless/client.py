"""The library's calls, run by a Sineless service."""

import reprlib
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from sineless.calls.bar import showing_progress
from sineless.calls.connection import Connection
from sineless.calls.request import Request, ShowProgress
from sineless.calls.results import Result
from sineless.calls.tasks import Calls
from sineless.data import archive
from sineless.data.dataset import Dataset
from sineless.data.forms import Stored
from sineless.data.members import CLUSTER_IDS, CODED, NOISE, Members, is_division
from sineless.data.reading.sources import Source, as_dataset
from sineless.data.recordings import Recordings
from sineless.data.time.times import Times, unless_zero
from sineless.errors import ConflictError, InvalidError, Problem, error_of
from sineless.kernels.parallel import spans
from sineless.limits import current_limits
from sineless.options import as_json, validated
from sineless.registry import KINDS
from sineless.task import Finished, JobStamp

_WAIT = {"Prefer": "wait=0.5"}  # an answer comes at once when the job ends
_WHOLE_COLUMNS = ("series", "start", "length", "cluster")
_OF_THE_DATASET = ("start_time", "end_time", "attributes")
_VALUES_PER_PAGE, _MEMBERS_PER_PAGE = 2_000_000, 100_000


@dataclass(frozen=True)
class Uploaded:
    """Data that a service holds. Any call of its client takes it in place of the data."""

    id: str
    dataset: Dataset


class Client(Calls):
    """The library's calls and their results' follow-ups, as jobs of the service at `url`.

    A service that is busy or away is asked again for up to `patience` seconds.
    """

    def __init__(
        self, url: str = "http://127.0.0.1:8000", key: str | None = None, patience: float = 300
    ) -> None:
        super().__init__(self._run_job)
        self._service = Connection(url, key, patience)

    def upload(self, data: Source) -> Uploaded:
        """Store data for several jobs. It stays until it is deleted."""
        return self._upload(as_dataset(data, current_limits(), "data"), inline=False)

    def result(self, job_id: str, progress: ShowProgress = None) -> Any:
        """A stored job's result, with its data, whoever submitted it. It waits for the job's end."""
        return Result.of(self._fetch(job_id, progress), self._run)

    def jobs(self, status: str | None = None, kind: str | None = None) -> Iterator[dict[str, Any]]:
        """Newest first, without their results."""
        filters = {name: one for name, one in (("status", status), ("kind", kind)) if one}
        return chain.from_iterable(self._service.pages("/v1/jobs", **filters))

    def datasets(self) -> Iterator[dict[str, Any]]:
        """Newest first, without their values."""
        return chain.from_iterable(self._service.pages("/v1/datasets"))

    def delete(self, stored: Result | Uploaded | str) -> None:
        """Delete an upload; or a job, by its result or id, with the data that only it was sent."""
        if isinstance(stored, Uploaded):
            self._service.send("DELETE", _address("datasets", stored.id))
        elif job_id := stored.job_id if isinstance(stored, Result) else stored:
            self._service.send("DELETE", _address("jobs", job_id))
        else:
            raise InvalidError("stored", "was not computed by a service. Give a result that was.")

    def close(self) -> None:
        self._service.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run_job(self, request: Request) -> Finished[Any]:
        body = request.options.model_dump(mode="json", exclude_unset=True)
        if request.time_limit:
            body["time_limit"] = request.time_limit
        if request.source:
            assert request.source.job
            body["job_id"] = request.source.job.id
        dataset = request.source.dataset if request.source else None
        with ExitStack() as if_refused:
            for field in request.data:
                stored, select = self._stored(request, field, if_refused)
                select = (request.select if field == "data" else None) or select
                body[field] = {"dataset_id": stored.id, "select": select}
                dataset = stored.dataset.select(select) if field == "data" else dataset
            # With this key, a retry after a lost answer gives the same job rather than a second.
            once = {"Idempotency-Key": uuid.uuid4().hex}
            job = self._service.send(
                "POST", f"/v1/jobs/{request.kind.name}", json=body, headers=once
            )
            if_refused.pop_all()
        try:
            job = self._await(job, request.progress)
        except KeyboardInterrupt:
            self._service.try_once("POST", _address("jobs", job["id"], "/cancel"))
            raise
        assert dataset
        return self._finished(job, dataset, request.source)

    def _stored(
        self, request: Request, field: str, if_refused: ExitStack
    ) -> tuple[Uploaded, list[str] | None]:
        """The data at the service, and any selection that came with it."""
        if isinstance(data := request.data[field], Uploaded):
            return data, None
        if isinstance(data, Mapping) and "dataset_id" in data:
            form = validated(Stored, as_json(data, field))
            return Uploaded(form.dataset_id, self._download(form.dataset_id)), form.select
        dataset = request.read(field)
        stored = self._upload(dataset, inline=True)
        if_refused.callback(self._service.try_once, "DELETE", _address("datasets", stored.id))
        return stored, dataset.names if dataset.is_selection else None

    def _upload(self, dataset: Dataset, inline: bool) -> Uploaded:
        content = archive.packed(dataset)
        stored = self._service.send(
            "POST",
            "/v1/datasets",
            params={"inline": inline},
            # httpx copies all that is left of a piece each time the socket takes some of it.
            content=[content[first:end] for first, end in spans(len(content), 1 << 20)],
            headers={"Content-Type": archive.MEDIA_TYPE, "Content-Length": str(len(content))},
        )
        return Uploaded(stored["id"], dataset)

    def _await(self, job: dict[str, Any], progress: ShowProgress) -> dict[str, Any]:
        with showing_progress(job["kind"].title(), progress) as show:
            while not job["finished_at"]:
                show(job["progress"])
                job = self._service.send("GET", _address("jobs", job["id"]), headers=_WAIT)
            if job["error"]:
                raise error_of(Problem(**job["error"]))
            if job["status"] != "succeeded":
                raise ConflictError(
                    f"Job {job['id']} is {job['status']}, so it has no result. Run it again."
                )
        return job

    def _fetch(self, job_id: str, progress: ShowProgress) -> Finished[Any]:
        job = self._await(self._service.send("GET", _address("jobs", job_id)), progress)
        request = job["request"]
        source = self._fetch(request["job_id"], False) if "job_id" in request else None
        if data := request.get("data"):
            dataset = self._download(data["dataset_id"]).select(data.get("select"))
            return self._finished(job, dataset, source)
        assert source
        return self._finished(job, source.dataset, source)

    def _finished(
        self, job: dict[str, Any], dataset: Dataset, source: Finished[Any] | None
    ) -> Finished[Any]:
        kind, members = KINDS[job["kind"]], {}
        result = kind.result.model_validate(job["result"])
        if "member_count" in job["result"]:
            address = _address("jobs", job["id"], "/members")
            has_others = any(one.sizes for one in getattr(result, "k_candidates", ()))
            query = {"limit": _MEMBERS_PER_PAGE} | ({"all_k": True} if has_others else {})
            members = _members(self._service.pages(address, **query), dataset)
            if (source.result if source else result).has_levels:  # no row says so if there is none
                members |= {name: members.get(name, np.empty(0)) for name in ("level", "size")}
        return Finished(kind, job["request"], result, dataset, members, source, JobStamp.of(job))

    def _download(self, dataset_id: str) -> Dataset:
        info = self._service.send("GET", _address("datasets", dataset_id))
        limit = int(
            np.clip(_VALUES_PER_PAGE // (info["max_length"] * info["channel_count"]), 1, 1000)
        )
        pages = self._service.pages(_address("datasets", dataset_id, "/series"), limit=limit)
        return _dataset(info, chain.from_iterable(pages))


def _address(noun: str, stored_id: str, part: str = "") -> str:
    if not isinstance(stored_id, str):
        raise InvalidError(
            "id", f"is {reprlib.repr(stored_id)}. Give the id of a stored {noun[:-1]}."
        )
    # Dots too, so that no id can lead to another path.
    return f"/v1/{noun}/{quote(stored_id, safe='').replace('.', '%2E') or '-'}{part}"


def _members(pages: Iterable[list[dict[str, Any]]], dataset: Dataset) -> Members:
    codes = {"series": dataset.names} | CODED
    numbers = {name: {text: i for i, text in enumerate(texts)} for name, texts in codes.items()}
    pieces: dict[str, list[NDArray[Any]]] = {
        name: [np.empty(0, np.int64)] for name in _WHOLE_COLUMNS
    }
    pieces["distance"] = [np.empty(0)]
    for rows in filter(None, pages):
        for name in (name for name in rows[0] if name not in _OF_THE_DATASET):
            cells = [row[name] for row in rows]
            if name == "runner_up":
                cells = [NOISE if cell is None else cell for cell in cells]
            cells = [numbers[name][cell] for cell in cells] if name in numbers else cells
            is_whole = name in (*_WHOLE_COLUMNS, *CLUSTER_IDS, *numbers, "steps_before")
            kind = np.int64 if is_whole or is_division(name) else np.float64
            pieces.setdefault(name, []).append(np.array(cells, dtype=kind))
    return {name: np.concatenate(columns) for name, columns in pieces.items()}


def _dataset(info: dict[str, Any], items: Iterable[dict[str, Any]]) -> Dataset:
    series, ticks, described, utc = [], [], [], False
    offsets: list[int] = []
    for item in items:
        series.append(np.array(item.pop("values"), dtype=np.float64))
        if (times := item.pop("times")) and isinstance(times[0], str):
            utc = times[0].endswith("Z")
            times = np.array([text.removesuffix("Z") for text in times], dtype="datetime64[us]")
        ticks.append(np.asarray(times))
        offsets += item.pop("utc_offsets", None) or []
        described.append(item)
    data, ahead = Recordings.of(series), unless_zero(np.array(offsets))
    return Dataset(
        data,
        [item["name"] for item in described],
        info["kind"],
        [item["label"] for item in described] if info["has_labels"] else None,
        {
            key: [item["attributes"][key] for item in described]
            for key in described[0]["attributes"]
        },
        Times(np.concatenate(ticks), data.offsets[:-1], utc, ahead) if info["has_times"] else None,
        info["reading"],
    )
