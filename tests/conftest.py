from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

from tests import databases
from tests.server import Server


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="use a temporary PostgreSQL cluster")


@pytest.fixture(scope="session", autouse=True)
def _chosen_database(request):
    with databases.use_postgres() if request.config.getoption("postgres") else nullcontext():
        yield


@pytest.fixture
def database_url(tmp_path):
    return databases.url_for(tmp_path)


@pytest.fixture
def postgres():
    if databases.cluster is None:
        pytest.skip("needs --postgres")
    return databases.cluster


@pytest.fixture
def sqlite():
    if databases.cluster is not None:
        pytest.skip("is about SQLite's files")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def public_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data is not at ../shared/data")
    return folder
