"""Clusterings that are kept ready for the next follow-up."""

import numpy as np
import pandas as pd
import pytest

import sineless
from app.db import Database
from app.jobs import recent
from app.jobs.loading import load_source
from app.jobs.models import Job
from app.jobs.schemas import REQUESTS
from sineless.errors import NotFoundError

POINTS = {"points": [[0, 0], [0, 1], [1, 0], [9, 9], [9, 8], [8, 9]]}


def test_the_least_recent_go_and_a_large_one_is_never_kept(monkeypatch):
    small, large = (
        sineless.cluster(np.random.default_rng(0).random((count, 20)), k=2, verdict=False)._finished
        for count in (10, 200)
    )
    monkeypatch.setattr(recent, "_MOST_WEIGHT", 2 * recent._weight(small))
    kept, loaded = recent.Recent(), []
    for key in "abacabLLb":
        kept.get(key, lambda key=key: loaded.append(key) or (large if key == "L" else small))
    assert "".join(loaded) == "abcbLL"


def test_sparse_rows_weigh_what_they_take_once_filled_in(rng):
    hours = pd.date_range("2024-01-01", periods=2000, freq="h")
    steps = [np.r_[0:6, rng.choice(np.arange(6, 1999), 5, False), 1999] for _ in range(20)]
    table = pd.DataFrame(
        {"id": np.repeat(list("abcdefghijklmnopqrst"), 12), "time": hours[np.sort(steps).ravel()]}
    ).assign(sales=rng.random(240))
    model = sineless.cluster(table, fill="zero", k=2, algorithm="kmeans", verdict=False)
    assert len(model.clusters[0].center) == 2000 and recent._weight(model._finished) > 20 * 2000


def test_a_deleted_clustering_is_not_served_from_memory(server):
    job = server.run(data=POINTS, algorithm={"name": "kmeans", "k": 2}, verdict=False)
    request = {"job_id": job["id"], "data": {"points": [[40, 40]]}}
    follow_ups = [server.run("assignment", **request, reject=one) for one in (True, False)]
    assert [one["result"]["noise_count"] for one in follow_ups] == [1, 0]
    assert [one["request"].get("reject") for one in follow_ups] == [None, False]
    for one in (*follow_ups, job):
        assert server.http.delete(f"/v1/jobs/{one['id']}").status_code == 204
    assert server.http.post("/v1/jobs/assignment", json=request).status_code == 404


def test_a_kept_clustering_is_only_its_owner_s(server):
    job_id = server.run(data=POINTS, verdict=False)["id"]
    with Database(server.environment["SINELESS_DATABASE_URL"]).read() as session:
        owner = session.get(Job, job_id).owner
        assert load_source(session, owner, job_id) is load_source(session, owner, job_id)
        with pytest.raises(NotFoundError):
            load_source(session, "another", job_id)


def test_a_request_without_reject_keeps_its_fingerprint():
    request = {"job_id": "a", "data": {"dataset_id": "b"}}
    plain, kept, unruled = (
        REQUESTS["assignment"].model_validate(request | more).model_dump_json()
        for more in ({}, {"reject": True}, {"reject": False})
    )
    assert (
        plain == kept == '{"time_limit":null,"job_id":"a","data":{"dataset_id":"b","select":null}}'
        and unruled != plain
    )
