"""Every view of every channel at every length, and the price of trying so many."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from sineless.anomalies.stretches.candidates import (
    Candidate,
    Tail,
    candidates_in,
    tail_of,
    without_incidents,
)
from sineless.anomalies.stretches.discords import is_thinned
from sineless.anomalies.stretches.seasons import find_cycles
from sineless.anomalies.stretches.track import Track
from sineless.anomalies.stretches.views import (
    WIDTH,
    Channel,
    Profile,
    jump_profiles,
    profiles,
    relations,
    season_profiles,
)
from sineless.clustering.fitted import Fitted
from sineless.data.dataset import Dataset
from sineless.data.members import take
from sineless.data.recordings import Recordings, ranges
from sineless.kernels.parallel import parallel_map
from sineless.kernels.progress import Progress, counter
from sineless.significance.extremes import tail_shape
from sineless.significance.monte_carlo import LEAST_P_VALUE
from sineless.significance.verdict import ALPHA

_FEWEST_WINDOWS = 10  # side by side, at the longest length
_INDEPENDENT = 0.5  # of the tests: one length sees much of what the next one does
_HEAVIEST = 0.2  # Student's t with five degrees of freedom. Beyond that, spikes are incidents
_MOSTLY = 0.5  # of a series, which stored shapes must cover for the rest not to be normal


class Search(NamedTuple):
    channels: list[Channel]
    candidates: list[Candidate]
    tests: int
    notes: list[str]

    def p_value(self, evidence: float) -> float:
        """Bonferroni's bound."""
        return float(np.clip(ALPHA * np.exp(self.needed - evidence), LEAST_P_VALUE, 1))

    @property
    def needed(self) -> float:
        """The evidence that is just meaningful."""
        return float(np.log(max(_INDEPENDENT * self.tests, 1) / ALPHA))


class _Normal(NamedTuple):
    """One channel of stored data, and its tail in each view at each length."""

    channel: Channel
    tails: dict[tuple[str, int], Tail]


def search_within(dataset: Dataset, length: int | None, seed: int, progress: Progress) -> Search:
    track = Track.of(dataset)
    channels, lengths = _channels(track, follows_drift=True), _lengths(track, length)
    heaviest = parallel_map(_heaviest, channels)
    return _search(channels, lambda row, one: tail_of(one, heaviest[row]), lengths, seed, progress)


def search_against(
    dataset: Dataset, stored: Fitted, length: int | None, seed: int, progress: Progress
) -> Search:
    normals = stored.derived(_normals, length, seed)
    known = normals[0].channel.normal
    track = Track.beside(dataset, stored.prepared.dataset, known.units)

    def stored_tail(row: int, profile: Profile) -> Tail | None:
        return normals[row].tails.get((profile.view, profile.length))

    channels = [one.channel._replace(track=track) for one in normals]
    return _search(channels, stored_tail, _lengths(known, length), seed, progress)


def _search(
    channels: list[Channel],
    tail_for: Callable[[int, Profile], Tail | None],
    lengths: list[int],
    seed: int,
    progress: Progress,
) -> Search:
    tick = counter(progress, len(channels) * len(lengths))

    def of_channel(channel: Channel) -> list[list[Candidate]]:
        tests = []
        for profile in profiles(channel, lengths, seed):
            if not np.isnan(profile.scores).all() and (tail := tail_for(channel.row, profile)):
                tests.append(candidates_in(profile, tail, channel))
            if profile.view == "shape":  # the dearest
                tick()
        return tests

    tests = list(chain.from_iterable(parallel_map(of_channel, channels)))
    notes = [
        "Each window was first compared with a random sample of the data. Only those that found "
        "no close match there were compared with all of it."
    ]
    is_sampled = is_thinned(4 * max(channels[0].track.size, channels[0].normal.size) // WIDTH)
    return Search(channels, list(chain.from_iterable(tests)), len(tests), notes * is_sampled)


def _lengths(normal: Track, length: int | None) -> list[int]:
    """With a `length` given, what is unusual may still fill only part of it."""
    if length:
        return sorted({max(length // parts, 1) for parts in (1, 2, 4)})
    longest = min(normal.size // _FEWEST_WINDOWS, int(normal.data.lengths.max()))
    return [1 << power for power in range(max(longest, 1).bit_length())]


def _channels(normal: Track, follows_drift: bool) -> list[Channel]:
    cycles = parallel_map(lambda row: find_cycles(normal, row), range(normal.data.channels))
    return [
        Channel(normal, normal, row, *own, weights, follows_drift)
        for row, (own, weights) in enumerate(zip(cycles, relations(normal), strict=True))
    ]


def _heaviest(channel: Channel) -> float:
    """Chance gives no view a heavier tail than single steps have. What is heavier is incidents."""

    def of_view(both_sides: Iterable[Profile]) -> float:
        tails = ((tail_of(one, np.inf), one.least_scale) for one in both_sides)
        return max(
            (tail_shape(tail.peaks.scores, least) for tail, least in tails if tail), default=0
        )

    jumps = min(of_view(jump_profiles(channel)), _HEAVIEST)  # they may be only a cycle's edges
    return min(jumps, of_view(season_profiles(channel, [1]))) if channel.season else jumps


def _normals(stored: Fitted, length: int | None, seed: int) -> list[_Normal]:
    track = replace(Track.of(stored.prepared.dataset), data=_clustered(stored))

    def learn(channel: Channel) -> _Normal:
        heaviest = _heaviest(channel)
        found = profiles(channel, _lengths(track, length), seed)
        return _Normal(
            channel,
            {
                (one.view, one.length): without_incidents(tail)
                for one in found
                if (tail := tail_of(one, heaviest))
            },
        )

    return parallel_map(learn, _channels(track, follows_drift=False))


def _clustered(stored: Fitted) -> Recordings:
    """With gaps for what the clusters leave out, unless that is the background of a few shapes."""
    data, members = stored.prepared.data, take(stored.members, stored.members["cluster"] >= 0)
    if stored.parameters.windows.mode == "random":
        return data
    is_left = data.is_outside(members["series"], members["start"], members["length"])
    is_covered = np.add.reduceat(is_left, data.offsets[:-1]) < _MOSTLY * data.lengths
    is_left &= np.repeat(is_covered, data.lengths)
    firsts, lasts = np.flatnonzero(np.diff(is_left, prepend=False, append=False)).reshape(-1, 2).T
    is_long = 2 * (lasts - firsts) >= np.median(members["length"])  # others only join two members
    values = data.values.copy()
    values[:, ranges(firsts[is_long], (lasts - firsts)[is_long])] = np.nan
    return Recordings(values, data.offsets)
