"""Letting the clustered objects that are nearest to another one decide its cluster."""

import numpy as np

from sineless.clustering.partition import Compared, Voters
from sineless.data.windows import Windows, windows_of_rows
from sineless.distances.blend import View
from sineless.distances.euclidean import Euclidean
from sineless.distances.neighbors import from_matrix
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.compiled import kernel
from sineless.kernels.parallel import spans
from sineless.kernels.progress import Progress, tracked_map

_SHORTLIST = 24
_WEIGHTS = 1 / np.sqrt(np.arange(1.0, 6))  # the nearer voter breaks a tie
_AS_GOOD = 0.01  # of the objects, that a cheaper view may get wrong and still be taken


def most_faithful(compared: Compared, labels: Ints) -> View:
    """The view whose neighbours best give the objects the clusters that they have."""
    shares = []
    for table, view in zip(compared.tables, compared.views, strict=True):
        weights = _WEIGHTS[: len(table) - 1]
        voters = Voters(from_matrix(table, len(weights)), np.tile(weights, (len(table), 1)))
        # A shortlist by straight distance misses the neighbours that lie at a far shift.
        is_usable = view.metric.traits.has_band or not view.metric.traits.aligns
        shares.append(np.mean(elect(voters, labels) == labels) if is_usable else -1)
    return compared.views[int(np.argmax(np.array(shares) >= max(shares) - _AS_GOOD))]


def find_voters(windows: Windows, view: View, progress: Progress) -> Voters:
    """Among the view's objects. Where it aligns them, only the nearest as they lie are tried."""
    rows, how = view.rows, view.metric
    straight = Euclidean(windows_of_rows(rows[:1, None], "none")) if how.traits.aligns else how
    tried = min(_SHORTLIST, len(rows))

    def search(span: tuple[int, int]) -> Ints:
        own = view.form(windows.rows(np.arange(*span)))
        distances = straight.between(own, rows)
        listed = np.argpartition(distances, tried - 1, axis=1)[:, :tried]
        near = np.take_along_axis(distances, listed, axis=1)
        if how.traits.aligns:
            near = np.array(
                [how.between(own[i : i + 1], rows[some])[0] for i, some in enumerate(listed)]
            )
        return np.take_along_axis(listed, near.argsort(axis=1)[:, : len(_WEIGHTS)], axis=1)

    nearest = np.concatenate(tracked_map(search, spans(windows.size, 256), progress))
    return Voters(nearest, np.tile(_WEIGHTS[: nearest.shape[1]], (len(nearest), 1)))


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
