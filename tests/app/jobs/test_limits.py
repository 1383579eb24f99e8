import re

import numpy as np
import pytest

from app.settings import Settings
from app.web.routing import parse_json
from sineless.errors import InvalidError
from tests.server import ENDLESS, TRIVIAL, Server, eventually


def walks(length, count=1):
    return {"generate": {"kind": "random_walk", "length": length, "count": count}}


@pytest.fixture(scope="module")
def cramped(tmp_path_factory):
    limits = {"memory_limit": "300MB", "max_queued_jobs": 2, "max_grid_size": 2 * 10**9}
    with Server(tmp_path_factory.mktemp("cramped"), slots=1, **limits) as running:
        yield running


def refusal(server, kind="clustering", **request):
    answer = server.http.post(f"/v1/jobs/{kind}", json=request)
    assert answer.status_code == 422, answer.text
    return answer.json()["detail"]


def test_a_full_queue_is_a_429_until_there_is_room(cramped):
    key = {"Idempotency-Key": "first"}
    jobs = [cramped.submit("meaningfulness", headers, **ENDLESS) for headers in (key, None)]
    answer = cramped.http.post("/v1/jobs/clustering", json=TRIVIAL)
    assert answer.status_code == 429
    assert int(answer.headers["retry-after"]) > 0
    assert cramped.submit("meaningfulness", key, **ENDLESS)["id"] == jobs[0]["id"]
    for job in jobs:
        cramped.http.delete(f"/v1/jobs/{job['id']}")
    assert cramped.pages("/v1/datasets") == []
    cramped.run(**TRIVIAL)


@pytest.mark.parametrize(("length", "algorithm"), [(2_000_000, "kmeans"), (20_000, "hierarchical")])
def test_a_job_too_large_is_told_a_step_that_fits(cramped, length, algorithm):
    request = {"data": walks(length), "algorithm": {"name": algorithm, "k": 2}, "verdict": False}
    windows = {"mode": "sliding", "length": 16}
    detail = refusal(cramped, windows=windows, **request)
    assert re.search(r"about [\d.]+ GB.*limit is 0.30 GB", detail)
    step = int(re.search(r"`windows.step` to (\d+)", detail)[1])
    cramped.run(windows=windows | {"step": step}, **request)


def test_a_grid_too_large_is_told_the_repeats_that_fit(cramped):
    request = ENDLESS | {"restarts": 30}
    repeats = int(
        re.search(r"`repeats` to (\d+)", refusal(cramped, "meaningfulness", **request))[1]
    )
    refusal(cramped, "meaningfulness", **request | {"repeats": repeats + 1})
    job = cramped.submit("meaningfulness", **request | {"repeats": repeats})
    cramped.http.delete(f"/v1/jobs/{job['id']}")


def test_a_job_that_outgrows_its_memory_fails_alone(cramped, rng):
    # How many occurrences there are to compare is not known at submission.
    saw = {"values": (np.arange(300_000) % 16 + rng.random(300_000)).tolist()}
    job = cramped.submit(data=saw, algorithm={"name": "hierarchical", "k": 2}, verdict=False)
    error = cramped.finish(job)["error"]
    assert error["title"] == "Memory limit reached"
    assert "0.30 GB" in error["detail"]
    cramped.run(**TRIVIAL)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b'{"values":' + b"[" * 100_000, "recursion limit"),
        (b'{"generate": {"kind": "random_walk", "length": 2000000000}}', "the limit is"),
        (b'{"generate": {"kind": "cbf", "per_class": 2000000000}}', "the limit is"),
    ],
    ids=["nesting", "length", "count"],
)
def test_small_bodies_that_would_swell_are_refused(server, body, words):
    answer = server.http.post(
        "/v1/datasets", content=body, headers={"content-type": "application/json"}
    )
    assert answer.status_code == 422
    assert words in answer.json()["detail"]


def test_a_json_body_far_past_the_limit_is_refused_unparsed():
    with pytest.raises(InvalidError, match="holds 20,000 items"):
        parse_json(b"," * 20_000, Settings(max_values=100))


def test_retention_takes_what_is_old_and_unused(tmp_path):
    with Server(tmp_path, retention_days=1.5 / 86_400) as forgetful:
        used = forgetful.store(**ENDLESS["data"])
        running = forgetful.begin(**ENDLESS | {"data": used})
        forgetful.store(values=[1, 2, 3])
        forgetful.run(**TRIVIAL)
        eventually(lambda: len(forgetful.pages("/v1/datasets")) == 1)
        assert [job["id"] for job in forgetful.pages("/v1/jobs")] == [running["id"]]
        assert forgetful.pages("/v1/datasets")[0]["id"] == used["dataset_id"]
