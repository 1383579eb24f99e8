import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.server import ENDLESS, TRIVIAL, WAIT, eventually


def test_a_job_is_accepted_and_then_succeeds(server):
    answer = server.http.post("/v1/jobs/clustering", json=TRIVIAL)
    assert answer.status_code == 202
    job = server.http.get(answer.headers["location"], headers=WAIT).json()
    assert (job["status"], job["progress"], job["error"]) == ("succeeded", 1, None)
    assert job["created_at"] <= job["started_at"] <= job["finished_at"]
    assert sorted(c["center"] for c in job["result"]["clusters"]) == [[0, 0.5], [9, 8.5]]


def test_resending_a_request_reproduces_it_and_inline_data_goes_with_its_last_job(server):
    windows = {"mode": "random", "length": 16}
    first = server.run(data={"generate": {"kind": "random_walk", "length": 900}}, windows=windows)
    assert list(first["request"]["data"]) == ["dataset_id"]
    second = server.run(**first["request"])
    assert second["result"] == first["result"]
    settled = server.run(data=first["request"]["data"], **first["result"]["parameters"])
    assert settled["result"]["clusters"] == first["result"]["clusters"]
    dataset = f"/v1/datasets/{first['request']['data']['dataset_id']}"
    for job, status in ((first, 200), (second, 200), (settled, 404)):
        server.http.delete(f"/v1/jobs/{job['id']}")
        assert server.http.get(dataset).status_code == status


def test_lists_filter_and_leave_out_results(server):
    job = server.run(**TRIVIAL)
    listed = server.pages("/v1/jobs", status="succeeded", kind="clustering", limit=7)
    assert listed[0] == {key: value for key, value in job.items() if key != "result"}
    for query in ({"status": "failed"}, {"kind": "meaningfulness"}):
        assert job["id"] not in [item["id"] for item in server.pages("/v1/jobs", **query)]


def test_concurrent_repeats_of_a_key_make_one_job(server):
    key, before = {"Idempotency-Key": "once"}, len(server.pages("/v1/datasets"))
    with ThreadPoolExecutor(8) as pool:
        jobs = list(pool.map(lambda _: server.submit(headers=key, **TRIVIAL), range(8)))
    assert len({job["id"] for job in jobs}) == 1
    assert len(server.pages("/v1/datasets")) == before + 1
    changed = server.http.post("/v1/jobs/clustering", json=TRIVIAL | {"seed": 1}, headers=key)
    assert changed.status_code == 422
    assert "Idempotency-Key" in changed.json()["detail"]


def test_progress_rises_and_cancel_is_safe_to_repeat(server):
    job = server.submit("meaningfulness", **ENDLESS)
    seen = eventually(lambda: server.read(job)["progress"])
    eventually(lambda: seen < server.read(job)["progress"] < 1)
    assert server.http.get(f"/v1/jobs/{job['id']}/members").status_code == 409
    first, second = (server.http.post(f"/v1/jobs/{job['id']}/cancel").json() for _ in range(2))
    assert first == second
    assert first["status"] == "canceled"


def test_cancel_leaves_a_finished_job_alone(server):
    job = server.run(**TRIVIAL)
    assert server.http.post(f"/v1/jobs/{job['id']}/cancel").json() == job


def test_a_wait_ends_with_the_job_unfinished(server):
    began = time.monotonic()
    job = server.submit("meaningfulness", {"Prefer": "respond-async, wait=1"}, **ENDLESS)
    assert time.monotonic() - began >= 1
    assert job["status"] in ("queued", "running")
    assert server.http.delete(f"/v1/jobs/{job['id']}").status_code == 204


def test_a_job_past_its_time_limit_fails(server):
    job = server.finish(server.submit("meaningfulness", time_limit=0.3, **ENDLESS))
    assert job["status"] == "failed"
    assert "time limit of 0.3 s" in job["error"]["detail"]


