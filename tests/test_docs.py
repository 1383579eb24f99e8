"""The manual is checked against the product."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from app.settings import Settings
from tests.server import COMMAND

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def examples(page):
    return [block for block in blocks(page, "sh") if re.search(r"curl |post /", block)]


def commands(page):
    return [block for block in blocks(page, "sh") if "sineless run" in block]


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


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python")], ids=lambda page: page.name
)
def test_python_examples_run(server, page, tmp_path):
    program = "".join(blocks(page, "python")).replace("http://127.0.0.1:8000", server.url)
    command = [sys.executable, "-W", "error", "-c", program]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert page.name != "README.md" or done.stdout.endswith("False\n")


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_command_examples_run(page, tmp_path):
    script = f'set -euo pipefail\nPATH="{Path(COMMAND).parent}:$PATH"\n' + "".join(commands(page))
    done = subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    ranked = list(tmp_path.glob("*.anomalies.html"))
    assert len(ranked) == script.count("sineless anomalies")
    (report,) = set(tmp_path.glob("*.html")) - set(ranked)
    assert f"Report: {report.name}" in done.stdout and "Cluster 0" in report.read_text("utf-8")


def test_every_setting_is_documented():
    text = (ROOT / "docs/operations.md").read_text()
    assert [name for name in Settings.model_fields if f"SINELESS_{name.upper()}" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
