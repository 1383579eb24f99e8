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


def fetched(site, mode, destination):
    return {"Sec-Fetch-Site": site, "Sec-Fetch-Mode": mode, "Sec-Fetch-Dest": destination}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Origin": "https://a.example"},
        fetched("cross-site", "no-cors", "image"),
        fetched("cross-site", "navigate", "iframe"),
        fetched("same-site", "no-cors", "script"),  # another port of this machine
    ],
)
def test_without_keys_other_sites_are_refused(server, headers):
    assert server.http.get("/v1/jobs", headers=headers).status_code == 403
    own = {"Origin": server.url} | fetched("same-origin", "cors", "empty")
    assert server.http.get("/v1/jobs", headers=own).status_code == 200


def test_a_link_from_another_site_can_be_followed_but_its_form_cannot_post(server):
    navigation = fetched("cross-site", "navigate", "document")
    assert server.http.get("/", headers=navigation).status_code == 200
    assert server.http.post("/examples/walk", headers=navigation).status_code == 403


@pytest.mark.parametrize("path", ["/", "/docs", "/v1/jobs"])
def test_nothing_can_be_framed(server, locked, path):
    for running in (server, locked):
        assert running.http.get(path).headers["x-frame-options"] == "DENY"


def test_listening_widely_needs_keys():
    refused = subprocess.run([COMMAND, "serve", "--host", "0.0.0.0"], capture_output=True, env={})
    assert refused.returncode == 1
    assert b"SINELESS_API_KEYS" in refused.stderr
