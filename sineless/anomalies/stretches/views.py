"""The ways in which a window can be unusual. Each gives a score for windows all along a channel."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from sineless.anomalies.stretches.discords import neighbor_distances
from sineless.anomalies.stretches.seasons import Season, doubts, drift, usual_values
from sineless.anomalies.stretches.track import Track, despiked
from sineless.data.recordings import ranges
from sineless.data.windows import Windows, make_windows
from sineless.kernels.arrays import Floats, Ints
from sineless.motifs.pyramid import Pyramid, make_pyramid

WIDTH = 16  # samples in a window that is compared with others
TOO_CALM = "spread below"
_PRECISION = 0.003  # of a channel's spread, below which differences mean nothing
_GRAIN = 0.4  # of its resolution, since rounded values have a tail that falls in steps
_TAIL = 0.3  # of a deviation: about the scale of a normal tail
_OVERSHOOT = 0.15  # of an edge, whose corner other cycles may have between two steps
_SHAPE_PRECISIONS = 0.02, 0.15  # where most windows are flat, any other has a shape of its own
_ALIASING = 0.1  # of what a shift by one step changes
_QUIET = 0.1  # of the usual variance, below which a window has too little shape to be scaled up
_RELATED = 0.5  # the share of a channel's variance that the others have to explain


class Profile(NamedTuple):
    """Higher scores are stranger. Window i starts at i * stride."""

    view: str
    length: int
    stride: int
    scores: Floats  # NaN for a window that cannot be judged
    least_scale: float  # differences far below it are rounding
    doubts: Floats | None = None  # by which the value at each step was divided


class Channel(NamedTuple):
    """One channel of a track, and what is known of that channel in the normal data."""

    track: Track
    normal: Track
    row: int
    season: Season | None
    week: float | None  # in steps
    weights: Floats | None  # of all channels, in what the others leave unexplained of this one
    follows_drift: bool  # whether a level that lasts two cycles is the new normal

    @property
    def values(self) -> Floats:
        return np.asarray(self.track.values[self.row])

    def least_scale(self, length: int) -> float:
        resolution = np.median(self.normal.units.resolution[self.row])
        return float(_PRECISION + _GRAIN * resolution / np.sqrt(length))


def profiles(channel: Channel, lengths: Sequence[int], seed: int) -> Iterator[Profile]:
    track, row, longer = channel.track, channel.values, [one for one in lengths if one >= WIDTH]
    if np.isnan(row).all() or np.isnan(channel.normal.values[channel.row]).all():
        return
    yield from _means(channel, "level", row, lengths)
    if 1 in lengths:
        yield from jump_profiles(channel)
    for length in longer[::2]:  # a step makes every length stand out
        before = _innovations(row, 1, track.data.offsets, length)
        yield from _means(channel, "step", before, [length])
    if channel.weights is not None:
        yield from _means(channel, "relation", channel.weights @ track.values, lengths)
    yield from season_profiles(channel, lengths)
    for one in _means(channel, "spread", np.abs(_innovations(row, 1, track.data.offsets)), longer):
        # The root varies about as much at every level, as for counts.
        yield one._replace(scores=np.sign(one.scores) * np.sqrt(np.abs(one.scores)))
    yield from _discords(channel, longer, seed)


def jump_profiles(channel: Channel) -> Iterator[Profile]:
    memory = _memory(channel.normal.values[channel.row])
    return _means(
        channel, "jump", _innovations(channel.values, memory, channel.track.data.offsets), [1]
    )


def relations(normal: Track) -> list[Floats | None]:
    """For each channel that the others explain, the weights that leave its regression residual."""
    channels, complete = len(normal.values), ~np.isnan(normal.values).any(axis=0)
    if channels == 1 or np.count_nonzero(complete) < 10 * channels:
        return [None] * channels
    covariance = np.cov(despiked(normal.values[:, complete]))
    precision = np.linalg.inv(covariance + _PRECISION**2 * np.eye(channels))
    return [
        row / row[index] if 1 / row[index] < (1 - _RELATED) * covariance[index, index] else None
        for index, row in enumerate(precision)
    ]


def season_profiles(channel: Channel, lengths: Sequence[int]) -> Iterator[Profile]:
    """By how far each value lies from what was usual at about its phase."""
    if not (season := channel.season):
        return
    row, usual = channel.values, usual_values(channel.track, channel.normal, channel.row, season)
    if channel.follows_drift:
        usual += drift(row - usual, season)
    # Steep or quiet parts of the cycle leave little, and must not make its noisy parts stand out.
    noise = _TAIL * _deviation(row - usual)
    near = 2 * season.slack + 1
    low, high = minimum_filter1d(usual, near), maximum_filter1d(usual, near)
    rest = row - row.clip(low - _OVERSHOOT * (high - low), high + _OVERSHOOT * (high - low))
    doubt = doubts(channel.track, channel.normal, season)
    for one in _means(channel, "season", rest / doubt, lengths):
        # A second cycle does not average out as noise does.
        left = _TAIL * _deviation(one.scores)
        least = one.least_scale + max(noise / np.sqrt(one.length), left)
        yield one._replace(least_scale=least, doubts=doubt)


def _deviation(values: Floats) -> float:
    """As if they were normal, from the highest tenth, so that a few incidents do not count."""
    known = np.abs(values[:: len(values) // 10_000 + 1])
    return (
        float(np.quantile(known[~np.isnan(known)], 0.9) / 1.64) if np.isfinite(known).any() else 0
    )


def _means(
    channel: Channel, view: str, values: Floats, lengths: Sequence[int]
) -> Iterator[Profile]:
    """Each side has a tail of its own, so that spikes do not hide a dropout."""
    is_gap = np.isnan(values)
    gaps, totals = np.flatnonzero(is_gap), np.append(0, np.cumsum(np.where(is_gap, 0, values)))
    counts = np.append(0, np.cumsum(~is_gap))
    for length in (one for one in lengths if one <= len(values)):
        stride, least = max(length // 4, 1), channel.least_scale(length)
        firsts, ends = slice(0, len(values) - length + 1, stride), slice(length, None, stride)
        means = (totals[ends] - totals[firsts]) / np.maximum(counts[ends] - counts[firsts], 1)
        means[~channel.track.holds(gaps, np.arange(len(means)) * stride, length)] = np.nan
        yield Profile(f"{view} above", length, stride, means, least)
        yield Profile(f"{view} below", length, stride, -means, least)


def _memory(row: Floats) -> float:
    """The autocorrelation at one step: 0 for noise, and 1 for a walk."""
    if not len(known := row[~np.isnan(row)]):
        return 0
    known = despiked(known)
    return float(
        np.clip(1 - np.square(np.diff(known)).sum() / (2 * len(known) * known.var() + 1e-300), 0, 1)
    )


def _innovations(row: Floats, memory: float, offsets: Ints, lag: int = 1) -> Floats:
    """What each value adds to the one so many steps before it in its series."""
    innovations = row - memory * np.roll(row, lag)
    innovations[ranges(offsets[:-1], np.minimum(np.diff(offsets), lag))] = np.nan
    return innovations


def _discords(channel: Channel, lengths: Sequence[int], seed: int) -> Iterator[Profile]:
    """A long window is compared by its outline, so that every length costs less than the last."""
    is_own, rng = channel.track is channel.normal, np.random.default_rng(seed)
    lengths = [one for one in lengths if one <= min(channel.track.size, channel.normal.size)]
    if not lengths:
        return
    normal = _Outlines.of(channel.normal, channel.row)
    new = normal if is_own else _Outlines.of(channel.track, channel.row)
    for length in lengths:
        level = (length // WIDTH).bit_length() - 1
        width, factor, stride = length >> level, 1 << level, (length >> level) // 4
        asked, known = new.windows(level, width, stride), normal.windows(level, width, 1)
        if not (len(asked.starts) and len(known.starts)):
            continue
        for view, form in (("moves", _as_moves), ("shape", _as_shapes)):
            ours, theirs, precision = form(asked, known, channel.least_scale(length))
            scores = np.full(asked.starts[-1] // stride + 1, np.nan)
            scores[asked.starts // stride] = (
                neighbor_distances(ours, theirs, is_own, rng) * theirs.unit
            )
            if channel.season:  # a sharp cycle falls between the steps in another way each time
                some = theirs.rows(np.arange(0, theirs.size, theirs.size // 500 + 1))
                precision += _ALIASING * np.diff(some).std() * theirs.unit / factor
            yield Profile(view, width * factor, stride * factor, scores, precision)


class _Coarse(NamedTuple):
    """A channel at one resolution, and the windows of it that can be judged."""

    samples: Floats
    starts: Ints
    width: int


class _Outlines(NamedTuple):
    track: Track
    pyramid: Pyramid
    gaps: Ints

    @classmethod
    def of(cls, track: Track, row: int) -> _Outlines:
        values = track.values[row]
        return cls(track, make_pyramid(values[None]), np.flatnonzero(np.isnan(values)))

    def windows(self, level: int, width: int, stride: int) -> _Coarse:
        first, end = self.pyramid.firsts[level : level + 2]
        samples = np.ldexp(self.pyramid.samples[0, first:end], self.pyramid.powers[0])
        # A move needs the sample before it, and a coarse sample is blurred with both beside it.
        after = int(level > 0)
        starts, before = np.arange(0, len(samples) - width + 1, stride), 1 + after
        reach = (starts - before) << level, (before + width + after) << level
        return _Coarse(samples, starts[self.track.holds(self.gaps, *reach)], width)


def _as_moves(asked: _Coarse, known: _Coarse, least: float) -> tuple[Windows, Windows, float]:
    """Noise stays as it is, and a walk becomes its steps. With the least scale in those units."""
    memory = _memory(known.samples)
    ours, theirs = (
        make_windows((samples - memory * np.roll(samples, 1))[None], starts, width, "none")
        for samples, starts, width in (asked, known)
    )
    return ours.in_units_of(theirs), theirs, least


def _as_shapes(asked: _Coarse, known: _Coarse, least: float) -> tuple[Windows, Windows, float]:
    """Z-normalised, except that a nearly flat window stays so."""
    both = [make_windows(one.samples[None], one.starts, one.width, "z") for one in (asked, known)]
    variances = [np.divide(1, one.scale**2, out=0 * one.scale, where=one.scale > 0) for one in both]
    usual = np.median(variances[1]) + _PRECISION**2 / _QUIET
    ours, theirs = (
        one._replace(scale=1 / np.sqrt(variance + _QUIET * usual))
        for one, variance in zip(both, variances, strict=True)
    )
    return ours, theirs, float(np.clip(least / np.sqrt(usual), *_SHAPE_PRECISIONS))
