"""Dated data through the service: what is stored, refused at once, and listed."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

import sineless
from tests.dated import as_long, days_of, launched, load, products

HOURS = pd.date_range("2024-03-18 05:00", periods=24 * 28, freq="h", tz="Europe/Berlin")
DAYS = {"windows": days_of()["windows"], "algorithm": {"name": "auto", "k": 2}, "verdict": False}


@pytest.fixture
def meters(rng):
    return pd.DataFrame({name: load(rng, HOURS) for name in ("=north", "south", "west")})


def test_local_midnight_survives_the_store(server, meters):
    data = server.upload(meters.to_csv(index_label="time"))
    job = server.run(data=data, **DAYS)
    starts = [member["start_time"] for member in server.members(job)]
    assert starts[12:14] == ["2024-03-30T23:00:00Z", "2024-03-31T22:00:00Z"]
    first = server.pages(f"/v1/datasets/{data['dataset_id']}/series")[0]
    assert first["utc_offsets"][:: len(HOURS) - 1] == [60, 120]
    with sineless.Client(server.url) as client:
        fetched, sent = client.result(job["id"]), client.cluster(meters, **DAYS)
        assert fetched.members["start"].to_list() == sent.members["start"].to_list()
        assert "00:00 to 2024-03-19 23:00 UTC+01:00" in fetched.report()
        assert sent == sineless.cluster(meters, **DAYS)


def test_each_meters_shares_are_listed(server, meters):
    job = server.run(data=server.upload(meters.to_csv(index_label="time")), **DAYS)
    path = f"/v1/jobs/{job['id']}/shares"
    rows = server.pages(path, limit=2)
    assert [row["series"] for row in rows] == list(meters)
    assert rows[0] == {
        "series": "=north",
        "members": 27,
        "shares": [19 / 27, 8 / 27],
        "no_cluster": 0,
    }
    text = server.http.get(path, params={"format": "csv"}).text
    header, first, *rest = csv.reader(io.StringIO(text))
    assert header == ["series", "members", "cluster_0", "cluster_1", "no_cluster"]
    assert first[:2] == ["'=north", "27"] and len(rest) == 2
    assert server.pages(path, cursor=99) == []


def test_a_job_with_no_clusters_has_no_shares(server, rng):
    job = server.run(data={"values": rng.standard_normal(300).tolist()})
    (row,) = server.pages(f"/v1/jobs/{job['id']}/shares")
    assert (row["members"], row["shares"], row["no_cluster"]) == (0, [], None)


def test_gaps_in_centers_and_reasons_are_served(server, rng):
    wide, family = products(rng)
    wide = launched(wide, np.where(np.arange(40) == 2, 152, 52 * family))
    job = server.run(data=server.upload(as_long(wide).to_csv(index=False)))
    assert any(one["center"][0] is None for one in job["result"]["clusters"])
    assert [member["reason"] for member in server.members(job)[1:4]] == [
        None,
        "shares_too_little",
        None,
    ]
    new = server.run("assignment", job_id=job["id"], data=job["request"]["data"])
    assert [m["cluster"] for m in server.members(new)] == [
        m["cluster"] for m in server.members(job)
    ]
    assert server.http.get(f"/v1/jobs/{new['id']}/report").status_code == 200
    with sineless.Client(server.url) as client:
        assert client.result(job["id"]).members["reason"][2] == "shares_too_little"


def test_a_transform_is_checked_against_stored_values_at_once(server, rng):
    good, bad = (server.store(series=(rng.random((6, 20)) + low).tolist()) for low in (1, -1))
    job = server.run(data=good, transform="log", verdict=False)
    new = server.run("assignment", job_id=job["id"], data=good)
    assert server.http.get(f"/v1/jobs/{new['id']}/report").status_code == 200
    for kind, request in (
        ("clustering", {"transform": "log"}),
        ("assignment", {"job_id": job["id"]}),
    ):
        refused = server.http.post(f"/v1/jobs/{kind}", json=request | {"data": bad})
        assert refused.status_code == 422 and "needs values above 0" in refused.text
