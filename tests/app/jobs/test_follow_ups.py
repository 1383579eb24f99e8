"""Assignment and rules, and what a collection's result carries."""

import numpy as np
import pytest

from tests.shapes import three_families, with_nulls


def a_then_b(seed):
    """Two shapes, the second always soon after the first, and a third anywhere."""
    rng, steps = np.random.default_rng(seed), np.linspace(0, 1, 50)
    shapes = [
        3 * np.sin(5 * np.pi * steps**2),
        4 * (steps % 0.5) * 2 - 2,
        4 * np.exp(-40 * (steps - 0.5) ** 2),
    ]
    parts = []
    for kinds in rng.permutation(24):
        for kind in [0, 1] if kinds % 2 else [2]:
            parts += [shapes[kind], np.zeros(rng.integers(10, 30))]
        parts.append(np.zeros(rng.integers(150, 400)))
    series = np.concatenate(parts)
    return {"values": (series + 0.3 * rng.standard_normal(len(series))).tolist()}, np.array(shapes)


@pytest.fixture(scope="module")
def shapes_job(server):
    return server.run(data=a_then_b(0)[0], windows={"length": 50})


def test_a_planted_rule_is_found(server, shapes_job):
    centers = [cluster["center"] for cluster in shapes_job["result"]["clusters"]]
    assert len(centers) == 3
    a, b, _ = (
        np.argmax([np.correlate(c, shape - shape.mean(), "full").max() for c in centers])
        for shape in a_then_b(0)[1]
    )
    searched = server.run("rules", job_id=shapes_job["id"])["result"]["rules"][0]
    assert (searched["antecedent"], searched["consequent"], searched["significant"]) == (a, b, True)
    best, *rest = server.run("rules", job_id=shapes_job["id"], within=60)["result"]["rules"]
    assert (best["antecedent"], best["consequent"], best["support"], best["confidence"]) == (
        a,
        b,
        12,
        1,
    )
    assert best["significant"] and best["j_measure"] == pytest.approx(-np.log2(best["chance"]) / 3)
    assert not any(rule["significant"] for rule in rest)


@pytest.mark.parametrize("normalization", ["z", "none"])
def test_a_random_walk_gives_rules_but_no_significant_one(server, normalization):
    request = {
        "windows": {"mode": "sliding", "length": 16},
        "algorithm": {"name": "kmeans", "k": 6},
        "normalization": normalization,
    }
    job = server.run(data={"generate": {"kind": "random_walk"}}, verdict=False, **request)
    rules = server.run("rules", job_id=job["id"])["result"]["rules"]
    assert rules and not any(rule["significant"] for rule in rules)


def test_stored_shapes_are_found_again_and_in_a_new_recording(server, shapes_job):
    def assigned(data):
        return server.run("assignment", job_id=shapes_job["id"], data=data)

    again = server.members(assigned(shapes_job["request"]["data"]))
    assert [one for one in again if one["cluster"] >= 0] == [
        pytest.approx(member) for member in server.members(shapes_job)
    ]
    assert [c["size"] for c in assigned(a_then_b(1)[0])["result"]["clusters"]] == pytest.approx(
        [12] * 3, abs=1
    )
    unrelated = assigned({"values": np.random.default_rng(0).standard_normal(3000).tolist()})
    assert unrelated["result"]["member_count"] == unrelated["result"]["noise_count"]
    assert server.http.delete(f"/v1/jobs/{shapes_job['id']}").status_code == 409


def test_follow_ups_that_cannot_work_are_refused(server, shapes_job):
    points = server.run(data={"points": [[0, 0], [0, 1], [9, 9], [9, 8]]})
    for kind, body, status, words in (
        ("rules", {"job_id": "nobody"}, 404, "no job"),
        ("rules", {"job_id": points["id"]}, 422, "whole series"),
        ("assignment", {"job_id": points["id"], "data": {"points": [[1, 2, 3]]}}, 422, "2 values"),
        (
            "assignment",
            {"job_id": shapes_job["id"], "data": {"values": [1, 2]}},
            422,
            "no 50 steps",
        ),
    ):
        answer = server.http.post(f"/v1/jobs/{kind}", json=body)
        assert (answer.status_code, words in answer.json()["detail"]) == (status, True)


def test_raw_points_are_assigned_in_their_own_units(server):
    points = [[100, 0], [100, 1], [101, 0], [900, 9], [900, 8]]
    job = server.run(data={"points": points}, algorithm={"name": "kmeans", "k": 2})
    members = server.members(
        server.run(
            "assignment", job_id=job["id"], data={"points": [[900, 8.25], [100.5, 0.5], [0.5, 1e6]]}
        )
    )
    assert [member["cluster"] for member in members] == [1, 0, -1]
    assert members[0]["distance"] == pytest.approx(0.25)


def test_a_collection_with_a_season_gaps_labels_and_a_reference(server, rng):
    series, labels = three_families(rng)
    seasonal = series + 20 * rng.standard_normal((45, 1)) * np.sin(np.arange(48) * np.pi / 3)
    seasonal[0, 5] = np.nan
    job = server.run(
        data={"series": list(map(with_nulls, seasonal)), "labels": labels.tolist()},
        reference={"values": list(range(0, -48, -1)), "name": "falling"},
        algorithm={"name": "snn", "attach_noise": True},
        season=6,
    )
    result, members = job["result"], server.members(job)
    assert (result["quality"]["ari"], result["quality"]["nmi"]) == (1, 1)
    ramps = min(result["clusters"], key=lambda cluster: cluster["correlations"]["falling"])
    assert ramps["correlations"]["falling"] < -0.95 and int(ramps["typical"]["series"]) >= 30
    assert {member["role"] for member in members} <= {"core", "border", "noise"}
    assert all(0 <= member["density"] <= 1 for member in members)
    assert "cycle of 6" in result["notes"][0] and "1 gaps" in result["notes"][1]


def test_independent_days_follow_each_other_about_as_often_as_chance(server, rng):
    days = rng.permutation(three_families(rng, each=200, length=24)[0])
    request = {
        "windows": {"mode": "sliding", "length": 24, "step": 24},
        "algorithm": {"name": "kmeans", "k": 3},
    }
    job = server.run(data={"values": days.ravel().tolist()}, verdict=False, **request)
    rules = server.run("rules", job_id=job["id"])["result"]["rules"]
    assert max(rule["confidence"] - rule["chance"] for rule in rules) < 0.1
    late = {"job_id": job["id"], "data": {"values": [None, *range(30)]}}
    pieces = server.members(server.run("assignment", **late))
    assert [(one["start"], one["length"]) for one in pieces] == [(1, 30)]
