import subprocess

import pytest

from tests.server import COMMAND, TRIVIAL, Server

ANN, ANN_AGAIN, BOB = ({"Authorization": f"Bearer {key}"} for key in ("k1", "k2", "k3"))


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    folder, keys = tmp_path_factory.mktemp("locked"), "ann:k1, ann:k2,bob:k3"
    with Server(folder, "--no-worker", api_keys=keys, max_body_bytes=1000) as running:
        yield running


@pytest.mark.parametrize("path", ["/", "/v1/jobs", "/v1/datasets", "/metrics"])
@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer k4"}])
def test_once_keys_are_set_they_are_needed(locked, path, headers):
    assert locked.http.get(path, headers=headers).status_code == 401


@pytest.mark.parametrize("path", ["/health/live", "/health/ready", "/docs", "/openapi.json"])
def test_probes_and_docs_need_no_key(locked, path):
    assert locked.http.get(path).status_code == 200


def test_an_owner_sees_only_its_own(locked):
    job = locked.submit(headers=ANN, **TRIVIAL)
    ids = {"jobs": job["id"], "datasets": job["request"]["data"]["dataset_id"]}
    assert locked.http.get(f"/v1/jobs/{job['id']}", headers=ANN_AGAIN).status_code == 200
    for template, operations in locked.http.get("/openapi.json").json()["paths"].items():
        for method in operations if "{id}" in template else ():
            path = template.format(id=ids[template.split("/")[2]])
            assert locked.http.request(method, path, headers=BOB).status_code == 404
    assert (
        locked.http.post("/v1/jobs/clustering", json=job["request"], headers=BOB).status_code == 404
    )
    for name in ids:
        assert locked.http.get(f"/v1/{name}", headers=BOB).json()["items"] == []


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_over_the_limit_is_refused(locked, chunked):
    body = b'{"values": [' + b"1," * 1000 + b"1]}"
    headers = ANN | {"content-type": "application/json"}
    answer = locked.http.post(
        "/v1/datasets", content=iter([body]) if chunked else body, headers=headers
    )
    assert answer.status_code == 413


@pytest.mark.parametrize("headers", [{"Host": "rebound.example"}, {"Origin": "https://a.example"}])
def test_without_keys_other_sites_are_refused(server, headers):
    assert server.http.get("/v1/jobs", headers=headers).status_code == 403
    assert server.http.get("/v1/jobs", headers={"Origin": server.url}).status_code == 200


def test_listening_widely_needs_keys():
    refused = subprocess.run([COMMAND, "serve", "--host", "0.0.0.0"], capture_output=True, env={})
    assert refused.returncode == 1
    assert b"SINELESS_API_KEYS" in refused.stderr
