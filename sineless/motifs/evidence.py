"""How much more often a window recurs in the data than it does in shape-free series.

Each seed is its own control. An edge or a spike has near copies all over some series, but it has as
many in their surrogates, so it earns nothing and hides nothing.
"""

from itertools import batched
from typing import NamedTuple

import numpy as np

from sineless.kernels.arrays import Floats
from sineless.kernels.compiled import kernel
from sineless.motifs.scan import FEWEST_OCCURRENCES, Probes
from sineless.significance.surrogates import FAMILIES

_TAIL = 12  # of the pilots' best matches, to which the chance of still better ones is fitted
# No surrogate is just like the data, so a match counts only for being over five times as common.
_ALLOWANCE, _LAX_ALLOWANCE = 5.0, 2.0


class Chance(NamedTuple):
    """The matches that some probes have in a few surrogates of each family, which are the pilots."""

    probes: Probes
    surprises: Floats  # (seeds, families, matches), pooled over a family's pilots, best first
    pilots: int  # per family

    @classmethod
    def of(cls, probes: Probes, surprises: list[Floats], pilots: int) -> Chance:
        """`surprises` has those of each pilot, family by family."""
        padding = np.zeros((len(probes.positions), _TAIL + 1))
        pooled = [
            np.hstack([*family, padding]) for family in batched(surprises, pilots, strict=True)
        ]
        return cls(probes, -np.sort(-np.stack(pooled, axis=1)), pilots)

    def evidence(self, surprises: Floats) -> Floats:
        """For each seed, in nats. Matches with a surprise of 0 are left out."""
        return self._beyond(surprises, self.surprises, _ALLOWANCE)

    def promise(self, surprises: Floats) -> Floats:
        """A laxer measure, for choosing the seeds to build shapes from.

        It leaves the shuffles out, since they hold a shape's parts, and so favour seeds at its edge.
        """
        modelled = np.ascontiguousarray(self.surprises[:, : len(FAMILIES)])
        return self._beyond(surprises, modelled, _LAX_ALLOWANCE)

    def _beyond(self, surprises: Floats, chance: Floats, allowance: float) -> Floats:
        tries, least = self.probes.tries, self.probes.least
        return _evidence(surprises, chance, self.pilots, tries, least, allowance)


def with_twins(probes: Probes, surprises: Floats) -> Floats:
    """A seed that was chosen for having a twin in the data is granted one in a surrogate too."""
    return np.column_stack([np.where(probes.is_paired, np.finfo(np.float32).max, 0), surprises])


@kernel
def _evidence(
    found: Floats, chance: Floats, pilots: int, tries: float, least: float, allowance: float
) -> Floats:
    """The m-th best match earns the log of m over the matches as good that chance is expected to give.

    Chance is whichever explains most: a family of surrogates, or a Gaussian series.
    """
    scores, families = np.zeros(len(found)), chance.shape[1]
    as_good, bases, excess = np.empty(families, np.int64), np.empty(families), np.empty(families)
    for seed in range(len(found)):
        for family in range(families):
            as_good[family], bases[family] = 0, max(chance[seed, family, _TAIL], least)
            above = 0.0
            for rank in range(_TAIL):
                above += max(chance[seed, family, rank] - bases[family], 0.0)
            excess[family] = max(above, _TAIL)  # in Gaussian series, the mean excess is 1
        total, rank = 0.0, 0
        for value in found[seed]:
            if value <= 0:
                continue
            rank, expected = rank + 1, tries * np.exp(-value)
            for family in range(families):
                while chance[seed, family, as_good[family]] >= 0.999 * value:
                    as_good[family] += 1
                count = float(as_good[family])
                if count <= _TAIL:  # a power law, which allows for the error in the fitted scale
                    beyond = max(value - bases[family], 0.0) / excess[family]
                    count = max(count, _TAIL * (1 + beyond) ** -_TAIL)
                expected = max(expected, count / pilots)
            # One twin is no motif, however exact, so the second best match counts for both.
            if rank >= FEWEST_OCCURRENCES - 1:
                earned = np.log(rank / (allowance * expected))
                total += earned if rank > FEWEST_OCCURRENCES - 1 else rank * earned - np.log(2)
                scores[seed] = max(scores[seed], total)
    return scores
