"""python -m tests.stored.make NAME: keep a small database, and what the API said of it.

Run it once for each release that changes what is stored. Never remake an old one.
"""

import gzip
import json
import signal
import sqlite3
import sys
import tempfile
from pathlib import Path

from tests.server import ENDLESS, TRIVIAL, Server

SHAPES = {"generate": {"kind": "cbf", "per_class": 4, "joined": True}}


def fill(server):
    days = [f"2024-01-{day:02}T00:00:00Z" for day in range(1, 5)]
    server.store(values=[[1.5, None, 0.1, 1e-30], [1, 2, 3, 4]], name="Größe", times=days)
    server.store(
        series=[[1, 2, 3], [4, 5]], labels=["a", 1], attributes={"lat": [1, 2], "lon": [3, None]}
    )
    server.upload(b"day;a;b\n01.02.2024;1,5;2\n02.02.2024;2,5;3\n13.02.2024;3;4\n")
    motifs = server.run(data=SHAPES, windows={"length": 128}, algorithm={"name": "auto", "k": 2})
    data = motifs["request"]["data"]
    server.run("assignment", job_id=motifs["id"], data=data)
    server.run("rules", job_id=motifs["id"])
    server.run("meaningfulness", data=data, k=[3], window=[8], repeats=2)
    sliding = {"mode": "sliding", "length": 8, "step": 20}
    server.run(data=data, windows=sliding, algorithm={"name": "hierarchical", "k": 2})
    server.run(data=TRIVIAL["data"], algorithm={"name": "dbscan", "radius": 2, "min_points": 2})
    server.finish(server.submit("meaningfulness", time_limit=0.1, **ENDLESS | {"data": data}))


def answers(server):
    paths = []
    for dataset in server.pages("/v1/datasets"):
        paths += [f"/v1/datasets/{dataset['id']}", f"/v1/datasets/{dataset['id']}/series"]
    for job in server.pages("/v1/jobs"):
        paths += [f"/v1/jobs/{job['id']}", f"/v1/jobs/{job['id']}/members"]
    asked = {path: server.http.get(path) for path in paths}
    return {path: answer.json() for path, answer in asked.items() if answer.is_success}


def main(name):
    with tempfile.TemporaryDirectory() as folder:
        with Server(folder) as server:
            fill(server)
            said = answers(server)
            server.process.send_signal(signal.SIGTERM)
            server.process.wait()
        with Server(folder, "--no-worker") as server:
            server.submit(**TRIVIAL)  # stays queued
        sqlite3.connect(Path(folder, "sineless.db")).execute("VACUUM INTO ?", [f"{folder}/copy"])
        kept = {"db": Path(folder, "copy").read_bytes(), "json": json.dumps(said).encode()}
    for kind, content in kept.items():
        Path(__file__).with_name(f"{name}.{kind}.gz").write_bytes(gzip.compress(content))


if __name__ == "__main__":
    main(sys.argv[1])
