"""Finding known shapes in a new recording."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from sineless.clustering.partition import groups
from sineless.data.recordings import Recordings
from sineless.data.windows import Windows
from sineless.kernels.arrays import Floats, Ints, Singles
from sineless.kernels.parallel import parallel_map, spans
from sineless.motifs.beneath import without_cycle
from sineless.motifs.motif import LengthRange, Motif
from sineless.motifs.pyramid import Pyramid, make_pyramid, standardized, sweep
from sineless.motifs.scheduling import schedule
from sineless.motifs.search import separated, unseparated
from sineless.motifs.spacing import local_maxima
from sineless.motifs.stretching import is_clear_of, may_overlap
from sineless.motifs.view import make_view, unit

_MOST_AVERAGED = 500
_WIDTH = 96  # samples at which shapes of their own lengths are compared
_LEEWAY = 1.15  # a newcomer may be this much shorter or longer than any member
_LENGTH_STEP = 1.06  # between the lengths that are swept; the rest is found by climbing
_CHUNK_VALUES = 1 << 20
# Of the start and the length. Both ends may move at once, which keeps a sharp feature in its place.
_MOVES = np.array([(a, b - a) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b])
_LEAST_GAIN = 1e-4  # in correlation, for which a match is moved again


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
    peaks = local_maxima(best, 0.0)
    gains = np.square(best[peaks] - floor.min())  # one good match is worth more than two poor ones
    # Scheduled backwards, so that of two equally good matches the later one is taken.
    taken = schedule(-peaks - _without_overlap(length), -peaks, gains)
    return unseparated(data, peaks[taken[::-1]])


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
    width, expected = min(known.length, _WIDTH), expected_lengths(known, allowed)
    rows = _rows(old, known.take(slice(None, None, len(known.starts) // _MOST_AVERAGED + 1)), width)
    shape, floor = unit(rows.sum(axis=0)), _floor(rows)
    if new.steps < expected.least:
        return _Candidates(known.take(slice(0)), np.empty(0), floor)
    count = int(np.log(expected.most / expected.least) / np.log(_LENGTH_STEP)) + 2
    tried = np.geomspace(*expected, count).round().astype(np.int64)
    outline = shape.reshape(-1, width).astype(np.float64)
    starts, lengths, correlations = sweep(new, outline, known.channels, tried)
    rough = known._replace(starts=starts, lengths=lengths.clip(*expected))
    # A rough place may cost a sharp shape some of its correlation.
    rough = rough.take(correlations > floor - 0.15)
    pieces = spans(len(rough.starts), _CHUNK_VALUES // len(shape) + 1) or [(0, 0)]
    climbed = parallel_map(lambda s: _climb(new, rough.take(slice(*s)), shape, expected), pieces)
    starts, lengths, best = map(np.concatenate, zip(*climbed, strict=True))
    found = known._replace(starts=starts, lengths=lengths)
    return _Candidates(found.take(best > floor), best[best > floor], floor)


def _climb(
    pyramid: Pyramid, rough: Motif, shape: Singles, expected: LengthRange
) -> tuple[Ints, Ints, Floats]:
    """Starts, lengths and correlations, after moving each end in ever smaller steps."""
    width, starts, lengths = (
        len(shape) // len(rough.channels),
        rough.starts.copy(),
        rough.lengths.copy(),
    )

    def correlations(starts: Ints, lengths: Ints) -> Floats:
        fits = pyramid.holds(starts, lengths, expected.most)
        fits &= (lengths >= expected.least) & (lengths <= expected.most)
        out = np.full(len(starts), -1.0)
        moved = rough._replace(starts=starts[fits], lengths=lengths[fits])
        out[fits] = _rows(pyramid, moved, width) @ shape
        return out

    best = correlations(starts, lengths)
    for power in reversed(range((expected.most // 24 + 1).bit_length())):  # a sweep's precision
        moving = np.arange(len(starts))
        while len(moving):
            before = best[moving]
            for shift, growth in _MOVES << power:
                tried = np.array([starts[moving] + shift, lengths[moving] + growth])
                theirs = correlations(*tried)
                gained = moving[is_better := theirs > best[moving]]
                (starts[gained], lengths[gained]), best[gained] = (
                    tried[:, is_better],
                    theirs[is_better],
                )
            moving = moving[best[moving] > before + _LEAST_GAIN]
    return starts, lengths, best


def _rows(pyramid: Pyramid, motif: Motif, width: int) -> Singles:
    """Of unit norm, in which every channel weighs the same."""
    rows = standardized(pyramid.read(motif.starts, motif.lengths, motif.channels, width))
    return unit(rows.reshape(len(rows), len(motif.channels) * width))
