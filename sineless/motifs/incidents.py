"""Incidents: shapes that come at any time, and show only once a dominant cycle is taken away."""

import numpy as np

from sineless.data.recordings import Recordings
from sineless.kernels.arrays import Flags, Floats
from sineless.motifs.beneath import without_cycle
from sineless.motifs.discovery import Discovery, kinds_of
from sineless.motifs.families import find_families
from sineless.motifs.motif import LengthRange, Motif
from sineless.motifs.occurrences import Ground
from sineless.motifs.pyramid import Pyramid, make_pyramid
from sineless.motifs.search import NOTABLE, LengthSearch, make_search, rejoined
from sineless.motifs.tandem import is_whole_cycle

_STANDS_OUT = 2  # times the usual deviation of what is left
_VISIBLE = 0.05  # of the series' own deviation; less is only what removing a cycle leaves of it
_IN_PHASE = 0.8  # the length of the mean of their phases
_WIDTH = 12  # samples, in which most noise is averaged away


def find_incidents(
    data: Recordings,
    search: LengthSearch,
    cycle: Discovery,
    allowed: LengthRange,
    rng: np.random.Generator,
) -> tuple[list[Motif], LengthSearch] | None:
    """With the search of what the cycle leaves, which their verdict needs."""
    period, season = cycle.period, cycle.season
    if not (period and season):
        return None
    rest = without_cycle(search.values, season)
    pyramid, own = make_pyramid(rest), make_pyramid(search.values)
    least = _VISIBLE * np.ldexp(
        own.samples[:, : own.steps].std(axis=1), own.powers - pyramid.powers
    )

    def everywhere(length: int) -> tuple[Floats, Floats]:
        """The sizes of windows all along the series, and the size that stands out in each channel."""
        sizes = _sizes(pyramid, _everywhere(pyramid, length))
        return sizes, np.maximum(_STANDS_OUT * np.median(sizes, axis=0), least)

    def stand_out(motif: Motif) -> Flags:
        floors = everywhere(motif.length)[1][motif.channels]
        return np.asarray((_sizes(pyramid, motif) > floors).any(axis=1))

    lengths = [one for one in search.lengths if np.greater(*everywhere(one)).any(axis=1).sum() > 2]
    if not lengths:
        return None
    beneath = make_search(rejoined(data, rest), lengths, rng)
    if beneath.scores.max() <= NOTABLE:
        return None
    ground = Ground(pyramid, allowed)
    found = [one for family in find_families(ground, beneath) for one in kinds_of(ground, family)]
    found = [
        large
        for one in found
        if len((large := one.take(stand_out(one))).starts) > max(len(one.starts) / 2, 1)
    ]
    found = [one for one in found if not _is_of_the_cycle(one, period, season)]
    return [one._replace(season=season) for one in found], beneath


def _is_of_the_cycle(motif: Motif, period: float, season: float) -> bool:
    """What keeps to one phase, or lasts just one cycle, marks a kind of cycle instead."""
    phase = abs(np.exp(2j * np.pi * motif.starts / period).mean())
    return bool(
        phase >= _IN_PHASE or any(is_whole_cycle(motif.length, x) for x in (period, season))
    )


def _everywhere(pyramid: Pyramid, length: int) -> Motif:
    starts = np.arange(0, max(pyramid.steps - length, 0) + 1, length // 2 + 1)
    return Motif(starts, np.full(len(starts), length), np.arange(len(pyramid.samples)))


def _sizes(pyramid: Pyramid, windows: Motif) -> Floats:
    return np.asarray(pyramid.read(windows, _WIDTH).std(axis=2))
