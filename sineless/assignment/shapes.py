"""A stored clustering of windows, as shapes that each have a length and channels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sineless.assignment.placing import Clusters
from sineless.clustering.fitted import Fitted
from sineless.clustering.partition import groups
from sineless.data.members import Members
from sineless.data.recordings import Recordings
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.motifs.motif import Motif
from sineless.motifs.stretching import Pool, Reader, separated_steps

_SIZE_LEEWAY = 1.5  # a newcomer may be this much smaller or larger than any member, and be usual


@dataclass(frozen=True)
class Shapes:
    motifs: list[Motif]  # the members of each listed cluster
    centers: list[Floats]  # (its own channels, steps), in the user's units
    reader: Reader  # of the clustered data

    @classmethod
    def of(cls, source: Fitted) -> Shapes:
        data, members, clusters = source.prepared.data, source.members, source.result.clusters
        steps, every = first_steps(data, members), range(data.channels)
        motifs = [
            Motif(steps[rows], members["length"][rows], np.array(one.channels or every), one.season)
            for one, rows in zip(clusters, groups(members["cluster"]), strict=False)
        ]
        centers = [
            np.atleast_2d(np.array(one.center, np.float64))[motif.channels]
            for one, motif in zip(clusters, motifs, strict=True)
        ]
        return cls(motifs, centers, Reader(data, source.parameters.normalization or "z"))

    @cached_property
    def length(self) -> int:
        """Of the median member."""
        return round(float(np.median(np.concatenate([one.lengths for one in self.motifs]))))

    @cached_property
    def levels_and_sizes(self) -> list[Members]:
        return [self.reader.levels_and_sizes(Pool.of([one])) for one in self.motifs]


def each_alone(source: Fitted) -> list[Clusters]:
    """Each cluster's members, stretched to its center's length."""
    shapes, clusters = source.derived(Shapes.of), []
    for motif, center in zip(shapes.motifs, shapes.centers, strict=True):
        members = shapes.reader.windows(Pool.of([motif]), center.shape[1], motif.channels)
        row = members.from_user_units(center.ravel())
        clusters.append(Clusters.one(members, row, source.parameters))
    return clusters


def first_steps(data: Recordings, members: Members) -> Ints:
    """As motifs count them."""
    return separated_steps(data, data.offsets[members["series"]] + members["start"])


def levels_and_sizes(data: Recordings, members: Members) -> Members:
    """Over all channels. The members are in the order of time."""
    every = Motif(first_steps(data, members), members["length"], np.arange(data.channels))
    return Reader(data, "none").levels_and_sizes(Pool.of([every]))


def are_usual(new: Members, members: Members) -> Flags:
    """Whether each newcomer's level and size are like the members'."""
    levels, sizes = members["level"], members["size"]
    is_level = np.abs(new["level"] - np.median(levels)) <= 2 * np.ptp(levels) + np.median(sizes)
    least, most = sizes.min() / _SIZE_LEEWAY, sizes.max() * _SIZE_LEEWAY
    return np.asarray(is_level & (new["size"] >= least) & (new["size"] <= most))
