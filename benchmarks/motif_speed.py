"""Motif jobs, beside SCAMP, STUMPY and LoCoMotif."""

import numpy as np

from benchmarks import motif_data
from benchmarks.motif_data import motif_f1
from benchmarks.timing import Row, fastest


def _f1(server, job, case):
    return motif_f1(
        [(m["start"], m["length"], m["cluster"]) for m in server.members(job)], case.truth
    )


def length_given(server, _options):
    import pyscamp
    import stumpy

    case = motif_data.planted(200_000, 128, 20, seed=21)
    request = {"data": server.store(values=case.values.tolist()), "windows": {"length": 128}}
    ours, job = fastest(lambda: server.run(**request, verdict=False))
    work, note = (
        "Motifs, 200,000 points, length given, no verdict",
        f"F1 {_f1(server, job, case):.2f}",
    )
    theirs, _ = fastest(lambda: pyscamp.selfjoin(case.values, 128), 1)
    yield Row(work, ours, "SCAMP, the matrix profile alone", theirs, note)

    def with_stumpy(values):
        return stumpy.motifs(values, stumpy.stump(values, 128).P_)

    with_stumpy(case.values[:2000])  # compiles
    yield Row(
        work,
        ours,
        "STUMPY, stump and motifs",
        fastest(lambda: with_stumpy(case.values), 1)[0],
        note,
    )


def default_job(server, options):
    from locomotif.locomotif import apply_locomotif

    def with_locomotif(case):
        values = (case.values - case.values.mean()) / case.values.std()
        return apply_locomotif(
            values[:, None], int(0.8 * case.length), int(1.2 * case.length), nb=3
        )

    cases = list(motif_data.labelled(options.data))
    with_locomotif(cases[2])  # compiles
    ours = [
        fastest(lambda c=case: server.run(data={"values": c.values.tolist()}), 1)[0]
        for case in cases
    ]
    theirs = [fastest(lambda c=case: with_locomotif(c), 1)[0] for case in cases]
    yield Row(
        "The default job with its verdict, mean over the stitched series",
        np.mean(ours),
        "LoCoMotif, length given, no verdict",
        np.mean(theirs),
        f"medians {np.median(ours):.1f} s and {np.median(theirs):.1f} s",
    )


def long_series(server, _options):
    for steps in (100_000, 1_000_000):
        case = motif_data.planted(steps, 150, 20, seed=22)
        data = server.store(values=case.values.tolist())
        ours, job = fastest(lambda data=data: server.run(data=data), 1)
        note = f"F1 {_f1(server, job, case):.2f}; process peak so far {server.peak_memory() / 1e6:.0f} MB"
        yield Row(f"The default job with its verdict, {steps:,} points", ours, note=note)
