"""Placing a new recording's occurrences in clusters that have their own lengths and channels."""

import numpy as np

from sineless.assignment.parts import per_value
from sineless.assignment.shapes import Shapes, are_usual, each_alone
from sineless.assignment.task import Plan
from sineless.clustering.fitted import Fitted
from sineless.data.members import NOISE, Members
from sineless.kernels.progress import Progress
from sineless.motifs.calendar import Calendar, calendar_for, side_by_side
from sineless.motifs.matching import expected_lengths, find_own_matches
from sineless.motifs.motif import LengthRange, Motif
from sineless.motifs.scheduling import is_clear_of, may_overlap
from sineless.motifs.search import unseparated
from sineless.motifs.stretching import Pool, Reader
from sineless.motifs.task import SHORTEST_MOTIF
from sineless.options import MOST_STEPS


def differ_in_form(source: Fitted) -> bool:
    """Whether the clusters are anything but windows of one length, on all channels as they are."""
    result, channels = source.result, source.prepared.data.channels
    return result.has_own_lengths or any(
        one.season or (one.channels and len(one.channels) < channels) for one in result.clusters
    )


def assign_motifs(plan: Plan, calendars: list[Calendar | None], progress: Progress) -> Members:
    """Shapes are found by correlation, and then placed by the clustering's own distance."""
    source, new, rejects = plan
    shapes, allowed = source.derived(Shapes.of), _allowed(source)
    known, reader = shapes.motifs, Reader(new.data, shapes.reader.normalization)
    pool = Pool.of(_occurrences(plan, known, calendars))
    progress(0.8)
    distances, scores = np.full((2, len(known), len(pool.starts)), np.inf)
    fits, is_usual, has_shape = np.zeros((3, *distances.shape), dtype=bool)
    for index, (motif, stored) in enumerate(zip(known, source.derived(each_alone), strict=True)):
        is_rival = np.array([not may_overlap(motif, one) for one in pool.motifs])[pool.owners]
        rows = is_rival & (pool.lengths == pool.lengths.clip(*expected_lengths(motif, allowed)))
        tried = Pool.of([motif._replace(starts=pool.starts[rows], lengths=pool.lengths[rows])])
        newcomers = reader.windows(tried, stored.known.length, motif.channels)
        distances[index, rows], fits[index, rows] = stored.measure(newcomers)
        scores[index] = distances[index] * per_value(stored.metric.traits, newcomers.width)
        has_shape[index, rows] = ~newcomers.flat
        is_usual[index, rows] = are_usual(
            reader.levels_and_sizes(tried), shapes.levels_and_sizes[index]
        )
    # Clusters of one shape may differ in level or size, which the normalization hides.
    is_likely = fits & is_usual
    nearest = np.where(is_likely | ~is_likely.any(axis=0), scores, np.inf).argmin(axis=0)
    own = nearest, np.arange(len(nearest))
    labels = np.where((fits if rejects else has_shape)[own], nearest, NOISE)
    series, starts = new.data.locate(unseparated(new.data, pool.starts))
    return {
        "series": series,
        "start": starts,
        "length": pool.lengths,
        "cluster": labels,
        "distance": distances[own],
    } | reader.levels_and_sizes(pool.placed_in(known, labels))


def _allowed(source: Fitted) -> LengthRange:
    windows = source.parameters.windows
    if windows.length and not source.result.has_own_lengths:
        return LengthRange(windows.length, windows.length)
    return LengthRange(windows.min_length or SHORTEST_MOTIF, windows.max_length or MOST_STEPS)


def _stored_periods(source: Fitted) -> list[int | None]:
    """For each cluster that was cut on the calendar, the steps between its boundaries."""
    periods = []
    for motif in source.derived(Shapes.of).motifs:
        calendar = calendar_for(source.prepared, motif.length, _allowed(source))
        is_cut = calendar and calendar.holds(motif.starts) and not motif.season
        periods.append(calendar.period if calendar and is_cut else None)
    return periods


def new_calendars(plan: Plan) -> list[Calendar | None]:
    """Of the new data, for each cluster that was cut on one."""
    source, allowed = plan.source, _allowed(plan.source)
    lengths = [one.length for one in source.derived(Shapes.of).motifs]
    pairs = list(zip(lengths, source.derived(_stored_periods), strict=True))
    made = {one: calendar_for(plan.new, one[0], allowed, one[1]) for one in set(pairs) if one[1]}
    return [made.get(one) for one in pairs]


def _occurrences(plan: Plan, known: list[Motif], calendars: list[Calendar | None]) -> list[Motif]:
    """Clusters that were cut on the calendar get all its windows. The others are sought."""
    data, old = plan.new.data, plan.source.prepared.data
    sought, cut = [], dict[int, Motif]()  # by period
    for motif, now in zip(known, calendars, strict=True):
        if now:
            channels = np.union1d(cut.get(now.period, motif).channels, motif.channels)
            cut[now.period] = side_by_side(data, now)._replace(channels=channels)
        else:
            sought.append(motif)
    found = find_own_matches(data, old, sought, _allowed(plan.source)) if sought else []
    return found + [one.take(is_clear_of(one, found)) for one in cut.values()]
