"""A series without its cycle. This loads no kernel, since the report draws it too."""

import numpy as np

from sineless.kernels.arrays import Floats


def without_cycle(values: Floats, period: float) -> Floats:
    """Each of the `separated` series, less its median at each phase of the cycle."""
    rest, phases = values.copy(), round(period)
    edges = np.flatnonzero(np.isinf(values[0]))
    for first, end in zip([0, *edges + 1], [*edges, values.shape[1]], strict=True):
        steps = np.arange(end - first)
        places = np.arange(0, len(steps), period)[:, None] + np.arange(phases) * period / phases
        for row in rest[:, first:end] if len(steps) else ():
            cycles = np.ma.masked_invalid(np.interp(places, steps, row, right=np.nan))
            usual = np.ma.median(cycles, axis=0).filled(0)
            row -= np.interp(steps, places[0], usual, period=period)
    return rest
