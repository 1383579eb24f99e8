"""A matrix of distances, through the running service."""

import numpy as np
import pandas as pd
import pytest

import sineless

PLACES = np.append(np.arange(10), 50 + np.arange(9))
MATRIX = np.abs(PLACES - PLACES[:, None]).tolist()
NAMES = [f"site {place}" for place in PLACES]
TABLE = pd.DataFrame(MATRIX, NAMES, NAMES)
GROUPS = [0] * 10 + [1] * 9
PRECOMPUTED = {"name": "precomputed"}


def test_every_way_in_gives_the_same_clusters_and_assigns_rows(server):
    inline = {"distances": MATRIX, "names": NAMES}
    for request in (
        {"data": inline},
        {"data": server.store(**inline)},
        {"data": server.upload(TABLE.to_csv().encode(), layout="distances")},
        {"data": {"points": MATRIX, "names": NAMES}, "distance": PRECOMPUTED},
        {"data": server.store(series=MATRIX, names=NAMES), "distance": PRECOMPUTED},
    ):
        job = server.run(**request)
        members = [(one["series"], one["cluster"]) for one in server.members(job)]
        assert members == list(zip(NAMES, GROUPS, strict=True))
        assert job["result"]["verdict"]["meaningful"]
        assert "Medoid" in server.http.get(f"/v1/jobs/{job['id']}/report").text
        new = {"distances": np.abs(PLACES - np.array([[53.5], [4.5], [500]])).tolist()}
        placed = server.run("assignment", job_id=job["id"], data=new)
        assert [one["cluster"] for one in server.members(placed)] == [1, 0, -1]


@pytest.mark.parametrize("form", ["distances", "points"])
def test_a_stored_matrix_is_checked_before_its_job_is_queued(server, form):
    request = {"data": server.store(**{form: [[0, 1], [2, 0]]})}
    request |= {"distance": PRECOMPUTED} if form == "points" else {}
    refused = server.http.post("/v1/jobs/clustering", json=request)
    assert refused.status_code == 422 and "not symmetric" in refused.json()["detail"]


def test_the_client_gives_what_this_process_gives(server):
    here = sineless.cluster(TABLE, distance="precomputed")
    with sineless.Client(server.url) as client:
        there = client.cluster(TABLE, distance="precomputed")
        assert there == here and client.result(there.job_id).report() == there.report()
        assert there.assign(TABLE[8:12]).labels.tolist() == GROUPS[8:12]


def test_the_page_shows_a_matrix_and_clusters_it(server):
    page = f"/datasets/{server.store(distances=MATRIX)['dataset_id']}"
    assert "19 by 19 distances" in server.http.get(page).text
    address = server.http.post(f"{page}/jobs", data={"algorithm.k": "2"}).headers["location"]
    job = server.finish(server.http.get(f"/v1{address}").json())
    assert [one["cluster"] for one in server.members(job)] == GROUPS
