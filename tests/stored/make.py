"""python -m tests.stored.make NAME: keep a small database, and what the API said of it.

Run it once for each release that changes what is stored. Never remake an old one. A NAME that
ends in "dated" gets jobs on dated data.
"""

import gzip
import json
import signal
import sqlite3
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.dated import WEEKS, as_long, launched, load, products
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


def fill_dated(server):
    """Follow-ups prepare the data again, and must give what they gave whatever the defaults become."""
    rng = np.random.default_rng(0)
    wide = launched(products(rng, each=6, weeks=WEEKS[:60])[0], 10 * (np.arange(12) % 3))
    hours = pd.date_range("2024-03-18 05:00", periods=24 * 21, freq="h", tz="Europe/Berlin")
    series = load(rng, hours).round(2)
    days = {"mode": "sliding", "length": "1d", "step": "1d"}
    for table, options in (
        (as_long(wide).to_csv(index=False), {}),
        (wide.to_csv(), {"windows": {"mode": "whole"}, "season": 4}),
        (series.to_csv(index_label="time"), {"windows": days}),
        (series.cumsum().to_csv(index_label="time"), {"windows": days}),
        (series.to_csv(index_label="time"), {"windows": {"length": "1d"}}),
    ):
        data = server.upload(table)
        job = server.run(data=data, algorithm={"name": "auto", "k": 2}, verdict=False, **options)
        server.run("assignment", job_id=job["id"], data=data)
        if job["result"]["parameters"]["windows"]["mode"] != "whole":
            server.run("rules", job_id=job["id"])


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
            (fill_dated if name.endswith("dated") else fill)(server)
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
