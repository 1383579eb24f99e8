"""The web page on a server that has keys."""

import httpx
import pytest
from playwright.sync_api import expect

from app.settings import Settings
from app.web import cookies
from tests.server import TRIVIAL, Server

ANN, BOB = "first-secret-key", "second-secret-key"


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locked")
    with Server(folder, "--no-worker", api_keys=f"ann:{ANN},bob:{BOB}") as running:
        yield running


@pytest.fixture
def client(locked):
    with httpx.Client(base_url=locked.url, trust_env=False) as own:
        yield own


def sign_in(client, key, headers=None, **form):
    return client.post("/sign-in", data={"key": key, **form}, headers=headers)


def test_signing_in_and_out_in_a_browser(locked, visit):
    page = visit(locked, "/datasets", refusals=[401])
    for key in ("wrong", ANN):
        page.get_by_label("API key").fill(key)
        page.get_by_role("button", name="Sign in").click()
        if key != ANN:
            expect(page.get_by_role("alert")).to_contain_text("not valid")
    expect(page).to_have_url("/datasets")
    page.goto("/")
    file = {"name": "a.txt", "mimeType": "text/plain", "buffer": b"1\n2\n4\n3\n"}
    page.locator("[type=file]").set_input_files(file)
    page.get_by_role("button", name="Find clusters").click()
    expect(page.get_by_role("status")).to_have_text("Waiting for a worker…")
    assert page.evaluate("document.cookie") == ""
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("API key")).to_be_visible()
    assert page.context.cookies() == []
    assert ANN not in locked.log.read_text()


def test_only_a_browser_gets_the_form_with_its_401(client):
    plain, form = client.get("/"), client.get("/", headers={"Accept": "text/html"})
    assert plain.status_code == form.status_code == 401
    assert plain.json()["title"] == "Key needed" and 'action="/sign-in"' in form.text


def test_the_cookie_is_guarded_and_is_not_the_key(client):
    header = sign_in(client, ANN).headers["set-cookie"]
    assert "HttpOnly" in header and "SameSite=strict" in header
    assert ANN not in header and "Secure" not in header
    assert client.get("/v1/jobs").status_code == 200
    cookie = client.cookies[cookies.COOKIE]
    client.cookies.clear()
    assert client.get("/", headers={"Authorization": f"Bearer {cookie}"}).status_code == 401
    for forged in (ANN, f"9{cookie}", cookie[:-1], ""):
        assert client.get("/", headers={"Cookie": f"{cookies.COOKIE}={forged}"}).status_code == 401
    assert "Secure" in sign_in(client, ANN, {"X-Forwarded-Proto": "https"}).headers["set-cookie"]


def test_a_cookie_ends_with_its_key_or_its_time(monkeypatch):
    both, rotated = Settings(api_keys="ann:old,ann:new"), Settings(api_keys="ann:new")
    assert cookies.owner_of_cookie(both, cookies.cookie_for("old")) == "ann"
    assert cookies.owner_of_cookie(rotated, cookies.cookie_for("old")) is None
    monkeypatch.setattr(cookies, "LIFETIME", -1)
    assert cookies.owner_of_cookie(both, cookies.cookie_for("old")) is None


@pytest.mark.parametrize(
    "foreign",
    [{"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}, {"Origin": "null"}],
)
def test_other_sites_cannot_write_with_the_cookie(locked, client, foreign):
    assert sign_in(client, ANN, foreign).status_code == 403
    sign_in(client, ANN)
    for path in ("/examples/walk", "/v1/jobs/clustering", "/sign-out"):
        assert client.post(path, json=TRIVIAL, headers=foreign).status_code == 403
    assert client.post("/examples/walk", headers={"Origin": locked.url}).status_code == 303
    with_key = foreign | {"Authorization": f"Bearer {ANN}"}
    assert client.post("/v1/jobs/clustering", json=TRIVIAL, headers=with_key).status_code == 202


@pytest.mark.parametrize("then", ["//a.example", "https://a.example/", "/\\a.example"])
def test_signing_in_leads_to_no_other_site(client, then):
    assert sign_in(client, ANN, then=then).headers["location"] == "/"


def test_a_large_sign_in_form_is_refused(client):
    assert sign_in(client, "x" * 10_000).status_code == 413


def test_an_owner_sees_only_its_own_on_every_page(locked, client):
    job = locked.submit(headers={"Authorization": f"Bearer {ANN}"}, **TRIVIAL)
    own = {"jobs": job["id"], "datasets": job["request"]["data"]["dataset_id"]}
    for key, is_hers in ((ANN, True), (BOB, False)):
        sign_in(client, key)
        for noun, one in own.items():
            assert (one in client.get("/").text) == (one in client.get(f"/{noun}").text) == is_hers
            assert client.get(f"/{noun}/{one}").status_code == (200 if is_hers else 404)
    for action in ("jobs/cancel", "jobs/delete", "jobs/rules", "datasets/jobs", "datasets/delete"):
        noun, verb = action.split("/")
        assert client.post(f"/{noun}/{own[noun]}/{verb}").status_code == 404
