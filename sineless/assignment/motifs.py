"""Placing a new recording's occurrences in clusters that have their own lengths and channels."""

import numpy as np

from sineless.assignment.limits import cluster_limits
from sineless.clustering.fitted import Fitted
from sineless.clustering.options import Parameters
from sineless.clustering.partition import groups
from sineless.data.members import NOISE, Members
from sineless.data.objects import resample
from sineless.data.options import WindowOptions
from sineless.data.preparation.prepared import Prepared
from sineless.data.recordings import Recordings
from sineless.data.windows import Windows
from sineless.distances.metric import make_metric, to_centers
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.progress import Progress
from sineless.motifs.calendar import calendar_for, side_by_side
from sineless.motifs.matching import expected_lengths, find_own_matches
from sineless.motifs.motif import LengthRange, Motif
from sineless.motifs.scheduling import is_clear_of, may_overlap
from sineless.motifs.search import unseparated
from sineless.motifs.stretching import Pool, Reader, separated_steps
from sineless.motifs.task import SHORTEST_MOTIF
from sineless.options import MOST_STEPS

_SIZE_LEEWAY = 1.5  # a newcomer may be this much smaller or larger than any member, and be usual


def differ_in_form(source: Fitted) -> bool:
    """Whether the clusters are anything but windows of one length, on all channels as they are."""
    result, channels = source.result, source.prepared.data.channels
    return result.has_own_lengths or any(
        one.season or (one.channels and len(one.channels) < channels) for one in result.clusters
    )


def assign_motifs(source: Fitted, new: Prepared, progress: Progress) -> Members:
    """Shapes are found by correlation, and then placed by the clustering's own distance."""
    parameters, known = source.parameters, _stored_motifs(source)
    old, reader = (
        Reader(one.data, parameters.normalization or "z") for one in (source.prepared, new)
    )
    allowed = _allowed(parameters.windows, source.result.has_own_lengths)
    pool = Pool.of(_occurrences(source, new, known, allowed))
    progress(0.8)
    centers = [np.atleast_2d(np.array(one.center, np.float64)) for one in source.result.clusters]
    distances = np.full((len(known), len(pool.starts)), np.nan)
    fits, is_usual = np.zeros((2, *distances.shape), dtype=bool)
    for index, (motif, center) in enumerate(zip(known, centers, strict=True)):
        is_rival = np.array([not may_overlap(motif, one) for one in pool.motifs])[pool.owners]
        rows = is_rival & (pool.lengths == pool.lengths.clip(*expected_lengths(motif, allowed)))
        members = Pool.of([motif])
        tried = Pool.of([motif._replace(starts=pool.starts[rows], lengths=pool.lengths[rows])])
        windows, newcomers = (
            one.windows(theirs, center.shape[1], motif.channels)
            for one, theirs in ((old, members), (reader, tried))
        )
        distances[index, rows], fits[index, rows] = _fitting(
            newcomers, windows, center[motif.channels], parameters
        )
        is_usual[index, rows] = _is_usual(
            reader.levels_and_sizes(tried), old.levels_and_sizes(members)
        )
    # Clusters of one shape may differ in level or size, which the normalization hides.
    fits &= is_usual | ~(fits & is_usual).any(axis=0)
    labels = _nearest(reader, pool, centers, fits, parameters)
    series, starts = new.data.locate(unseparated(new.data, pool.starts))
    return {
        "series": series,
        "start": starts,
        "length": pool.lengths,
        "cluster": labels,
        "distance": np.where(
            labels < 0, np.fmin.reduce(distances), distances[labels, np.arange(len(labels))]
        ),
    } | reader.levels_and_sizes(pool.placed_in(known, labels))


def levels_and_sizes(data: Recordings, members: Members) -> Members:
    """Over all channels."""
    every = Motif(_steps(data, members), members["length"], np.arange(data.channels))
    return Reader(data, "none").levels_and_sizes(Pool.of([every]))


def _steps(data: Recordings, members: Members) -> Ints:
    return separated_steps(data, data.offsets[members["series"]] + members["start"])


def _stored_motifs(source: Fitted) -> list[Motif]:
    members, steps = source.members, _steps(source.prepared.data, source.members)
    return [
        Motif(steps[rows], members["length"][rows], np.array(one.channels), one.season)
        for one, rows in zip(source.result.clusters, groups(members["cluster"]), strict=False)
    ]


def _allowed(windows: WindowOptions, has_own_lengths: bool) -> LengthRange:
    if windows.length and not has_own_lengths:
        return LengthRange(windows.length, windows.length)
    return LengthRange(windows.min_length or SHORTEST_MOTIF, windows.max_length or MOST_STEPS)


def _occurrences(
    source: Fitted, new: Prepared, known: list[Motif], allowed: LengthRange
) -> list[Motif]:
    """Clusters that were cut on the calendar get all its windows. The others are sought."""
    sought, cut = [], dict[int, Motif]()  # by period
    for motif in known:
        before, now = (calendar_for(one, motif.length, allowed) for one in (source.prepared, new))
        if before and now and before.holds(motif.starts) and not motif.season:
            earlier = cut.get(now.period, motif).channels
            channels = np.union1d(earlier, motif.channels)
            cut[now.period] = side_by_side(new.data, now)._replace(channels=channels)
        else:
            sought.append(motif)
    found = find_own_matches(new.data, source.prepared.data, sought, allowed) if sought else []
    return found + [one.take(is_clear_of(one, found)) for one in cut.values()]


def _fitting(
    new: Windows, members: Windows, center: Floats, parameters: Parameters
) -> tuple[Floats, Flags]:
    """Each newcomer's distance to the center, and whether that is near enough."""
    metric, row = (
        make_metric(parameters.distance, members),
        members.from_user_units(center.reshape(1, -1)),
    )
    own, theirs = (
        to_centers(one, row, np.zeros(one.size, np.int64), metric)
        for one in (members, new.in_units_of(members))
    )
    # The few members of a small cluster drew the center towards themselves, as no newcomer has.
    own *= np.sqrt((members.size + 1) / max(members.size - 1, 1))
    limit = cluster_limits(own, np.zeros(members.size, np.int64))[0]
    return theirs * (members.unit if metric.traits.has_units else 1), theirs <= limit


def _is_usual(new: Members, members: Members) -> Flags:
    """Whether each newcomer's level and size are like the members'."""
    levels, sizes = members["level"], members["size"]
    is_level = np.abs(new["level"] - np.median(levels)) <= 2 * np.ptp(levels) + np.median(sizes)
    least, most = sizes.min() / _SIZE_LEEWAY, sizes.max() * _SIZE_LEEWAY
    return np.asarray(is_level & (new["size"] >= least) & (new["size"] <= most))


def _nearest(
    reader: Reader, pool: Pool, centers: list[Floats], fits: Flags, parameters: Parameters
) -> Ints:
    """Of the clusters that each occurrence `fits`. Distances compare only at one length."""
    labels = np.where(fits.any(axis=0), fits.argmax(axis=0), NOISE)
    if (is_open := fits.sum(axis=0) > 1).any():
        unsure = pool.take(is_open)
        length, channels = round(unsure.lengths.mean()), unsure.channels
        windows = reader.windows(unsure, length, channels)
        rows = np.array([resample(one[channels], length).ravel() for one in centers])
        metric = make_metric(parameters.distance, windows)
        table = metric.between(windows.from_user_units(rows), windows.rows())
        labels[is_open] = np.where(fits[:, is_open], table, np.inf).argmin(axis=0)
    return labels
