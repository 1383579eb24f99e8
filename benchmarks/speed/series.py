"""Jobs on one long series."""

import itertools
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import zscore
from sklearn.cluster import KMeans

from benchmarks.motif_data import motif_f1
from benchmarks.speed import inputs, peers
from benchmarks.speed.inputs import z_windows
from benchmarks.speed.table import Case, Trial


def _f1(server, case):
    def score(job, _theirs):
        found = [(m["start"], m["length"], m["cluster"]) for m in server.members(job)]
        return f"our F1 {motif_f1([one for one in found if one[2] >= 0], case.truth):.2f}"

    return score


def default_request(server, steps):
    case = inputs.planted(steps)
    rivals = {
        "LoCoMotif, length given, no verdict": partial(peers.locomotif, zscore(case.values), 100)
    }
    run = partial(server.run, data=server.hold(case.values))
    # The peer holds tables of all pairs of steps.
    return Trial(run, rivals if steps <= 20_000 else {}, _f1(server, case))


def motifs(server, steps):
    case = inputs.planted(steps)
    run = partial(server.run, data=server.hold(case.values), windows={"length": 100}, verdict=False)
    rivals = {
        "SCAMP, the profile alone": partial(peers.scamp, case.values, 100),
        "STUMPY": partial(peers.stumpy_motifs, case.values, 100),
    }
    return Trial(run, rivals, _f1(server, case))


def anomalies(server, steps):
    values, middle = inputs.cycles(steps), steps // 2
    values[middle : middle + 100] = values[middle : middle + 100][::-1]

    def place(job, _theirs):
        first = job["result"]["anomalies"][0]
        is_hit = first["start"] < middle + 100 and first["start"] + first["length"] > middle
        return "the reversed cycle is first" if is_hit else "the reversed cycle is missed"

    rivals = {"SCAMP, one length, no verdict": partial(peers.scamp, values, 100)}
    return Trial(partial(server.run, "anomalies", data=server.hold(values)), rivals, place)


def sliding(make, server, steps):
    series = make(steps)
    places = np.random.default_rng(45).choice(steps - 128, 8)
    start = np.vstack([z_windows(series[i : i + 128], 128) for i in places])
    algorithm = {"name": "kmeans", "init": start.tolist(), "max_iterations": 30, "tolerance": 0}
    request = {"windows": {"mode": "sliding", "length": 128}, "algorithm": algorithm}

    def scikit_learn(variant):
        model = KMeans(8, init=start, n_init=1, max_iter=30, tol=0, copy_x=False, algorithm=variant)
        return model.fit(z_windows(series, 128, np.float32)).cluster_centers_

    def gap(job, theirs):
        ours = [cluster["center"] for cluster in job["result"]["clusters"]]
        if theirs is not None:
            return f"centers within {cdist(ours, theirs, 'chebyshev').min(axis=1).max():.0e}"
        return ""

    rivals = {f"scikit-learn, {one}": partial(scikit_learn, one) for one in ("elkan", "lloyd")}
    rivals["faiss"] = lambda: peers.faiss_centers(z_windows(series, 128, np.float32), start, 30)
    return Trial(
        partial(server.run, data=server.hold(series), verdict=False, **request), rivals, gap
    )


def windows_with_verdict(mode, server, steps):
    data = server.hold(inputs.walk(steps))
    return Trial(partial(server.run, data=data, windows={"mode": mode, "length": 128}))


def grid(server, repeats):
    series = inputs.walk(5000)

    def means(job, theirs):
        ours = np.mean([cell["ratio"] for cell in job["result"]["cells"]])
        return f"mean ratio {ours:.3f}" + (f" and {np.mean(theirs):.3f}" if theirs else "")

    run = partial(server.run, "meaningfulness", data=server.hold(series), repeats=repeats)
    return Trial(run, {"scikit-learn, no baseline": partial(_plain_grid, series, repeats)}, means)


