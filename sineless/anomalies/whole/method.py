"""Ranking the unusual series, or points, of a collection."""

import numpy as np

from sineless.anomalies.differences import contrast
from sineless.anomalies.listing import Found, outcome_of
from sineless.anomalies.result import AnomaliesResult
from sineless.anomalies.task import Plan
from sineless.anomalies.whole.neighborhood import Judged
from sineless.anomalies.whole.points import OrdinaryPoints
from sineless.anomalies.whole.series import OrdinarySeries
from sineless.clustering.fitted import Fitted
from sineless.clustering.partition import groups
from sineless.data.objects import whole_series
from sineless.data.preparation.prepared import Prepared
from sineless.kernels.arrays import Floats, Ints, sample_indices
from sineless.kernels.parallel import spans
from sineless.kernels.progress import Progress, tracked_map
from sineless.significance.extremes import FEWEST_PEAKS, newcomer_evidence, tail_evidence
from sineless.significance.verdict import ALPHA
from sineless.task import Inputs, Outcome

_LISTED = 1000
_MOST_ORDINARY = 4000
_FEWEST_OF_CLUSTER = 8  # in a sample
_FEWEST_STEPS = 4  # fewer have no shape beside their level and size
# The tail is fitted to log(score + this). Most scores come from views with thin tails, and would
# hide that another view's is heavy. For the same reason the tail's scale has a floor.
_NEARLY_LINEAR, _LEAST_SCALE = 10, 0.08
_INVOLVED = 0.6  # of the most unusual channel's score
_PIECE = 1 << 18  # values that are judged at once

Ordinary = OrdinarySeries | OrdinaryPoints


def run(plan: Plan, inputs: Inputs, progress: Progress) -> Outcome[AnomaliesResult]:
    rng = np.random.default_rng(plan.parameters.seed)
    if plan.normal:
        series, ordinary, judged, notes = _beside_clusters(
            plan.prepared, plan.normal, rng, progress
        )
    else:
        series, ordinary, judged, notes = _among_themselves(plan.prepared, rng, progress)
    listed = np.argsort(-judged.scores, kind="stable")[: plan.parameters.count or _LISTED]
    p_values = _p_values(judged.scores, listed, ordinary.judged.scores, bool(plan.normal))
    lengths, found = plan.prepared.data.lengths, list[Found]()
    for span in spans(len(listed), _PIECE // series[0].size + 1):
        some = listed[slice(*span)]
        examples = ordinary.examples(series[some], judged.neighbors[some])
        expected = np.sort(examples, axis=1)[:, examples.shape[1] // 2]
        for i, theirs, usual in zip(some.tolist(), examples, expected, strict=True):
            channels = _involved(judged.by_channel[i])
            first, score = channels[0], float(judged.scores[i])
            differs = contrast(series[i, first], usual[first], theirs[:, first])
            shown = series[i, channels], usual[channels]
            p_value = p_values[len(found)]
            found.append(Found(i, 0, int(lengths[i]), score, p_value, channels, differs, *shown))
    return outcome_of(plan, found, notes)


def _among_themselves(
    prepared: Prepared, rng: np.random.Generator, progress: Progress
) -> tuple[Floats, Ordinary, Judged, list[str]]:
    series, unit, notes = _side_by_side(prepared)
    count = len(series)
    sample = sample_indices(count, _MOST_ORDINARY, rng)
    ordinary = _ordinary(series[sample], np.full(len(sample), count), prepared, series)
    if len(sample) == count:
        return series, ordinary, ordinary.judged, notes
    judged = _judge(ordinary, series, progress)
    for column, own in zip(judged, ordinary.judged, strict=True):
        column[sample] = own  # in which none is its own neighbour
    return (
        series,
        ordinary,
        judged,
        [*notes, f"Each was compared with a sample of {len(sample):,} of them."],
    )


def _beside_clusters(
    new: Prepared, normal: Fitted, rng: np.random.Generator, progress: Progress
) -> tuple[Floats, Ordinary, Judged, list[str]]:
    known, labels = _side_by_side(normal.prepared)[0], normal.members["cluster"]
    series, _, notes = _side_by_side(new, known.shape[2])
    members = np.flatnonzero(labels >= 0)
    if len(members) > _MOST_ORDINARY:
        drawn = members[sample_indices(len(members), _MOST_ORDINARY, rng)]
        members = np.union1d(
            drawn, np.concatenate([one[:_FEWEST_OF_CLUSTER] for one in groups(labels)])
        )
        notes = [*notes, f"The new data was compared with a sample of {len(members):,} members."]
    sizes = np.bincount(labels[members])[labels[members]]
    ordinary = _ordinary(known[members], sizes, normal.prepared, series)
    return series, ordinary, _judge(ordinary, series, progress), notes


def _side_by_side(prepared: Prepared, length: int | None = None) -> tuple[Floats, float, list[str]]:
    objects = whole_series(prepared, "none", length)
    windows = objects.windows
    block = windows.values.reshape(len(windows.values), windows.size, -1).transpose(1, 0, 2)
    return block * windows.unit, windows.unit, objects.notes


def _ordinary(series: Floats, cluster_sizes: Ints, source: Prepared, others: Floats) -> Ordinary:
    if source.dataset.kind == "points" or series.shape[2] < _FEWEST_STEPS:
        return OrdinaryPoints(series, cluster_sizes)
    return OrdinarySeries(series, cluster_sizes, bool(np.isnan(series.sum() + others.sum())))


def _judge(ordinary: Ordinary, series: Floats, progress: Progress) -> Judged:
    pieces = spans(len(series), min(_PIECE // series[0].size + 1, 512))
    found = tracked_map(lambda span: ordinary.judge(series[slice(*span)]), pieces, progress)
    return Judged(*map(np.concatenate, zip(*found, strict=True)))


def _p_values(scores: Floats, listed: Ints, ordinary: Floats, are_new: bool) -> list[float | None]:
    if len(ordinary) < FEWEST_PEAKS:
        return [None] * len(listed)
    scores, ordinary = np.log(scores + _NEARLY_LINEAR), np.log(ordinary + _NEARLY_LINEAR)
    if are_new:
        # A stray that some cluster took in must not excuse what is as far out.
        usual = ordinary[tail_evidence(ordinary, _LEAST_SCALE) < -np.log(ALPHA)]
        evidence = newcomer_evidence(scores[listed], usual, len(scores) / len(usual), _LEAST_SCALE)
    else:
        evidence = tail_evidence(scores, _LEAST_SCALE)[listed]
    return list(np.exp(-evidence).tolist())


def _involved(scores: Floats) -> list[int]:
    order = np.argsort(-scores, kind="stable")
    return list(order[scores[order] >= _INVOLVED * scores.max()].tolist())
