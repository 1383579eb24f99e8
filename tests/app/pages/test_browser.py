"""The web page and /docs, in Chromium."""

import re

import numpy as np
from playwright.sync_api import expect

from tests.dated import with_outage
from tests.server import ENDLESS

PHONE = {"viewport": {"width": 360, "height": 740}}
DROP = """text => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], "dropped.csv"));
  const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
  document.querySelector(".drop").dispatchEvent(drop);
}"""


def press(page, name):
    page.get_by_role("button", name=name).click()


def choose(page, text):
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.locator("[type=file]").set_input_files(file)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def readings():
    """Hourly, with a sentinel value in the first of two columns."""
    hours = np.datetime64("2021-03-01T00:00") + 60 * np.arange(480)
    noise = np.random.default_rng(0).random((2, 480))
    load, price = 50 + 9 * (np.arange(480) % 24 > 17) + noise[0], 20 + noise[1]
    load[100:103] = -999
    rows = (f"{h},{a:.2f},{b:.2f}" for h, a, b in zip(hours, load, price, strict=True))
    return "time,<b>load</b> 温度,price\n" + "\n".join(rows)


def test_from_an_example_to_its_report_on_a_phone(server, visit):
    page = visit(server, **PHONE)
    assert fits(page)
    press(page, "Hidden shapes")
    expect(page.locator("h1")).to_have_text("1 series of 11,520 steps")
    assert fits(page)
    press(page, "Find clusters")
    expect(page.locator("h1")).to_contain_text("Found 3 recurring shapes")
    assert fits(page)
    address = page.url
    with page.expect_download() as download:
        page.get_by_role("link", name="Download report").click()
    assert "Found 3 recurring shapes" in download.value.path().read_text("utf-8")
    page.get_by_role("link", name="Open report").click()
    expect(page.get_by_role("img", name="The center of cluster")).to_have_count(3)
    assert fits(page)

    page.goto("/")
    page.locator(".rows a").first.click()
    expect(page).to_have_url(address)
    press(page, "Find rules")
    expect(page.get_by_role("heading", name="The rules")).to_be_visible()


def test_a_dropped_file_is_explained_read_again_and_clustered(server, visit):
    page = visit(server, refusals=[422])
    page.evaluate(DROP, readings())
    expect(page.locator(".notice")).to_contain_text("3 values of -999 were read as gaps")
    expect(page.get_by_role("cell", name="2021-03-01 01:00")).to_be_visible()
    page.get_by_text("Read it differently").click()
    page.get_by_label("Missing").fill("none")
    press(page, "Read again")
    expect(page.locator(".heading")).to_contain_text("no gaps")

    expect(page.get_by_label("<b>load</b> 温度")).to_be_checked()
    expect(page.get_by_label("price")).not_to_be_checked()
    page.get_by_text("Optional settings").click()
    page.get_by_label("Window length").fill("1 year")
    press(page, "Find clusters")
    expect(page.get_by_role("alert")).to_contain_text("Use a duration between them")
    page.get_by_label("Window length").fill("1d")
    press(page, "Find clusters")
    expect(page.locator(".about")).to_contain_text("<b>load</b> 温度")
    job = server.read({"id": page.url.rpartition("/")[2]})
    assert job["request"]["data"]["select"] == ["<b>load</b> 温度"]
    assert job["result"]["parameters"]["windows"]["length"] == 24


def test_anomalies_from_a_file_on_a_phone(server, visit):
    page = visit(server, refusals=[422], **PHONE)
    choose(page, with_outage().to_csv())
    page.get_by_text("Optional settings").click()
    page.get_by_label("Window length").fill("3")  # which is for clusters alone
    page.get_by_label("Length of each anomaly").fill("1 year")
    press(page, "Find anomalies")
    expect(page.get_by_role("alert")).to_contain_text("Use a duration between them")
    expect(page.get_by_label("Length of each anomaly")).to_have_attribute("aria-invalid", "true")
    page.get_by_label("Length of each anomaly").fill("8h")
    press(page, "Find anomalies")
    expect(page.locator("h1")).to_contain_text("unusual stretch")
    expect(page.locator(".ranked tr").nth(1)).to_contain_text("2024-02-07")
    assert fits(page)
    pin = page.locator(".pins .unusual").get_by_text("1", exact=True).bounding_box()
    plot = page.locator(".marked .plot").bounding_box()
    assert abs((pin["x"] + pin["width"] / 2 - plot["x"]) / plot["width"] - 37.3 / 56) < 0.01
    with page.expect_download() as download:
        page.get_by_role("link", name="Anomalies as CSV").click()
    assert download.value.path().read_text("utf-8").startswith("rank,series,start,length")


