"""Occurrences of unequal lengths, as windows of one length that any distance can compare."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sineless.data.gaps import bridged
from sineless.data.members import Members
from sineless.data.options import Normalization
from sineless.data.recordings import Recordings, offsets_of, ranges
from sineless.data.windows import Windows, make_windows
from sineless.kernels.arrays import Floats, Ints
from sineless.motifs.beneath import without_cycle
from sineless.motifs.motif import Motif
from sineless.motifs.pyramid import Pyramid, make_pyramid
from sineless.motifs.search import rejoined, separated, unseparated


class Pool(NamedTuple):
    """The occurrences of several motifs, in the order of time."""

    motifs: list[Motif]
    starts: Ints
    lengths: Ints
    owners: Ints  # the motif of each

    @classmethod
    def of(cls, motifs: list[Motif]) -> Pool:
        rows = [
            np.stack([one.starts, one.lengths, np.full(len(one.starts), index)])
            for index, one in enumerate(motifs)
        ]
        table = np.hstack([np.empty((3, 0), np.int64), *rows])
        return cls(motifs, *table.take(table[0].argsort(kind="stable"), axis=1))

    @property
    def channels(self) -> Ints:
        """Those that carry any of the occurrences."""
        carrying = [self.motifs[owner].channels for owner in np.unique(self.owners)]
        return np.unique(np.concatenate([np.empty(0, np.int64), *carrying]))

    def take(self, which: Any) -> Pool:
        return Pool(self.motifs, self.starts[which], self.lengths[which], self.owners[which])

    def placed_in(self, clusters: list[Motif], labels: Ints) -> Pool:
        """With these as owners. What is in no cluster stays with the motif that it was found as."""
        owners = np.where(labels >= 0, labels, len(clusters) + self.owners)
        return Pool([*clusters, *self.motifs], self.starts, self.lengths, owners)

    def as_one(self) -> Motif:
        season = self.motifs[np.bincount(self.owners).argmax()].season
        return Motif(self.starts, self.lengths, self.channels, season)


@dataclass(frozen=True)
class Reader:
    """Reads each occurrence as its motif shows: with gaps bridged, and beneath its cycle if any."""

    data: Recordings
    normalization: Normalization
    _by_season: dict[float | None, Floats] = field(default_factory=dict)

    @cached_property
    def pyramid(self) -> Pyramid:
        return make_pyramid(separated(self.data))

    def values(self, season: float | None) -> Floats:
        if season not in self._by_season:
            data = self.data
            if season:
                data = rejoined(data, without_cycle(separated(data), season))
            # Which gaps an occurrence may span was settled when it was found.
            self._by_season[season] = bridged(data, data.values.shape[1]).values
        return self._by_season[season]

    def stretched(self, pool: Pool, length: int, channels: Ints) -> Floats:
        """(channels, occurrences, steps)."""
        starts, steps = unseparated(self.data, pool.starts), np.arange(length)
        out = np.empty((len(channels), len(starts), len(steps)))
        last = self.data.values.shape[1] - 1
        for owner in np.unique(pool.owners):
            values, own = self.values(pool.motifs[owner].season), pool.owners == owner
            at = starts[own, None] + np.outer(pool.lengths[own] - 1, steps) / (length - 1)
            at = at.clip(0, last)
            left, right = np.floor(at).astype(np.int64), np.ceil(at).astype(np.int64)
            for rows, channel in zip(out, channels, strict=True):
                before, after = values[channel, left], values[channel, right]
                rows[own] = before + (at - left) * (after - before)
        return out

    def windows(self, pool: Pool, length: int, channels: Ints) -> Windows:
        values = self.stretched(pool, length, channels).reshape(len(channels), -1)
        starts = np.arange(len(pool.starts)) * length
        # No occurrences leave no values, of which `make_windows` needs one.
        values = values if len(starts) else np.zeros((len(channels), length))
        return make_windows(values, starts, length, self.normalization)

    def levels_and_sizes(self, pool: Pool) -> Members:
        """Each channel varies about its own mean, so that their offsets do not count as size."""
        starts = unseparated(self.data, pool.starts)
        levels, sizes = np.empty((2, len(starts)))
        for owner in np.unique(pool.owners):
            motif, own = pool.motifs[owner], pool.owners == owner
            lengths, firsts = pool.lengths[own], offsets_of(pool.lengths[own])[:-1]
            values = self.values(motif.season)[np.ix_(motif.channels, ranges(starts[own], lengths))]
            means = np.add.reduceat(values, firsts, axis=1) / lengths
            moves = values - np.repeat(means, lengths, axis=1)
            unit = np.abs(moves).max() or 1  # keeps squares clear of underflow
            squares = np.add.reduceat(np.square(moves / unit).mean(axis=0), firsts)
            levels[own], sizes[own] = means.mean(axis=0), unit * np.sqrt(squares / lengths)
        return {"level": levels, "size": sizes}


def separated_steps(data: Recordings, positions: Ints) -> Ints:
    """The reverse of `unseparated`."""
    return positions + data.locate(positions)[0]
