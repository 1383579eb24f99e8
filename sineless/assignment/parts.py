"""Pieces that an end of the data cuts short, or that begin in one shape and end in the next.

Each is compared with the same steps of the clustered data, counted from each member's start.
"""

import numpy as np

from sineless.assignment.placing import Clusters
from sineless.assignment.shapes import Shapes, are_usual, first_steps
from sineless.assignment.task import Plan
from sineless.clustering.partition import groups
from sineless.data.members import Members
from sineless.data.recordings import Recordings
from sineless.data.time.durations import duration_of
from sineless.data.time.times import DAY, WEEK
from sineless.data.windows import Windows, make_windows
from sineless.distances.euclidean import Euclidean
from sineless.distances.metric import make_metric
from sineless.distances.options import Traits
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.progress import Progress
from sineless.motifs.calendar import calendar_for
from sineless.motifs.motif import LengthRange, Motif, evenly
from sineless.motifs.stretching import Pool, Reader
from sineless.options import MOST_STEPS

_MOST_MEMBERS = 200
_MOST_OFFSETS = 128
_ANYWHERE = -1


def per_value(traits: Traits, count: int) -> float:
    """The factor that makes distances over `count` values comparable with those over any other."""
    return count ** (-1 / (traits.minkowski or traits.error_power)) if traits.has_units else 1


def compare_parts(
    plan: Plan, reader: Reader, pieces: Members, is_judged: bool, progress: Progress
) -> tuple[Ints, Floats, Flags, Flags]:
    """For each piece: the nearest cluster, the distance as if over a whole shape, whether it has
    a shape, and whether it is near enough. That is false unless it `is_judged`."""
    count = len(pieces["start"])
    clusters, offsets = np.empty((2, count), np.int64)
    distances, (has_shape, fits) = np.empty(count), np.zeros((2, count), dtype=bool)
    if not count:
        return clusters, distances, has_shape, fits
    shapes, (phases, period) = plan.source.derived(Shapes.of), _phases(plan, pieces)
    starts, sizes = first_steps(reader.data, pieces), pieces["length"]
    for rows in _equal(sizes, phases):
        progress(0.9)
        size, phase = int(sizes[rows[0]]), int(phases[rows[0]])
        clusters[rows], offsets[rows] = _best_places(
            shapes, reader, starts[rows], size, phase, period
        )
    for rows in _equal(sizes, clusters, offsets):
        progress(0.9)
        size, cluster = int(sizes[rows[0]]), clusters[rows[0]]
        motif, center = shapes.motifs[cluster], shapes.centers[cluster]
        theirs = _moved(shapes, cluster, offsets[rows[0]], size)
        stored = _as_cluster(plan, shapes.reader.windows(theirs, size, motif.channels))
        own = Pool.of([motif._replace(starts=starts[rows], lengths=sizes[rows])])
        windows = reader.windows(own, size, motif.channels)
        if is_judged:
            distances[rows], fits[rows] = stored.measure(windows)
            # Normalised alone, a calm part is mere noise, and anything lies as near to it.
            fits[rows] &= are_usual(
                reader.levels_and_sizes(own), shapes.reader.levels_and_sizes(theirs)
            )
        else:
            distances[rows] = stored.to_center(windows)
        traits, has_shape[rows] = stored.metric.traits, ~windows.flat
        distances[rows] *= per_value(traits, windows.width) / per_value(traits, center.size)
    return clusters, distances, has_shape, fits


def _as_cluster(plan: Plan, members: Windows) -> Clusters:
    rows, metric = members.rows(), make_metric(plan.source.parameters.distance, members)
    center = metric.center(rows, rows.mean(axis=0)) if metric.traits.aligns else rows.mean(axis=0)
    return Clusters.one(members, center, plan.source.parameters)


def _equal(*columns: Ints) -> list[Ints]:
    """The rows of each combination of values."""
    return groups(np.unique(columns, axis=1, return_inverse=True)[1])


