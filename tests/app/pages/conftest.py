import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


# Not for the whole session: while Playwright runs, no other test could start an event loop.
@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if not (executable := next(found, None)):
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a server's page, and in the end checks for errors and for requests to other hosts."""
    contexts, faults = [], []

    def open_page(server, path="/", refusals=(), **options):
        def on_request(request):
            if not request.url.startswith((f"{server.url}/", "data:", "blob:")):
                faults.append(request.url)

        def on_console(message):
            is_expected = any(f"a status of {status}" in message.text for status in refusals)
            if message.type == "error" and not is_expected:
                faults.append(message.text)

        contexts.append(context := browser.new_context(base_url=server.url, **options))
        context.on("request", on_request)
        context.on("console", on_console)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        page = context.new_page()
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
