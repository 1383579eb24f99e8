"""python -m benchmarks [NAME ...]: measures a real server, or the library. By default, the speed table."""

import argparse
import tempfile
import warnings

from benchmarks import (
    anomaly_accuracy,
    assignment_accuracy,
    collection_accuracy,
    dates,
    deployment,
    library,
    motif_accuracy,
    motif_verdict,
    point_accuracy,
    service,
)
from benchmarks.speed import collections, series, transfers
from benchmarks.speed.interfaces import Http
from benchmarks.speed.table import HEADER, row

ROWS = series.CASES | collections.CASES | transfers.CASES
OTHERS = {
    "latency": service.latency,
    "start": service.start,
    "library-start": library.start,
    "frames": library.frames,
    "client": library.client,
    "million": service.million,
    "scale-out": deployment.scale_out,
    "load": deployment.load,
    "motif-accuracy": motif_accuracy.accuracy,
    "tsmd": motif_accuracy.tsmd,
    "sub-tsmd": motif_accuracy.sub_tsmd,
    "calibration": motif_verdict.calibration,
    "power": motif_verdict.power,
    "real-cases": motif_verdict.real_cases,
    "collection-accuracy": collection_accuracy.accuracy,
    "confidence": collection_accuracy.confidence,
    "collection-calibration": collection_accuracy.calibration,
    "collection-power": collection_accuracy.power,
    "collection-real-cases": collection_accuracy.real_cases,
    "anomaly-accuracy": anomaly_accuracy.share_hit,
    "anomaly-cycles": anomaly_accuracy.distorted_cycles,
    "anomaly-calibration": anomaly_accuracy.calibration,
    "anomaly-real-cases": anomaly_accuracy.real_cases,
    "assignment-accuracy": assignment_accuracy.accuracy,
    "point-accuracy": point_accuracy.accuracy,
    "point-calibration": point_accuracy.calibration,
    "dates-accuracy": dates.accuracy,
    "dates-speed": dates.speed,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(ROWS | OTHERS))
parser.add_argument("--data", default="../shared/data", help="the folder of public data")
parser.add_argument("--no-peers", action="store_true", help="time Sineless alone")
parser.add_argument(
    "--in-process", action="store_true", help="time the speed table's tasks as calls"
)
options = parser.parse_args()
if options.in_process:
    ROWS = series.CASES | collections.CASES
names = options.names or list(ROWS)
if unknown := set(names) - set(ROWS | OTHERS):
    parser.error(f"unknown: {', '.join(unknown)}")
warnings.simplefilter("ignore")  # the peers' own
if names[0] in ROWS:
    print(HEADER)
for name in names:
    if name in ROWS:
        print(row(ROWS[name], not options.no_peers, options.in_process), flush=True)
        continue
    with tempfile.TemporaryDirectory() as folder, Http(folder) as server:
        for line in OTHERS[name](server, options):
            print(line, flush=True)
