"""The seeds of a scan that are worth growing into motifs."""

from collections.abc import Iterator

import numpy as np

from sineless.kernels.arrays import Floats, Ints
from sineless.motifs.motif import Motif
from sineless.motifs.scan import Probes, Scan
from sineless.motifs.seeds import carrying
from sineless.motifs.surprise import SearchSpace, surprises

_MOST_MATCHES = 4  # enough to average out a seed's noise
_LEAST_SHARE = 1 / 3  # of the best match's surprise, so that a clear pair gets no chance third


def distinct_seeds(probes: Probes, found: Scan, promise: Floats, length: int) -> Iterator[int]:
    """Best first, without those that lie on a better one's copies, in the same channels.

    Among seeds with no promise, the closest matches are left to go by.
    """
    best, channels = found.surprises[:, 0], probes.seeds.channels
    is_open = best > 0
    for seed in np.lexsort((-best, -promise)):
        if is_open[seed]:
            yield int(seed)
            is_near = abs(found.seeds[:, None] - _copies(probes, found, seed)) < length / 2
            is_within = 2 * (channels & channels[seed]).sum(axis=1) > (
                channels | channels[seed]
            ).sum(axis=1)
            is_open &= ~(is_near.any(axis=1) & is_within)


def lead_of(space: SearchSpace, probes: Probes, found: Scan, seed: int, length: int) -> Motif:
    members = _copies(probes, found, seed)[: _MOST_MATCHES + 1]
    return Motif(np.sort(members), np.full(len(members), length), _carriers(space, members))


def _copies(probes: Probes, found: Scan, seed: int) -> Ints:
    """The seed, its best match, and the others that chance would not give."""
    values = found.surprises[seed]
    floor = min(max(np.log(probes.tries), _LEAST_SHARE * values[0]), values[0])
    return np.append(found.seeds[seed], found.matches[seed, values >= floor])


def _carriers(space: SearchSpace, members: Ints) -> Ints:
    """The channels in which the others match the first."""
    view, null_model = space
    if view.channels == 1:
        return np.zeros(1, np.int64)
    rows = view.by_channel(view.position_of(members))
    each = zip(
        np.matvec(rows[:, 1:], rows[:, 0]),
        null_model.volume,
        null_model.commonness(rows[:, :1]),
        strict=True,
    )
    found = np.array([surprises(*channel).mean() for channel in each])
    return np.flatnonzero(carrying(found[None])[1])
