import gzip
import io
import json
import re
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from sqlalchemy import select

from app.db import Database
from app.jobs.loading import load_finished
from app.jobs.models import Job
from sineless.report.contents import render
from sineless.subsequences.findings import sine_share
from tests.app.jobs.test_follow_ups import a_then_b
from tests.server import ENDLESS, TRIVIAL

SHAPES = {"generate": {"kind": "cbf", "joined": True, "per_class": 15}}
AWKWARD = [
    "<script>alert(1)</script>",
    "$a$ and $\\bad{$",
    "=1+1",
    "温度 センサー",
    '"><img src=x>',
]


class Report(HTMLParser):
    """Reading one checks what holds for all: it is small, self-contained and has no script."""

    def __init__(self, html):
        super().__init__()
        self.html, self.tags, self.texts = html, [], []
        self.feed(html)
        self.text = " ".join(" ".join(self.texts).split())
        self.headline = re.search("<h1>(.*)</h1>", html)[1]
        self.charts = [about["aria-label"] for _, about in self.tags if about.get("role") == "img"]
        ids = self.values("id")
        assert len(html.encode()) < 2_000_000
        assert len(ids) == len(set(ids))
        assert not {"script", "img", "iframe", "text"} & {tag for tag, _ in self.tags}
        assert set(re.findall(r"url\(#(.*?)\)", html)) <= set(ids)
        for address in self.values("href") + self.values("src"):
            assert address.startswith("data:") or address[1:] in ids
        assert not re.search(r"\b(nan|None|inf)\b", self.text)

    def values(self, attribute):
        return [about[attribute] for _, about in self.tags if attribute in about]

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        if self.lasttag != "style":
            self.texts.append(text)


def report(server, job):
    return Report(server.http.get(f"/v1/jobs/{job['id']}/report").raise_for_status().text)


def kmeans(k):
    return {"algorithm": {"name": "kmeans", "k": k, "restarts": 1, "max_iterations": 2}}


def upload_array(server, array, **choices):
    np.save(file := io.BytesIO(), array)
    return server.upload(file.getvalue(), **choices)


@pytest.fixture(scope="module")
def motifs(server):
    return server.run(data=SHAPES, windows={"length": 128})


def test_the_verdict_comes_first_and_the_request_last(server, motifs):
    answer = server.http.get(f"/v1/jobs/{motifs['id']}/report")
    assert answer.headers["content-type"] == "text/html; charset=utf-8"
    assert answer.headers["content-security-policy"].startswith("default-src 'none';")
    assert "script-src" not in answer.headers["content-security-policy"]
    found, clusters = Report(answer.text), motifs["result"]["clusters"]
    assert found.headline.startswith(f"Found {len(clusters)} recurring shapes")
    assert found.text.index(motifs["result"]["verdict"]["explanation"]) < found.text.index(
        "p-value"
    )
    assert found.charts[2 * len(clusters) :] == [
        "The series from end to end",
        "Where each cluster's members lie",
        "The clusters' centers",
        "Centers from one shape-free dataset",
    ]
    assert f"steps {clusters[0]['typical']['start']:,} to" in found.text
    assert motifs["request"] in [json.loads(text) for text in found.texts if text.startswith("{")]


def test_sliding_windows_give_sine_waves_in_shape_free_data_too(server):
    job = server.run(
        data=SHAPES, windows={"mode": "sliding", "length": 64}, algorithm={"name": "kmeans", "k": 3}
    )
    theirs = job["result"]["verdict"]["surrogate_centers"]
    assert np.shape(theirs) == (3, 64)
    assert min(sine_share(np.array([center])) for center in theirs) > 0.9
    assert "do not base decisions on them" in report(server, job).headline


def test_jobs_that_the_first_release_stored_have_reports(tmp_path):
    stored = Path(__file__).parents[2] / "stored/0001.db.gz"
    (tmp_path / "old.db").write_bytes(gzip.decompress(stored.read_bytes()))
    database = Database(f"sqlite:///{tmp_path / 'old.db'}")
    database.migrate()
    with database.read() as session:
        done = session.scalars(select(Job).filter_by(status="succeeded")).all()
        results = [load_finished(session, job.owner, job.id) for job in done]
    database.engine.dispose()
    assert {job.kind for job in done} == {"clustering", "meaningfulness", "assignment", "rules"}
    for finished in results:
        found = Report(render(finished))
        assert found.charts and "Beside shape-free data" not in found.text


