"""Ranking the unusual series, or points, of a collection."""

from typing import NamedTuple

import numpy as np

from sineless.anomalies.differences import contrast
from sineless.anomalies.listing import Found, outcome_of
from sineless.anomalies.result import AnomaliesResult
from sineless.anomalies.task import Plan
from sineless.anomalies.whole.neighborhood import Judged
from sineless.anomalies.whole.points import OrdinaryPoints
from sineless.anomalies.whole.series import OrdinarySeries
from sineless.anomalies.whole.shapes import Block
from sineless.anomalies.whole.verdict import new_p_values, own_p_values
from sineless.clustering.fitted import Fitted
from sineless.clustering.partition import groups
from sineless.data.objects import whole_series
from sineless.data.preparation.prepared import Prepared
from sineless.kernels.arrays import Floats, Ints, sample_indices
from sineless.kernels.parallel import spans
from sineless.kernels.progress import Progress, portion, tracked_map
from sineless.significance.extremes import FEWEST_PEAKS
from sineless.significance.verdict import ALPHA
from sineless.task import Inputs, Outcome

_LISTED = 1000
_MOST_ORDINARY = 4000
_FEWEST_OF_CLUSTER = 8  # for enough neighbours
_MOST_LENIENT = 3  # times the deviation
_FEWEST_STEPS = 4  # fewer have no shape beside their level and size
_INVOLVED = 0.6  # of the most unusual channel's score
_MOST_TIMES = 1e40  # the clustered data's largest value, at which a new one is taken

Ordinary = OrdinarySeries | OrdinaryPoints


class _Ranking(NamedTuple):
    series: Block
    judged: Judged
    ordinary: Ordinary
    p_values: Floats | None
    unit: float  # of the values, which are held near 1 so that no square overflows
    notes: list[str]


class _Normal(NamedTuple):
    """What stored clusters show to be ordinary."""

    ordinary: Ordinary
    usual: Judged
    leniency: Floats  # for what is nearest to each ordinary one
    unit: float
    notes: list[str]


