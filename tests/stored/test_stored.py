"""What each release stored opens whole in this one."""

import gzip
import json
from contextlib import contextmanager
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


def overlap(one, other):
    end = min(one["start"] + one["length"], other["start"] + other["length"])
    return one["series"] == other["series"] and max(one["start"], other["start"]) < end


@contextmanager
def serving(name, folder):
    """A server on the kept database, once it has said all that it said then."""

    def unpacked(kind):
        return gzip.decompress(Path(__file__).with_name(f"{name}.{kind}.gz").read_bytes())

    (folder / "sineless.db").write_bytes(unpacked("db"))
    with Server(folder, slots=1) as server:
        for path, answer in json.loads(unpacked("json")).items():
            assert_holds(server.http.get(path).json(), answer, path)
        yield server
        for job in server.pages("/v1/jobs", status="succeeded"):
            assert server.http.get(f"/v1/jobs/{job['id']}/report").status_code == 200


@pytest.mark.parametrize("name", ["0001", "0002"])
def test_a_stored_database_opens_whole(sqlite, tmp_path, name):
    with serving(name, tmp_path) as server:
        queued, *_, motifs = server.pages("/v1/jobs")
        assert server.finish(queued)["status"] == "succeeded"
        server.run("assignment", job_id=motifs["id"], data=motifs["request"]["data"])


@pytest.mark.parametrize("name", ["0002-dated", "0.3.0-dated"])
def test_stored_jobs_on_dates_serve_follow_ups_as_they_did(sqlite, tmp_path, name):
    with serving(name, tmp_path) as server:
        follow_ups = [job for job in server.pages("/v1/jobs") if job["kind"] != "clustering"]
        assert len(follow_ups) == 8
        for old in map(server.read, follow_ups):
            new = server.run(old["kind"], **old["request"])
            if old["kind"] == "rules":
                # What was counted stays, while the test of it has changed.
                for rule in old["result"]["rules"]:
                    del rule["p_value"], rule["significant"]
                assert_holds(new["result"]["rules"], old["result"]["rules"], "rules")
                continue
            # What the old members leave uncovered is now listed too, in no cluster.
            before, now = server.members(old), server.members(new)
            places = {(one["series"], one["start"]) for one in before}
            kept = [one for one in now if (one["series"], one["start"]) in places]
            added = [one for one in now if (one["series"], one["start"]) not in places]
            for ours, theirs in zip(kept, before, strict=True):
                # Every member has this field once any piece has a reason.
                assert ours.pop("reason", None) == theirs.pop("reason", None)
                assert ours == theirs | {"distance": pytest.approx(theirs["distance"], rel=1e-4)}
            for piece in added:
                assert piece["cluster"] == -1 and piece["distance"] > 0
                assert not any(overlap(piece, one) for one in now if one is not piece)
            assert_holds(new["result"]["clusters"], old["result"]["clusters"], "clusters")
            for count in ("member_count", "noise_count"):
                assert new["result"][count] == old["result"][count] + len(added)