@pytest.mark.parametrize(
    ("request_", "advice"),
    [
        ({"data": {"generate": {"kind": "random_walk", "length": 1000}}}, "Nothing recurs"),
        ({"data": {"values": [1, 2, None, 4]}}, "too little data"),
        ({"data": {"values": [5] * 300}, "verdict": False}, "No clusters were found"),
        (
            {"data": {"points": [[1], [2], [9]]}, "verdict": False} | kmeans(2),
            "2 clusters, untested",
        ),
        ({"data": {"series": [[1, 1, 1]] * 20}}, "too little data"),
        ({"data": {"generate": {"kind": "cbf", "per_class": 6}}} | kmeans(1), "one group"),
        (
            {"data": {"series": [[1, None, 3, 1], [4, 5], [2, 1, 0]]}, "verdict": False}
            | kmeans(2),
            "untested",
        ),
    ],
)
def test_a_thin_result_still_says_what_to_do(server, request_, advice):
    assert advice in report(server, server.run(**request_)).headline


def test_dates_and_reading_warnings_are_shown(server, rng):
    days = np.datetime64("2020-01-01") + np.arange(400)
    values = 20 + (np.arange(400) % 7 == 2) * 5 + rng.random(400)
    values[[50, 51, 200]] = -999
    table = "day,sales\n" + "\n".join(f"{d},{v:.2f}" for d, v in zip(days, values, strict=True))
    job = server.run(data=server.upload(table), windows={"length": "1 week"})
    found, first = report(server, job), server.members(job)[0]
    assert "2020-01-01 to 2021-02-03" in found.text and "Length 7 days 7 steps" in found.text
    assert f"{first['start_time'][:10]} to {first['end_time'][:10]}" in found.text
    assert found.text.count("3 values of -999 were read as gaps") == 1


def test_users_text_stays_text(server, rng):
    data = {"series": rng.random((5, 16)).tolist(), "names": AWKWARD, "labels": AWKWARD}
    stored = server.store(**data) | {"select": AWKWARD}
    for windows in ({"mode": "whole"}, {"mode": "sliding", "length": 8, "step": 8}):
        job = server.run(data=stored, reference=data, windows=windows, verdict=False, **kmeans(5))
        answer = server.http.get(f"/v1/jobs/{job['id']}/report")
        assert set(AWKWARD) <= set(Report(answer.text).texts)
        assert (
            answer.headers["content-disposition"] == f'inline; filename="report-{job["id"]}.html"'
        )


def test_points_get_a_scatter_of_their_roles(server, rng):
    points = np.concatenate([rng.normal(0, 1, (100, 2)), rng.normal(12, 1, (100, 2))])
    job = server.run(
        data={"points": points.tolist()},
        algorithm={"name": "dbscan", "radius": 0.6, "min_points": 5},
    )
    found, roles = report(server, job), [member["role"] for member in server.members(job)]
    assert found.charts == ["A scatter of the points, colored by cluster"]
    for role, name in (("core", "core points"), ("border", "border points"), ("noise", "noise")):
        assert f"{name} ({roles.count(role)})" in found.text


def test_a_hierarchy_gets_a_dendrogram(server):
    job = server.run(data=TRIVIAL["data"], algorithm={"name": "hierarchical", "k": 2})
    assert "The dendrogram" in report(server, job).charts


@pytest.mark.parametrize("jitter", [0, 2])
def test_series_with_places_get_maps_even_across_the_date_line(server, rng, jitter):
    lon, lat = (one.ravel() for one in np.meshgrid(np.arange(150, 210, 5), np.arange(-20, 20, 5)))
    series = np.sin(np.outer(1 + (lon > 180), np.arange(24))) + rng.normal(0, 0.1, (len(lon), 24))
    lon = (lon + jitter * rng.standard_normal(len(lon)) + 180) % 360 - 180
    places = {"lat": [None, *lat[1:].tolist()], "lon": lon.tolist()}
    data = {"series": series.tolist(), "attributes": places}
    found = report(server, server.run(data=data, algorithm={"name": "snn"}, verdict=False))
    assert found.charts[:2] == ["A map of the clusters", "A map of the density"]
    assert "180°" in found.texts and "95 of 96 are drawn" in found.text


