"""The client against a real service, and against a proxy that makes that service unreliable."""

import multiprocessing
import pickle
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import numpy as np
import pytest

import sineless
from sineless import errors
from tests.databases import free_port
from tests.server import TRIVIAL, Server

POINTS = TRIVIAL["data"]["points"]


@pytest.fixture
def client(server):
    with sineless.Client(server.url) as connected:
        yield connected


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"algorithm": "snn", "distance": "dtw", "select": [f"shop {n}" for n in range(12)]},
        {"windows": {"mode": "sliding", "length": "1w"}, "k": 2, "normalization": "none"},
        {"season": 7, "reference": [np.arange(48) ** 2, np.ones(48)], "verdict": False},
    ],
)
def test_a_service_gives_what_this_process_gives(client, server, sales, options, tmp_path):
    here, there = sineless.cluster(sales, **options), client.cluster(sales, **options)
    assert type(there) is type(here) and there == here and there.members.equals(here.members)
    job = server.http.get(f"/v1/jobs/{there.job_id}").json()
    assert here.to_dict() == job["result"]
    assert there.report() == server.http.get(f"/v1/jobs/{there.job_id}/report").text
    csv = server.http.get(f"/v1/jobs/{there.job_id}/members?format=csv").content
    assert here.write_members(tmp_path / "members.csv").read_bytes() == csv


def test_follow_ups_and_the_experiment_are_jobs_too(client, meter, shapes):
    result, grid = (
        client.cluster(meter, windows={"length": "128min"}, k=3),
        {"k": [3], "repeats": 3},
    )
    pairs = [
        (result.assign(meter[:900]), shapes.assign(meter[:900])),
        (result.rules(within=300), shapes.rules(within=300)),
        (client.meaningfulness(meter, **grid), sineless.meaningfulness(meter, **grid)),
        (result, shapes),
    ]
    for there, here in pairs:
        fetched = client.result(there.job_id)
        assert fetched == there == here and fetched.report() == there.report()
    assert fetched.assign(meter) == pickle.loads(pickle.dumps(result)).assign(meter)


def test_a_file_is_read_as_the_service_reads_it(client, server, sales, tmp_path):
    sales.replace(sales.iloc[3, 3], -999).to_csv(path := tmp_path / "sales.csv")
    job = server.run(data=server.upload(path.read_bytes()))
    assert "-999" in job["result"]["notes"][0]
    assert client.cluster(path).to_dict() == sineless.cluster(path).to_dict() == job["result"]
    assert client.cluster(job["request"]["data"]) == client.result(job["id"])


def test_members_and_series_are_paged(client, monkeypatch, sales):
    monkeypatch.setattr("sineless.client._MEMBERS_PER_PAGE", 5)
    monkeypatch.setattr("sineless.client._VALUES_PER_PAGE", 200)
    result = client.result(client.cluster(sales, k=3).job_id)
    assert result == sineless.cluster(sales, k=3) and result.data.names == list(sales)


@pytest.mark.parametrize(
    "options", [{"algorithm": {"name": "auto", "k": 9}}, {"windows": {"length": 2}}, {"seed": -1}]
)
def test_a_refusal_has_the_same_words_everywhere_and_leaves_nothing(client, server, options):
    expected = server.http.post("/v1/jobs/clustering", json={"data": {"points": POINTS}} | options)
    before = list(client.datasets())
    for calls in (sineless, client):
        with pytest.raises(sineless.InvalidError) as caught:
            calls.cluster(POINTS, **options)
        assert caught.value.problem().model_dump() == expected.json()
    assert list(client.datasets()) == before


def test_a_failed_job_raises_its_message(client):
    with pytest.raises(errors.TimeLimitError, match=r"time limit of 0\.2 s"):
        client.meaningfulness({"generate": {"kind": "random_walk"}}, repeats=10_000, time_limit=0.2)
    with pytest.raises(errors.NotFoundError, match="There is no job"):
        client.result("..")


def test_data_goes_with_its_job_unless_it_was_uploaded(client):
    before, stored = list(client.datasets()), client.upload(POINTS)
    for data in (POINTS, stored):
        client.delete(client.cluster(data, k=2))
    assert [one["id"] for one in client.datasets() if one not in before] == [stored.id]
    client.delete(stored)
    assert list(client.datasets()) == before


def test_ctrl_c_cancels_the_job(client):
    def interrupt(share):
        if share:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        client.meaningfulness(
            {"generate": {"kind": "random_walk"}}, repeats=10_000, progress=interrupt
        )
    assert next(client.jobs(kind="meaningfulness"))["status"] == "canceled"


def test_a_client_works_in_a_pool_of_processes(client):
    alone = client.cluster(POINTS)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(client.cluster, [POINTS]) == [alone]


def test_keys(tmp_path):
    with Server(tmp_path, "--no-worker", api_keys="ann:secret") as locked:
        assert list(sineless.Client(locked.url, key="secret\n").jobs()) == []
        with pytest.raises(errors.UnauthorizedError, match="Send a valid key"):
            sineless.Client(locked.url, key="wrong").cluster(POINTS)


def test_a_wrong_address_fails_at_once_without_its_password():
    with pytest.raises(errors.UnavailableError, match=r"answers at http://127\.0\.0\.1:"):
        sineless.Client(f"http://ann:secret@127.0.0.1:{free_port()}").cluster(POINTS)
    with pytest.raises(sineless.InvalidError, match="must begin with http"):
        sineless.Client("127.0.0.1:8000")


@contextmanager
def unreliable(server, faults):
    """`faults` lists, by method and path, what befalls the first requests."""

    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            key = next(
                (one for one in faults if f"{self.command} {self.path}".startswith(one)), None
            )
            fault = faults[key].pop(0) if faults.get(key) else None
            if fault in (429, 503):
                problem = errors.Problem(type="", title="Busy", status=fault, detail="Try later.")
                answer = httpx.Response(fault, json=problem.model_dump())
            else:
                answer = server.http.request(
                    self.command, self.path, content=body, headers=dict(self.headers)
                )
            if fault != "lost":
                self.send_response(answer.status_code)
                self.end_headers()
                self.wfile.write(answer.content)

        do_GET = do_POST = do_DELETE = forward

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_port}"
        finally:
            proxy.shutdown()


def test_retries_make_one_job_and_one_dataset(server, client):
    faults = {"POST /v1/datasets": [503], "POST /v1/jobs": [429, "lost", 503], "GET": ["lost", 503]}
    before = len(list(client.jobs())), len(list(client.datasets()))
    with unreliable(server, faults) as url:
        assert sineless.Client(url).cluster(POINTS, k=2) == sineless.cluster(POINTS, k=2)
    assert not any(faults.values())
    assert (len(list(client.jobs())) - 1, len(list(client.datasets())) - 1) == before


def test_patience_ends_with_the_service_s_message(server):
    busy = unreliable(server, {"POST /v1/jobs": [429] * 50})
    with busy as url, pytest.raises(sineless.SinelessError, match="Try later") as caught:
        sineless.Client(url, patience=0.5).cluster(POINTS)
    assert caught.value.status == 429
