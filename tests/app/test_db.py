import os
import subprocess

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import app.main  # noqa: F401  (defines every table)
from app.db import Base, Database
from tests.server import COMMAND


def test_the_migrations_build_the_models(database_url):
    database = Database(database_url)
    database.migrate()
    database.migrate()
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_missing_folder_is_made(tmp_path):
    Database(f"sqlite:///{tmp_path}/new folder/a.db").migrate()
    assert (tmp_path / "new folder/a.db").exists()


def test_a_later_release_s_database_is_left_alone(database_url):
    database = Database(database_url)
    database.migrate()
    with database.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    environment = os.environ | {"SINELESS_DATABASE_URL": database_url}
    refused = subprocess.run([COMMAND, "worker"], capture_output=True, env=environment, timeout=60)
    assert refused.returncode == 1
    assert b"upgrade Sineless" in refused.stderr
