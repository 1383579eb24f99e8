"""Files, through the running service."""

import gzip
import io
import zipfile

import numpy as np
import pytest

from tests.files import VALUES, npy, table, workbook
from tests.server import Server

CSV = "\n".join(table("{day},{value},{i}", "Date,Close,=Volume")).encode()


@pytest.mark.parametrize(
    "body",
    [
        {"files": {"file": ("prices.csv", CSV)}},
        {"content": CSV, "headers": {"Content-Type": "application/x-www-form-urlencoded"}},
        {"content": gzip.compress(CSV), "headers": {"Content-Encoding": "gzip"}},
    ],
    ids=["multipart", "raw", "gzip"],
)
def test_a_file_is_stored_with_its_reading(server, body):
    stored = server.http.post("/v1/datasets", **body).raise_for_status().json()
    assert (stored["series_count"], stored["reading"]["time_column"]) == (2, ["Date"])
    assert server.http.get(f"/v1/datasets/{stored['id']}").json() == stored
    close, _ = server.pages(f"/v1/datasets/{stored['id']}/series")
    assert (close["values"], close["times"][0]) == (VALUES.tolist(), "2021-01-25T00:00:00")


def test_the_query_overrides_the_reading(server):
    def post(query, **body):
        return server.http.post(f"/v1/datasets?{query}", **body or {"content": CSV})

    assert post("value_column=close&time_column=none").json()["has_times"] is False
    assert "value_column" in post("columns=Close").json()["detail"]
    assert post("layout=rows", json={"values": [1]}).status_code == 422
    assert post("", files={"file": ("a", CSV)}, data={"layout": "rows"}).status_code == 422


@pytest.mark.parametrize("kind", ["clustering", "meaningfulness"])
def test_unlike_columns_need_choosing(server, kind):
    data = server.upload(CSV)
    refused = server.http.post(f"/v1/jobs/{kind}", json={"data": data})
    assert refused.status_code == 422
    assert "['Close', '=Volume']" in refused.json()["detail"]
    server.run(data=data | {"select": ["Close"]})
    server.run(data=data, windows={"mode": "whole"})


@pytest.mark.parametrize(("duration", "steps"), [("1w", 5), ("P14D", 10), ("1 month", 22)])
def test_a_duration_is_the_steps_that_it_holds(server, duration, steps):
    days = np.busday_offset("2021-01-04", np.arange(80))
    windows = {"mode": "sliding", "length": duration, "step": "7d"}
    job = server.run(
        data=server.upload("\n".join(table(days=days))), windows=windows, verdict=False
    )
    used = windows | {"length": steps, "step": 5, "period": "7d"}
    assert job["result"]["parameters"]["windows"] == used
    assert server.members(job)[1]["start_time"] == "2021-01-11T00:00:00"


@pytest.mark.parametrize(
    ("content", "duration", "cause"),
    [(npy(VALUES), "1d", "no dates"), (CSV, "1M", "such as"), (CSV, "1h", "a step lasts 1 day")],
    ids=["undated", "ambiguous", "short"],
)
def test_an_unusable_duration_is_refused(server, content, duration, cause):
    request = {"data": server.upload(content), "windows": {"mode": "motif", "length": duration}}
    assert cause in server.http.post("/v1/jobs/clustering", json=request).json()["detail"]


def test_jobs_repeat_a_readings_warnings(server):
    data = server.upload("\n".join(table(values=np.where(np.arange(80) % 9, VALUES, -200))))
    assert "-200" in server.run(data=data)["result"]["notes"][0]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    limits = {"max_body_bytes": 100_000, "max_values": 10_000}
    with Server(tmp_path_factory.mktemp("small"), "--no-worker", **limits) as running:
        yield running


def zip_of_zeros():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", "0\n" * 1_000_000)
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(b"0\n" * 1_000_000),
        gzip.compress(b"0\n" * 40_000) * 10,
        zip_of_zeros(),
        workbook(Sheet={0: [1, 2], 1_000_000: [None] * 16_000 + [3]}),
        b"1,2\n" * 500 + b"1," * 500 + b"1\n" + b"1,2\n",
        npy(np.zeros(1)).replace(b"(1,), }" + b" " * 10, b"(10000000000,), }"),
        "\n".join([*table(), "2099-01-01,1"]).encode(),
    ],
    ids=["gzip", "gzip members", "zip", "far cell", "long row", "npy header", "far date"],
)
def test_a_file_that_would_swell_is_refused(small, content):
    answer = small.http.post("/v1/datasets", content=content)
    assert answer.status_code in (413, 422)
    assert "limit" in answer.json()["detail"]
