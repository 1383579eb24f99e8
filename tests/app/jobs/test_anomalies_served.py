"""Anomalies through the API, the client and the report."""

import csv
import io
import pickle

import numpy as np
import pandas as pd
import pytest

import sineless
from tests.app.web.test_reports import AWKWARD, Report, report
from tests.dated import with_outage
from tests.server import TRIVIAL
from tests.shapes import three_families


def as_rows(server, job):
    answer = server.http.get(f"/v1/jobs/{job['id']}/anomalies?format=csv").raise_for_status()
    return list(csv.DictReader(io.StringIO(answer.text)))


@pytest.fixture(scope="module")
def outage(server):
    return server.run("anomalies", data=server.upload(with_outage().to_csv().encode()))


def test_data_alone_is_enough(server, outage):
    first = outage["result"]["anomalies"][0]
    assert "job_id" not in outage["request"] and outage["result"]["verdict"]["meaningful"]
    assert first["start_time"].startswith("2024-02-07") and first["meaningful"]
    assert first["description"].startswith("lower than expected, averaging")
    assert first["description"] in outage["result"]["verdict"]["explanation"]
    again = server.run("anomalies", **outage["request"] | {"job_id": None})
    assert (again["request"], again["result"]) == (outage["request"], outage["result"])


def test_the_list_comes_in_pages_and_as_csv(server, outage):
    listed, address = outage["result"]["anomalies"], f"/v1/jobs/{outage['id']}"
    assert server.pages(f"{address}/anomalies", limit=3) == listed
    rows = as_rows(server, outage)
    assert [row["rank"] for row in rows] == [str(rank + 1) for rank in range(len(listed))]
    for name in ("series", "start", "length", "start_time", "end_time", "description"):
        assert [row[name] for row in rows] == [str(one[name]) for one in listed]
    for part in ("members", "shares"):
        answer = server.http.get(f"{address}/{part}")
        assert answer.status_code == 409 and f"{address}/anomalies" in answer.json()["detail"]
    other = server.http.get(f"/v1/jobs/{server.run(**TRIVIAL)['id']}/anomalies")
    assert other.status_code == 409 and "/v1/jobs/anomalies" in other.json()["detail"]


def test_the_report_marks_lists_and_draws_them(server, outage):
    found, listed = report(server, outage), outage["result"]["anomalies"]
    assert found.charts[:2] == [
        "The series from end to end, with the anomalies marked",
        "Anomaly 1 beside what was expected",
    ]
    assert all(one["description"] in found.text for one in listed)
    assert found.values("class").count("badge unusual") == 2 * sum(
        one["meaningful"] for one in listed
    )


def test_users_text_stays_text(server):
    readings = with_outage()
    table = pd.DataFrame({"=1+1": readings, AWKWARD[0]: readings.to_numpy()[::-1] / 9})
    job = server.run("anomalies", data=server.upload(table.to_csv().encode(), channels=True))
    row = next(row for row in as_rows(server, job) if row["start_time"].startswith("2024-02-07"))
    assert row["channels"].startswith("'=1+1") and row["description"].startswith("'=1+1: lower")
    assert f"{AWKWARD[0]}: lower" in report(server, job).text


def test_a_collection_is_ranked_with_its_attributes(server, rng):
    rows = three_families(rng, each=15)[0]
    rows[7] = 3 * np.sin(2.0 * np.arange(rows.shape[1]))
    names = [f"@{index}" for index in range(len(rows))]
    data = {"series": rows.tolist(), "names": names, "attributes": {"rank": names}}
    job = server.run("anomalies", data=data)
    first, found = as_rows(server, job)[0], report(server, job)
    assert (first["rank"], first["series"], first["attribute_rank"]) == ("1", "'@7", "'@7")
    assert "unusual series" in found.headline and "The most unusual is @7" in found.text
    assert found.charts[1] == "Anomaly 1 beside what was expected"


@pytest.mark.parametrize(
    ("request_", "label"),
    [
        ({"data": {"generate": {"kind": "random_walk", "length": 2000}}}, "Nothing unusual"),
        ({"data": {"values": [5] * 300}}, "Nothing unusual"),
        ({"data": {"values": [1, 2, None, 4]}}, "Undecided"),
        ({"data": {"generate": {"kind": "random_walk"}}, "verdict": False}, "Not tested"),
        ({"data": {"points": [[0, 0], [0, 1], [9, 9], [9, 8]]}}, "Undecided"),
    ],
)
def test_the_report_is_honest_where_nothing_was_shown(server, request_, label):
    job = server.run("anomalies", **request_)
    found = report(server, job)
    assert found.text.startswith(f"{label}:") and "badge unusual" not in found.html
    assert [row["meaningful"] for row in as_rows(server, job)] == ["false"] * len(
        job["result"]["anomalies"]
    )


def test_the_client_gives_what_a_call_here_does(server, tmp_path):
    readings = with_outage().tz_localize("Europe/Berlin")
    here = sineless.anomalies(readings)
    with sineless.Client(server.url) as client:
        there = client.anomalies(readings)
        assert isinstance(there, sineless.Anomalies) and there == here == client.result(
            there.job_id
        )
    assert here.table["start_time"][0].tz_convert("Europe/Berlin").day == 7
    assert "2024-02-07" in str(here) and "UTC+01:00" in str(here)
    for copy in (sineless.load(here.save(tmp_path / "a.npz")), pickle.loads(pickle.dumps(here))):
        assert copy == here and copy.table.equals(here.table) and copy.report() == here.report()


def test_a_clustering_stands_for_what_is_normal(server, tmp_path):
    readings = with_outage()
    with sineless.Client(server.url) as client:
        model = client.cluster(readings[:"2024-01-31"])
        bad, good = (model.anomalies(readings[day:day]) for day in ("2024-02-07", "2024-02-08"))
        assert (bad.headline.label, good.headline.label) == ("Unusual", "Nothing unusual")
        assert "compared with the clustered data" in bad.verdict.explanation
        assert model.anomalies().data.recordings.lengths == [31 * 24]
        loaded = sineless.load(client.result(bad.job_id).save(tmp_path / "a.npz"))
        assert loaded == bad and len(Report(loaded.report()).charts) >= 2
    assert len(report(server, {"id": bad.job_id}).charts) >= 2
    assert server.http.delete(f"/v1/jobs/{model.job_id}").status_code == 409
    asked = {"data": {"values": [1, 2, 3]}, "job_id": bad.job_id}
    assert "Give a clustering job's id" in server.http.post("/v1/jobs/anomalies", json=asked).text
