"""What the pages' forms do with what is typed."""

import html
import re

import pytest


@pytest.fixture(scope="module")
def collection(server):
    return server.http.post("/examples/collection").headers["location"]


def alert(answer):
    return html.unescape(re.search('role="alert">(.*?)</aside>', answer.text, re.DOTALL)[1])


def test_settings_become_the_api_s_request(server, collection):
    form = {"algorithm.k": "2", "distance.name": "sbd", "seed": " 7 ", "select": "1\r\n2\r\n3\r\n"}
    address = server.http.post(f"{collection}/jobs", data=form).headers["location"]
    request = server.http.get(f"/v1{address}").json()["request"]
    assert request["algorithm"] == {"name": "auto", "k": 2} and request["seed"] == 7
    assert request["distance"] == {"name": "sbd"} and request["data"]["select"] == ["1", "2", "3"]
    assert "uses this dataset" in alert(server.http.post(f"{collection}/delete"))
    assert server.http.post(f"{address}/delete").status_code == 303
    assert server.http.get(address).status_code == 404


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"algorithm.k": "three"}, "algorithm.k: Input should be a valid integer"),
        ({"algorithm.k": "500"}, "Use at most 90"),
        ({"algorithm.k": "3", "algorithm.name": "snn"}, "algorithm.k: does not apply"),
        ({"windows.step": "5"}, "needs mode 'sliding'"),
        ({"boxes": ""}, "Tick at least one"),
    ],
)
def test_a_refused_job_keeps_the_form(server, collection, form, message):
    answer = server.http.post(f"{collection}/jobs", data=form)
    assert answer.status_code == 422 and message in alert(answer)
    assert all(f'value="{text}"' in answer.text for text in form.values() if text != "snn")


@pytest.mark.parametrize(
    ("content", "form", "status", "message"),
    [
        (b"", {}, 422, "missing or empty"),
        (b"%PDF-1.7", {}, 415, "The file is a PDF"),
        (b"1\n2\n3\n", {"header_row": "first"}, 422, "header_row: Input should be"),
        (b"a\n1\n2\n", {"value_column": "<i>b</i>"}, 422, "<i>b</i>"),
    ],
)
def test_a_refused_file_says_why(server, content, form, status, message):
    answer = server.http.post("/datasets", files={"file": ("a.csv", content)}, data=form)
    assert answer.status_code == status and message in alert(answer)
    assert "<i>b</i>" not in answer.text


@pytest.mark.parametrize(
    ("data", "size"),
    [
        ({"values": [1]}, "1 series of 1 step"),
        ({"values": [[1, None], [2, 3]], "times": [0.5, 1.5]}, "2 steps in 2 channels"),
        ({"points": [[0, 1]]}, "1 point of 2 coordinates"),
        ({"points": [[0]] * 12}, "12 points of 1 coordinate"),
        ({"series": [[1, 2, 3], [4]] * 6}, "12 series of 1 to 3 steps"),
    ],
)
def test_any_dataset_has_a_preview(server, data, size):
    text = (
        server.http.get(f"/datasets/{server.store(**data)['dataset_id']}").raise_for_status().text
    )
    assert size in text and 'role="img"' in text


def test_the_experiment_can_be_started(server):
    walk = server.http.post("/examples/walk").headers["location"]
    address = server.http.post(f"{walk}/jobs", data={"kind": "meaningfulness"}).headers["location"]
    assert server.http.post(f"/v1{address}/cancel").json()["kind"] == "meaningfulness"


def test_help_shows_values_as_code(server, collection):
    assert "For <code>sliding</code> only." in server.http.get(collection).text


def test_older_datasets_are_a_link_away(server):
    oldest, *_ = [server.store(values=[index])["dataset_id"] for index in range(51)]
    first = server.http.get("/datasets").text
    assert oldest not in first
    assert oldest in server.http.get(re.search(r'href="(/datasets\?.*?)"', first)[1]).text
