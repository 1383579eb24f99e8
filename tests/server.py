"""A real `sineless` process on loopback, for tests and benchmarks."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

from tests.databases import free_port, url_for

COMMAND = str(Path(sys.executable).with_name("sineless"))
WAIT = {"Prefer": "wait=60"}
TRIVIAL = {
    "data": {"points": [[0, 0], [0, 1], [9, 9], [9, 8]]},
    "algorithm": {"name": "kmeans", "k": 2},
}
ENDLESS = {"data": {"generate": {"kind": "random_walk"}}, "repeats": 10_000}
SLOW = {"data": {"generate": {"kind": "random_walk"}}, "repeats": 12}


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"not true within {seconds} s"
        time.sleep(0.02)
    return value


class Process:
    def __init__(self, folder, *arguments, command=COMMAND, **settings):
        self.folder, self.command = Path(folder), [command, *arguments]
        self.log = self.folder / f"{arguments[0]}-{id(self)}.log"
        settings["database_url"] = settings.get("database_url") or url_for(self.folder)
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("SINELESS_")}
        self.environment |= {f"SINELESS_{k.upper()}": str(v) for k, v in settings.items()}

    def launch(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                self.command,
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self

    def start(self):
        return self.launch().wait_until_ready()

    def wait_until_ready(self):
        def ready():
            assert self.process.poll() is None, self.log.read_text()
            return self.is_ready()

        try:
            eventually(ready, 400)  # the first start compiles
        except BaseException:
            self.kill()
            raise
        return self

    def is_ready(self):
        return "Ready for jobs" in self.log.read_text()

    def children(self):
        found = []
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                if "spawn_main" in " ".join(child.cmdline()):
                    found.append(child)
        return found

    def events(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]

    def signal_all(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self):
        """kill -9 of the process and all its children."""
        self.signal_all(signal.SIGKILL)
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()


class Server(Process):
    def __init__(self, folder, *arguments, **options):
        port = free_port()
        super().__init__(folder, "serve", "--port", str(port), *arguments, **options)
        self.url = f"http://127.0.0.1:{port}"
        self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False)

    def is_ready(self):
        try:
            return self.http.get("/health/ready").status_code == 200
        except httpx.TransportError:
            return False

    def store(self, **form):
        answer = self.http.post("/v1/datasets", json=form)
        assert answer.status_code == 201, answer.text
        return {"dataset_id": answer.json()["id"]}

    def upload(self, content, **choices):
        answer = self.http.post("/v1/datasets", content=content, params=choices)
        assert answer.status_code == 201, answer.text
        return {"dataset_id": answer.json()["id"]}

    def submit(self, kind="clustering", headers=None, **request):
        answer = self.http.post(f"/v1/jobs/{kind}", json=request, headers=headers)
        assert answer.status_code == 202, answer.text
        return answer.json()

    def read(self, job):
        return self.http.get(f"/v1/jobs/{job['id']}").json()

    def begin(self, kind="meaningfulness", **request):
        """A job that is under way."""
        job = self.submit(kind, **request)
        eventually(lambda: self.read(job)["progress"])
        return job

    def metrics(self):
        lines = self.http.get("/metrics").text.splitlines()
        pairs = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return {name: float(value) for name, value in pairs}

    def finish(self, job):
        while job["status"] in ("queued", "running"):
            job = self.http.get(f"/v1/jobs/{job['id']}", headers=WAIT).json()
        return job

    def run(self, kind="clustering", **request):
        job = self.finish(self.submit(kind, WAIT, **request))
        assert job["status"] == "succeeded", job["error"]
        return job

    def members(self, job, **query):
        return self.pages(f"/v1/jobs/{job['id']}/members", **{"limit": 100_000} | query)

    def pages(self, path, **query):
        items = []
        while True:
            page = self.http.get(path, params=query).raise_for_status().json()
            items += page["items"]
            if page["next"] is None:
                return items
            query["cursor"] = page["next"]
