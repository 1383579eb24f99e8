"""What recurs best in a shape-free series, to be shown beside the motifs of a real one."""

import numpy as np

from app.analysis.arrays import Floats, Ints
from app.analysis.motifs.occurrences import best_cores
from app.analysis.motifs.scan import scan, scan_field
from app.analysis.motifs.survey import Survey
from app.analysis.parameters import Normalization
from app.analysis.verdict.verdict import MOST_SURROGATE_CENTERS
from app.analysis.windows import windows_of_rows


def chance_shapes(survey: Survey, length: int, sizes: Ints, normalization: Normalization) -> Floats:
    """One for each cluster: a best seed, averaged with matches up to that cluster's size.

    The surrogate is one that the survey has already drawn, so no random stream is disturbed.
    """
    values = survey.pilots[0]
    found = scan(scan_field(values, length))
    cores = best_cores(found, length, -1, min(len(sizes), MOST_SURROGATE_CENTERS))
    shapes = []
    for core, size in zip(cores, sizes, strict=False):
        seed = np.searchsorted(found.seeds, core[0])
        matches = found.matches[seed, found.surprises[seed] > 0][: size - 1]
        # The scan's coarse windows can be a few steps shorter than these.
        whole = [
            window
            for start in (core[0], *matches)
            if np.isfinite(window := values[:, start : start + length]).sum()
            == len(values) * length
        ]
        if whole:
            windows = windows_of_rows(np.array(whole), normalization)
            shapes.append(windows.to_user_units(windows.rows().mean(axis=0)))
    return np.array(shapes)
