"""What the service itself costs."""

import os
import tempfile
from unittest.mock import patch

import numpy as np

from benchmarks.speed import inputs
from benchmarks.speed.table import timed
from tests.server import ENDLESS, TRIVIAL, Server


def _spread(work, call):
    middle, high = np.percentile([timed(call)[0] for _ in range(200)], [50, 95]) * 1000
    return f"{work}: median {middle:.0f} ms, 95th percentile {high:.0f} ms."


def latency(server, _options):
    yield _spread("A trivial job, submit to result", lambda: server.run(**TRIVIAL))
    busy = server.submit("meaningfulness", {"Prefer": "wait=1"}, **ENDLESS)
    yield _spread("A status read while every core is busy", lambda: server.read(busy))
    yield _spread("A trivial job while every core is busy", lambda: server.run(**TRIVIAL))
    server.http.delete(f"/v1/jobs/{busy['id']}")


def start(*_):
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, NUMBA_CACHE_DIR=folder):
        for name in ("The first start", *["A later start"] * 3):
            seconds, server = timed(Server(folder).start)
            server.kill()
            yield f"{name}: ready in {seconds:.1f} s."


def million(server, _options):
    data = server.hold(inputs.planted(1_000_000).values)
    seconds, job = timed(lambda: server.run(data=data))
    meaningful = job["result"]["verdict"]["meaningful"]
    yield f"The default request on 1,000,000 points: {seconds:.0f} s; meaningful: {meaningful}."
