"""Schemathesis over the whole OpenAPI document: no server error, and no answer off its schema."""

import subprocess
import sys
from pathlib import Path

from tests.server import TRIVIAL, Server

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)


def test_generated_requests_get_documented_answers(tmp_path):
    # Small limits keep the jobs and datasets that it invents short.
    with Server(tmp_path, max_values=100_000, time_limit=2, slots=1) as server:
        server.run(**TRIVIAL)
        program = Path(sys.executable).with_name("schemathesis")
        options = ["--checks", CHECKS, "--seed", "0", "--max-examples", "15", "--no-color"]
        phases = ["--phases", "examples,fuzzing,stateful", "--suppress-health-check", "all"]
        done = subprocess.run(
            [program, "run", f"{server.url}/openapi.json", *options, *phases],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout[-6000:]
        assert [event for event in server.events() if "exception" in event] == []
