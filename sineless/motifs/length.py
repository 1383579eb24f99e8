"""Choosing the length of the shapes."""

from functools import partial
from statistics import median_high
from typing import NamedTuple

import numpy as np

from sineless.kernels.parallel import parallel_map
from sineless.motifs import templates
from sineless.motifs.bursts import burst_length
from sineless.motifs.cycles import SHORTEST_PERIOD, is_only_a_multiple
from sineless.motifs.occurrences import best_cores
from sineless.motifs.search import NOTABLE, PROMISING, LengthSearch
from sineless.motifs.spacing import FEWEST_OCCURRENCES, spaced
from sineless.motifs.surprise import SearchSpace, make_space
from sineless.motifs.templates import Template, refine

_ROOM = 1.2  # a little background on both sides shows where a burst begins and ends


class Choice(NamedTuple):
    length: int
    period: float | None  # if the shape comes round regularly


def choose_length(search: LengthSearch, cycle: float | None) -> Choice:
    """`cycle` is the period of a line that dominates the spectrum, if there is one."""
    length = _rough_length(search)
    space = make_space(search.values, length, templates.RESOLUTION)
    weighed = search.weighed[search.lengths.index(length)]
    cores = best_cores(weighed.found, weighed.promise, length, 0, 3)
    if not cores:
        return Choice(length, None)
    candidates = parallel_map(partial(refine, space), map(space.view.position_of, cores))
    best = max(candidates, key=lambda one: one.strength)
    period = _period(space, best) or cycle
    if period and cycle and is_only_a_multiple(search.values, period, cycle):
        period = cycle
    if period and period <= 2 * length:
        return Choice(round(period), period)
    each = parallel_map(
        lambda one: burst_length(space.view, one.members, search.values), candidates
    )
    if 2 * len(bursts := [steps for steps in each if steps]) > len(each):
        length = min(round(_ROOM * median_high(bursts)), length)
    return Choice(length, period)


def _rough_length(search: LengthSearch) -> int:
    """The longest with solid evidence. Parts of a shape recur too, but nothing longer than it does."""
    promise = np.array([one.promise.max(initial=0) for one in search.weighed])
    excess = np.where(search.scores > 1, promise - 0.8 * PROMISING, 0)
    if excess.max() <= 0:
        return search.lengths[int(np.argmax(search.scores))]
    # A length that has a small fraction of the evidence of shorter ones is only their echo.
    shorter = np.array([excess[max(i - 6, 0) : i + 1].max() for i in range(len(excess))])
    weighted = np.where(excess >= 0.12 * shorter, excess, 0) * search.lengths
    return search.lengths[int(np.flatnonzero(weighted >= 0.3 * weighted.max())[-1])]


def _period(space: SearchSpace, template: Template) -> float | None:
    """The spacing of the good matches, if it is regular over more than the template's own length."""
    view, good = space.view, template.correlations >= 0.75 * template.typical
    peaks = template.peaks[good]
    gaps = np.diff(np.sort(peaks[spaced(peaks, template.correlations[good], 3)])).astype(np.int64)
    if len(gaps) < FEWEST_OCCURRENCES:
        return None
    usual = float(np.median(gaps))
    # Occurrences with room between them are roughly evenly spaced by chance, so more is asked.
    tolerance = 0.1 if usual < 1.1 * view.width else min(len(gaps) / 400, 0.08)
    regular = abs(gaps - usual) <= tolerance * usual + 0.5
    # A burst of a few cycles matches itself at a shift too, but that chain soon ends.
    chains = np.bincount(np.cumsum(~regular), weights=gaps * regular)
    in_long_chains = chains[chains >= max(1.5 * view.width, 2.5 * usual)].sum() / usual
    if in_long_chains < 0.6 * len(gaps):
        return None
    period = float(gaps[regular].mean() * view.factor)
    return period if period >= SHORTEST_PERIOD else None


def other_lengths(search: LengthSearch, chosen: int) -> list[int]:
    """Lengths far from the chosen one at which the evidence peaks or ends, strongest first."""
    excess = search.scores - NOTABLE
    padded = np.pad(np.maximum(excess, 0), 1)
    peaks = np.flatnonzero((excess > padded[:-2]) & (excess >= padded[2:]))
    ranked = sorted({*peaks, *np.flatnonzero(excess > 0)[-1:]}, key=lambda index: -excess[index])
    return [search.lengths[i] for i in ranked if not 0.67 < search.lengths[i] / chosen < 1.5][:4]
