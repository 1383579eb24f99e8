"""The default for a collection: shared-neighbour graphs in several views, cut spectrally.

No distance suits every collection, but neighbours that several agree on are nearly always alike.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from sineless.clustering import graph, points, voting
from sineless.clustering.algorithms import Auto
from sineless.clustering.copies import find_originals
from sineless.clustering.obvious import OBVIOUS, REASONABLE, Linkage
from sineless.clustering.partition import (
    Compared,
    Division,
    Partition,
    Voters,
    best_first,
    from_labels,
    training_sample,
)
from sineless.data.windows import Windows
from sineless.distances.blend import Blend, View
from sineless.distances.lockstep import is_lockstep, without_common_shape
from sineless.distances.metric import Metric, nearest
from sineless.distances.shared import Shared
from sineless.kernels.arrays import Floats, Ints, unit_rows
from sineless.kernels.progress import Progress, portion, silent
from sineless.significance.bisection import evident_groups

_SAMPLE = 2500
_MOST_CHOSEN = 40
_MOST_IN_ONE_VIEW = 20  # its graph is so clean that a continuum would be cut ever more finely
_HAIR = 0.01  # a share that only breaks ties
_OFFERED = 9
_TOO_FEW = 12  # for any graph
_FEW_FOR_A_GRAPH = 40  # groups of series by date are then smaller than a list of neighbours


class _Found(NamedTuple):
    """Of the distinct objects."""

    divisions: list[Division]
    rate: Callable[[Ints], float]
    voters: Voters | None = None
    rest: Compared | None = None  # what a common shape leaves of them, if that was grouped


def fit(
    windows: Windows, options: Auto, metric: Metric, rng: np.random.Generator, progress: Progress
) -> Partition:
    by_graph = partial(_by_graph, windows, options, metric, rng, progress)
    return points.fit(windows, options, metric, rng, progress, by_graph)


def _by_graph(
    windows: Windows, options: Auto, metric: Metric, rng: np.random.Generator, progress: Progress
) -> Partition:
    sample, notes = training_sample(windows, max(_SAMPLE, 3 * (options.k or 0)), rng)
    rows, is_sampled = sample.rows(), sample.size < windows.size
    views = metric.views(rows) if isinstance(metric, Blend) else [View.plain(rows, metric)]
    objects = np.searchsorted(windows.starts, sample.starts)
    compared = Compared.of(objects, rows, views, portion(progress, 0, 0.3 if is_sampled else 0.7))

    # Copies count once, or they would fill each other's neighbour lists and could be parted.
    distinct, copy_of = np.unique(find_originals(sample, metric), return_inverse=True)
    # A few templates with many copies each are groups. Many records that recur a few times are not.
    most = min(
        max(len(distinct) // 3, 3, sample.size // len(distinct)), len(distinct), _MOST_CHOSEN
    )
    ks = [min(options.k, len(distinct))] if options.k else range(min(2, most), most + 1)
    found = _divide(compared.take(distinct), copy_of, ks, metric, rng)
    divisions = [one._replace(labels=one.labels[copy_of]) for one in found.divisions[:_OFFERED]]
    voters = found.voters and Voters(
        objects[distinct][found.voters.objects][copy_of], found.voters.weights[copy_of]
    )
    if is_sampled:
        stage = portion(progress, 0.3, 0.9)
        divisions, voters = _extend(windows, compared, divisions, metric, stage)

    if isinstance(metric, Blend):
        notes.append(
            "Neighbours were found under several distances. Centers, distances and scores are "
            f"under DTW, with shifts of up to {metric.band} of the {metric.length} steps."
        )
    if found.rest:
        compared = found.rest.take(copy_of)._replace(objects=objects)
        notes.append("The series all follow one shape, and were grouped by what it leaves of them.")
    best = from_labels(windows, divisions[0].labels, metric)
    return replace(
        best,
        settings={"k": len(best.centers)},
        notes=notes,
        compared=compared,
        divisions=[] if options.k else divisions,
        rate=lambda labels: found.rate(labels[objects[distinct]]),
        voters=voters,
    )


def _divide(
    compared: Compared, copy_of: Ints, ks: Sequence[int], metric: Metric, rng: np.random.Generator
) -> _Found:
    count, tables = len(compared.objects), compared.tables
    distances, timing = tables[0], np.zeros(count, dtype=np.int64)
    if isinstance(metric, Blend):
        # Timing counts where it parts groups beyond doubt, however alike warping makes them.
        timing = evident_groups(tables[0], unit_rows(compared.rows) if metric.by_shape else None)
        warped = tables[1] * (tables[0].mean() / (tables[1].mean() + 1e-300))
        distances = np.maximum(warped, tables[0] * np.where(timing != timing[:, None], 1, _HAIR))
    # Objects that the distance cannot tell apart are still no copies.
    linkage = Linkage(distances + _HAIR**2 * (distances.mean() or 1) * (1 - np.eye(count)), copy_of)
    linked = _Found(linkage.divisions(ks), linkage.score)
    best = linked.divisions[0]
    is_obvious, is_few = best.score > 1, count < _TOO_FEW
    is_settled = is_obvious or (is_few and best.score >= OBVIOUS)
    if len(tables) == 1 and len(ks) > 1:
        ks = [k for k in ks if k <= _MOST_IN_ONE_VIEW]
    if is_lockstep(metric) and count > 3 and max(ks) > 1 and not is_settled:
        return _divide_in_lockstep(compared, copy_of, ks, metric, rng)
    if is_few or max(ks) == 1 or 2 * min(ks) > count:
        return linked
    weights, may_refine = [one.weight for one in compared.views], is_obvious and len(ks) > 1
    apart = timing * count + best.labels * may_refine
    found = _cut(graph.joint_graph(tables, weights, apart), ks, rng)
    if may_refine:
        return _keeping_apart(found, best)
    # Of two good ways to make k groups, the graph's rests on more than one distance.
    return linked if is_obvious and linkage.score(found.divisions[0].labels) < REASONABLE else found


def _cut(links: Floats, ks: Sequence[int], rng: np.random.Generator) -> _Found:
    divisions = graph.spectral_divisions(links, ks, rng)
    return _Found(divisions, partial(graph.score, links), graph.strongest_links(links))


def _keeping_apart(found: _Found, obvious: Division) -> _Found:
    """A graph may divide obvious groups further. A cut that joins any of them loses 1."""

    def rate(labels: Ints) -> float:
        pairs = np.unique(labels * obvious.k + obvious.labels)
        return found.rate(labels) - (len(pairs) > len(np.unique(labels)))

    tried = [obvious, *(one for one in found.divisions if one.k != obvious.k)]
    divisions = best_first([Division(one.labels, rate(one.labels)) for one in tried])
    return found._replace(divisions=divisions, rate=rate)


def _divide_in_lockstep(
    compared: Compared, copy_of: Ints, ks: Sequence[int], metric: Metric, rng: np.random.Generator
) -> _Found:
    """By what the shape that nearly all series follow leaves of them, if they are groups of that."""
    every, rest = np.arange(len(compared.objects)), None
    if left := without_common_shape(compared.rows, metric):
        rows = left[0].rows()
        rest = Compared.of(every, rows, [View.plain(rows, left[1])], silent)
    if len(every) < _FEW_FOR_A_GRAPH:  # linkage would only peel off those that follow it least
        linkage = Linkage((rest or compared).tables[0], copy_of)
        return _Found(linkage.divisions(ks), linkage.score, rest=rest)
    found = [
        _cut(graph.joint_graph((one or compared).tables, [1], None), ks, rng)._replace(rest=one)
        for one in ([None, rest] if rest else [None])
    ]
    return max(found, key=lambda one: one.divisions[0].score)


def _extend(
    windows: Windows,
    compared: Compared,
    divisions: list[Division],
    metric: Metric,
    progress: Progress,
) -> tuple[list[Division], Voters | None]:
    """From the sample to all objects."""
    objects, voters = compared.objects, None
    if isinstance(metric, Shared):  # a center has every step that a series may have
        sample = windows.take(objects)
        each = [
            nearest(windows, from_labels(sample, one.labels, metric).centers, metric)[0]
            for one in divisions
        ]
    else:
        view = voting.most_faithful(compared.views, divisions[0].labels)
        voters = voting.find_voters(windows, view, progress)
        each = [voting.elect(voters, one.labels) for one in divisions]
        voters = voters._replace(objects=objects[voters.objects])
    for labels, one in zip(each, divisions, strict=True):
        labels[objects] = one.labels
    return [
        one._replace(labels=labels) for labels, one in zip(each, divisions, strict=True)
    ], voters
