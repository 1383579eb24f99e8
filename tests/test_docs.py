"""The manual is checked against the product."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from app.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
    return [block for block in blocks if re.search(r"curl |post /", block)]


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(server, page, tmp_path):
    strict = (
        'set -euo pipefail\ncurl() { command curl --noproxy "*" --fail-with-body "$@"; echo; }\n'
    )
    script = strict + "".join(examples(page)).replace("http://127.0.0.1:8000", server.url)
    done = subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-1000:] + done.stderr
    answers = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    statuses = {answer["status"] for answer in answers if "status" in answer}
    assert statuses == {"succeeded"}


def test_every_setting_is_documented():
    text = (ROOT / "docs/operations.md").read_text()
    assert [name for name in Settings.model_fields if f"SINELESS_{name.upper()}" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
