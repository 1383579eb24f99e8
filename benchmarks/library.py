"""What the library, the command and the client cost beyond the analysis itself."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import sineless
from benchmarks.speed import inputs
from benchmarks.speed.table import fastest, timed
from tests.server import COMMAND

_FIRST_CALLS = {
    "The default call on 2,000 points": "sineless.cluster('series.npy')",
    "The default call on 30 series of 128 steps": "sineless.cluster(numpy.load('rows.npy'))",
    "k-means on 30 series, without the verdict": (
        "sineless.cluster(numpy.load('rows.npy'), k=6, algorithm='kmeans', verdict=False)"
    ),
}


def start(*_):
    """Each time is a whole process's, from its start to its exit."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "series.npy"), values := inputs.planted(2000).values)
        np.save(Path(folder, "rows.npy"), inputs.families(30)[0])
        np.savetxt(Path(folder, "series.csv"), values)

        def process(command, cache):
            environment = os.environ | {"NUMBA_CACHE_DIR": str(Path(folder, str(cache)))}
            subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)

        seconds = fastest(partial(process, [sys.executable, "-c", "import sineless"], "none"))[0]
        yield f"`import sineless`: {seconds:.2f} s."
        commands = {
            name: [sys.executable, "-c", f"import numpy, sineless; {call}"]
            for name, call in _FIRST_CALLS.items()
        } | {"`sineless run` on 2,000 points, with its report": [COMMAND, "run", "series.csv"]}
        for cache, (name, command) in enumerate(commands.items()):
            first, later = (time(partial(process, command, cache))[0] for time in (timed, fastest))
            yield f"{name}: {later:.1f} s, and {first:.0f} s with nothing compiled."


def frames(*_):
    for count in (1000, 10_000):
        rows, days = inputs.families(count)[0], pd.date_range("2024-01-01", periods=inputs.LENGTH)
        wide = pd.DataFrame(rows.T, days).add_prefix("shop ")
        long = wide.rename_axis("date").reset_index().melt("date", var_name="shop")
        forms = {
            "an array": rows,
            "a row each": wide.T,
            "a column each": wide,
            "a long frame": long,
        }
        times = (
            f"{name} {fastest(partial(sineless.read, one))[0]:.3f} s" for name, one in forms.items()
        )
        yield f"Reading {count:,} series of 128 steps: {', '.join(times)}."


def client(server, _options):
    """From the array to the members, uploading included."""
    options = {"algorithm": "kmeans", "k": inputs.K, "verdict": False}
    for count in (300, 30_000, 300_000):
        rows = inputs.families(count)[0]
        there, here = (
            fastest(partial(calls.cluster, rows, **options))[0]
            for calls in (sineless.Client(server.url), sineless)
        )
        yield f"k-means on {count:,} series: {there:.3f} s through the client, {here:.3f} s here."
