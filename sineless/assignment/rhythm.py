"""A second view of newcomers: at which time scales they vary.

An elastic distance can warp a fast wave onto a member's noise, and the largest difference hardly
sees one. This view does, while it minds neither a shift nor a moderate stretch.
"""

from functools import cached_property

import numpy as np
from scipy.fft import rfft
from scipy.spatial.distance import cdist

from sineless.assignment.limits import calibrate
from sineless.clustering.partition import groups
from sineless.data.windows import Windows
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.kernels.parallel import parallel_map, spans
from sineless.motifs.motif import spread_out

_MOST_MEMBERS = 200  # of each cluster
_ALWAYS_UNLIKE = 0.4  # however little a cluster has shown of its spread
_ALWAYS_ALIKE = (
    0.15  # of the variance; to stretch a pure wave by a fifth moves less across any scale
)


def slow_shares(windows: Windows) -> Floats:
    """For each octave, the share of each window's variance that is slower. NaN if it has gaps."""
    gains = _gains(windows.length)

    def measure(span: tuple[int, int]) -> Floats:
        waves = rfft(windows.rows(np.arange(*span)).reshape(-1, windows.length)).view(np.float64)
        power = np.square(waves, out=waves) @ gains
        power = power.reshape(-1, len(windows.values), gains.shape[1]).sum(axis=1)
        return np.asarray(power[:, :-1] / (power[:, -1:] + 1e-300))

    pieces = spans(windows.size, (1 << 16) // windows.width + 1)
    return np.concatenate([np.empty((0, gains.shape[1] - 1)), *parallel_map(measure, pieces)])


def _gains(length: int) -> Floats:
    """From the squares of each wave's two parts to the power below each octave, and then in all."""
    cycles = np.arange(length // 2 + 1).repeat(2)[:, None]
    octaves = np.append(2 ** np.arange(1, max(np.log2(length), 2)), np.inf)
    # A soft edge, so that a wave does not jump from one octave to the next.
    return np.asarray(np.exp(-np.square(cycles / octaves)) * (cycles > 0))


class Rhythms:
    """Those of each cluster's members. Series with gaps are not judged, and do not judge."""

    def __init__(self, known: Windows, labels: Ints) -> None:
        whole = groups(np.where(np.isnan(known.energy), -1, labels))
        self._shares = [slow_shares(known.take(spread_out(one, _MOST_MEMBERS))) for one in whole]

    def admit(self, windows: Windows, clusters: Ints) -> Flags:
        """Whether each is about as near to a member of its cluster as they are to each other."""
        shares, is_alike = slow_shares(windows), np.ones(windows.size, dtype=bool)
        judged = groups(np.where(np.isnan(shares[:, 0]), -1, clusters))
        for cluster, (own, members) in enumerate(zip(judged, self._shares, strict=False)):
            if not len(members):
                continue
            # Most are settled by a few members.
            for some in (members[:: len(members) // 4 + 1], members):
                gaps = _to_nearest(shares[own], some)
                own, gaps = own[gaps > _ALWAYS_ALIKE], gaps[gaps > _ALWAYS_ALIKE]
            if len(own):
                is_alike[own] = gaps <= min(self._limits[cluster], _ALWAYS_UNLIKE)
        return is_alike

    @cached_property
    def _limits(self) -> Floats:
        tables = (cdist(one, one, "chebyshev") for one in self._shares)
        gaps = [np.where(np.eye(len(one)), np.inf, one).min(1, initial=np.inf) for one in tables]
        labels = np.repeat(np.arange(len(gaps)), [len(one) for one in gaps])
        return calibrate(np.concatenate(gaps), labels, len(gaps)).newcomers


def _to_nearest(shares: Floats, members: Floats) -> Floats:
    pieces = [shares[slice(*span)] for span in spans(len(shares), 8192)] or [shares]
    return np.concatenate([cdist(members, one, "chebyshev").min(axis=0) for one in pieces])
