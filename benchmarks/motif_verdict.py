"""False alarms and power of the default job on one series."""

from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import motif_data
from benchmarks.consistency import checked
from benchmarks.shape_free import SHAPE_FREE, shuffled_increments
from benchmarks.shape_free_unseen import UNSEEN
from benchmarks.tables import header, row

DRAWS, SEEDS = 20, 5


def _long(folder, name):
    return np.loadtxt(Path(folder, f"long/{name}.csv"), skiprows=1)


def _suites(folder):
    def real(*names):
        return {f"{one}, shuffled": shuffled_increments(_long(folder, one)) for one in names}

    return {
        "Written after the method was frozen": UNSEEN
        | real("nyc_taxi", "gait_daphnet_ankle", "machine_temperature"),
        "Used in development": SHAPE_FREE | real("ecg_chfdb15", "shuttle_valve_tek16"),
    }


def calibration(_server, options):
    for suite, kinds in _suites(options.data).items():
        yield header(suite, [f"False alarms in {DRAWS}"])
        counts = []
        for kind, make in kinds.items():
            rng = np.random.default_rng([99, *kind.encode()])
            drawn = (make(rng.standard_normal(rng.integers(1000, 4000)), rng) for _ in range(DRAWS))
            counts.append(sum(checked(values).verdict.meaningful is True for values in drawn))
            yield row(kind, counts[-1:])
        yield row(f"All {len(kinds)} kinds", [f"{sum(counts)} of {DRAWS * len(counts)}"]) + "\n"


def power(_server, _options):
    noises = (0.25, 0.5, 0.75, 1, 1.5, 2)
    yield header("Meaningful, at noise", noises)
    for count, is_walk in ((3, False), (6, False), (12, False), (6, True)):
        cells = []
        for noise in noises:
            rng = np.random.default_rng([count, is_walk])
            drawn = (motif_data.buried(rng, count, noise, is_walk) for _ in range(DRAWS))
            cells.append(
                f"{np.mean([checked(one).verdict.meaningful is True for one in drawn]):.0%}"
            )
        yield row(f"{count} copies {'on a random walk' if is_walk else 'in white noise'}", cells)


def real_cases(_server, options):
    household = Path(options.data, "dated/household_power.txt.gz")
    appliances = pl.read_csv(household, separator=";", null_values="?")
    cases = {name: _long(options.data, name) for name in ("ecg_chfdb15", "sunspots_monthly")}
    cases["dishwasher"] = appliances["Sub_metering_1"].cast(float).to_numpy()
    groups = {name: [values] for name, values in cases.items()}
    groups["24 stitched series"] = [case.values for case in motif_data.labelled(options.data)]
    yield header(f"Over {SEEDS} seeds", ["Meaningful", "Largest p"])
    for name, group in groups.items():
        found = [checked(one, seed=seed).verdict for one in group for seed in range(SEEDS)]
        passed = sum(one.meaningful is True for one in found)
        yield row(name, [f"{passed} of {len(found)}", f"{max(one.p_value for one in found):.2g}"])
