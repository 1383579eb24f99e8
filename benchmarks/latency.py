"""What the service itself costs."""

import numpy as np

from benchmarks.timing import Row, fastest
from tests.server import ENDLESS, TRIVIAL


def _row(work, call):
    seconds = [fastest(call, 1)[0] for _ in range(200)]
    note = f"median of 200; 95th percentile {np.percentile(seconds, 95):.3g} s"
    return Row(work, np.median(seconds), note=note)


def latency(server, _options):
    yield _row("A trivial job, submit to result", lambda: server.run(**TRIVIAL))
    busy = server.submit("meaningfulness", {"Prefer": "wait=1"}, **ENDLESS)
    yield _row("A status read while every core is busy", lambda: server.read(busy))
    yield _row("A trivial job while every core is busy", lambda: server.run(**TRIVIAL))
    server.http.delete(f"/v1/jobs/{busy['id']}")
