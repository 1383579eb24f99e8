"""Ranking the unusual series of a collection: accuracy beside peers, false alarms and speed."""

from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.ensemble import IsolationForest
from sklearn.metrics import average_precision_score
from sklearn.neighbors import LocalOutlierFactor, NearestNeighbors

import sineless
from benchmarks.collection_data import ONE_GROUP, planted_groups
from benchmarks.collection_data_unseen import UNSEEN
from benchmarks.motif_data import collections
from benchmarks.point_data import CLOUDS
from benchmarks.speed.table import fastest
from benchmarks.tables import header, row
from benchmarks.unusual_series_unseen import NEVER_TUNED
from sineless.data.generators import cylinder_bell_funnel

MOST_ORDINARY, ODD, DRAWS = 200, 3, 6


def _stretch(rng, one, share):
    width = max(int(len(one) * share), 1)
    start = rng.integers(1, len(one) - width)
    return (np.arange(len(one)) >= start) & (np.arange(len(one)) < start + width)


def _stuck(rng, one):
    where = _stretch(rng, one, 0.25)
    return np.where(where, one[where][0], one)


def _bump(rng, one):
    where, one = _stretch(rng, one, 0.15), one.copy()
    one[where] += 1.5 * one.std() * np.hanning(where.sum() + 2)[1:-1]
    return one


