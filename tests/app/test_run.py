"""`sineless run` and `sineless anomalies`"""

import os
import subprocess

import numpy as np
import pytest

from tests.dated import with_outage
from tests.server import COMMAND
from tests.shapes import three_families


@pytest.fixture
def run(tmp_path):
    rows = three_families(np.random.default_rng(1), each=6)[0].round(3)
    lines = [";".join(["shop", *(f"week {week}" for week in range(48))])]
    lines += [";".join([f"={index}", *map(str, row)]) for index, row in enumerate(rows)]
    (tmp_path / "sales.csv").write_text("\n".join(lines))
    # It must not look at the service's settings.
    environment = os.environ | {"SINELESS_DATABASE_URL": "nonsense"}
    return lambda *arguments, command="run": subprocess.run(
        [COMMAND, command, *arguments],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )


def test_it_says_and_writes_what_the_service_would(run, server, tmp_path):
    done = run("sales.csv", "--members", "members.csv")
    job = server.run(data=server.upload((tmp_path / "sales.csv").read_bytes()))
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("Meaningful. Found 3 clusters")
    assert job["result"]["verdict"]["explanation"] in done.stdout
    assert "Found 3 clusters" in (tmp_path / "sales.report.html").read_text("utf-8")
    members = server.http.get(f"/v1/jobs/{job['id']}/members?format=csv").content
    assert (tmp_path / "members.csv").read_bytes() == members and b"'=0," in members
    assert len(list(tmp_path.iterdir())) == 3


def test_anomalies_are_printed_and_written_as_the_service_has_them(run, server, tmp_path):
    with_outage().to_csv(tmp_path / "load.csv")
    done = run("load.csv", "--table", "list.csv", "--set", "length=8h", command="anomalies")
    job = server.run(
        "anomalies", data=server.upload((tmp_path / "load.csv").read_bytes()), length="8h"
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("Unusual. Found") and "\n 1. 2024-02-07 0" in done.stdout
    assert job["result"]["anomalies"][0]["description"] in done.stdout
    assert "Beside what was expected" in (tmp_path / "load.anomalies.html").read_text("utf-8")
    table = server.http.get(f"/v1/jobs/{job['id']}/anomalies?format=csv").content
    assert (tmp_path / "list.csv").read_bytes() == table
    refused = run("load.csv", "--table", "load.csv", command="anomalies")
    assert refused.returncode == 1 and "--table: would overwrite" in refused.stderr


def test_members_can_go_down_a_pipe(run):
    done = run("sales.csv", "--set", "verdict=false", "--members", "/dev/stdout")
    header = "series,start,length,cluster,distance,confidence,runner_up"
    assert done.returncode == 0 and f"{header}\n'=0," in done.stdout


def test_fields_and_ways_of_reading_can_be_set(run, tmp_path):
    settings = ["--set", "algorithm.k=2", "--set", "verdict=false", "--set", "layout=rows"]
    names = [part for name in ("=0", "=1", "=7") for part in ("--select", name)]
    done = run("sales.csv", "--report", "two.html", *settings, *names)
    assert done.stdout.startswith("Not tested. Found 2 clusters")
    assert "3 series of 48 steps" in (tmp_path / "two.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "'missing.csv' cannot be read"),
        (["sales.csv", "--members", "./sales.csv"], "--members: would overwrite 'sales.csv'"),
        (["sales.csv", "--report", "a", "--members", "a"], "--members: would overwrite 'a'"),
        (["sales.csv", "--report", "no/folder.html"], "is no file in a folder that exists"),
        (["sales.csv", "--set", "k"], "Write it like algorithm.k=3"),
        (["sales.csv", "--set", "algorithm.k=99"], "algorithm.k: is 99, but there are only 18"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(run, tmp_path, arguments, message):
    before = (tmp_path / "sales.csv").read_bytes()
    done = run(*arguments)
    assert done.returncode == 1 and message in done.stderr and done.stderr.count("\n") == 1
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]
