from app.db import Database
from app.worker.heartbeat import MISSED_BEATS, Heartbeat


def test_a_worker_is_dead_only_after_many_of_our_own_beats(database_url):
    database = Database(database_url)
    database.migrate()
    ours, lively, silent = (Heartbeat(database, name) for name in ("ours", "lively", "silent"))
    silent.beat()
    for _ in range(MISSED_BEATS):
        lively.beat()
        assert ours.beat() == {"ours", "lively", "silent"}
    assert ours.beat() == {"ours", "lively"}
    lively.leave()
    assert ours.beat() == {"ours"}