FAULTS = {
    "spike": lambda rng, one: one + 3 * one.std() * _stretch(rng, one, 0),
    "dropout": lambda rng, one: np.where(_stretch(rng, one, 0.05), one.min() - one.std(), one),
    "bump": _bump,
    "stuck": _stuck,
    "noise": lambda rng, one: one + 0.3 * one.std() * rng.standard_normal(len(one)),
    "level": lambda _rng, one: one + 1.5 * one.std(),
    "size": lambda _rng, one: one.mean() + 2.5 * (one - one.mean()),
    "late": lambda _rng, one: np.append(np.full(len(one) // 6, one[0]), one)[: len(one)],
    "backwards": lambda _rng, one: one[::-1],
}


def with_strangers(rng, rows, labels):
    """Up to three classes are ordinary. The last rows are of another."""
    odd, *usual = rng.permutation(labels.max() + 1)[: rng.integers(2, 5)]
    ordinary = rng.permutation(rows[np.isin(labels, usual)])[:MOST_ORDINARY]
    return np.vstack([ordinary, rng.permutation(rows[labels == odd])[:ODD]])


def with_faults(rng, rows, fault):
    """The archive's series are normalised, so each gets a level and a size, as real ones have."""
    rows = rng.permutation(rows)[:MOST_ORDINARY]
    rows = rows * rng.lognormal(0, 0.15, (len(rows), 1))
    rows += rng.normal(0, 0.25 * np.median(rows.std(axis=1)), (len(rows), 1))
    rows[-ODD:] = [fault(rng, one) for one in rows[-ODD:]]
    return rows


def _groups(rng, count, length):
    """A large and tight group, a loose one, and a small one at another level."""
    sizes = [count - count // 3 - 8, count // 3, 8]
    kinds = zip(sizes, (0.1, 0.5, 0.2), (0, 0, 5), strict=True)
    rows = [planted_groups(rng, size, length, 1, noise)[0] + level for size, noise, level in kinds]
    return np.vstack(rows[::-1])


def _shops(rng, count, length):
    rows = 5 + planted_groups(rng, count, length, 2, 0.25)[0]
    return rows * rng.lognormal(3, 1.5, (count, 1))


def _two_levels(rng, count, length):
    rows = planted_groups(rng, count, length, 1, 0.2)[0] + rng.normal(0, 0.2, (count, 1))
    return rows + 20 * (np.arange(count) < count // 8 + 4)[:, None]


SEVERAL_GROUPS = {
    "groups of different size and spread": _groups,
    "shops of any size": _shops,
    "one shape at two levels": _two_levels,
    "cylinder, bell and funnel": lambda rng, count, _: cylinder_bell_funnel(count // 3, rng)[0],
}


def _ours(rows):
    result, scores = sineless.anomalies(rows, mode="whole", count=len(rows)), np.empty(len(rows))
    for one in result.anomalies:
        scores[int(one.series)] = one.score
    return scores


PEERS = {
    "Distance to the 5th neighbour": lambda rows: (
        NearestNeighbors().fit(rows).kneighbors()[0][:, -1]
    ),
    "LocalOutlierFactor": lambda rows: -LocalOutlierFactor().fit(rows).negative_outlier_factor_,
    "IsolationForest": lambda rows: -IsolationForest(random_state=0).fit(rows).score_samples(rows),
}


def accuracy(_server, options):
    """Average precision."""
    rng, methods, found = np.random.default_rng(1), {"Sineless": _ours} | PEERS, []
    for _, rows, labels in collections(options.data):
        cases = [with_strangers(rng, rows, labels) for _ in range(DRAWS)]
        cases += [with_faults(rng, rows, fault) for fault in FAULTS.values()]
        found.append([[_precision(rank(one)) for rank in methods.values()] for one in cases])
    means = np.mean(found, axis=0)
    lines = {"another class": means[:DRAWS].mean(axis=0), "any fault": means[DRAWS:].mean(axis=0)}
    yield header(f"{len(found)} sets", methods)
    for kind, line in (lines | dict(zip(FAULTS, means[DRAWS:], strict=True))).items():
        yield row(kind, [f"{one:.2f}" for one in line])


def _precision(scores):
    return average_precision_score(np.arange(len(scores))[::-1] < ODD, scores)


def calibration(_server, _options):
    """The share of collections without an odd member in which one is called meaningful."""
    rng, counts = np.random.default_rng(2), (30, 100, 400)
    points = {
        name: lambda rng, count, length, cloud=cloud: {"points": cloud(rng, (count, length // 16))}
        for name, cloud in CLOUDS.items()
    }
    suites = {
        "Left out of development": NEVER_TUNED,
        "Used in development": ONE_GROUP | SEVERAL_GROUPS | UNSEEN,
        "Points": points,
    }
    yield header("False alarms, among", [*counts, "Kinds above 10%"])
    for name, kinds in suites.items():
        alarms = np.array(
            [
                [
                    np.mean([_is_alarm(make(rng, count, length)) for length in (32, 64, 100) * 4])
                    for count in counts
                ]
                for make in kinds.values()
            ]
        )
        shares = zip(kinds, alarms.mean(axis=1), strict=True)
        worst = ", ".join(f"{kind} {share:.0%}" for kind, share in shares if share > 0.1)
        yield row(
            f"{name} ({len(kinds)} kinds)", [*(f"{one:.1%}" for one in alarms.mean(0)), worst]
        )


def _is_alarm(data):
    return sineless.anomalies(data, mode="whole", count=1).verdict.meaningful


def monitoring(_server, options):
    """New series against clusters of up to 200 others. Each fault comes once, and then ten times."""
    rng, found = np.random.default_rng(3), []
    for _, rows, labels in collections(options.data):
        if len(rows) < 100:
            continue
        new, old = np.split(rng.permutation(rows)[: MOST_ORDINARY + 40], [40])
        model = sineless.cluster(old, k=int(labels.max()) + 1, algorithm="kmeans", verdict=False)
        faulty = np.array(
            [fault(rng, one) for fault, one in zip(FAULTS.values(), new, strict=False)]
        )
        batches = (
            new[:, None],
            new.reshape(4, 10, -1),
            faulty[:, None],
            faulty[:, None].repeat(10, 1),
        )
        found.append(
            [np.mean([model.anomalies(one).verdict.meaningful for one in some]) for some in batches]
        )
    yield header(
        "Called meaningful", ["One ordinary", "Ten ordinary", "One fault", "Ten copies of it"]
    )
    yield row(f"{len(found)} sets", [f"{one:.1%}" for one in np.mean(found, axis=0)])


def real_cases(_server, options):
    folder = Path(options.data, "dated")
    rides = pl.read_csv(folder / "nyc_taxi.csv", try_parse_dates=True)
    days = rides.select(
        id=pl.col("timestamp").dt.strftime("%a %d %b"),
        time=pl.int_range(len(rides)) % 48,
        value="value",
    )
    cases = {
        "Taxi days": days,
        "Life expectancy": pl.read_csv(folder / "gapminder.csv")["country", "year", "lifeExp"],
        "Stock prices": folder / "stocks.csv.gz",
        "Weekly sales": pl.read_csv(folder / "weekly_sales.csv")[:, :53],
    }
    yield header("Collection", ["The first five", "p"])
    for name, data in cases.items():
        result = sineless.anomalies(data, mode="whole", count=5)
        names = ", ".join(one.series for one in result.anomalies)
        yield row(name, [names, f"{result.verdict.p_value:.3f}"])


def speed(_server, _options):
    rng = np.random.default_rng(4)
    yield header("Seconds, for series of 128 steps", ["Sineless", *PEERS])
    for count in (500, 5000, 50_000):
        rows = rng.permutation(cylinder_bell_funnel(count // 3 + 1, rng)[0])[:count]
        methods = [sineless.anomalies, *PEERS.values()]
        yield row(f"{count:,}", [f"{fastest(partial(one, rows))[0]:.2f}" for one in methods])
    model = sineless.cluster(rows[:500], k=3, verdict=False)
    yield row(
        "One, against clusters of 500", [f"{fastest(partial(model.anomalies, rows[-1:]))[0]:.3f}"]
    )
