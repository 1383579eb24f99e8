from prometheus_client.parser import text_string_to_metric_families

from tests.server import ENDLESS, TRIVIAL, WAIT, eventually


def test_the_metrics_follow_the_jobs_and_outlive_them(server):
    before = server.metrics()
    server.http.delete(f"/v1/jobs/{server.run(**TRIVIAL)['id']}")
    server.finish(server.submit("meaningfulness", time_limit=0.1, **ENDLESS))
    after = server.metrics()
    for name in (
        'sineless_jobs_total{kind="clustering",status="succeeded"}',
        'sineless_jobs_total{kind="meaningfulness",status="failed"}',
        'sineless_job_seconds_count{kind="clustering"}',
        'sineless_job_seconds_bucket{kind="clustering",le="64.0"}',
        'sineless_request_seconds_count{operation="delete_job",status="204"}',
    ):
        assert after[name] == before.get(name, 0) + 1, name
    assert after["sineless_workers"] == 1
    families = text_string_to_metric_families(server.http.get("/metrics").text)
    assert {family.name: family.type for family in families}["sineless_job_seconds"] == "histogram"


def test_the_queue_s_depth_is_shown(server):
    slots = len(server.children())
    jobs = [server.submit("meaningfulness", **ENDLESS) for _ in range(slots + 2)]
    try:
        eventually(lambda: server.metrics()["sineless_queue_depth"] == 2, 90)
    finally:
        for job in reversed(jobs):
            server.http.delete(f"/v1/jobs/{job['id']}")


def test_the_log_leads_from_a_request_to_its_job(server):
    headers = WAIT | {"X-Request-ID": "trace-1"}
    answer = server.http.post("/v1/jobs/clustering", json=TRIVIAL, headers=headers)
    assert answer.headers["x-request-id"] == "trace-1"

    def logged(**fields):
        return [event["event"] for event in server.events() if fields.items() <= event.items()]

    job_id = answer.json()["id"]
    eventually(lambda: logged(request_id="trace-1", status=202) == ["Request"])
    assert logged(request_id="trace-1", job_id=job_id) == ["Job accepted"]
    eventually(lambda: {"Job started", "Job succeeded"} <= set(logged(job_id=job_id)))
    odd = server.http.get("/nowhere", headers={"X-Request-ID": 'a" b'})
    assert len(odd.headers["x-request-id"]) == 36
