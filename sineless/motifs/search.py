"""The evidence for recurring shapes at each length, in a series and in its surrogates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from sineless.data.gaps import with_bridges
from sineless.data.recordings import Recordings
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.parallel import parallel_map
from sineless.motifs.despiking import despiked
from sineless.motifs.scan import FEWEST_OCCURRENCES, scan, scan_space
from sineless.significance.surrogates import FAMILIES, Draw, dither, fit_family, fits_linear

SHORTEST = 8
_PILOTS_PER_FAMILY = 3


@dataclass(frozen=True)
class LengthSearch:
    """Arrays are (channels, steps), with infinity between series so that no window spans two."""

    lengths: list[int]
    values: Floats
    searched: Floats  # `values`, dithered if coarsely rounded, and perhaps without extremes
    families: list[Draw]
    pilots: list[Floats]  # a few surrogates that guide the search, whether or not it is tested

    @cached_property
    def scores(self) -> Floats:
        return score_lengths(self.searched, self.lengths)

    @cached_property
    def thresholds(self) -> Floats:
        """At each length, the evidence that the pilots suggest is more than chance."""
        null = parallel_map(lambda pilot: score_lengths(pilot, self.lengths), self.pilots)
        return self.threshold(np.array(null))

    def threshold(self, pilot_scores: Floats) -> Floats:
        by_family = pilot_scores.reshape(
            len(self.families), _PILOTS_PER_FAMILY, *pilot_scores.shape[1:]
        )
        return np.asarray(5 + 1.3 * by_family.mean(axis=1).max(axis=0))


def make_search(
    data: Recordings,
    length: int | None,
    rng: np.random.Generator,
    without_spikes: Recordings | None = None,
) -> LengthSearch:
    """Of the one length given, or else of all at which a shape could occur often enough."""
    searched = dither(without_spikes or data, rng)
    families = parallel_map(lambda family: fit_family(searched, family), FAMILIES)
    # Where innovations are all there is, removing spikes leaves their decays, as in surrogates.
    if without_spikes and fits_linear(data):
        wild = fit_family(dither(data, rng), "linear")
        families.append(lambda stream: despiked(drawn := wild(stream)) or drawn)
    draws = [(draw, stream) for draw in families for stream in rng.spawn(_PILOTS_PER_FAMILY)]
    pilots = parallel_map(lambda pair: separated(pair[0](pair[1])), draws)
    return LengthSearch(
        [length] if length else ladder(data), separated(data), separated(searched), families, pilots
    )


def ladder(data: Recordings) -> list[int]:
    """Lengths that are each 1.4 times the last."""
    lengths: list[int] = []
    for rung in count():
        length = round(SHORTEST * 2 ** (rung / 2))
        if FEWEST_OCCURRENCES * length > data.values.shape[1] or length > data.lengths.max():
            break
        if with_bridges(data, length).random_window_count(length) >= FEWEST_OCCURRENCES:
            lengths.append(length)
    return lengths


def score_lengths(values: Floats, lengths: Sequence[int]) -> Floats:
    return np.array(parallel_map(lambda length: scan(scan_space(values, length)).score, lengths))


def separated(data: Recordings) -> Floats:
    return (
        data.values
        if data.count == 1
        else np.insert(data.values, data.offsets[1:-1], np.inf, axis=1)
    )


def unseparated(data: Recordings, steps: Ints) -> Ints:
    """Steps of `separated(data)` as positions in the data."""
    return (
        steps - np.searchsorted(data.offsets + np.arange(data.count + 1), steps, side="right") + 1
    )
