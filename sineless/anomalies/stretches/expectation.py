"""What a stretch should have held, going by its phase or by what comes before and after it."""

from typing import NamedTuple

import numpy as np
from scipy.signal import correlate

from sineless.anomalies.stretches.seasons import Season, median_of, same_phase
from sineless.anomalies.stretches.track import Track
from sineless.anomalies.stretches.views import Channel
from sineless.kernels.arrays import Floats

_ANALOGS = 7
_LEAST_FLANK = 16  # steps
_CYCLES_BEFORE = 3  # whose median level an incident just before does not move
_LEAST_SEARCHED, _SEARCHED = 4000, 30  # steps, and lengths with their flanks, on each side
_OWN_WEIGHT = 0.01  # the stretch itself decides only where it has no flanks
_FARTHEST = 20  # spreads, so that one spike does not choose the analogs


class Expectation(NamedTuple):
    """In the track's units."""

    observed: Floats
    expected: Floats
    examples: Floats  # rows of ordinary data, of which `expected` is the median

    def part(self, first: int, end: int) -> Expectation:
        return Expectation(*(one[..., first:end] for one in self))


def expectation(channel: Channel, start: int, end: int) -> Expectation:
    track, normal, index, season, *_ = channel
    by_phase = _by_phase(channel, season, start, end) if season else None
    first, examples = by_phase or _by_flanks(channel, start, end)
    row, own = track.values[index, first:][: examples.shape[1]], slice(start - first, end - first)
    # The level may have drifted. A step is set against what came before it.
    side = slice(own.start) if own.start else slice(own.stop, None)
    if track is normal and len(row[side]):
        examples = examples + np.nan_to_num(median_of((row - examples)[:, side].T, 1))[:, None]
    return Expectation(row, median_of(examples, 1), examples).part(own.start, own.stop)


def _with_flanks(track: Track, start: int, end: int, flank: int) -> tuple[int, int]:
    first, last = track.span_of(start)
    return max(start - flank, first), min(end + flank, last)


def _by_phase(channel: Channel, season: Season, start: int, end: int) -> tuple[int, Floats] | None:
    """The same phase in cycles that lie outside the stretch, from a position some way before it."""
    track, normal, index, *_ = channel
    first = _with_flanks(track, start, end, _CYCLES_BEFORE * round(season.steps))[0]
    if track is normal:
        season = season.times(int(np.ceil((end - start) / season.steps)))
    examples = same_phase(track, normal, index, season, first, end)
    is_known = ~np.isnan(median_of(examples)[start - first :])
    return (first, examples) if is_known.mean() > 0.9 else None


def _by_flanks(channel: Channel, start: int, end: int) -> tuple[int, Floats]:
    first, last = _with_flanks(channel.track, start, end, max(end - start, _LEAST_FLANK))
    return first, _analogs(channel, first, last, slice(start - first, end - first))


def _analogs(channel: Channel, first: int, end: int, own: slice) -> Floats:
    """The stretches nearby whose flanks are most like this one's.

    Its own nearest neighbours would be the data that is most nearly as unusual.
    """
    track, normal, index, *_ = channel
    is_own, row = track is normal, track.values[index, first:end]
    reach = max(_SEARCHED * len(row), _LEAST_SEARCHED)
    middle = first if is_own else normal.span_of(track.partner_of(first))[1]
    start, stop = max(middle - reach * (2 - is_own), 0), min(middle + reach, normal.size)
    known = normal.values[index, start:stop]
    if len(known) < len(row):
        return np.zeros((1, len(row)))
    weights = 1.0 * ~np.isnan(row)
    weights[own] *= _OWN_WEIGHT
    asked, others = (np.nan_to_num(one).clip(-_FARTHEST, _FARTHEST) for one in (row, known))

    def along(values: Floats, kernel: Floats) -> Floats:
        return np.asarray(correlate(values, kernel, "valid"))

    errors = along(others**2, weights) - 2 * along(others, weights * asked)
    if is_own:
        errors -= np.square(along(others, weights) - weights @ asked) / (weights.sum() + 1e-300)
    places = start + np.arange(len(errors))
    errors[~normal.holds(start + np.flatnonzero(np.isnan(known)), places, len(row))] = np.inf
    apart = own.stop - own.start
    if is_own:
        errors[np.abs(places - first) < apart] = np.inf
    rows: list[Floats] = []
    while len(rows) < _ANALOGS and np.isfinite(errors[best := int(errors.argmin())]):
        rows.append(known[best : best + len(row)])
        errors[max(best - len(row) // 4, 0) : best + len(row) // 4 + 1] = np.inf
    return np.array(rows) if rows else np.zeros((1, len(row)))
