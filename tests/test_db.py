from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import app.main  # noqa: F401  (defines every table)
from app.db import Base, Database


def test_the_migrations_build_the_models(tmp_path):
    database = Database(f"sqlite:///{tmp_path}/new folder/a.db")
    database.migrate()
    database.migrate()
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []
