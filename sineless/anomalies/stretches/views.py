"""The ways in which a window can be unusual. Each gives a score for windows all along a channel."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from sineless.anomalies.stretches.discords import neighbor_distances
from sineless.anomalies.stretches.seasons import Season, drift, usual_values
from sineless.anomalies.stretches.track import Track
from sineless.data.windows import Windows, make_windows
from sineless.kernels.arrays import Floats, Ints
from sineless.motifs.pyramid import Pyramid, make_pyramid

WIDTH = 16  # samples in a window that is compared with others
TOO_CALM = "spread below"
_PRECISION = 0.003  # of a channel's spread, below which differences mean nothing
_GRAIN = 0.3  # of its resolution: about the deviation that rounding adds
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


class Channel(NamedTuple):
    """One channel of a track, and what is known of that channel in the normal data."""

    track: Track
    normal: Track
    row: int
    season: Season | None
    weights: Floats | None  # of all channels, in what the others leave unexplained of this one
    follows_drift: bool  # whether a level that lasts two cycles is the new normal

    @property
    def values(self) -> Floats:
        return np.asarray(self.track.values[self.row])

    def least_scale(self, length: int) -> float:
        resolution = self.normal.units.resolution[self.row]
        return float(_PRECISION + _GRAIN * resolution / np.sqrt(length))


def profiles(channel: Channel, lengths: Sequence[int], seed: int) -> Iterator[Profile]:
    track, row, longer = channel.track, channel.values, [one for one in lengths if one >= WIDTH]
    if np.isnan(row).all() or np.isnan(channel.normal.values[channel.row]).all():
        return
    yield from _means(channel, "level", row, lengths)
    if 1 in lengths:
        yield from jump_profiles(channel)
    if channel.weights is not None:
        yield from _means(channel, "relation", channel.weights @ track.values, lengths)
    yield from season_profiles(channel, lengths)
    for one in _means(channel, "spread", np.abs(_innovations(row, 1, track.data.offsets)), longer):
        # The root varies about as much at every level, as for counts.
        yield one._replace(scores=np.sign(one.scores) * np.sqrt(np.abs(one.scores)))
    yield from _discords(channel, longer, np.random.default_rng(seed))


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
    values = normal.values[:, complete]
    covariance = np.cov(values.clip(*np.quantile(values, [0.005, 0.995], axis=1)[..., None]))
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
    noise = _GRAIN * np.quantile(np.nan_to_num(np.abs(row - usual)), 0.95) / 2
    near = 2 * season.slack + 1
    rest = row - row.clip(minimum_filter1d(usual, near), maximum_filter1d(usual, near))
    for one in _means(channel, "season", rest, lengths):
        yield one._replace(least_scale=one.least_scale + noise / np.sqrt(one.length))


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
    known = known.clip(*np.quantile(known, [0.005, 0.995]))
    return float(
        np.clip(1 - np.square(np.diff(known)).sum() / (2 * len(known) * known.var() + 1e-300), 0, 1)
    )


def _innovations(row: Floats, memory: float, offsets: Ints) -> Floats:
    """What each value adds to the one before it in its series."""
    innovations = row - memory * np.roll(row, 1)
    innovations[offsets[:-1]] = np.nan
    return innovations


def _discords(
    channel: Channel, lengths: Sequence[int], rng: np.random.Generator
) -> Iterator[Profile]:
    """A long window is compared by its outline, so that every length costs less than the last."""
    tracks = [channel.track] if channel.track is channel.normal else [channel.track, channel.normal]
    rows = [one.values[channel.row] for one in tracks]
    pyramids, gaps = (
        [make_pyramid(row[None]) for row in rows],
        [np.flatnonzero(np.isnan(row)) for row in rows],
    )
    for length in (one for one in lengths if one <= min(map(len, rows)) // 2 * 2):
        level = (length // WIDTH).bit_length() - 1
        width, factor = length >> level, 1 << level
        coarse = [_at_level(one, level) for one in pyramids]
        starts = [_usable(*each, width, factor) for each in zip(tracks, gaps, strict=True)]
        asked = starts[0][starts[0] % (width // 4) == 0]
        if not (len(asked) and len(starts[-1])):
            continue
        memory, least = _memory(coarse[-1]), channel.least_scale(length)
        moves = [one - memory * np.roll(one, 1) for one in coarse]
        new_shapes, shapes, usual = _as_shapes(coarse, asked, starts[-1], width)
        for view, (new, known), precision in (
            ("moves", _as_they_are(moves, asked, starts[-1], width), least),
            ("shape", (new_shapes, shapes), np.clip(least / usual, *_SHAPE_PRECISIONS)),
        ):
            scores = np.full(asked[-1] // (width // 4) + 1, np.nan)
            distances = neighbor_distances(new, known, len(tracks) == 1, rng)
            scores[asked // (width // 4)] = distances * known.unit
            if channel.season:  # a sharp cycle falls between the steps in another way each time
                rows = known.rows(np.arange(0, known.size, known.size // 500 + 1)) * known.unit
                precision += _ALIASING * np.diff(rows).std() / factor
            yield Profile(view, width * factor, width // 4 * factor, scores, precision)


def _at_level(pyramid: Pyramid, level: int) -> Floats:
    first, end = pyramid.firsts[level : level + 2]
    return np.ldexp(pyramid.samples[0, first:end], pyramid.powers[0])


def _usable(track: Track, gaps: Ints, width: int, factor: int) -> Ints:
    """In coarse samples, each of which is blurred with those beside it."""
    starts, after = np.arange(max(track.size // factor - width + 1, 0)), factor > 1
    before = 1 + after
    return starts[track.holds(gaps, (starts - before) * factor, (before + width + after) * factor)]


def _as_they_are(rows: list[Floats], asked: Ints, known: Ints, width: int) -> list[Windows]:
    normal = make_windows(rows[-1][None], known, width, "none")
    return [make_windows(rows[0][None], asked, width, "none").in_units_of(normal), normal]


def _as_shapes(
    rows: list[Floats], asked: Ints, known: Ints, width: int
) -> tuple[Windows, Windows, float]:
    """Z-normalised, except that a nearly flat window stays so. With the usual deviation."""
    both = [make_windows(rows[i][None], at, width, "z") for i, at in ((0, asked), (-1, known))]
    variances = [np.divide(1, one.scale**2, out=0 * one.scale, where=one.scale > 0) for one in both]
    floor = _QUIET * np.median(variances[1]) + _PRECISION**2
    new, normal = (
        one._replace(scale=1 / np.sqrt(variance + floor))
        for one, variance in zip(both, variances, strict=True)
    )
    return new, normal, float(np.sqrt(floor / _QUIET))
