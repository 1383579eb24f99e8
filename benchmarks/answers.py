"""python -m benchmarks.answers FILE: records what a server answers to a spread of requests.

With --against, it lists the answers that differ from an earlier recording. That shows whether a
change which should leave results alone did so. Floats compare exactly, so use one machine for both.
"""

import argparse
import json
import re
import sys
import tempfile
from hashlib import sha256
from pathlib import Path

from tests.server import COMMAND, WAIT, Server

_VOLATILE = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|<time .*?</time>|(?<=by Sineless )[\d.]+"
    r'|(?<=ed_at":)"[^"]+"'
)
SHAPES = {"generate": {"kind": "cbf", "joined": True, "per_class": 10}}
COLLECTION = {"generate": {"kind": "cbf", "per_class": 12}}
WALK = {"generate": {"kind": "random_walk", "length": 1500}}
POINTS = {"points": [[x % 5 + 20 * (x % 2), x % 7] for x in range(60)]}
ALGORITHMS = "auto kmeans hierarchical em som kmedoids kshape birch cure dbscan jarvis_patrick snn"
DISTANCES = "euclidean manhattan chebyshev mahalanobis dtw cosine sbd"
SMALL_GRID = {"k": [3], "window": [8], "repeats": 3}
WRONG_CLUSTERINGS = [
    {"algorithm": {"name": "kmeans", "k": 0}},
    {"algorithm": {"name": "kmeans", "k": 900}},
    {"algorithm": {"name": "magic"}},
    {"algorithm": {"k": 3}},
    {"algorithm": {"name": "snn", "neighbors": 400}},
    {"algorithm": {"name": "kmeans", "init": [[1, 2]]}},
    {"algorithm": {"name": "hierarchical", "linkage": "ward"}, "distance": {"name": "dtw"}},
    {"windows": {"length": 1}},
    {"windows": {"length": 99_999}},
    {"windows": {"length": "1d"}},
    {"windows": {"step": 2}},
    {"windows": {"mode": "sliding", "step": 0}},
    {"windows": {"mode": "random", "count": 10**6}},
    {"distance": {"name": "cosine", "band": 0.1}},
    {"season": 5000},
    {"reference": {"values": [[1, 2], [3, 4]]}},
    {"time_limit": 10**9},
    {"surprise": 1, "seed": -1},
    {"data": {"values": [None, None]}},
    {"data": {"values": [1, "2"]}},
    {"data": {"values": [1e200]}},
    {"data": {"series": [[1], [2]], "names": ["a", "a"]}},
    {"data": {"dataset_id": "none"}},
    {"data": POINTS, "windows": {"length": 2}},
    {
        "data": {"generate": {"kind": "random_walk", "length": 500_000}},
        "windows": {"mode": "sliding", "length": 8},
        "algorithm": {"name": "hierarchical"},
    },
]


def clusterings():
    for name in ALGORITHMS.split():
        algorithm = {"algorithm": {"name": name}}
        yield {"data": COLLECTION} | algorithm
        yield {"data": POINTS} | algorithm
        yield {"data": SHAPES, "windows": {"length": 128}} | algorithm
        sliding = {"windows": {"mode": "sliding", "length": 16, "step": 7}}
        yield {"data": WALK, "verdict": False} | sliding | algorithm
    for name in DISTANCES.split():
        for algorithm in ("auto", "hierarchical", "kmeans", "dbscan"):
            yield {"data": COLLECTION, "distance": {"name": name}, "algorithm": {"name": algorithm}}
    for name in ("minmax", "amplitude", "offset", "none"):
        yield {"data": COLLECTION, "normalization": name, "seed": 3}
        yield {"data": SHAPES, "normalization": name}
        yield {"data": WALK, "normalization": name, "windows": {"mode": "random", "length": 32}}
    yield from ({"data": data} for data in (SHAPES, WALK, {"values": [1, 2, None, 4]}))
    yield {"data": SHAPES, "windows": {"mode": "sliding"}}
    yield {"data": COLLECTION, "windows": {"mode": "motif"}, "verdict": False}
    yield {"data": COLLECTION, "season": 8, "reference": {"values": list(range(50))}}
    yield {"data": POINTS, "algorithm": {"name": "kmeans", "init": [[0, 0], [20, 3]]}}
    yield {
        "data": {"series": [[1, 1, 1], [1, None, 3, 5], [3, 2], [5, 2, 1]], "labels": list("aabb")}
    }
    yield from ({"data": COLLECTION} | wrong for wrong in WRONG_CLUSTERINGS)


