"""Letting the clustered objects that are nearest to another one decide its cluster."""

import numpy as np

from sineless.clustering.partition import Voters
from sineless.data.windows import Windows, windows_of_rows
from sineless.distances.blend import View
from sineless.distances.euclidean import Euclidean
from sineless.distances.metric import all_pairs
from sineless.distances.neighbors import from_matrix
from sineless.kernels.arrays import Floats, Ints, sample_indices
from sineless.kernels.compiled import kernel
from sineless.kernels.parallel import spans
from sineless.kernels.progress import Progress, tracked_map

_SHORTLIST, _VOTERS = 24, 5
_MOST_TRIED = 400
_AS_GOOD = 0.01  # of the objects, that a cheaper view may get wrong and still be taken


def most_faithful(views: list[View], labels: Ints) -> View:
    """The view whose neighbours best give its objects the clusters that they have."""
    # A shortlist by straight distance misses the neighbours that lie at a far shift.
    views = [
        one for one in views if one.metric.traits.has_band or not one.metric.traits.aligns
    ] or views
    if len(views) == 1 or len(labels) < 2:
        return views[0]
    tried, shares = sample_indices(len(labels), _MOST_TRIED, np.random.default_rng(0)), []
    for view in views:
        table = all_pairs(view.rows[tried], view.metric)
        nearest = from_matrix(table, min(_VOTERS, len(table) - 1))
        voters = _weighted(nearest, np.take_along_axis(table, nearest, axis=1))
        shares.append(np.mean(elect(voters, labels[tried]) == labels[tried]))
    return views[int(np.argmax(np.array(shares) >= max(shares) - _AS_GOOD))]


def _weighted(nearest: Ints, distances: Floats) -> Voters:
    """By the inverse square of the distance, so that a copy decides alone."""
    distances = distances + 1e-150
    return Voters(nearest, np.square(distances.min(axis=1, keepdims=True) / distances))


def find_voters(windows: Windows, view: View, progress: Progress) -> Voters:
    """Among the view's objects. Where it aligns them, only the nearest as they lie are tried."""
    rows, how = view.rows, view.metric
    straight = Euclidean(windows_of_rows(rows[:1, None], "none")) if how.traits.aligns else how
    tried = min(_SHORTLIST, len(rows))

    def search(span: tuple[int, int]) -> Voters:
        own = view.form(windows.rows(np.arange(*span)))
        distances = straight.between(own, rows)
        listed = np.argpartition(distances, tried - 1, axis=1)[:, :tried]
        near = np.take_along_axis(distances, listed, axis=1)
        if how.traits.aligns:
            near = np.array(
                [how.between(own[i : i + 1], rows[some])[0] for i, some in enumerate(listed)]
            )
        best = near.argsort(axis=1)[:, :_VOTERS]
        return _weighted(np.take_along_axis(listed, best, 1), np.take_along_axis(near, best, 1))

    found = tracked_map(search, spans(windows.size, 256), progress)
    return Voters(*map(np.concatenate, zip(*found, strict=True)))


def elect(voters: Voters, labels: Ints) -> Ints:
    """`labels` are those of the objects that vote."""
    return tally(labels[voters.objects], voters.weights, np.full(len(voters.objects), -2))[0]


@kernel
def tally(votes: Ints, weights: Floats, barred: Ints) -> tuple[Ints, Floats]:
    """For each row, the cluster with most weight apart from the `barred` one, and that weight."""
    winners, most = np.full(len(votes), -1), np.zeros(len(votes))
    for row in range(len(votes)):
        for cluster in votes[row]:
            total = 0.0
            for slot in range(votes.shape[1]):
                total += weights[row, slot] * (votes[row, slot] == cluster)
            if total > most[row] and cluster != barred[row]:
                winners[row], most[row] = cluster, total
    return winners, most