def test_the_experiment_fills_its_grid(server):
    walk = {"generate": {"kind": "random_walk", "length": 800}}
    reference = {"generate": {"kind": "cbf", "joined": True, "per_class": 2}}
    job = server.run(
        "meaningfulness", data=walk, reference=reference, repeats=3, matching="pairwise"
    )
    cells = job["result"]["cells"]
    assert len({(cell["mode"], cell["k"], cell["window"]) for cell in cells}) == 24
    assert all(cell["interval"][0] <= cell["ratio"] <= cell["interval"][1] for cell in cells)
    assert "sliding windows" in job["result"]["explanation"]
    assert server.run("meaningfulness", **job["request"])["result"] == job["result"]


TWENTY = {"values": [n * n % 7 for n in range(20)]}


def sliding(length, **more):
    return {"data": TWENTY, "windows": {"mode": "sliding", "length": length} | more}


def kmeans(**options):
    return {"algorithm": {"name": "kmeans"} | options}


@pytest.mark.parametrize(
    ("kind", "body", "words"),
    [
        ("clustering", {}, "data: is required"),
        ("clustering", sliding(1), "windows.length: is 1; use 2 to 19"),
        ("clustering", sliding(21), "windows.length: is 21; use 2 to 19"),
        ("clustering", sliding(18) | kmeans(k=4), "use 2 to 17"),
        ("clustering", sliding(4, count=3), "`count` needs mode 'random'"),
        ("clustering", sliding(4, mode="random", count=99), "windows.count"),
        ("clustering", sliding(4, step=9) | kmeans(k=3), "algorithm.k: is 3"),
        ("clustering", sliding(2) | {"data": {"values": [1, None, 2, None, 3]}}, "gaps"),
        ("clustering", sliding(4) | kmeans(init=[[1, 2]]), "algorithm.init[0]"),
        ("clustering", sliding(4) | kmeans(init="best"), "algorithm.init:"),
        ("clustering", sliding(4) | kmeans(k=0), "algorithm.k:"),
        ("clustering", sliding(4) | kmeans(linkage="ward"), "algorithm.linkage"),
        ("clustering", sliding(4) | {"seed": -1}, "seed"),
        ("clustering", sliding(4) | {"time_limit": 1e9}, "time_limit"),
        ("clustering", sliding(2) | {"data": TRIVIAL["data"]}, "points have no windows"),
        (
            "clustering",
            {"data": TWENTY, "windows": {"length": 11}},
            "windows.length: is 11; use 4 to 10",
        ),
        ("clustering", sliding(4) | {"season": 12}, "season"),
        ("clustering", sliding(4) | {"distance": {"name": "sbd", "band": 0.1}}, "`band` needs"),
        (
            "clustering",
            sliding(4)
            | kmeans(name="hierarchical", linkage="ward")
            | {"distance": {"name": "dtw"}},
            "average linkage",
        ),
        (
            "clustering",
            sliding(4) | kmeans(name="snn", neighbors=5, min_shared=6),
            "`min_shared` cannot",
        ),
        (
            "clustering",
            {"data": {"generate": {"kind": "random_walk", "length": 4, "count": 50_000}}}
            | kmeans(name="hierarchical"),
            "10.2 GB",
        ),
        ("meaningfulness", {"data": TWENTY, "window": [4]}, "count: would be 5"),
        ("meaningfulness", {"data": TWENTY} | kmeans(k=3), "`algorithm.k` is refused"),
        ("meaningfulness", {"data": TWENTY} | kmeans(restarts=3), "`algorithm.restarts`"),
        ("meaningfulness", ENDLESS | {"reference": TWENTY}, "reference"),
        ("clustering", sliding(4) | kmeans(name="jarvis_patrick", min_shared=50), "at most 16"),
        ("meaningfulness", {"data": {"values": [1] * 900}}, "is constant"),
        ("meaningfulness", ENDLESS | {"k": [3, 3]}, "`k` repeats"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_stored(server, kind, body, words):
    def newest():
        return [
            server.http.get(f"/v1/{name}?limit=1").json()["next"] for name in ("jobs", "datasets")
        ]

    before = newest()
    answer = server.http.post(f"/v1/jobs/{kind}", json=body)
    assert answer.status_code == 422
    assert words in answer.json()["detail"]
    assert newest() == before