@pytest.mark.parametrize(
    ("values", "repeats", "advice"),
    [
        (np.cumsum(np.random.default_rng(1).standard_normal(800)), 6, "do not rely on them"),
        (np.resize([0, 9, 1, 1], 800) + np.linspace(0, 0.01, 800), 6, "are more repeatable"),
        (np.sin(np.arange(800)), 1, "cannot tell"),
    ],
)
def test_the_experiment_shows_its_grid(server, values, repeats, advice):
    grid = {"k": [4, 5], "window": [8, 16], "modes": ["sliding"], "repeats": repeats}
    job = server.run("meaningfulness", data={"values": values.tolist()}, **grid)
    found = report(server, job)
    assert advice in found.headline
    assert len(found.charts) == 2 and "Window of 16 steps" in found.text
    assert all(f"{cell['baseline']:.2g}" in found.text for cell in job["result"]["cells"])


def test_an_assignment_shows_the_new_members(server, motifs):
    new = {"generate": SHAPES["generate"] | {"seed": 1, "per_class": 5}}
    job = server.run("assignment", job_id=motifs["id"], data=new)
    found = report(server, job)
    total, left = job["result"]["member_count"], job["result"]["noise_count"]
    assert f" {total - left} occurrences" in found.headline and f" {left} stretch" in found.headline
    assert "1 series of 1,920 steps" in found.text
    assert "Where each cluster's members lie" in found.charts


def test_rules_are_set_against_chance(server, motifs):
    assert "No shape predicts" in report(server, server.run("rules", job_id=motifs["id"])).headline
    source = server.run(data=a_then_b(0)[0], windows={"length": 50})
    job = server.run("rules", job_id=source["id"])
    best = job["result"]["rules"][0]
    assert report(server, job).headline.startswith(
        f"After shape {best['antecedent']}, expect shape {best['consequent']} within"
    )


def test_a_million_members_fit(server):
    walk = {"generate": {"kind": "random_walk", "length": 1_000_000}}
    windows = {"mode": "sliding", "length": 16}
    job = server.run(data=walk, windows=windows, verdict=False, **kmeans(3))
    assert "999,985" in report(server, job).text


def test_many_clusters_and_channels_are_capped_and_say_so(server, rng):
    data = upload_array(server, rng.standard_normal((1100, 5, 200)))
    found = report(server, server.run(data=data, verdict=False, **kmeans(1000)))
    assert len(found.charts) == 2 * 12  # a profile and a center each
    assert "the 12 largest of 1,000 clusters" in found.text
    assert "The first 4 of 5 channels" in found.text


def test_a_scatter_and_two_maps_of_many_dots_fit(server, rng):
    x, y, lat, lon = rng.uniform(-60, 60, (4, 11_000))
    places = {"lat": lat.tolist(), "lon": lon.tolist()}
    data = {"points": np.column_stack([x, y]).tolist(), "attributes": places}
    found = report(server, server.run(data=data, algorithm={"name": "snn"}, verdict=False))
    assert len(found.charts) == 3 and "A sample of 10,000 points" in found.text


def test_a_long_selection_is_cut_and_says_so(server):
    data = server.store(generate={"kind": "random_walk", "length": 8, "count": 400})
    job = server.run(data=data | {"select": list(map(str, range(300)))}, verdict=False, **kmeans(2))
    assert "… 300 values" in (text := report(server, job).text) and "cut short" in text


def test_reports_made_at_once_are_the_same(server, motifs):
    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(lambda _: report(server, motifs).html, range(6)))) == 1


def test_a_job_without_a_result_has_no_report(server):
    job = server.submit("meaningfulness", **ENDLESS)
    server.http.post(f"/v1/jobs/{job['id']}/cancel")
    answer = server.http.get(f"/v1/jobs/{job['id']}/report")
    assert answer.status_code == 409 and "canceled" in answer.json()["detail"]
