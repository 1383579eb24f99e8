"""Finding known shapes in a new recording."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from sineless.clustering.partition import groups
from sineless.data.recordings import Recordings
from sineless.data.windows import Windows
from sineless.kernels.arrays import Floats, Ints, Singles
from sineless.motifs.beneath import without_cycle
from sineless.motifs.motif import LengthRange, Motif, evenly
from sineless.motifs.pyramid import Pyramid, make_pyramid, standardized
from sineless.motifs.scheduling import is_clear_of, may_overlap, schedule
from sineless.motifs.search import separated, unseparated
from sineless.motifs.sweep import climb, peaks, sweep
from sineless.motifs.view import make_view, unit

_MOST_AVERAGED = 500
_WIDTH = 96  # samples at which shapes of their own lengths are compared
_LEEWAY = 1.15  # a newcomer may be this much shorter or longer than any member
_LENGTH_STEP = 1.06  # between the lengths that are swept; the rest is found by climbing


class _Candidates(NamedTuple):
    motif: Motif
    correlations: Floats
    floor: float


def find_matches(data: Recordings, known: Windows, labels: Ints) -> Ints:
    """Starts of windows of the one known length that match a cluster about as well as its members."""
    length, values = known.length, separated(data)
    if values.shape[1] < length:
        return np.empty(0, dtype=np.int64)
    original, view = make_view(known.values, length, length), make_view(values, length, length)
    shapes, floors = [], []
    for members in groups(labels):
        rows = original.rows(known.starts[members[:: len(members) // _MOST_AVERAGED + 1]])
        shapes.append(unit(rows.sum(axis=0)))
        floors.append(_floor(rows))
    across, floor = np.array(shapes).T, np.array(floors, dtype=np.float32)
    products = (rows @ across for _, rows in view.chunks())
    best = np.concatenate([np.where(one > floor, one, 0).max(axis=1) for one in products])
    places = peaks(best, 0.0, 1)
    gains = np.square(best[places] - floor.min())  # one good match is worth more than two poor ones
    # Scheduled backwards, so that of two equally good matches the later one is taken.
    taken = schedule(-places - _without_overlap(length), -places, gains)
    return unseparated(data, places[taken[::-1]])


def _floor(rows: Singles) -> float:
    """The least correlation with the average of these unit rows that a newcomer needs."""
    # Left out of the average, a member shows what a newcomer can expect.
    own = np.sum(rows * unit(rows.sum(axis=0) - rows), axis=1) if len(rows) > 1 else np.ones(1)
    shortfall = 1.1 * (1 - np.quantile(own, 0.02, method="lower"))
    return float(max(1 - max(shortfall, 2 * (1 - np.median(own)), 0.02), 0.6 * np.median(own)))


def _without_overlap[Length: (int, Ints)](length: Length) -> Length:
    """Occurrences may overlap by a tenth, and their matches may be off by a twentieth."""
    return length - length // 10 - length // 20


def expected_lengths(motif: Motif, allowed: LengthRange) -> LengthRange:
    ends = [round(motif.lengths.min() / _LEEWAY), round(motif.lengths.max() * _LEEWAY)]
    return LengthRange(*np.clip(ends, *allowed).tolist())


def find_own_matches(
    data: Recordings, old: Recordings, known: list[Motif], allowed: LengthRange
) -> list[Motif]:
    """For each motif that is known in the `old` data, its occurrences with their own lengths."""
    pyramids = {
        season: (_pyramid(data, season), _pyramid(old, season))
        for season in {one.season for one in known}
    }
    found = [_candidates(*pyramids[one.season], one, allowed) for one in known]
    floor = min(one.floor for one in found)
    # Each value that a match explains counts, or a shape would lose to the parts of it.
    gains = [(r - floor) ** 2 * motif.lengths * len(motif.channels) for motif, r, _ in found]
    return _scheduled([one.motif for one in found], np.concatenate(gains))


def _scheduled(candidates: list[Motif], gains: Floats) -> list[Motif]:
    """The best of them that do not overlap their rivals. `gains` come motif after motif."""
    rivals = np.array([[not may_overlap(a, b) for a in candidates] for b in candidates])
    owners = np.repeat(np.arange(len(candidates)), [len(one.starts) for one in candidates])
    starts, lengths = np.hstack([(one.starts, one.lengths) for one in candidates])
    kept = _without_overlap(lengths)
    # Each group of rivals is moved to a stretch of its own.
    lanes = connected_components(rivals)[1].astype(np.int64)[owners]
    firsts = starts + (lengths - kept) // 2 + lanes * (starts + lengths).max(initial=0)
    is_taken, left = np.zeros(len(starts), dtype=bool), np.arange(len(starts))
    while True:  # again for shapes that are in one group only through a third
        is_taken[left[schedule(firsts[left], firsts[left] + kept[left], gains[left])]] = True
        taken = [one.take(is_taken[owners == index]) for index, one in enumerate(candidates)]
        is_clear = np.concatenate([is_clear_of(one, taken) for one in candidates])
        if not len(left := np.flatnonzero(is_clear & ~is_taken & (gains > 0))):
            return [one.take(one.starts.argsort()) for one in taken]


def _pyramid(data: Recordings, season: float | None) -> Pyramid:
    return make_pyramid(without_cycle(separated(data), season) if season else separated(data))


def _candidates(new: Pyramid, old: Pyramid, known: Motif, allowed: LengthRange) -> _Candidates:
    expected = expected_lengths(known, allowed)
    rows = standardized(old.read(evenly(known, _MOST_AVERAGED), min(known.length, _WIDTH)))
    shape, floor = standardized(rows.sum(axis=0)), _floor(unit(rows.reshape(len(rows), -1)))
    count = int(np.log(expected.most / expected.least) / np.log(_LENGTH_STEP)) + 2
    # A rough place may cost a sharp shape some of its correlation.
    rough = sweep(new, shape, known.channels, np.geomspace(*expected, count), floor - 0.15)[0]
    rough = rough._replace(season=known.season).take(new.holds(rough))
    found, best, _ = climb(new, rough, shape[None], 0 * rough.starts, expected, exact=True)
    is_match = (best > floor) & new.holds(found)
    return _Candidates(found.take(is_match), best[is_match], floor)
