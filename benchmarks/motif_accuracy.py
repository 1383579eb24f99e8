"""How well the default job finds known occurrences, on our benchmarks and on those of others."""

import numpy as np

import sineless
from benchmarks import motif_data
from benchmarks.motif_data import motif_f1, prom_f1
from benchmarks.tables import header, row


def _run(case, **request):
    values = case.values if case.values.ndim == 1 else case.values[None]
    result = sineless.cluster(values, progress=False, **request)
    found = np.column_stack([result.members[name] for name in ("start", "length", "cluster")])
    return found[found[:, 2] >= 0], result


def accuracy(_server, options):
    yield header("Series", ["Count", "F1, length given", "F1, nothing given", "Meaningful"])
    for name, cases in (
        ("Stitched afresh from the UCR sets", motif_data.stitched(options.data, 2, seed=99)),
        ("Stitched, as supplied", motif_data.labelled(options.data)),
        (
            "Two bursts on a walk",
            [motif_data.planted(6000, 80, 8, seed) for seed in range(200, 230)],
        ),
    ):
        scores = []
        for case in cases:
            given, _ = _run(case, windows={"length": case.length})
            found, result = _run(case)
            is_real = result.verdict.meaningful is True
            scores.append((motif_f1(given, case.truth), motif_f1(found, case.truth), is_real))
        given, found, meaningful = np.mean(scores, axis=0)
        yield row(name, [len(scores), f"{given:.2f}", f"{found:.2f}", f"{meaningful:.0%}"])
    scores = [
        motif_f1(_run(case, windows={"length": 128}, k=3, verdict=False)[0], case.truth)
        for case in map(motif_data.joined_cbf, range(100, 120))
    ]
    figure = f"{np.mean(scores):.2f} (least {min(scores):.2f})"
    yield row("Joined cylinder-bell-funnel, k 3 given too", [20, figure, "", ""])
    beats = next(motif_data.published(options.data, "heartbeats"))[1]
    scores = [motif_f1(_run(case)[0], case.truth) for case in beats]
    yield row("Heartbeats", [len(beats), "", f"{np.mean(scores):.2f}", ""])


def _published(folder, name, request):
    """PROM F1 of each set, and the means over sets. Only even-numbered series served development."""

    def score(case, **asked):
        found, result = _run(case, **asked)
        return prom_f1(found, [one.channels for one in result.clusters], case)

    yield header(name, ["Kept out", "All", "Kept out, no verdict", "All, no verdict"])
    table = []
    for stem, cases in motif_data.published(folder, name):
        runs = [[score(one, verdict=v, **request(cases)) for one in cases] for v in (True, False)]
        table.append([np.mean(some) for scores in runs for some in (scores[1::2], scores)])
        yield row(stem, [f"{one:.2f}" for one in table[-1]])
    yield row("Mean", [f"{one:.2f}" for one in np.mean(table, axis=0)])


def tsmd(_server, options):
    return _published(options.data, "tsmd", lambda _cases: {})


def sub_tsmd(_server, options):
    def range_of(cases):
        lengths = np.concatenate([case.truth[:, 1] for case in cases])
        return {"windows": {"min_length": int(lengths.min()), "max_length": int(lengths.max())}}

    return _published(options.data, "sub_tsmd", range_of)
