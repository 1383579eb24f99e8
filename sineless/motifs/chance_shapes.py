"""What a search finds in a shape-free series, for the report to draw beside the real shapes."""

from itertools import islice

import numpy as np

from sineless.data.options import Normalization
from sineless.data.windows import windows_of_rows
from sineless.kernels.arrays import Floats, Ints
from sineless.motifs.leads import distinct_seeds
from sineless.motifs.scan import make_probes, scan, scan_space
from sineless.motifs.search import LengthSearch
from sineless.motifs.view import bridge_gaps
from sineless.significance.monte_carlo import MOST_SURROGATE_CENTERS


def chance_shapes(
    search: LengthSearch, length: int, sizes: Ints, normalization: Normalization
) -> Floats:
    """One for each cluster: a best seed, averaged with matches up to that cluster's size.

    The surrogate is one that the search has already drawn, so no random stream is disturbed.
    """
    values = bridge_gaps(search.pilots[0][0](length).values, length)
    space = scan_space(values, length)
    probes, most = make_probes(space), min(len(sizes), MOST_SURROGATE_CENTERS)
    found = scan(probes, space.view)
    best = islice(distinct_seeds(probes, found, found.closeness, length), most)
    shapes = []
    for seed, size in zip(best, sizes, strict=False):
        matches = found.matches[seed, found.surprises[seed] > 0][: size - 1]
        # The scan's coarse windows can be a few steps shorter than these.
        whole = [
            window
            for start in (found.seeds[seed], *matches)
            if np.isfinite(window := values[:, start : start + length]).sum()
            == len(values) * length
        ]
        if whole:
            windows = windows_of_rows(np.array(whole), normalization)
            shapes.append(windows.to_user_units(windows.rows().mean(axis=0)))
    return np.array(shapes)
