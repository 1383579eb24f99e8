import numpy as np
import pytest


def series_of(server, data, **query):
    return server.pages(f"/v1/datasets/{data['dataset_id']}/series", **query)


def test_a_collection_comes_back_as_it_went_in(server):
    values = [[0.1, None, 1e-300], [4, 5]]
    data = server.store(
        series=values,
        names=["=é", "b\0"],
        labels=["x", 2],
        attributes={"lat": [1.5, None]},
        times=["2024-01-01T01:00+01:00", "2024-01-02T00:00Z", "2024-01-03T00:00Z"],
    )
    first, second = series_of(server, data, limit=1)
    assert [first["values"], second["values"]] == values
    assert (first["name"], first["label"], first["attributes"]) == ("=é", "x", {"lat": 1.5})
    assert (second["name"], second["label"]) == ("b\0", 2)
    assert second["times"] == ["2024-01-01T00:00:00Z", "2024-01-02T00:00:00Z"]


def test_channels_come_back_nested(server):
    values = [[1, 2, 3], [4, None, 6]]
    data = server.store(values=values, times=[0, 0.5, 2])
    assert series_of(server, data)[0] == {
        "name": "0",
        "values": values,
        "times": [0, 0.5, 2],
        "label": None,
        "attributes": {},
    }
    info = server.http.get(f"/v1/datasets/{data['dataset_id']}").json()
    assert (info["channel_count"], info["gap_count"], info["series_count"]) == (2, 1, 1)


def test_pages_cross_storage_blocks(server):
    rows = np.arange(1_500_000).reshape(5, -1).tolist()
    items = series_of(
        server, server.store(series=rows, times=rows[0], labels=list("abcde")), limit=3
    )
    assert [item["values"] for item in items] == rows
    assert [item["label"] for item in items] == list("abcde")
    assert items[4]["times"] == rows[0]


def test_joined_cbf_is_the_same_instances_end_to_end(server):
    spec = {"kind": "cbf", "per_class": 4, "seed": 3}
    apart = series_of(server, server.store(generate=spec))
    (joined,) = series_of(server, server.store(generate=spec | {"joined": True}))
    assert joined["values"] == [value for item in apart for value in item["values"]]
    assert sorted(item["label"] for item in apart) == sorted(["bell", "cylinder", "funnel"] * 4)


def test_lists_are_newest_first_and_complete(server):
    made = [server.store(values=[n])["dataset_id"] for n in range(5)]
    listed = [item["id"] for item in server.pages("/v1/datasets", limit=2)]
    assert listed[:5] == made[::-1]
    assert len(set(listed)) == len(listed)


def test_a_dataset_in_use_cannot_be_deleted(server):
    data = server.store(points=[[0], [1], [5]])
    job, path = server.run(data=data), f"/v1/datasets/{data['dataset_id']}"
    assert server.http.delete(path).status_code == 409
    assert server.http.delete(f"/v1/jobs/{job['id']}").status_code == 204
    assert server.http.delete(path).status_code == 204
    assert server.http.get(path).status_code == 404


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('{"values": [1, NaN]}', "values[1]: is not a finite number"),
        ('{"values": [Infinity]}', "values[0]"),
        ('{"values": [1e999]}', "values[0]"),
        ('{"values": [1, "NaN"]}', "values[1]"),
        ('{"values": [true]}', "values[0]"),
        ('{"values": [1e200]}', "Rescale"),
        ('{"values": [1' + "0" * 400 + "]}", "values[0]"),
        ('{"values": []}', "values"),
        ('{"values": [null]}', "only gaps"),
        ('{"values": [[1, 2], [3]]}', "different lengths"),
        ('{"values": [1], "series": [[1]]}', "exactly one"),
        ('{"values": [1], "colour": 1}', "colour: is not a known field"),
        ('{"values": [1, 2], "times": [2, 1]}', "times[1]"),
        ('{"values": [1, 2], "times": ["2024-01-01", "soon"]}', "times[1]"),
        ('{"series": [[1], []]}', "series[1]"),
        ('{"series": [[1], [[1], [2]]]}', "series[1]: has 2 channels"),
        ('{"series": [[1], [2]], "names": ["a", "a"]}', "names: repeats 'a'"),
        ('{"series": [[1], [2]], "labels": [1]}', "labels: has 1 entries"),
        ('{"series": [[1]], "labels": [[1]]}', "labels[0]"),
        ('{"series": [[1]], "names": ["\\ud800"]}', "not valid JSON"),
        ('{"points": [[1, 2], [3]]}', "points[1]"),
        ('{"generate": {"kind": "random_walk", "length": 2000000000}}', "generate.length"),
        ('{"generate": {"kind": "cbf", "per_class": 0}}', "generate.per_class"),
        ('{"generate": {"kind": "sine"}}', "'cbf', 'random_walk'"),
        ('{"generate": {}}', "needs its 'kind'"),
        ("[" * 5000, "not valid JSON"),
        ("[]", "exactly one"),
        ("null", "body"),
        ("", "body"),
    ],
    ids=lambda value: value[:40],
)
def test_bad_data_is_refused_by_name(server, body, words):
    answer = server.http.post(
        "/v1/datasets", content=body, headers={"content-type": "application/json"}
    )
    assert answer.status_code == 422
    assert answer.headers["content-type"] == "application/problem+json"
    assert words in answer.json()["detail"]


def test_whole_number_times_stay_exact(server):
    times = [1_700_000_000_000_000_001, 1_700_000_000_000_000_002]
    assert series_of(server, server.store(values=[1, 2], times=times))[0]["times"] == times
