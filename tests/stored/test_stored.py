"""What each release stored opens whole in this one."""

import gzip
import json
from pathlib import Path

import pytest

from tests.server import Server


def assert_holds(new, old, where):
    """Later releases may add fields."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_holds(new[key], value, f"{where}.{key}")
    elif isinstance(old, list):
        for one, other in zip(new, old, strict=True):
            assert_holds(one, other, where)
    else:
        assert new == old, where


@pytest.mark.parametrize("name", ["0001", "0002"])
def test_a_stored_database_opens_whole(sqlite, tmp_path, name):
    def unpacked(kind):
        return gzip.decompress(Path(__file__).with_name(f"{name}.{kind}.gz").read_bytes())

    (tmp_path / "sineless.db").write_bytes(unpacked("db"))
    with Server(tmp_path, slots=1) as server:
        for path, answer in json.loads(unpacked("json")).items():
            assert_holds(server.http.get(path).json(), answer, path)
        queued, *_, motifs = server.pages("/v1/jobs")
        assert server.finish(queued)["status"] == "succeeded"
        server.run("assignment", job_id=motifs["id"], data=motifs["request"]["data"])
        for job in server.pages("/v1/jobs", status="succeeded"):
            assert server.http.get(f"/v1/jobs/{job['id']}/report").status_code == 200
