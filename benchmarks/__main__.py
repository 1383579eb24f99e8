"""python -m benchmarks [NAME ...]: times a real server through HTTP, beside its peers."""

import argparse
import tempfile

from benchmarks import kmeans, latency
from benchmarks.timing import HEADER
from tests.server import Server

BENCHMARKS = {"latency": latency.latency, "sliding": kmeans.sliding, "grid": kmeans.grid}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(BENCHMARKS)}")
options = parser.parse_args()
with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
    print(HEADER)
    for name in options.names or BENCHMARKS:
        for row in BENCHMARKS[name](server, options):
            print(row, flush=True)
