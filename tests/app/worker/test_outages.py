"""The database goes away or fills up, or the server is told to stop."""

import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.server import ENDLESS, SLOW, TRIVIAL, WAIT, Server, eventually


def assert_unavailable(answer):
    assert (answer.status_code, answer.json()["status"]) == (503, 503)
    assert int(answer.headers["retry-after"]) > 0


def test_a_database_restart_costs_no_job(postgres, server):
    expected = server.run("meaningfulness", **SLOW)["result"]
    jobs = [server.begin(**SLOW), server.begin(**SLOW), server.submit("meaningfulness", **SLOW)]
    postgres.crash()
    try:
        assert_unavailable(server.http.post("/v1/jobs/clustering", json=TRIVIAL))
        assert_unavailable(server.http.get("/health/ready"))
        assert server.http.get("/health/live").status_code == 200
        eventually(lambda: "Waiting for the database" in server.log.read_text())
    finally:
        postgres.start()
    assert [server.finish(job)["result"] for job in jobs] == [expected] * 3


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs Linux")
def test_a_full_disk_refuses_new_work_and_keeps_the_accepted(sqlite, tmp_path):
    with Server(tmp_path, slots=1) as full:

        def allow_files_up_to(size):
            for process in [psutil.Process(full.process.pid), *full.children()]:
                process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

        done, job = full.run(**TRIVIAL), full.begin(**SLOW)
        allow_files_up_to(50_000)  # room for the log, while the database is larger already
        assert_unavailable(full.http.post("/v1/jobs/clustering", json=TRIVIAL))
        assert_unavailable(full.http.post("/v1/datasets", files={"file": b"1\n2\n" * 500_000}))
        assert full.read(done) == done
        eventually(lambda: "Waiting for the database" in full.log.read_text())
        allow_files_up_to(psutil.RLIM_INFINITY)
        assert full.finish(job)["status"] == "succeeded"
        assert len(full.pages("/v1/jobs")) == 2


def test_a_deploy_answers_those_who_wait_and_puts_their_jobs_back(tmp_path):
    with Server(tmp_path, slots=1) as old, ThreadPoolExecutor() as pool:
        waiting = pool.submit(old.submit, "meaningfulness", WAIT, **ENDLESS)
        eventually(lambda: old.pages("/v1/jobs", status="running"))
        old.signal_all(signal.SIGTERM)
        job = waiting.result()
        old.process.wait(20)
    with Server(tmp_path, "--no-worker") as new:
        assert new.read(job)["status"] == "queued"
        assert new.metrics()["sineless_workers"] == 0
