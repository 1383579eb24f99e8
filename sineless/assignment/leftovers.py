"""The stretches of new data that no member covers, in pieces of about a shape's length."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sineless.assignment.parts import compare_parts, per_value
from sineless.assignment.shapes import Shapes, each_alone, first_steps
from sineless.assignment.task import Plan
from sineless.clustering.fitted import Fitted
from sineless.data.gaps import with_bridges
from sineless.data.members import NOISE, REASONS, Members, take
from sineless.data.recordings import Recordings, ranges
from sineless.data.windows import Windows
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.progress import Progress
from sineless.motifs.motif import Motif
from sineless.motifs.stretching import Pool, Reader
from sineless.motifs.task import SHORTEST_MOTIF

_SLIVER = 1 / 4  # of a shape: less than this between members is the play in their edges
_TILED = 3 / 4  # of the data, which its members cover


class _Pieces(NamedTuple):
    positions: Ints
    lengths: Ints
    is_cut: Flags  # by a gap or an end of its series, so that it may be part of a shape


def is_tiled(source: Fitted) -> bool:
    """Whether any stretch is expected to be of some cluster, as with days or heartbeats."""
    members, data = source.members, source.prepared.data
    return source.parameters.windows.mode != "motif" or bool(
        members["length"][members["cluster"] >= 0].sum() >= _TILED * data.gapless_runs[1].sum()
    )


def list_leftovers(plan: Plan, members: Members, takes_parts: bool, progress: Progress) -> Members:
    """Unless the clustering `takes_parts`, no part of a shape joins a cluster beside whole ones."""
    source, data = plan.source, plan.new.data
    pieces = _cut(plan, members)
    if not len(pieces.positions):
        return {}
    shapes, tiles = source.derived(Shapes.of), source.derived(is_tiled)
    series, starts = data.locate(pieces.positions)
    rest = {"series": series, "start": starts, "length": pieces.lengths}
    reader = Reader(data, shapes.reader.normalization)
    is_alone = ~np.isin(series, members["series"])  # its series has no whole member
    # Between sparse shapes, some background would pass for a part of one.
    is_judged = plan.rejects and tiles
    is_part = pieces.is_cut & (tiles | is_alone)
    clusters, distances = np.empty(len(series), np.int64), np.empty(len(series))
    fits, has_shape = np.zeros((2, len(series)), dtype=bool)
    whole, parts = take(rest, ~is_part), take(rest, is_part)
    clusters[~is_part], distances[~is_part], has_shape[~is_part] = _compare_whole(
        source, reader, whole, progress
    )
    clusters[is_part], distances[is_part], has_shape[is_part], fits[is_part] = compare_parts(
        plan, reader, parts, is_judged, progress
    )
    joins = fits if plan.rejects else has_shape
    is_barred = joins & ~is_alone
    if plan.rejects and not takes_parts and is_barred.any():
        joins &= is_alone
        rest["reason"] = is_barred * REASONS.index("too_short")
    return rest | {"cluster": np.where(joins, clusters, NOISE), "distance": distances}


def _cut(plan: Plan, members: Members) -> _Pieces:
    options, data = plan.source.parameters.windows, plan.new.data
    lengths = [one for one in plan.source.result.lengths if one]
    length = plan.source.derived(Shapes.of).length if len(set(lengths)) > 1 else lengths[0]
    if options.mode == "motif":
        data = with_bridges(data, length)
    firsts, sizes = _uncovered(data, members, length, options.step or 1)
    runs, run_sizes = data.gapless_runs
    opens, closes = np.isin(firsts, runs), np.isin(firsts + sizes, runs + run_sizes)
    # However little a series has, it gets an answer.
    least = np.where(opens & closes, 0, _SLIVER * min(lengths)).clip(min(SHORTEST_MOTIF, length))
    counts = np.rint(sizes / length).astype(np.int64).clip(1) * (sizes >= least)
    owners, ranks = np.repeat(np.arange(len(counts)), counts), ranges(np.zeros_like(counts), counts)
    begins, ends = (sizes[owners] * (ranks + one) // counts[owners] for one in (0, 1))
    is_cut = (opens[owners] & (begins == 0)) | (closes[owners] & (ends == sizes[owners]))
    return _Pieces(firsts[owners] + begins, ends - begins, is_cut)


def _uncovered(data: Recordings, members: Members, length: int, step: int) -> tuple[Ints, Ints]:
    """The first position and the size of each stretch that has values and is in no member."""
    is_left = data.is_outside(members["series"], members["start"], members["length"])
    if step > length:  # what lies between such windows was left out on purpose
        is_left &= data.locate(np.arange(len(is_left)))[1] % step < length
    left = np.where(is_left, data.values.sum(axis=0, keepdims=True), np.nan)
    return Recordings(left, data.offsets).gapless_runs


def _compare_whole(
    source: Fitted, reader: Reader, pieces: Members, progress: Progress
) -> tuple[Ints, Floats, Flags]:
    """Stretched to each center's length: the nearest, its distance, and whether there is a shape."""
    shapes, starts = source.derived(Shapes.of), first_steps(reader.data, pieces)
    clusters, has_shape = np.zeros_like(starts), np.zeros(len(starts), dtype=bool)
    distances, least = np.full((2, len(starts)), np.inf)
    if not len(starts):
        return clusters, distances, has_shape

    @lru_cache(1)  # clusters mostly share their form
    def stretched(length: int, channels: tuple[int, ...], season: float | None) -> Windows:
        motif = Motif(starts, pieces["length"], np.array(channels), season)
        return reader.windows(Pool.of([motif]), length, motif.channels)

    alone = source.derived(each_alone)
    for cluster, (motif, stored) in enumerate(zip(shapes.motifs, alone, strict=True)):
        windows = stretched(stored.known.length, tuple(motif.channels), motif.season)
        own = stored.to_center(windows)
        score = own * per_value(stored.metric.traits, windows.width)
        is_nearer = score < least
        clusters[is_nearer], distances[is_nearer] = cluster, own[is_nearer]
        least[is_nearer], has_shape[is_nearer] = score[is_nearer], ~windows.flat[is_nearer]
        progress(0.9)
    return clusters, distances, has_shape
