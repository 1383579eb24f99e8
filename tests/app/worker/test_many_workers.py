"""Several processes on one database."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import sqlalchemy as sa

from tests.databases import url_for
from tests.server import ENDLESS, SLOW, TRIVIAL, Process, Server, eventually

LONG = SLOW | {"repeats": 40}
SUCCEEDED = 'sineless_jobs_total{{kind="{}",status="succeeded"}}'


@pytest.fixture(scope="module")
def alone(server):
    return server.run("meaningfulness", **LONG)["result"]


@pytest.fixture
def fleet(tmp_path):
    """An API and two workers, started at once on an empty database."""
    members = [
        Server(tmp_path, "--no-worker"),
        *(Process(tmp_path, "worker", slots=1) for _ in range(2)),
    ]
    with ExitStack() as stack:
        for member in members:
            stack.callback(member.launch().kill)
        yield [member.wait_until_ready() for member in members]


def has_logged(process, event, job):
    return any((e["event"], e.get("job_id")) == (event, job["id"]) for e in process.events())


def leader_and_assistant(workers, job):
    eventually(lambda: any(has_logged(worker, "Assisting", job) for worker in workers))
    return sorted(workers, key=lambda worker: not has_logged(worker, "Job started", job))


def finished_parts(folder):
    engine = sa.create_engine(url_for(folder), poolclass=sa.NullPool)
    with engine.connect() as connection:
        return set(connection.scalars(sa.text("SELECT name FROM job_parts WHERE arrays NOTNULL")))


def test_a_grid_spreads_gives_way_and_survives_its_workers(fleet, alone, tmp_path):
    api, *workers = fleet
    endless = api.begin(**ENDLESS)
    leader_and_assistant(workers, endless)
    api.run(**TRIVIAL)  # both workers' only slots were taken
    api.http.post(f"/v1/jobs/{endless['id']}/cancel")

    job = api.begin(**LONG)
    leader, assistant = leader_and_assistant(workers, job)
    before = eventually(lambda: finished_parts(tmp_path))
    leader.kill()
    eventually(lambda: has_logged(assistant, "Job started", job), 60)
    assert before <= finished_parts(tmp_path) or api.read(job)["status"] == "succeeded"
    assert api.finish(job)["result"] == alone
    assert finished_parts(tmp_path) == set()
    assert api.metrics()[SUCCEEDED.format("meaningfulness")] == 1


def test_a_dead_assistant_is_not_waited_for(fleet, alone):
    api, *workers = fleet
    job = api.begin(**LONG)
    leader_and_assistant(workers, job)[1].kill()
    assert api.finish(job)["result"] == alone


def test_a_frozen_worker_is_replaced_and_does_no_harm_on_waking(postgres, fleet):
    # On SQLite, a process that is frozen while it writes holds up all others.
    api, *workers = fleet
    job = api.begin(**ENDLESS)
    frozen, successor = leader_and_assistant(workers, job)
    frozen.signal_all(signal.SIGSTOP)
    eventually(lambda: has_logged(successor, "Job started", job), 60)
    frozen.signal_all(signal.SIGCONT)
    api.run(**TRIVIAL)  # only the woken worker can have a slot for it
    assert api.read(job)["status"] == "running"
    successor.kill()  # the job is still in the queue's care
    eventually(lambda: sum(e.get("attempt") == 3 for e in frozen.events()), 60)


def test_two_servers_share_the_work_and_outlive_each_other(tmp_path):
    with Server(tmp_path, slots=1) as first, Server(tmp_path, slots=1) as second:
        with ThreadPoolExecutor(8) as pool:
            key = {"Idempotency-Key": "once"}
            repeats = pool.map(lambda api: api.submit(headers=key, **TRIVIAL), [first, second] * 4)
            jobs = list(pool.map(lambda api: api.submit(**TRIVIAL), [first, second] * 10))
            (once,) = {job["id"] for job in repeats}
        first.kill()
        for job in [*jobs, {"id": once, "status": "queued"}]:
            assert second.finish(job)["status"] == "succeeded"
            assert len(second.members(job)) == 4
        assert second.metrics()[SUCCEEDED.format("clustering")] == 21


def test_deleting_what_is_being_submitted_leaves_no_job_without_data(server):
    def race(_):
        data = server.store(**TRIVIAL["data"])
        with ThreadPoolExecutor(2) as pool:
            submitted = pool.submit(
                server.http.post, "/v1/jobs/clustering", json=TRIVIAL | {"data": data}
            )
            deleted = pool.submit(server.http.delete, f"/v1/datasets/{data['dataset_id']}")
        return submitted.result(), deleted.result().status_code

    for submitted, deleted in map(race, range(20)):
        assert (submitted.status_code, deleted) in [(202, 409), (404, 204), (409, 204)]
        if deleted == 409:
            assert server.finish(submitted.json())["status"] == "succeeded"
