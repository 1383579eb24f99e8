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
from sineless.clustering.fitted import Fitted
from sineless.clustering.partition import groups
from sineless.data.objects import whole_series
from sineless.data.preparation.prepared import Prepared
from sineless.kernels.arrays import Floats, Ints, sample_indices
from sineless.kernels.parallel import spans
from sineless.kernels.progress import Progress, portion, tracked_map
from sineless.significance.extremes import FEWEST_PEAKS, newcomer_evidence, tail_evidence
from sineless.significance.verdict import ALPHA
from sineless.task import Inputs, Outcome

_LISTED = 1000
_FEWEST_SAMPLED, _MOST_ORDINARY = 250, 4000
_FEWEST_OF_CLUSTER = 8  # in a sample
_FEWEST_STEPS = 4  # fewer have no shape beside their level and size
_SMALL = 8  # members
_IN_SAMPLE = 1.25  # times as often, newcomers reach a score as those that the scales were fitted to
_INVOLVED = 0.6  # of the most unusual channel's score
_QUICK = 1 << 15  # values of members, which take some tens of milliseconds
_MOST_TIMES = 1e40  # the clustered data's largest value, at which a new one is taken

Ordinary = OrdinarySeries | OrdinaryPoints


class _Ranking(NamedTuple):
    series: Block
    judged: Judged
    ordinary: Ordinary
    usual: Floats  # the scores of the ordinary ones
    unit: float  # of the values, which are held near 1 so that no square overflows
    notes: list[str]


