"""The verdict on clusters that are modes, from all the points that they were found in.

A sample small enough for the test of splits loses the thin gaps between shapes. The null here is an
even cloud with the data's proportions, since of all clouds with one mode it has the deepest valleys.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from sineless.clustering.components import connect_pairs
from sineless.clustering.modes import Tree, estimate_density, merge_basins
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.progress import Progress
from sineless.significance.monte_carlo import Assessment, Judgement, p_value, run_surrogates
from sineless.significance.verdict import ALPHA

_MOST_POINTS = 1500  # in a surrogate; the evidence already allows for their number
_MOST_SURROGATES = 64
_LEAST_SPREAD = 0.3  # of the null's tail, in units of evidence


def judge_saddles(
    points: Floats, tree: Tree, labels: Ints, rng: np.random.Generator, progress: Progress
) -> Assessment:
    """The `labels` of the tree's points are one of its cuts, numbered from the largest cluster."""
    k, count = int(labels.max()) + 1, min(len(points), _MOST_POINTS)
    sides = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    evidence, depths = tree.evidence[1 - k :], tree.depths[1 - k :]

    def surrogate(stream: np.random.Generator) -> float:
        cloud = stream.random((count, len(sides))) * sides
        density = estimate_density(KDTree(cloud), np.ones(count), 2)
        return float(merge_basins(cloud, density).evidence.max(initial=-100))

    def p_values(null: list[float]) -> Floats:
        # Where this test finds nothing the test of splits takes over, so each gets half the level.
        doubled = 2 * p_value(evidence, np.array(null), _LEAST_SPREAD)
        # A thin shape has valleys of its own that a cloud lacks, with evidence up to 0.
        return np.where(evidence > 0, doubled.clip(max=1), 1)

    [null] = run_surrogates([surrogate], p_values, _MOST_SURROGATES, rng, progress)
    chances = p_values(null)
    of_basins = np.zeros(len(tree.pairs) + 1, dtype=np.int64)
    of_basins[tree.basins] = labels
    pairs = of_basins[tree.pairs[1 - k :]]
    joined = connect_pairs(pairs[chances > ALPHA], k)

    def judged(link: int) -> Judgement:
        return Judgement.of(chances[link], 1 - np.exp(-max(depths[link], 0)), True)

    def of_cluster(cluster: int) -> Judgement:
        """By its weakest border. The largest of those that are one group bears the group's verdict."""
        first = int(np.argmax(joined == joined[cluster]))
        if first != cluster:
            return replace(judged(int((pairs == cluster).any(axis=1).argmax())), same_as=first)
        borders = np.flatnonzero((joined[pairs] == joined[cluster]).sum(axis=1) == 1)
        return judged(borders[0] if len(borders) else -1)

    return Assessment(judged(-1), [of_cluster(cluster) for cluster in range(k)], len(null))
