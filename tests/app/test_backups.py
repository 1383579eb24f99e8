"""`sineless backup` and `sineless restore`, around a real server."""

import signal
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from sqlalchemy import make_url
from typer.testing import CliRunner

from app.cli import cli
from app.db import Database
from tests.server import SLOW, TRIVIAL, Process, Server, eventually


def command(server, *arguments):
    return subprocess.run(
        [server.command[0], *map(str, arguments)],
        env=server.environment,
        capture_output=True,
        text=True,
        timeout=60,
    )


def files_of(server):
    database = make_url(server.environment["SINELESS_DATABASE_URL"]).database
    return sorted(server.folder.glob(f"{database.rsplit('/', 1)[-1]}*"))


def dataset_ids(server):
    return {dataset["id"] for dataset in server.pages("/v1/datasets")}


@pytest.mark.parametrize(
    ("stop", "last"),
    [(signal.SIGTERM, "server"), (signal.SIGINT, "server"), (signal.SIGTERM, "worker")],
)
def test_a_clean_stop_leaves_everything_in_one_file(sqlite, tmp_path, stop, last):
    with Server(tmp_path, slots=1) as server, Process(tmp_path, "worker", slots=1) as worker:
        server.run(**TRIVIAL)
        server.begin(**SLOW)
        for process in (server, worker) if last == "worker" else (worker, server):
            process.signal_all(stop)
            process.process.wait(20)
    (database,) = files_of(server)
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("SELECT count(*) FROM jobs").fetchone() == (2,)


def test_a_backup_under_load_comes_back_after_a_kill(sqlite, tmp_path):
    copy, stored, enough = tmp_path / "backup", [], threading.Event()
    values = np.random.default_rng(0).standard_normal(20_000).tolist()
    with Server(tmp_path, slots=1) as server, ThreadPoolExecutor() as pool:

        def keep_storing():
            while not enough.wait(0.01):
                stored.append(server.store(values=values)["dataset_id"])

        done = server.run(**TRIVIAL)
        members, unfinished = server.members(done), server.submit("meaningfulness", **SLOW)
        storing = pool.submit(keep_storing)
        try:
            eventually(lambda: len(stored) > 5)
            before = set(stored)
            assert command(server, "backup", copy).returncode == 0
        finally:
            enough.set()
        storing.result()
        expected = server.finish(unfinished)["result"]
        late = server.store(values=values)["dataset_id"]

        refused = command(server, "restore", copy)
        assert (refused.returncode, "is in use" in refused.stderr) == (1, True)
        assert late in dataset_ids(server)
    assert len(files_of(server)) == 3  # the kill left the log

    assert command(server, "restore", copy).returncode == 0
    with Server(tmp_path, slots=1) as restored:
        assert before <= dataset_ids(restored)
        assert late not in dataset_ids(restored)
        assert (restored.read(done), restored.members(done)) == (done, members)
        assert restored.finish(unfinished)["result"] == expected

    (replaced,) = tmp_path.glob(f"replaced-*/{files_of(server)[0].name}")
    assert command(server, "restore", replaced).returncode == 0
    with Server(tmp_path, "--no-worker") as undone:
        assert dataset_ids(undone) >= {*stored, late}


@pytest.fixture
def database(tmp_path, monkeypatch):
    path = tmp_path / "store" / "sineless.db"
    monkeypatch.setenv("SINELESS_DATABASE_URL", f"sqlite:///{path}")
    monkeypatch.setattr("app.logs.configure", lambda: None)
    opened = Database(f"sqlite:///{path}")
    opened.migrate()
    opened.close()
    return path


def invoke(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)))


@pytest.mark.parametrize("is_missing", [False, True])
def test_a_ruined_database_is_replaced(database, tmp_path, is_missing):
    copy, log = tmp_path / "backup", database.with_name("sineless.db-wal")
    assert invoke("backup", copy).exit_code == 0
    copy.chmod(0o400)
    database.unlink() if is_missing else database.write_bytes(b"ruined" * 1000)
    log.write_bytes(b"stale" * 1000)
    assert invoke("restore", copy).exit_code == 0
    assert not log.exists()
    assert database.stat().st_mode & 0o200
    assert invoke("backup", tmp_path / "again").exit_code == 0


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda _whole: b"", "not a Sineless database"),
        (lambda _whole: b"time,value\n" * 100, "not a database"),
        (lambda whole: whole[: len(whole) // 2], "malformed"),
        (lambda whole: whole[:65536] + bytes(len(whole) - 65536), "damaged|malformed"),
    ],
)
def test_a_bad_copy_replaces_nothing(database, tmp_path, spoil, words):
    whole, copy = database.read_bytes(), tmp_path / "backup"
    copy.write_bytes(spoil(whole))
    answer = invoke("restore", copy)
    assert answer.exit_code == 1
    assert any(word in answer.stderr for word in words.split("|"))
    assert (list(database.parent.iterdir()), database.read_bytes()) == ([database], whole)


def test_a_backup_is_as_private_as_the_database_and_overwrites_nothing(database, tmp_path):
    copy = tmp_path / "backup"
    database.chmod(0o600)
    assert invoke("backup", copy).exit_code == 0
    assert copy.stat().st_mode & 0o777 == 0o600
    assert "exists" in invoke("backup", copy).stderr
    assert "no folder" in invoke("backup", tmp_path / "absent" / "backup").stderr
    assert "no database at" in invoke("restore", tmp_path / "absent").stderr


def test_postgres_is_left_to_its_own_programs(database, monkeypatch):
    monkeypatch.setenv("SINELESS_DATABASE_URL", "postgresql:///sineless")
    assert "pg_dump" in invoke("backup", database.with_name("backup")).stderr
    assert "pg_restore" in invoke("restore", database).stderr