def _phases(plan: Plan, pieces: Members) -> tuple[Ints, int]:
    """How far into its period each begins, and that period's steps, where windows keep to one."""
    old, new, shapes = plan.source.prepared, plan.new, plan.source.derived(Shapes.of)
    options = plan.source.parameters.windows
    if options.mode != "motif" and not new.periods:
        step = options.step or 1
        return pieces["start"] % step, max(step, shapes.length)
    anywhere = np.full(len(pieces["start"]), _ANYWHERE), 1
    calendar = calendar_for(old, shapes.length, LengthRange(0, MOST_STEPS))
    times, stored = new.dataset.times, old.dataset.times
    if not (calendar and times and stored and times.is_dated):
        return anywhere
    if not all(calendar.holds(one.starts) for one in shapes.motifs):
        return anywhere
    if new.periods:
        return pieces["start"] % calendar.period, calendar.period
    # One stored day shows which step each time of day is, whatever the opening hours.
    days = calendar.windows
    first = days.starts[np.abs(days.lengths - calendar.period).argmin()]
    data = old.data
    separated = Recordings(data.values, data.offsets + np.arange(data.count + 1))
    series, start = separated.locate(np.array([first]))
    steps = (start + np.arange(calendar.period)).clip(max=data.lengths[series] - 1)
    clock = stored.local_of(series, steps).view(np.int64)
    span = DAY if (duration_of(calendar.period, old.dataset) or 0) < WEEK / 2 else WEEK
    ticks = times.local_of(pieces["series"], pieces["start"]).view(np.int64)
    phases = np.searchsorted(clock % span - clock[0] % span, (ticks - clock[0]) % span)
    return phases % calendar.period, calendar.period


def _best_places(
    shapes: Shapes, reader: Reader, starts: Ints, size: int, phase: int, period: int
) -> tuple[Ints, Ints]:
    """For pieces of one size: the cluster, and the step of it, from which each fits best."""
    (clusters, offsets), least = np.zeros((2, len(starts)), np.int64), np.full(len(starts), np.inf)
    for cluster, motif in enumerate(shapes.motifs):
        # A piece belongs to the shape in which its middle lies.
        length, margin = shapes.centers[cluster].shape[1], size // 2
        tried = np.arange(-margin, length - margin)
        timely = tried[(tried - phase) % period == 0] if phase != _ANYWHERE else tried[:0]
        tried = timely if len(timely) else tried
        tried = tried[:: len(tried) // _MOST_OFFSETS + 1]
        reach = tried[-1] - tried[0] + size
        around = shapes.reader.windows(
            _moved(shapes, cluster, tried[0], reach), reach, motif.channels
        )
        usual = around.to_user_units(around.rows().mean(axis=0)).reshape(len(motif.channels), -1)
        places = make_windows(usual, tried - tried[0], size, reader.normalization)
        own = motif._replace(starts=starts, lengths=np.full(len(starts), size))
        rows = reader.windows(Pool.of([own]), size, motif.channels).in_units_of(places).rows()
        table = Euclidean(places).between(rows, places.rows()) * places.unit / places.width**0.5
        is_nearer = table.min(axis=1) < least
        clusters[is_nearer], offsets[is_nearer] = cluster, tried[table.argmin(axis=1)[is_nearer]]
        least = np.minimum(least, table.min(axis=1))
    return clusters, offsets


def _moved(shapes: Shapes, cluster: int, offset: int, size: int) -> Pool:
    """From so far into some members, at the pace of each. What leaves its series is not used."""
    motif = evenly(shapes.motifs[cluster], _MOST_MEMBERS)
    pace = motif.lengths / shapes.centers[cluster].shape[1]
    shifts, lengths = np.rint([offset * pace, size * pace]).astype(np.int64)
    moved = motif._replace(starts=motif.starts + shifts, lengths=lengths.clip(2))
    if (is_inside := shapes.reader.pyramid.holds(moved)).any():
        moved = moved.take(is_inside)
    else:  # as when each series is one member
        starts = moved.starts.clip(motif.starts, motif.ends - 2)
        moved = Motif(starts, moved.ends.clip(starts + 2, motif.ends) - starts, *motif[2:])
    return Pool.of([moved])
