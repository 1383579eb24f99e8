"""One install from a git URL gives the service, the command and the library with its types."""

import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.server import TRIVIAL, Server

ROOT = Path(__file__).parents[1]
TYPED_PROGRAM = """
import sineless
result = sineless.cluster([1.0, 2.0], k=2)
reveal_type(result.clusters[0].size)
reveal_type(sineless.Client().cluster("meter.csv").rules().rules[0].confidence)
reveal_type(sineless.meaningfulness([1.0]).cells[0].k)
sineless.cluster([1.0], normalization="standard")
"""


def call(folder, *command, check=True):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert not (check and done.returncode), done.stderr
    return done.stdout.strip()


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder with an environment in it, far from the checkout."""
    folder = tmp_path_factory.mktemp("install")
    # A repository of its own, so that changes which are not committed yet are tested too.
    ignored = shutil.ignore_patterns(".*", "__pycache__", "tests")
    repository = shutil.copytree(ROOT, folder / "repository", ignore=ignored)
    identity = (
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
        "-c",
        "commit.gpgsign=0",
    )
    for step in (["init"], ["add", "."], ["commit", "-m", "All"]):
        call(repository, "git", *identity, *step)
    venv.create(folder / "env")
    python = folder / "env/bin/python"
    # Dependencies are borrowed from this environment. Its link to the checkout is not followed.
    packages = Path(call(folder, python, "-c", "import site; print(site.getsitepackages()[0])"))
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    offline = ("--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed")
    call(folder, python, "-m", "pip", "install", *offline, f"git+{repository.as_uri()}")
    places = call(
        folder, python, "-c", "import app, sineless; print(*app.__path__, *sineless.__path__)"
    )
    assert places == f"{packages / 'app'} {packages / 'sineless'}"
    return folder


def test_the_service_and_the_command_run(installed):
    command = str(installed / "env/bin/sineless")
    with Server(installed, command=command, slots=1) as server:
        assert len(server.run(**TRIVIAL)["result"]["clusters"]) == 2
    (installed / "short.csv").write_text("1\n2\n4\n")
    assert call(installed, command, "run", "short.csv").startswith("Undecided.")


def test_a_type_checker_sees_the_library_s_types(installed):
    (installed / "program.py").write_text(TYPED_PROGRAM)
    checker = (sys.executable, "-m", "mypy", "--python-executable", installed / "env/bin/python")
    *revealed, fault, _ = call(installed, *checker, "program.py", check=False).splitlines()
    assert [line.split('"')[1] for line in revealed] == ["int", "float", "int"]
    assert 'Argument "normalization"' in fault
