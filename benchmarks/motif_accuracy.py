"""Accuracy, power and calibration of the default job."""

import numpy as np

from benchmarks import motif_data
from benchmarks.motif_data import motif_f1


def _run(server, values, **request):
    job = server.run(data={"values": values.tolist()}, **request)
    found = [
        (m["start"], m["length"], m["cluster"]) for m in server.members(job) if m["cluster"] >= 0
    ]
    server.http.delete(f"/v1/jobs/{job['id']}")
    return found, job["result"]


def accuracy(server, options):
    yield "| Series | Count | F1, length given | F1, nothing given | Meaningful |\n|---|---|---|---|---|"
    for name, cases in (
        ("Stitched, as supplied", motif_data.labelled(options.data)),
        ("Stitched afresh from the UCR sets", motif_data.stitched(options.data, 2, seed=99)),
        (
            "Two bursts on a walk",
            [motif_data.planted(6000, 80, 8, seed) for seed in range(200, 230)],
        ),
    ):
        scores = []
        for case in cases:
            given, _ = _run(server, case.values, windows={"length": case.length})
            found, result = _run(server, case.values)
            scores.append(
                (
                    motif_f1(given, case.truth),
                    motif_f1(found, case.truth),
                    result["verdict"]["meaningful"] is True,
                )
            )
        given, found, meaningful = np.mean(scores, axis=0)
        yield f"| {name} | {len(scores)} | {given:.2f} | {found:.2f} | {meaningful:.0%} |"
    request = {"windows": {"length": 128}, "algorithm": {"name": "auto", "k": 3}, "verdict": False}
    scores = [
        motif_f1(_run(server, case.values, **request)[0], case.truth)
        for case in map(motif_data.joined_cbf, range(100, 120))
    ]
    figure = f"{np.mean(scores):.2f} (least {min(scores):.2f})"
    yield f"| Joined cylinder-bell-funnel, k 3 given too | 20 | {figure} | | |"
