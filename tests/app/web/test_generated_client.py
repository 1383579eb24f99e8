"""Another service's view: a client that a standard generator makes from /openapi.json."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path


def test_a_generated_client_runs_the_main_job(server, tmp_path, monkeypatch):
    (tmp_path / "openapi.json").write_bytes(server.http.get("/openapi.json").content)
    (tmp_path / "config.json").write_text('{"post_hooks": []}')  # they only reformat the code
    command = "generate --path openapi.json --config config.json --meta none --fail-on-warning"
    generated = subprocess.run(
        [Path(sys.prefix, "generator/bin/openapi-python-client"), *command.split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert generated.returncode == 0, generated.stdout + generated.stderr
    monkeypatch.syspath_prepend(tmp_path)
    models = import_module("sineless_client.models")
    client = import_module("sineless_client").Client(
        server.url, raise_on_unexpected_status=True, httpx_args={"trust_env": False}
    )

    def call(operation, *arguments, **options):
        module = import_module(f"sineless_client.api.jobs.{operation}")
        return module.sync(*arguments, client=client, **options)

    shapes = models.CylinderBellFunnel(kind="cbf", joined=True)
    job = call("submit_clustering", body=models.ClusteringRequest(data=models.Generate(shapes)))
    while job.finished_at is None:
        job = call("get_job", job.id, prefer="wait=60")
    assert isinstance(job, models.ClusteringJob)
    assert job.result.verdict.meaningful is True and len(job.result.clusters) == 3
    assert len(call("list_members", job.id).items) == job.result.member_count
    assert "Found 3 recurring shapes" in call("get_report", job.id)
    assert isinstance(call("get_job", "missing"), models.Problem)
