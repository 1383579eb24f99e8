"""Confidence, attributes and the divisions for other k, by every way in."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

import sineless
from tests.shapes import three_families

ATTRIBUTES = {
    "region": ["=north", "south", None] * 15,
    "floor": [1, None, 3] * 15,
    "cluster": [1.5, "b", 2] * 15,
}


@pytest.fixture(scope="module")
def data():
    series = three_families(np.random.default_rng(0))[0]
    series[4] = 1  # flat, and so in no cluster
    return {"series": series.tolist(), "attributes": ATTRIBUTES}


@pytest.fixture(scope="module")
def job(server, data):
    return server.run(data=data)


def as_csv(server, job, **query):
    return server.http.get(f"/v1/jobs/{job['id']}/members", params={"format": "csv"} | query)


def test_members_have_their_confidence_runner_up_and_attributes(server, job):
    members = server.members(job, limit=7)
    flat = members.pop(4)
    assert (flat["cluster"], flat["confidence"], flat["runner_up"]) == (-1, None, None)
    assert all(0 <= one["confidence"] <= 1 for one in members)
    assert all(one["runner_up"] in {0, 1, 2} - {one["cluster"]} for one in members)
    assert members[1]["attributes"] == {"region": "south", "floor": None, "cluster": "b"}
    rows = list(csv.DictReader(io.StringIO(as_csv(server, job).text)))
    assert [rows[0][name] for name in ("region", "floor", "attribute_cluster")] == [
        "'=north",
        "1",
        "1.5",
    ]
    assert (rows[4]["runner_up"], rows[0]["runner_up"]) == ("", str(members[0]["runner_up"]))


def test_each_division_is_served_without_the_columns_of_the_returned_one(server, job):
    returned, *others = job["result"]["k_candidates"]
    assert returned["sizes"] == [one["size"] for one in job["result"]["clusters"]] and others
    assert server.members(job, k=returned["k"]) == server.members(job)
    together = server.members(job, all_k=True)
    for other in others:
        members = server.members(job, k=other["k"])
        labels = [one["cluster"] for one in members]
        assert np.bincount(np.add(labels, 1)).tolist() == [1, *other["sizes"]]
        assert list(members[0]) == ["series", "start", "length", "cluster", "attributes"]
        assert labels == [one[f"cluster_k{other['k']}"] for one in together]
    assert len(server.members(job, k=other["k"], cluster=1)) == other["sizes"][1]
    refused = as_csv(server, job, k=40)
    assert refused.status_code == 422 and "has divisions only for" in refused.text


def test_python_and_the_client_give_the_same_divisions(server, job, data, tmp_path):
    here = sineless.cluster(data)
    with sineless.Client(server.url) as client:
        there = client.result(job["id"])
    k = here.k_candidates[1].k
    for result in (here, there, sineless.load(there.save(tmp_path / "saved.npz"))):
        assert result == here and result.members.equals(here.members)
        assert result.labels_for(k).tolist() == [one["cluster"] for one in server.members(job, k=k)]
        assert result.members_for(k).columns[3:] == [
            "cluster",
            "region",
            "floor",
            "attribute_cluster",
        ]
        written = result.write_members(tmp_path / "members.csv", k=k)
        assert written.read_bytes() == as_csv(server, job, k=k).content
    assert here.members.row(4, named=True)["runner_up"] is None
    assert f"result.members_for({k})" in here.report()
    with pytest.raises(sineless.InvalidError, match="has divisions only for"):
        here.labels_for(40)


@pytest.mark.parametrize("is_long", [False, True])
def test_a_table_s_text_that_describes_each_series_comes_back_with_its_members(rng, is_long):
    frame = pd.DataFrame(three_families(rng, each=3)[0], columns=range(1970, 2018))
    frame.insert(0, "continent", ["Asia", "Africa", "Europe"] * 3)
    frame.insert(0, "country", list("abcdefghi"))
    if is_long:
        frame = frame.melt(["country", "continent"], var_name="year")
        frame["remark"] = rng.choice(["checked", "estimated"], len(frame))
    members = sineless.cluster(sineless.read(frame, id_column=["country"]), k=1).members
    assert members["continent"].tolist() == ["Asia", "Africa", "Europe"] * 3
    assert "remark" not in members and members["runner_up"].isna().all()
