"""python -m benchmarks [NAME ...]: times a real server through HTTP, beside its peers."""

import argparse
import tempfile

from benchmarks import (
    collection_accuracy,
    collection_speed,
    kmeans,
    latency,
    motif_accuracy,
    motif_speed,
)
from benchmarks.timing import HEADER
from tests.server import Server

SPEED = {
    "latency": latency.latency,
    "sliding": kmeans.sliding,
    "grid": kmeans.grid,
    "motifs": motif_speed.length_given,
    "default-job": motif_speed.default_job,
    "long-series": motif_speed.long_series,
    "dtw": collection_speed.dtw,
    "kshape": collection_speed.kshape,
    "ward": collection_speed.ward,
    "snn": collection_speed.snn,
    "large": collection_speed.large,
}
ACCURACY = {
    "motif-accuracy": motif_accuracy.accuracy,
    "calibration": motif_accuracy.calibration,
    "collection-accuracy": collection_accuracy.accuracy,
    "collection-calibration": collection_accuracy.calibration,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "names", nargs="*", metavar="NAME", help=f"{', '.join(SPEED | ACCURACY)}; default: all of speed"
)
parser.add_argument("--data", default="../shared/data", help="the folder of public data")
options = parser.parse_args()
names = options.names or list(SPEED)
with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
    if names[0] in SPEED:
        print(HEADER)
    for name in names:
        for row in (SPEED | ACCURACY)[name](server, options):
            print(row, flush=True)
