"""The default search for unusual stretches: hits on labelled data, and false alarms."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl

import sineless
from benchmarks import anomaly_data
from benchmarks.shape_free import SHAPE_FREE
from benchmarks.speed import peers
from benchmarks.tables import header, row

DRAWS = 30
# A series, the part of it that has no known incident, and its cycle.
_PERIODIC = {
    "ecg_chfdb15": (3000, 11_000, 155),
    "gait_daphnet_ankle": (2000, 6000, 66),
    "video_gun_centroid": (3500, 10_000, 150),
    "tide_hourly_can1998": (0, 3000, 25),
    "respiration_nprs44": (4000, 8000, 40),
    "power_demand_dutch": (13_500, 22_000, 96),
    "nyc_taxi": (3200, 5900, 48),
    "sunspots_monthly": (0, 2820, 132),
}
_UNSEEN_RECORDS = ("100_320000", "114_000000", "116_000000", "121_000000", "123_320000")
_UNSEEN_SETS = ("ECG200", "GunPoint", "ItalyPowerDemand", "Plane", "Trace")


def _long(folder, name):
    return np.loadtxt(Path(folder, f"long/{name}.csv"), skiprows=1)


def _labelled(folder, name):
    """Each series' name, values and table of labels."""
    truth = pl.read_csv(Path(folder, f"{name}.truth.csv"))
    table = pl.read_csv(Path(folder, f"{name}.csv.gz"), infer_schema_length=None)
    for (series,), rows in table.group_by("series", maintain_order=True):
        yield series, rows["value"].to_numpy(), truth.filter(series=series)


def _ranked(values):
    return sineless.anomalies(values, progress=False).anomalies


def _middles(anomalies):
    return [one.start + one.length // 2 for one in anomalies]


def _hits(middles, windows):
    return sum(any(0 <= one - start < length for one in middles) for start, length in windows)


def share_hit(_server, options):
    """Of a series' n labelled windows, those that hold the middle of one of the first n answers."""
    shares = defaultdict(list)
    for index, (_, values, truth) in enumerate(_labelled(options.data, "anomalies/nab")):
        if windows := truth.select("start", "length").rows():
            answers = [_middles(_ranked(values))]
            if not options.no_peers:
                answers.append(peers.stumpy_discords(values, 24, len(windows), normalize=False))
            hit = [_hits(one[: len(windows)], windows) / len(windows) for one in answers]
            shares["Kept out" if index % 3 == 2 else "Used in development"].append(hit)
    shares["All"] = shares["Kept out"] + shares["Used in development"]
    yield header("Share hit", ["Series", "Sineless", "STUMPY, raw, 24 steps"])
    for name, hits in shares.items():
        yield row(name, [len(hits), *np.mean(hits, axis=0).round(2)])


def _periodic(folder):
    yield (
        "Used in development",
        [
            (_long(folder, name)[first:end], cycle)
            for name, (first, end, cycle) in _PERIODIC.items()
        ],
    )
    unseen = [
        (values, round(truth["length"].mean()))
        for name, values, truth in _labelled(folder, "heartbeats/mitdb")
        if name in _UNSEEN_RECORDS
    ]
    for name in _UNSEEN_SETS:  # instances of one class, end to end
        table = np.loadtxt(Path(folder, f"ucr/{name}.csv.gz"), delimiter=",")
        rows = table[table[:, 0] == table[:, 0].max(), 1:][:40]
        unseen.append((rows.ravel(), rows.shape[1]))
    yield "Kept out", unseen


def distorted_cycles(_server, options):
    """A hit is an answer, among the first three, with its middle within a quarter cycle of it."""
    yield header(
        "One distorted cycle", ["Cases", "Sineless", "STUMPY, true length", "The same, raw"]
    )
    kinds = {
        "Used in development": anomaly_data.DISTORTIONS,
        "Kept out": anomaly_data.DISTORTIONS_UNSEEN,
    }
    for suite, recordings in _periodic(options.data):
        rng, hits = np.random.default_rng(7), []
        for values, cycle in recordings:
            for distort in kinds[suite].values():
                start, changed = rng.integers(len(values) // 5, 4 * len(values) // 5), values.copy()
                own = slice(start, start + cycle)
                changed[own] = distort(values[own], values.std(), rng)
                answers = [_middles(_ranked(changed)[:3])]
                for normalize in () if options.no_peers else (True, False):
                    answers.append(peers.stumpy_discords(changed, cycle, 3, normalize))
                hits.append([_hits(one, [(start - cycle // 4, 1.5 * cycle)]) for one in answers])
        yield row(suite, [len(hits), *(f"{one:.0%}" for one in np.mean(hits, axis=0))])


def calibration(_server, _options):
    suites = {
        "Kept out": (anomaly_data.ORDINARY_UNSEEN, DRAWS),
        "Used in development": (anomaly_data.ORDINARY, DRAWS),
        "Shape-free, with spikes and switches among them": (SHAPE_FREE, DRAWS // 3),
    }
    for suite, (kinds, draws) in suites.items():
        yield header(suite, [f"False alarms in {draws}"])
        counts = []
        for kind, make in kinds.items():
            rng = np.random.default_rng([98, *kind.encode()])
            drawn = (make(rng.standard_normal(rng.integers(500, 5000)), rng) for _ in range(draws))
            counts.append(sum(any(a.meaningful for a in _ranked(values)) for values in drawn))
            yield row(kind, counts[-1:])
        yield row(f"All {len(kinds)} kinds", [f"{sum(counts)} of {draws * len(counts)}"]) + "\n"


def real_cases(_server, options):
    yield header(
        "Ventricular beats", ["Beats", "Of them ventricular", "Among as many answers", "First"]
    )
    for name, values, truth in _labelled(options.data, "heartbeats/mitdb"):
        if rare := truth.filter(label="PVC").select("start", "length").rows():
            found = _middles(sineless.anomalies(values, count=len(rare), progress=False).anomalies)
            is_first = _hits(found[:1], rare)
            yield row(
                name, [len(truth), len(rare), _hits(found, rare), "yes" if is_first else "no"]
            )
    yield "\n" + header("Series", ["The first answers, meaningful ones in bold"])
    for name in ("dated/nyc_taxi", "long/shuttle_valve_tek16", "long/machine_temperature"):
        cells = [
            "{0}{1} ({2}, {3}){0}".format(
                "**" * one.meaningful,
                one.start_time or one.start,
                one.duration or one.length,
                one.difference,
            )
            for one in _ranked(Path(options.data, f"{name}.csv"))[:8]
        ]
        yield row(name, ["; ".join(cells)])
