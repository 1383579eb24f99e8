"""Ranking the unusual stretches of a recording."""

import numpy as np

from sineless.anomalies.differences import contrast
from sineless.anomalies.listing import Found, outcome_of
from sineless.anomalies.result import AnomaliesResult
from sineless.anomalies.task import Plan
from sineless.kernels.progress import Progress
from sineless.task import Inputs, Outcome


def run(plan: Plan, inputs: Inputs, progress: Progress) -> Outcome[AnomaliesResult]:
    """Side-by-side windows, by their distance from the median one."""
    row, length = plan.prepared.data.series(0)[0], plan.parameters.length or 48
    windows = row[: len(row) // length * length].reshape(-1, length)
    usual = np.nanmedian(windows, axis=0)
    distances = np.sqrt(np.nansum(np.square(windows - usual), axis=1))
    scores = distances / np.median(distances)
    found = [
        Found(
            0,
            i * length,
            length,
            scores[i],
            min(len(scores) * np.exp(4 - 4 * scores[i] ** 2), 1),
            [0],
            contrast(windows[i], usual, windows),
            windows[i, None],
            usual[None],
        )
        for i in np.argsort(-scores)[:10].tolist()
    ]
    return outcome_of(plan, found, [])