def test_a_clustering_stands_for_what_is_normal(server, visit):
    table = with_outage().to_frame().assign(spare=lambda rows: rows["load"].to_numpy()[::-1])
    january = server.upload(table[:"2024-01-31"].to_csv().encode()) | {"select": ["load"]}
    model, february = server.run(data=january), server.upload(table["2024-02":].to_csv().encode())
    page = visit(server, refusals=[422], **PHONE)

    def start(prepare):
        page.goto(f"/jobs/{model['id']}")
        page.get_by_text("Look for anomalies").click()
        prepare()
        assert fits(page)
        press(page, "Find anomalies")

    def request():
        expect(page.get_by_role("heading", name="How to reproduce this")).to_be_visible()
        expect(page.locator(".of-anomalies")).to_be_visible()
        return server.read({"id": page.url.rpartition("/")[2]})["request"]

    start(lambda: None)
    assert (request()["job_id"], request()["data"]) == (model["id"], january)
    start(lambda: page.get_by_label("In stored data").select_option(february["dataset_id"]))
    assert request()["data"] == february | {"select": ["load"]}
    start(lambda: choose(page, table["2024-02-07":"2024-02-07"].to_csv()))
    expect(page.locator("h1")).to_contain_text("unusual stretch")

    stored = server.pages("/v1/datasets")
    start(lambda: (choose(page, table.to_csv()), page.get_by_label("Length of").fill("1 year")))
    expect(page.get_by_role("alert")).to_contain_text("length")
    expect(page.get_by_label("Length of")).to_have_value("1 year")
    assert server.pages("/v1/datasets") == stored


def test_a_refused_file_can_be_settled_without_choosing_it_again(server, visit):
    page = visit(server, refusals=[422])
    choose(
        page,
        "day,sales\n" + "\n".join(f"0{n}/0{n}/2020,{n}" for n in range(1, 5)) + "\n04/05/2020,7",
    )
    expect(page.get_by_role("alert")).to_contain_text("date_order")
    expect(page.get_by_label("Date order")).to_be_focused()
    page.get_by_label("Date order").select_option("dmy")
    press(page, "Read again")
    expect(page.locator(".heading")).to_contain_text("2020-01-01 to 2020-05-04")
    page.on("dialog", lambda dialog: dialog.accept())
    dataset = page.url.partition("?")[0].replace("/datasets", "/v1/datasets")
    press(page, "Delete")
    expect(page).to_have_url("/")
    assert server.http.get(dataset).status_code == 404


def test_a_job_shows_progress_and_can_be_canceled(server, visit):
    job = server.submit("meaningfulness", **ENDLESS)
    page = visit(server, f"/jobs/{job['id']}")
    expect(page.get_by_role("status")).to_have_text(re.compile(r"Running: \d+%"))
    press(page, "Cancel")
    expect(page.locator("h1")).to_contain_text("canceled")
    assert server.read(job)["status"] == "canceled"


def test_the_page_works_without_scripts(server, visit):
    page = visit(server, java_script_enabled=False)
    choose(page, readings())
    press(page, "Read the file")
    press(page, "Find clusters")
    expect(page.get_by_role("link", name="Open report")).to_be_visible()


def test_the_first_example_in_the_docs_executes(server, visit):
    page = visit(server, "/docs")
    operation = page.locator("#operations-jobs-submit_clustering")
    operation.locator(".opblock-summary-control").click()
    press(operation, "Try it out")
    press(operation, "Execute")
    answer = operation.locator(".live-responses-table tbody")
    expect(answer.locator(".response-col_status")).to_contain_text("202")
    expect(answer).to_contain_text('"kind": "clustering"')
