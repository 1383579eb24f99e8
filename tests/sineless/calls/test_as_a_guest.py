"""The library lives in other people's programs: their settings, threads, forks and terminals."""

import os
import pty
import signal
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info

import sineless
from tests.server import eventually

WALK = {"generate": {"kind": "random_walk"}}


def python(program, **options):
    command = [sys.executable, "-c", textwrap.dedent(program)]
    return subprocess.Popen(
        command, text=True, stdout=subprocess.PIPE, start_new_session=True, **options
    )


def output_of(program, **options):
    with python(program, **options) as process:
        try:
            text = process.communicate(timeout=200)[0]
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    assert process.returncode == 0
    return text.strip()


def test_it_loads_no_web_or_database_library_and_changes_no_setting():
    assert "unchanged" in output_of("""
        import logging, multiprocessing, os, signal, sys, warnings
        # These libraries set up things of their own when they are imported.
        import matplotlib.figure, numba, numpy as np, polars, scipy.signal, sklearn.mixture
        from threadpoolctl import threadpool_info

        def settings():
            return (
                dict(os.environ), numba.config.CACHE_DIR, np.geterr(), list(warnings.filters),
                np.random.get_state()[1].tolist(), logging.root.level, list(logging.root.handlers),
                signal.getsignal(signal.SIGINT), multiprocessing.get_start_method(allow_none=True),
                [pool["num_threads"] for pool in threadpool_info()],
            )

        numba.njit(lambda: 0)()
        before = settings()
        import sineless
        data = {"generate": {"kind": "cbf", "per_class": 6}}
        sineless.cluster(data, algorithm="em", progress=True).report()
        assert settings() == before
        web = {"app", "fastapi", "starlette", "uvicorn", "httpx", "sqlalchemy", "alembic", "dbos", "sqlite3"}
        assert not web & sys.modules.keys()
        print("unchanged")
    """)


@pytest.mark.parametrize("module", ["sineless", "app.main"])
def test_importing_loads_no_kernels(module):
    loaded = output_of(f"import sys, {module}; print(*sys.modules)").split()
    assert module in loaded and not {"numba", "scipy", "sklearn", "matplotlib"} & {*loaded}


def test_a_call_compiles_only_what_it_needs(tmp_path):
    program = """
        import sineless, sys
        sineless.cluster([[0, 0], [0, 1], [9, 9]], k=2, algorithm="hierarchical", verdict=False)
        print("sklearn" in sys.modules)
    """
    assert output_of(program, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}) == "False"
    compiled = {path.name.partition(".")[0] for path in tmp_path.rglob("*.nbc")}
    assert "dendrogram" in compiled and not compiled & {"lloyd", "scan", "dtw", "neighbors"}


def test_forked_processes_give_the_same_answers(sales, tmp_path):
    sales.rename_axis("day").to_csv(tmp_path / "sales.csv")
    program = """
        import multiprocessing, pandas as pd, polars as pl, sineless

        wide = pd.read_csv("sales.csv", index_col=0, parse_dates=True)
        frame = pl.read_csv("sales.csv").with_columns(pl.col("day").str.to_datetime(time_zone="UTC"))
        forms = ["sales.csv", wide, frame, wide.to_numpy().T, [1, "a"]]

        def work(index):
            result = sineless.cluster(forms[index], k=3)
            result.write_members(f"members{index}.csv")
            return result, result.members.shape, len(result.report())

        here = list(map(work, range(4)))  # which starts our threads, and Polars'
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(work, range(4)) == here)
            try:
                pool.map(work, [4])
            except sineless.InvalidError as error:
                print(error.errors[0].field)
    """
    assert output_of(program, cwd=tmp_path).split() == ["True", "data[1]"]


@pytest.mark.parametrize("other_call", ["stopped", "running"])
def test_a_fork_during_another_call_s_compiling_works(tmp_path, other_call):
    program = f"""
        import contextlib, multiprocessing, pathlib, sineless, threading, time

        def work(**options):
            sineless.cluster([[0, 0], [0, 1], [9, 9]], k=2, algorithm="hierarchical", **options)

        def stop_while_compiling(_share):
            if list(pathlib.Path("{tmp_path}").rglob("*.nbc")):
                raise InterruptedError

        with contextlib.suppress(InterruptedError):
            if "{other_call}" == "stopped":
                work(progress=stop_while_compiling)
            threading.Thread(target=work).start()
            while not stop_while_compiling(0):
                time.sleep(0.01)
        child = multiprocessing.get_context("fork").Process(target=work)
        child.start()
        child.join()
        print(child.exitcode)
    """
    assert output_of(program, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}) == "0"


def test_threads_give_the_same_answers_and_leave_blas_as_it_was(sales):
    def work(seed):
        return sineless.cluster(sales, algorithm=("auto", "em", "kmeans")[seed % 3], k=3, seed=seed)

    alone, before = list(map(work, range(6))), threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(6))) == alone
    assert threadpool_info() == before


def test_a_thread_that_outlives_the_main_one_finishes():
    program = """
        import sineless, threading

        def work():
            threading.main_thread().join()
            print(len(sineless.cluster(data, k=3).clusters))

        data = {"generate": {"kind": "cbf", "per_class": 6}}
        sineless.cluster(data, k=3)
        threading.Thread(target=work).start()
    """
    assert output_of(program) == "3"


def test_the_caller_s_numpy_settings_do_not_reach_the_analysis(sales):
    dataset = sineless.read(sales)
    with np.errstate(all="raise"):
        result = sineless.cluster(dataset, algorithm="som", k=3)
    assert result == sineless.cluster(dataset, algorithm="som", k=3)


def test_a_terminal_gets_a_bar_and_ctrl_c_stops_the_work():
    program = f"""
        import sineless, threading
        try:
            sineless.meaningfulness({WALK}, repeats=10_000)
        except KeyboardInterrupt:
            for thread in threading.enumerate():
                if thread.name == "sineless":
                    thread.join()
            print(sineless.cluster([[0, 0], [0, 1], [9, 9]], k=2).labels)
    """
    screen, terminal = pty.openpty()
    with python(program, stderr=terminal) as process, os.fdopen(screen, "rb", buffering=0) as shown:
        try:
            os.close(terminal)
            assert b"Meaningfulness:" in shown.read(100)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=100)[0] == "[0 0 1]\n"
        finally:
            process.kill()


def test_a_log_gets_no_bar_and_a_time_limit_ends_the_work(capsys):
    with pytest.raises(sineless.SinelessError, match=r"time limit of 1\.3 s"):
        sineless.meaningfulness(WALK, repeats=10_000, time_limit=1.3)
    assert capsys.readouterr() == ("", "")
    eventually(lambda: "sineless" not in {thread.name for thread in threading.enumerate()})


def test_a_function_is_told_the_progress_until_it_raises():
    shares = []

    def note(share):
        shares.append(share)
        if len(set(shares)) == 3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        sineless.meaningfulness(WALK, repeats=1000, progress=note)
    assert shares == sorted(shares) and 0 < shares[-1] < 1
