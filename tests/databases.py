"""The database under test: a SQLite file or, with --postgres, a temporary cluster on loopback."""

import hashlib
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg

cluster = None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def url_for(folder):
    """Processes that are given one folder share one database."""
    if cluster is None:
        return f"sqlite:///{Path(folder, 'sineless.db')}"
    name = f"test_{hashlib.sha256(str(folder).encode()).hexdigest()[:16]}"
    with (
        psycopg.connect(f"{cluster.url}/postgres", autocommit=True) as connection,
        suppress(psycopg.errors.DuplicateDatabase),
    ):
        connection.execute(f"CREATE DATABASE {name}")
    return f"{cluster.url}/{name}"


class Cluster:
    def __init__(self, folder):
        self._folder, self._port = folder, free_port()
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self.url = f"postgresql://sineless@127.0.0.1:{self._port}"
        if self._user:
            shutil.chown(folder, self._user)
        self._control("initdb", "-o", "--username=sineless --auth=trust --encoding=UTF8 --no-sync")

    def _control(self, *arguments):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
        program = debian[-1] if debian else "pg_ctl"
        command = [program, "--silent", "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True)

    def start(self):
        self._control("start", "-l", "log", "-o", f"-h 127.0.0.1 -p {self._port} -k ''")

    def crash(self):
        self._control("stop", "-m", "immediate")


@contextmanager
def use_postgres():
    global cluster
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(folder)
        cluster.start()
        try:
            yield cluster
        finally:
            cluster.crash()
            cluster = None
