"""Several processes on one database: how a large job scales, and a load with workers being killed."""

import asyncio
import collections
import os
import random
import statistics
import tempfile
import time
from contextlib import ExitStack, contextmanager

import httpx
import psutil

from benchmarks.speed.table import timed
from tests import databases
from tests.server import TRIVIAL, WAIT, Process, Server

CLIENTS, JOBS, KILL_EVERY_SECONDS, MOST_SECONDS = 50, 5000, 15, 1500


@contextmanager
def deployment():
    with databases.use_postgres(), tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        yield stack.enter_context(Server(folder, "--no-worker")), stack


def scale_out(*_):
    """The paper's grid on one single-core worker, then on two: the better of two runs each."""
    cores, seconds, results = sorted(os.sched_getaffinity(0)), [], []
    with deployment() as (api, stack):
        for core in cores[:2]:
            os.sched_setaffinity(0, {core})  # the worker inherits it
            stack.enter_context(Process(api.folder, "worker"))
            os.sched_setaffinity(0, cores)
            runs = [
                timed(lambda: api.run("meaningfulness", data=walk(10_000, 0))) for _ in range(2)
            ]
            seconds.append(min(took for took, _ in runs))
            results.append(runs[-1][1]["result"])
    one, two = seconds
    yield f"One worker {one:.1f} s, two {two:.1f} s: {one / two:.2f}x."
    yield f"The same numbers: {results[0] == results[1]}."


def walk(length, seed):
    return {"generate": {"kind": "random_walk", "length": length, "seed": seed}}


def mixed_job(number, source_id):
    shapes = {"generate": {"kind": "cbf", "per_class": 3, "joined": True, "seed": number}}
    sliding = {"windows": {"mode": "sliding", "length": 16}, "verdict": False}
    choices = [
        (40, "clustering", TRIVIAL),
        (20, "clustering", TRIVIAL | sliding | {"data": walk(2000, number)}),
        (
            10,
            "clustering",
            {"data": {"generate": {"kind": "cbf", "per_class": 5}}, "verdict": False},
        ),
        (2, "clustering", {"data": shapes}),
        (10, "meaningfulness", {"data": walk(500, number), "k": [3], "window": [8], "repeats": 6}),
        (10, "assignment", {"job_id": source_id, "data": shapes}),
        (8, "rules", {"job_id": source_id}),
    ]
    return random.Random(number).choices(choices, [choice[0] for choice in choices])[0][1:]


def load(*_):
    with deployment() as (api, stack):
        workers = [stack.enter_context(Process(api.folder, "worker")) for _ in range(3)]
        source = api.run(data={"generate": {"kind": "cbf", "joined": True, "per_class": 10}})
        began = time.perf_counter()
        answers, endings, kills, memory = asyncio.run(_drive(api, workers, source["id"]))
        seconds = time.perf_counter() - began
        counted = sum(
            n for name, n in api.metrics().items() if name.startswith("sineless_jobs_total")
        )
        stored = len(api.pages("/v1/jobs", limit=1000))
    yield f"{JOBS} jobs from {CLIENTS} clients in {seconds:.0f} s, with {kills} workers killed."
    yield f"Endings: {dict(endings)}. Stored: {stored - 1}. Counted as ended: {counted - 1:.0f}."
    yield f"Answers by status: {dict(answers)}."
    size = len(memory) // 4
    for index, name in enumerate(("The API", "The worker that was spared, with its children")):
        quarters = (memory[first : first + size] for first in range(0, 4 * size, size))
        medians = (statistics.median(sample[index] for sample in part) / 1e6 for part in quarters)
        yield f"{name}, MB in each quarter of the run: {', '.join(f'{m:.0f}' for m in medians)}."


async def _drive(api, workers, source_id):
    answers, endings, memory = collections.Counter(), collections.Counter(), []
    numbers, kills = iter(range(JOBS)), 0

    async def client():
        async with httpx.AsyncClient(base_url=api.url, timeout=120, trust_env=False) as http:
            for number in numbers:
                kind, body = mixed_job(number, source_id)
                answer = await http.post(f"/v1/jobs/{kind}", json=body, headers=WAIT)
                while answer.json()["status"] in ("queued", "running"):
                    answers[answer.status_code] += 1
                    answer = await http.get(f"/v1/jobs/{answer.json()['id']}", headers=WAIT)
                answers[answer.status_code] += 1
                endings[answer.json()["status"]] += 1

    async def kill_and_watch():
        nonlocal kills
        chance = random.Random(0)
        while True:
            await asyncio.sleep(1)
            memory.append([_resident(process) for process in (api, workers[0])])
            if chance.random() < 1 / KILL_EVERY_SECONDS:
                victim = chance.choice(workers[1:])
                victim.kill()
                victim.launch()
                kills += 1

    watcher = asyncio.create_task(kill_and_watch())
    await asyncio.wait_for(asyncio.gather(*(client() for _ in range(CLIENTS))), MOST_SECONDS)
    watcher.cancel()
    return answers, endings, kills, memory


def _resident(process):
    family = [psutil.Process(process.process.pid), *process.children()]
    return sum(member.memory_info().rss for member in family)
