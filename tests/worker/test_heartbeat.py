from app.db import Database
from app.worker.heartbeat import MISSED_BEATS, Heartbeat


def test_a_worker_is_dead_only_after_many_of_our_own_beats(tmp_path):
    database = Database(f"sqlite:///{tmp_path}/a.db")
    database.migrate()
    ours, lively, silent = (Heartbeat(database, name) for name in ("ours", "lively", "silent"))
    silent.beat()
    for _ in range(MISSED_BEATS):
        lively.beat()
        assert ours.beat() == []
    assert ours.beat() == ["silent"]