def run(plan: Plan, inputs: Inputs, progress: Progress) -> Outcome[AnomaliesResult]:
    seed, comparing = plan.parameters.seed, portion(progress, 0.05, 0.9)
    if plan.normal:
        ranking = _beside_clusters(plan.prepared, plan.normal, seed, comparing)
    else:
        ranking = _among_themselves(plan.prepared, seed, comparing)
    series, judged, ordinary, p_values, unit, notes = ranking
    listed = np.argsort(-judged.scores, kind="stable")[: plan.parameters.count or _LISTED]
    lengths, found = plan.prepared.data.lengths.tolist(), list[Found]()
    for span in _pieces(len(listed), series):
        some = listed[slice(*span)]
        examples = ordinary.examples(series.values[some], judged.neighbors[some]) * unit
        for index, theirs in zip(some.tolist(), examples, strict=True):
            channels = _involved(judged.by_channel[index])
            observed = series.values[index, channels] * unit
            expected = np.sort(theirs[:, channels], axis=0)[len(theirs) // 2]
            differs = contrast(observed[0], expected[0], theirs[:, channels[0]])
            verdict = (
                float(judged.scores[index]),
                None if p_values is None else float(p_values[index]),
            )
            found.append(
                Found(index, 0, lengths[index], *verdict, channels, differs, observed, expected)
            )
        progress(0.9 + 0.1 * len(found) / len(listed))
    return outcome_of(plan, found, notes)


def _among_themselves(prepared: Prepared, seed: int, progress: Progress) -> _Ranking:
    series, unit, notes = _side_by_side(prepared)
    count = len(series.values)
    sample = sample_indices(count, _MOST_ORDINARY, np.random.default_rng(seed))
    sizes = np.full(len(sample), len(sample))
    ordinary = _ordinary(series.take(sample), sizes, prepared, _has_gaps(series))
    judged = ordinary.judged
    if len(sample) < count:
        judged = _judge(ordinary, series, progress)
        for column, own in zip(judged, ordinary.judged, strict=True):
            column[sample] = own  # where none is its own neighbour
        note = f"Each of the {count:,} was compared with a sample of {len(sample):,} of them."
        notes = [*notes, note]
    p_values = own_p_values(judged) if count >= FEWEST_PEAKS else None
    return _Ranking(series, judged, ordinary, p_values, unit, notes)


def _beside_clusters(new: Prepared, stored: Fitted, seed: int, progress: Progress) -> _Ranking:
    series, own_unit, notes = _side_by_side(new, stored.derived(_members)[0].values.shape[2])
    ordinary, usual, leniency, unit, sampled = stored.derived(_normal, seed, _has_gaps(series))
    values = np.clip(series.values * own_unit, -_MOST_TIMES * unit, _MOST_TIMES * unit) / unit
    series = series._replace(values=values)
    judged = _eased(_judge(ordinary, series, progress), leniency)
    p_values = new_p_values(judged, usual) if len(usual.scores) >= FEWEST_PEAKS else None
    return _Ranking(series, judged, ordinary, p_values, unit, [*notes, *sampled])


def _members(stored: Fitted) -> tuple[Block, float, list[str]]:
    return _side_by_side(stored.prepared)


def _normal(stored: Fitted, seed: int, meets_gaps: bool) -> _Normal:
    (known, unit, _), labels, notes = stored.derived(_members), stored.members["cluster"], []
    members = np.flatnonzero(labels >= 0)
    if len(members) > _MOST_ORDINARY:
        sample = sample_indices(len(members), _MOST_ORDINARY, np.random.default_rng(seed))
        few_of_each = np.concatenate([one[:_FEWEST_OF_CLUSTER] for one in groups(labels)])
        members = np.union1d(members[sample], few_of_each)
        notes = [f"The new data was compared with a sample of {len(members):,} members."]
    sizes = np.bincount(labels[members])[labels[members]]
    ordinary = _ordinary(
        known.take(members), sizes, stored.prepared, meets_gaps or _has_gaps(known)
    )
    # A stray that some cluster took in must not excuse what is as far out.
    is_usual = own_p_values(ordinary.judged) > ALPHA
    # A small cluster has few neighbours to choose from, so what belongs to it scores higher.
    leniency = np.clip(_FEWEST_OF_CLUSTER / sizes, 1, _MOST_LENIENT)
    leniency /= leniency.min()
    usual = Judged._make(one[is_usual] for one in _eased(ordinary.judged, leniency))
    return _Normal(ordinary, usual, leniency, unit, notes)


def _eased(judged: Judged, leniency: Floats) -> Judged:
    by = leniency[judged.neighbors[:, 0]]
    return judged._replace(scores=judged.scores / by, views=judged.views / by[:, None])


def _has_gaps(series: Block) -> bool:
    return bool(np.isnan(series.values.sum()))


def _side_by_side(prepared: Prepared, length: int | None = None) -> tuple[Block, float, list[str]]:
    """The series, their unit, and what was done to them."""
    objects = whole_series(prepared, "none", length)
    values, count = objects.windows.values, objects.windows.size
    series = values.reshape(len(values), count, -1).transpose(1, 0, 2)
    is_stretched = (prepared.data.lengths != series.shape[2]) & (prepared.aligned is None)
    return Block(series, is_stretched), objects.windows.unit, objects.notes


def _ordinary(series: Block, cluster_sizes: Ints, source: Prepared, meets_gaps: bool) -> Ordinary:
    if source.dataset.kind == "points" or series.values.shape[2] < _FEWEST_STEPS:
        return OrdinaryPoints(series, cluster_sizes)
    return OrdinarySeries(series, cluster_sizes, meets_gaps)


def _pieces(count: int, series: Block) -> list[tuple[int, int]]:
    return spans(count, min((1 << 18) // series.values[0].size + 1, 512))


def _judge(ordinary: Ordinary, series: Block, progress: Progress) -> Judged:
    pieces = _pieces(len(series.values), series)
    found = tracked_map(lambda span: ordinary.judge(series.take(slice(*span))), pieces, progress)
    return Judged(*map(np.concatenate, zip(*found, strict=True)))


def _involved(scores: Floats) -> list[int]:
    order = np.argsort(-scores, kind="stable")
    return list(order[scores[order] >= _INVOLVED * scores.max()].tolist())
