import site
import subprocess
import sys
import venv
from pathlib import Path

from tests.server import TRIVIAL, Server


def test_the_wheel_serves_outside_the_checkout(tmp_path):
    def call(*command):
        return subprocess.run(
            command, cwd=tmp_path, check=True, capture_output=True, text=True
        ).stdout

    root, python = Path(__file__).parents[1], tmp_path / "env/bin/python"
    pip = (sys.executable, "-m", "pip", "--quiet")
    call(*pip, "wheel", "--no-deps", "--no-build-isolation", "--no-index", root)
    venv.create(tmp_path / "env")
    call(*pip, "--python", python, "install", "--no-deps", "--no-index", *tmp_path.glob("*.whl"))
    # Dependencies are borrowed from this environment. Its link to the checkout is not followed.
    packages = Path(call(python, "-c", "import site; print(site.getsitepackages()[0])").strip())
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    assert call(python, "-c", "import app; print(app.__file__)").startswith(str(packages))

    with Server(tmp_path, command=str(tmp_path / "env/bin/sineless"), slots=1) as installed:
        assert len(installed.run(**TRIVIAL)["result"]["clusters"]) == 2
