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


class SaddleTest:
    """Judges the cuts of a tree, as `SplitTest` does any division.

    It takes the labels of the `objects`, which lie at these `places` among the tree's points. If
    their number `is_telling`, to find no valley shows that there is none.
    """

    def __init__(
        self,
        points: Floats,
        tree: Tree,
        objects: Ints,
        places: Ints,
        is_telling: bool,
        rng: np.random.Generator,
        progress: Progress,
    ) -> None:
        count = min(len(points), _MOST_POINTS)
        sides = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)

        def surrogate(stream: np.random.Generator) -> float:
            cloud = stream.random((count, len(sides))) * sides
            density = estimate_density(KDTree(cloud), np.ones(count, dtype=np.int64), 2)
            return float(merge_basins(cloud, density).evidence.max(initial=-100))

        def p_values(null: list[float]) -> Floats:
            doubled = 2 * p_value(tree.evidence, np.array(null), _LEAST_SPREAD)
            if tree.groups == 1:
                return np.full(len(doubled), min(doubled[-1], 1))
            # A thin shape has valleys of its own that a cloud lacks, with evidence up to 0.
            return np.where(tree.evidence > 0, doubled.clip(max=1), 1)

        [null] = run_surrogates([surrogate], p_values, _MOST_SURROGATES, rng, progress)
        self.objects, self._basins, self._tree = objects, tree.basins[places], tree
        self._p_values, self._surrogates = p_values(null), len(null)
        # If it does not, the test of splits does. For that second chance, p-values are doubled.
        self.decides = tree.groups > 1 if self._p_values[-1] <= ALPHA else is_telling

    def judge(self, labels: Ints) -> Judgement:
        """By the weakest valley between the clusters."""
        return self._judged(-int(labels.max()) if self._p_values[-1] <= ALPHA else -1)

    def assess(self, labels: Ints, k: int) -> Assessment:
        """Each cluster by its weakest border. The largest of those that are one group stands for it."""
        overall = self._judged(-1)
        if not overall.meaningful:
            others = [replace(overall, same_as=0)] * (k - 1)
            return Assessment(overall, [overall, *others], self._surrogates, ["continuum"])
        parts, links = self._tree.cut_basins(k), np.arange(1 - k, 0)
        numbers = np.full(k, k - 1)
        numbers[parts[self._basins[labels >= 0]]] = labels[labels >= 0]
        pairs = numbers[parts[self._tree.pairs[links]]]
        joined = connect_pairs(pairs[self._p_values[links] > ALPHA], k)

        def of_cluster(cluster: int) -> Judgement:
            is_fellow = joined == joined[cluster]
            if (first := int(is_fellow.argmax())) != cluster:
                weakest = links[(pairs == cluster).any(axis=1).argmax()]
                return replace(self._judged(weakest), same_as=first)
            return self._judged(links[(is_fellow[pairs].sum(axis=1) == 1).argmax()])

        return Assessment(overall, list(map(of_cluster, range(k))), self._surrogates)

    def _judged(self, link: int) -> Judgement:
        """The effect size is the share of the lower peak's density that the saddle lacks."""
        effect = 1 - np.exp(-max(self._tree.depths[link], 0))
        return Judgement.of(self._p_values[link], effect, True)