def run(plan: Plan, inputs: Inputs, progress: Progress) -> Outcome[AnomaliesResult]:
    rng, comparing = np.random.default_rng(plan.parameters.seed), portion(progress, 0.05, 0.9)
    if plan.normal:
        ranking = _beside_clusters(plan.prepared, plan.normal, rng, comparing)
    else:
        ranking = _among_themselves(plan.prepared, rng, comparing)
    series, judged, ordinary, _, unit, notes = ranking
    listed = np.argsort(-judged.scores, kind="stable")[: plan.parameters.count or _LISTED]
    p_values = _p_values(ranking, listed, are_new=bool(plan.normal))
    lengths, found = plan.prepared.data.lengths.tolist(), list[Found]()
    for span in _pieces(len(listed), series):
        some = listed[slice(*span)]
        examples = ordinary.examples(series.values[some], judged.neighbors[some]) * unit
        for index, theirs in zip(some.tolist(), examples, strict=True):
            channels = _involved(judged.by_channel[index])
            observed = series.values[index, channels] * unit
            expected = np.sort(theirs[:, channels], axis=0)[len(theirs) // 2]
            differs = contrast(observed[0], expected[0], theirs[:, channels[0]])
            verdict = float(judged.scores[index]), p_values[len(found)]
            found.append(
                Found(index, 0, lengths[index], *verdict, channels, differs, observed, expected)
            )
        progress(0.9 + 0.1 * len(found) / len(listed))
    return outcome_of(plan, found, notes)


def _among_themselves(prepared: Prepared, rng: np.random.Generator, progress: Progress) -> _Ranking:
    series, unit, notes = _side_by_side(prepared)
    count = len(series.values)
    sample = sample_indices(count, _MOST_ORDINARY, rng)
    ordinary = _ordinary(series.take(sample), np.full(len(sample), len(sample)), prepared, series)
    if len(sample) == count:
        return _Ranking(series, ordinary.judged, ordinary, ordinary.judged.scores, unit, notes)
    judged = _judge(ordinary, series, progress)
    for column, own in zip(judged, ordinary.judged, strict=True):
        column[sample] = own  # where none is its own neighbour
    note = f"Each of the {count:,} was compared with a sample of {len(sample):,} of them."
    return _Ranking(series, judged, ordinary, judged.scores, unit, [*notes, note])


def _beside_clusters(
    new: Prepared, normal: Fitted, rng: np.random.Generator, progress: Progress
) -> _Ranking:
    known, unit, _ = _side_by_side(normal.prepared)
    series, own_unit, notes = _side_by_side(new, known.values.shape[2])
    values = np.clip(series.values * own_unit, -_MOST_TIMES * unit, _MOST_TIMES * unit) / unit
    series = series._replace(values=values)
    labels = normal.members["cluster"]
    members = np.flatnonzero(labels >= 0)
    # A few new series should not wait for thousands of members to be measured against each other.
    most = min(max(_QUICK // values[0].size, _FEWEST_SAMPLED, 4 * len(values)), _MOST_ORDINARY)
    if len(members) > most:
        few_of_each = np.concatenate([one[:_FEWEST_OF_CLUSTER] for one in groups(labels)])
        members = np.union1d(members[sample_indices(len(members), most, rng)], few_of_each)
        notes = [*notes, f"The new data was compared with a sample of {len(members):,} members."]
    sizes = np.bincount(labels[members])[labels[members]]
    ordinary = _ordinary(known.take(members), sizes, normal.prepared, series)
    judged, usual = _judge(ordinary, series, progress), ordinary.judged.scores
    # A small cluster has few neighbours to choose from, so what belongs to it scores higher.
    leniency = 1 + _SMALL / np.maximum(sizes, _SMALL / 2)
    leniency /= leniency.min()
    judged = judged._replace(scores=judged.scores / leniency[judged.neighbors[:, 0]])
    return _Ranking(series, judged, ordinary, usual / leniency, unit, notes)


def _side_by_side(prepared: Prepared, length: int | None = None) -> tuple[Block, float, list[str]]:
    """The series, their unit, and what was done to them."""
    objects = whole_series(prepared, "none", length)
    values, count = objects.windows.values, objects.windows.size
    series = values.reshape(len(values), count, -1).transpose(1, 0, 2)
    is_stretched = (prepared.data.lengths != series.shape[2]) & (prepared.aligned is None)
    return Block(series, is_stretched), objects.windows.unit, objects.notes


def _ordinary(series: Block, cluster_sizes: Ints, source: Prepared, others: Block) -> Ordinary:
    if source.dataset.kind == "points" or series.values.shape[2] < _FEWEST_STEPS:
        return OrdinaryPoints(series, cluster_sizes)
    meets_gaps = bool(np.isnan(series.values.sum() + others.values.sum()))
    return OrdinarySeries(series, cluster_sizes, meets_gaps)


def _pieces(count: int, series: Block) -> list[tuple[int, int]]:
    return spans(count, min((1 << 18) // series.values[0].size + 1, 512))


def _judge(ordinary: Ordinary, series: Block, progress: Progress) -> Judged:
    pieces = _pieces(len(series.values), series)
    found = tracked_map(lambda span: ordinary.judge(series.take(slice(*span))), pieces, progress)
    return Judged(*map(np.concatenate, zip(*found, strict=True)))


def _p_values(ranking: _Ranking, listed: Ints, are_new: bool) -> list[float | None]:
    shift, least_scale = ranking.ordinary.tail
    peaks, usual = (np.log(one + shift) for one in (ranking.judged.scores, ranking.usual))
    if len(usual) < FEWEST_PEAKS:
        return [None] * len(listed)
    if are_new:
        # A stray that some cluster took in must not excuse what is as far out.
        usual = usual[tail_evidence(usual, least_scale, heaviest=0) < -np.log(ALPHA)]
        # Only ordinary newcomers can raise a false alarm, and half of those are below the median
        # (Storey's estimate). So many copies of one oddity ask for no more evidence than one does.
        tried = min(2 * int((peaks <= np.median(usual)).sum()) + 2, len(peaks))
        share = _IN_SAMPLE * tried / len(usual)
        evidence = newcomer_evidence(peaks[listed], usual, share, least_scale, heaviest=0)
    else:
        evidence = tail_evidence(peaks, least_scale, heaviest=0)[listed]
    return list(np.exp(-evidence).tolist())


def _involved(scores: Floats) -> list[int]:
    order = np.argsort(-scores, kind="stable")
    return list(order[scores[order] >= _INVOLVED * scores.max()].tolist())
