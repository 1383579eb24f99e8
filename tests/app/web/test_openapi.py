import re

import pytest

from app.jobs.schemas import AnyJob


@pytest.fixture(scope="module")
def document(server):
    return server.http.get("/openapi.json").json()


def operations(document):
    return [(path, one) for path, methods in document["paths"].items() for one in methods.values()]


def test_everything_is_described(document):
    for path, operation in operations(document):
        assert operation["summary"] and operation["description"], path
        assert all(parameter["description"] for parameter in operation.get("parameters", [])), path
        for status, answer in operation["responses"].items():
            assert status == "204" or all(c["schema"] for c in answer["content"].values()), path
    for name, schema in document["components"]["schemas"].items():
        for field, about in schema.get("properties", {}).items():
            assert about.get("description") or "$ref" in about, f"{name}.{field}"


def test_every_example_runs_and_answers_as_documented(server, document):
    bodies = [(path, op["requestBody"]) for path, op in operations(document) if "requestBody" in op]
    assert len(bodies) >= 3
    jobs = []  # the examples that build on a clustering ask for the first one's id
    for path, body in bodies:
        for example in body["content"]["application/json"]["examples"].values():
            if path == "/v1/datasets":
                server.store(**example["value"])
            else:
                source = {"job_id": jobs[0]["id"]} if "job_id" in example["value"] else {}
                jobs.append(server.run(path.rsplit("/")[-1], **example["value"] | source))
                AnyJob.model_validate(jobs[-1])


def test_the_docs_page_loads_nothing_from_elsewhere(server):
    page = server.http.get("/docs").text
    addresses = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(addresses) >= 2
    for address in addresses:
        assert address.startswith("/")
        assert server.http.get(address).status_code == 200
    assert '"validatorUrl": null' in page


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/nowhere", 404),
        ("PUT", "/v1/jobs", 405),
        ("GET", "/v1/jobs/%00", 404),
        ("GET", "/v1/jobs?limit=0", 422),
        ("GET", "/v1/jobs?cursor=x", 422),
        ("GET", "/v1/jobs?state=failed", 422),
        ("POST", "/v1/jobs/clustering", 415),
    ],
)
def test_every_error_is_a_problem(server, method, path, status):
    answer = server.http.request(method, path, content=b"{}")
    assert (answer.status_code, answer.json()["status"]) == (status, status)
    assert answer.headers["content-type"] == "application/problem+json"