def experiments():
    for name in ALGORITHMS.split():
        yield {"data": WALK, "algorithm": {"name": name}} | SMALL_GRID | {"modes": ["random"]}
    yield {"data": SHAPES, "k": [3, 5], "window": [16, 128], "repeats": 10}
    yield {"data": SHAPES, "modes": ["motif", "sliding"], "k": [3], "window": [128], "repeats": 4}
    yield {"data": COLLECTION, "modes": ["whole"], "matching": "pairwise"} | SMALL_GRID
    yield {"data": SHAPES, "reference": WALK} | SMALL_GRID | {"repeats": 1}
    yield {"data": SHAPES, "reference": SHAPES, "algorithm": {"name": "hierarchical"}} | SMALL_GRID
    yield {"data": {"values": [1] * 100}}
    yield {"data": WALK, "k": [3, 3]}
    yield {"data": WALK, "window": ["1d"]}
    yield {"data": WALK, "repeats": 10_000, "restarts": 100}


class Recorder:
    def __init__(self, server):
        self.server, self.answers = server, {}

    def keep(self, name, answer):
        text = _VOLATILE.sub("0", answer.text)
        is_json = "json" in answer.headers["content-type"] and len(text) < 500_000
        self.answers[name] = [answer.status_code, text if is_json else _digest(text)]

    def job(self, name, kind, request):
        http = self.server.http
        answer = http.post(f"/v1/jobs/{kind}", json=request, headers=WAIT)
        if not answer.is_success:
            return self.keep(name, answer)
        job = self.server.finish(answer.json())
        for part in ("", "/members?format=csv", "/members?limit=3", "/report"):
            self.keep(name + part, http.get(f"/v1/jobs/{job['id']}{part}"))
        return job

    def clustering(self, name, request):
        if job := self.job(name, "clustering", request):
            source = {"job_id": job["id"]}
            self.job(f"{name}/assignment", "assignment", source | {"data": job["request"]["data"]})
            self.job(f"{name}/walk", "assignment", source | {"data": WALK})
            self.job(f"{name}/rules", "rules", source)

    def file(self, path, name):
        answer = self.server.http.post("/v1/datasets", content=path.read_bytes())
        self.keep(name, answer)
        if not answer.is_success:
            return
        stored = answer.json()
        data = {"dataset_id": stored["id"]}
        self.keep(f"{name}/series", self.server.http.get(f"/v1/datasets/{stored['id']}/series"))
        if stored["value_count"] <= 25_000:
            self.clustering(f"{name}/default", {"data": data})
            days = {"mode": "sliding", "length": "1d", "step": "1d"}
            self.job(f"{name}/days", "clustering", {"data": data, "windows": days})


def _digest(text):
    return sha256(" ".join(text.split()).encode()).hexdigest()


def record(server, folder):
    recorder = Recorder(server)
    for request in clusterings():
        recorder.clustering(json.dumps(request), request)
    for request in experiments():
        recorder.job(f"experiment {json.dumps(request)}", "meaningfulness", request)
    for part in ("as_saved", "dated", "long", "multichannel", "points", "../cases"):
        for path in sorted(Path(folder, part).glob("*")):
            recorder.file(path, f"{part}/{path.name}")
    recorder.keep("openapi", server.http.get("/openapi.json"))
    return recorder.answers


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--against", type=Path, help="an earlier recording")
    parser.add_argument("--command", default=COMMAND, help="the `sineless` program to serve with")
    parser.add_argument("--data", default="../shared/data", help="the folder of public data")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Server(folder, command=options.command) as server:
        answers = record(server, options.data)
    options.file.write_text(json.dumps(answers))
    if options.against:
        earlier = json.loads(options.against.read_text())
        changed = [name for name in earlier | answers if earlier.get(name) != answers.get(name)]
        print(*changed, f"{len(changed)} of {len(earlier)} answers differ.", sep="\n")
        sys.exit(bool(changed))


if __name__ == "__main__":
    main()
