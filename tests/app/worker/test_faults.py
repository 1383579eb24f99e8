"""Faults of one server and its compute processes."""

import signal
import time

import psutil
import pytest

from tests.server import ENDLESS, SLOW, TRIVIAL, Process, Server, eventually


def cpu_share(processes, seconds=0.4):
    def used():
        return [0 if is_gone(process) else sum(process.cpu_times()[:2]) for process in processes]

    before = used()
    time.sleep(seconds)
    return [(after - start) / seconds for start, after in zip(before, used(), strict=True)]


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_accepted_jobs_survive_a_stop_and_no_child_outlives_it(server, tmp_path, stop):
    with Server(tmp_path) as doomed:
        done = doomed.run(**TRIVIAL)
        jobs = [doomed.begin(**SLOW) for _ in range(2)] + [doomed.submit(**TRIVIAL)]
        children = doomed.children()
        doomed.process.send_signal(stop)
        doomed.process.wait(20)
        eventually(lambda: all(map(is_gone, children)), 5)
        assert "Traceback" not in doomed.log.read_text()
    with Server(tmp_path) as restarted:
        assert restarted.read(done) == done
        finished = [restarted.finish(job) for job in jobs]
        assert [job["status"] for job in finished] == ["succeeded"] * 3
        assert len(restarted.members(jobs[2])) == 4
    assert finished[0]["result"] == server.run("meaningfulness", **SLOW)["result"]


@pytest.mark.parametrize("action", ["cancel", "delete"])
def test_stopping_a_job_frees_the_cpu(server, action):
    job = server.begin(**ENDLESS)
    server.http.request(
        *{
            "cancel": ("POST", f"/v1/jobs/{job['id']}/cancel"),
            "delete": ("DELETE", f"/v1/jobs/{job['id']}"),
        }[action]
    )
    eventually(lambda: sum(cpu_share(server.children())) < 0.1, 10)


def endless_job_and_its_child(server):
    # A process that is still warming up would look just as busy.
    eventually(lambda: sum(cpu_share(server.children(), 1)) < 0.05, 90)
    job, children = server.begin(**ENDLESS), server.children()
    shares = cpu_share(children)
    return job, children[shares.index(max(shares))]


def test_a_crash_fails_its_job_alone(server):
    victim, child = endless_job_and_its_child(server)
    bystander = server.begin(**SLOW)
    child.send_signal(signal.SIGSEGV)
    failed = server.finish(victim)
    assert failed["status"] == "failed"
    assert "died (Segmentation fault" in failed["error"]["detail"]
    assert server.finish(bystander)["status"] == "succeeded"


def test_a_process_that_ignores_a_cancel_is_killed(server):
    job, child = endless_job_and_its_child(server)
    child.suspend()
    server.http.post(f"/v1/jobs/{job['id']}/cancel")
    eventually(lambda: is_gone(child), 10)


def test_a_separate_worker_runs_what_the_api_queued(tmp_path):
    with Server(tmp_path, "--no-worker") as api:
        kept, canceled = api.submit(**TRIVIAL), api.submit(**TRIVIAL)
        api.http.post(f"/v1/jobs/{canceled['id']}/cancel")
        assert api.read(kept)["status"] == "queued"
        with Process(tmp_path, "worker", slots=1) as worker:
            assert api.finish(kept)["status"] == "succeeded"
            (idle,) = worker.children()
            idle.kill()  # one that dies while idle costs no job
            eventually(lambda: is_gone(idle))
            api.run(**TRIVIAL)
            assert api.read(canceled)["status"] == "canceled"