def _plain_grid(series, repeats):
    rng = np.random.default_rng(0)

    def runs(values, mode, k, window):
        rows = z_windows(values, window)
        if mode == "random":
            rows = rows[rng.choice(len(rows), len(values) // window, replace=False)]
        return [KMeans(k, init="random", n_init=1).fit(rows).cluster_centers_ for _ in range(3)]

    def mean_distance(first, second):
        return np.mean([cdist(a, b).min(axis=1).sum() for a in first for b in second])

    ratios = []
    cells = itertools.product(("sliding", "random"), (3, 5, 7, 11), (8, 16, 32))
    for cell in list(cells) * repeats:
        own, walk = runs(series, *cell), runs(rng.standard_normal(len(series)).cumsum(), *cell)
        ratios.append(mean_distance(own, own) / mean_distance(own, walk))
    return ratios


def _found_motifs(server, values):
    options = {"windows": {"length": 100}, "algorithm": {"name": "auto", "k": 2}, "verdict": False}
    return server.run(data=server.hold(values), **options)


def assignment(server, steps):
    case = inputs.planted(steps)
    source = _found_motifs(server, case.values)
    centers = [np.array(cluster["center"]) for cluster in source["result"]["clusters"]]
    run = partial(server.run, "assignment", job_id=source["id"], data=server.hold(case.values))
    rival = {"STUMPY": partial(peers.stumpy_matches, centers, case.values)}
    return Trial(run, rival, _f1(server, case))


def one_day(options, server, days):
    """Against a clustering of so many days. With no `options`, they are a collection."""
    values = inputs.days(days + 1)
    if options is None:
        old, new = server.hold(values[:-1]), server.inline(values[-1:])
    else:
        old, new = server.dated(values[:-1].ravel(), 0), server.dated(values[-1], days)
    source = server.run(data=old, verdict=False, **options or {})
    run = partial(server.run, "assignment", job_id=source["id"], data=new)
    return Trial(run, {}, lambda job, _theirs: f"{job['result']['noise_count']} unmatched")


def rules(mode, server, steps):
    values = inputs.planted(steps).values
    if mode == "motif":
        source = _found_motifs(server, values)
    else:
        options = {"windows": {"mode": mode, "length": 32}, "algorithm": {"name": "kmeans", "k": 4}}
        source = server.run(data=server.hold(values), verdict=False, **options)
    return Trial(partial(server.run, "rules", job_id=source["id"]))


def _noise(steps):
    return np.diff(inputs.walk(steps + 1))


CASES = {
    "default": Case("Default request, with verdict", 20_000, "points", default_request, True),
    "motifs": Case("Motifs, length given", 20_000, "points", motifs, True),
    "anomalies": Case("Anomalies, with verdict", 20_000, "points", anomalies, True),
    "sliding": Case("Sliding k-means, walk", 100_000, "points", partial(sliding, inputs.walk)),
    "sliding-noise": Case("Sliding k-means, noise", 100_000, "points", partial(sliding, _noise)),
    **{
        f"{mode}-verdict": Case(
            f"{mode.title()} windows, with verdict",
            100_000,
            "points",
            partial(windows_with_verdict, mode),
        )
        for mode in ("sliding", "random")
    },
    "grid": Case("The paper's grid, 5,000 points", 10, "repeats", grid),
    "assignment": Case("Assignment to motifs", 100_000, "points", assignment),
    "day": Case("One new day, default motifs", 300, "days", partial(one_day, {})),
    "day-1d": Case(
        "One new day, windows of a day",
        300,
        "days",
        partial(one_day, {"windows": {"length": "1d"}}),
    ),
    "day-collection": Case("One new day, default collection", 300, "days", partial(one_day, None)),
    "rules": Case("Rules among motifs", 100_000, "points", partial(rules, "motif")),
    "rules-sliding": Case("Rules among windows", 100_000, "points", partial(rules, "sliding")),
}
