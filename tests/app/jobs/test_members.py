import csv
import io

import numpy as np
import pytest

from tests import naive
from tests.shapes import with_nulls

K2 = {"name": "kmeans", "k": 2}


def slide(server, data, length, **options):
    return server.run(
        data=data,
        windows={"mode": "sliding", "length": length} | options,
        algorithm=K2,
        verdict=False,
    )


def read_csv(server, job, **query):
    answer = server.http.get(f"/v1/jobs/{job['id']}/members", params={"format": "csv"} | query)
    return list(csv.DictReader(io.StringIO(answer.text, newline="")))


def test_one_gap_leaves_out_exactly_its_windows(server, rng):
    series = rng.standard_normal(600)
    series[300] = np.nan
    job = slide(server, {"values": with_nulls(series)}, 30)
    members = server.members(job, limit=250)
    starts = [member["start"] for member in members]
    assert starts == [*range(271), *range(301, 571)]
    assert "30 windows hold a gap and were left out." in job["result"]["notes"]
    centers = np.array([cluster["center"] for cluster in job["result"]["clusters"]])
    distances = np.linalg.norm(naive.rows(series, starts, 30, "z")[:, None] - centers, axis=2)
    assert [member["cluster"] for member in members] == distances.argmin(axis=1).tolist()
    assert [member["distance"] for member in members] == pytest.approx(distances.min(axis=1))


def test_a_stuck_sensor_is_reported_and_takes_no_cluster(server, rng):
    series = rng.standard_normal(300)
    series[100:200] = 0.1
    job = slide(server, {"values": series.tolist()}, 20)
    stuck = server.members(job, cluster=-1)
    assert [(m["start"], m["distance"]) for m in stuck] == [(s, None) for s in range(100, 181)]
    assert job["result"]["noise_count"] == 81
    assert "stuck sensor" in job["result"]["notes"][0]


def test_a_constant_series_has_no_clusters(server):
    assert slide(server, {"values": [3] * 50}, 10)["result"]["clusters"] == []


def test_json_and_csv_agree_across_blocks(server):
    job = slide(server, {"generate": {"kind": "random_walk", "length": 140_000}}, 8, step=2)
    members = server.members(job, limit=30_000, cluster=1)
    assert len(members) == job["result"]["clusters"][1]["size"]
    assert read_csv(server, job, cluster=1) == [{k: str(v) for k, v in m.items()} for m in members]
    assert [m["start"] for m in server.members(job, limit=65_536)] == list(range(0, 139_993, 2))


def test_selected_series_keep_their_names_and_times(server, rng):
    names = ["=SUM(A1)", "skipped", 'a,"b"\n']
    days = [f"2024-03-0{day}" for day in range(1, 6)]
    data = server.store(series=rng.random((3, 5)).tolist(), names=names, times=days)
    job = slide(server, data | {"select": [names[2], names[0]]}, 4)
    members = server.members(job)
    assert [(m["series"], m["start"]) for m in members] == [
        (n, s) for n in names[::2] for s in (0, 1)
    ]
    assert members[1]["start_time"] == "2024-03-02T00:00:00"
    assert members[1]["end_time"] == "2024-03-05T00:00:00"
    assert [row["series"] for row in read_csv(server, job)][::2] == ["'=SUM(A1)", names[2]]


def test_whole_series_of_unequal_lengths_are_never_cut_short(server, rng):
    lengths, late = rng.integers(40, 81, 12).tolist(), [1, -1] * 6
    steps = [np.linspace(0, 1, n) for n in lengths]
    series = [np.sin(9 * t) + 3 * sign * (t > 0.85) for t, sign in zip(steps, late, strict=True)]
    job = server.run(data={"series": [one.tolist() for one in series]}, algorithm=K2)
    members = server.members(job)
    assert [member["length"] for member in members] == lengths
    assert [member["cluster"] for member in members] in ([0, 1] * 6, [1, 0] * 6)
    assert "stretched" in job["result"]["notes"][0]


def test_random_windows_are_counted_as_drawn_and_a_chosen_length_leaves_room_for_them(server):
    def count(steps, **windows):
        data, algorithm = (
            {"generate": {"kind": "random_walk", "length": steps}},
            K2 | {"name": "hierarchical"},
        )
        job = server.run(
            data=data, windows={"mode": "random"} | windows, algorithm=algorithm, verdict=False
        )
        return job["result"]["member_count"]

    assert (count(50_000, length=128), count(200, count=197)) == (390, 197)


def test_too_few_shapes_for_k_are_explained(server):
    result = server.run(data={"series": [[1, 1, 1], [1, 1, 1], [1, 2, 3]]}, algorithm=K2)["result"]
    assert "1 clusters, not 2" in result["notes"][-1]
