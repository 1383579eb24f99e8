"""Motifs of their own lengths and channels, through the service and its client."""

import csv

import numpy as np

import sineless
from tests.planted import planted, share_found


def test_a_range_gives_members_their_length_level_and_size(server):
    values, _ = planted(0, [60])
    windows = {"min_length": 45, "max_length": 80}
    job = server.run(data={"values": values[0].tolist()}, windows=windows, verdict=False)
    result, members = job["result"], server.members(job)
    first = result["clusters"][0]
    assert first["channels"] == [0] and len(first["center"]) == first["length"]
    assert result["parameters"]["windows"] == windows | {"mode": "motif", "length": first["length"]}
    text = server.http.get(f"/v1/jobs/{job['id']}/members", params={"format": "csv"}).text
    for one, row in zip(members, csv.DictReader(text.splitlines()), strict=True):
        piece = values[0, one["start"] : one["start"] + one["length"]]
        assert 45 <= len(piece) <= 80
        for source in (one, row):
            figures = float(source["level"]), float(source["size"])
            np.testing.assert_allclose(figures, (piece.mean(), piece.std()))


def test_a_reversed_range_is_refused(server):
    body = {"data": {"values": list(range(300))}, "windows": {"min_length": 50, "max_length": 40}}
    answer = server.http.post("/v1/jobs/clustering", json=body)
    assert answer.status_code == 422 and answer.json()["errors"][0]["field"] == "windows.min_length"


def test_a_client_gets_what_the_library_does(server):
    values, _ = planted(0, [40, 200], [[0], [1, 2]], height=3)
    ours, theirs = (
        one.cluster(values[None], k=2, verdict=False)
        for one in (sineless, sineless.Client(server.url))
    )
    assert ours == theirs and ours.assign(values[None]) == theirs.assign(values[None])
    assert ours.rules() == theirs.rules()
    assert "Level (mean)" in server.http.get(f"/v1/jobs/{theirs.job_id}/report").text


def test_shapes_of_two_lengths_in_their_own_channels(server):
    values, truth = planted(0, [40, 200], [[0], [1, 2]], height=3)
    result = sineless.Client(server.url).cluster(values[None])
    assert [one.channels for one in sorted(result.clusters, key=lambda one: one.length)] == [
        [0],
        [1, 2],
    ]
    assert share_found(result.members, truth) >= 0.9


def test_a_client_s_empty_table_has_the_same_columns(server, rng):
    noise = rng.standard_normal(600)
    theirs = sineless.Client(server.url).cluster(noise)
    assert not theirs.clusters and theirs == sineless.cluster(noise)
