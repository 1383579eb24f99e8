"""How much more often a window recurs in the data than it does in shape-free series.

Each seed is its own control. An edge or a spike has near copies all over some series, but it has as
many in their surrogates, so it earns nothing and hides nothing.
"""

from typing import NamedTuple

import numpy as np

from sineless.kernels.arrays import Flags, Floats
from sineless.kernels.compiled import kernel
from sineless.motifs.scan import Probes

_TAIL = 12  # of the pilots' best matches, to which the chance of still better ones is fitted
# No surrogate is just like the data, so a match counts only for being over five times as common.
_ALLOWANCE, _LAX_ALLOWANCE = 5.0, 2.0


class Chance(NamedTuple):
    """The matches that some probes have in a few surrogates of each family, which are the pilots."""

    probes: Probes
    surprises: Floats  # (seeds, families, matches), pooled over a family's pilots, best first
    pilots: int  # per family

    @classmethod
    def of(cls, probes: Probes, families: list[list[Floats]]) -> Chance:
        """From the surprises in each family's pilots. With no family, chance is Gaussian."""
        padding = np.zeros((len(probes.shapes), _TAIL + 1))
        if not families:
            return cls(probes, padding[:, None][:, :0].copy(), 1)
        pooled = np.stack([np.hstack([*family, padding]) for family in families], axis=1)
        return cls(probes, -np.sort(-pooled), len(families[0]))

    def evidence(self, surprises: Floats, in_surrogate: bool = False) -> Floats:
        """For each seed, in nats. Matches with a surprise of 0 are left out.

        A seed that was chosen for having a twin in the data is granted one in a surrogate.
        """
        return self._beyond(surprises, _ALLOWANCE, in_surrogate)

    def promise(self, surprises: Floats, families: list[int]) -> Floats:
        """A laxer measure, against only some families, for choosing the seeds to build shapes from."""
        some = self._replace(surprises=self.surprises.take(families, axis=1))
        return some._beyond(surprises, _LAX_ALLOWANCE, False)

    def _beyond(self, surprises: Floats, allowance: float, in_surrogate: bool) -> Floats:
        probes = self.probes
        return _evidence(
            surprises,
            self.surprises,
            self.pilots,
            probes.tries,
            probes.least,
            allowance,
            probes.choices,
            probes.seeds.is_paired,
            in_surrogate,
        )


@kernel
def _evidence(
    found: Floats,
    chance: Floats,
    pilots: int,
    tries: float,
    least: float,
    allowance: float,
    choices: Floats,
    is_paired: Flags,
    in_surrogate: bool,
) -> Floats:
    """The m-th best match earns the log of m over the matches as good that chance is expected to give.

    Chance is whichever explains most: a family of surrogates, or a Gaussian series.

    The best pair may be any window's, on any of the `choices` of channels, so a twin pays for all of
    those. A seed that was chosen for its twin pays the log of its place among such seeds, so that the
    luck of the many poor ones hides no good one. Any other may count its second best match twice.
    """
    place = 0
    scores, families = np.zeros(len(found)), chance.shape[1]
    as_good, bases, excess = np.empty(families, np.int64), np.empty(families), np.empty(families)
    for seed in range(len(found)):
        place += is_paired[seed]
        for family in range(families):
            as_good[family], bases[family] = 0, max(chance[seed, family, _TAIL], least)
            above = 0.0
            for rank in range(_TAIL):
                above += max(chance[seed, family, rank] - bases[family], 0.0)
            excess[family] = max(above, _TAIL)  # in Gaussian series, the mean excess is 1
        total, rank = 0.0, int(is_paired[seed] and in_surrogate)
        for value in found[seed]:
            if value <= 0:
                continue
            rank, chosen = rank + 1, 0.0 if rank else choices[seed]
            expected = tries * np.exp(chosen - value)
            for family in range(families):
                while chance[seed, family, as_good[family]] >= 0.999 * value:
                    as_good[family] += 1
                count = float(as_good[family])
                if count <= _TAIL:  # a power law, which allows for the error in the fitted scale
                    beyond = max((value - bases[family]) / excess[family] - chosen / _TAIL, 0.0)
                    count = max(count, _TAIL * (1 + beyond) ** -_TAIL)
                expected = max(expected, count / pilots)
            earned = np.log(rank / (allowance * expected))
            if rank == 1:
                earned = max(earned - np.log(tries), 0.0)
            elif rank == 2 and is_paired[seed]:
                earned -= np.log(place)
            elif rank == 2:
                total = max(total, earned - np.log(2))
            total += earned
            scores[seed] = max(scores[seed], total)
    return scores
