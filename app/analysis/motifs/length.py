"""Choosing the length of the shapes."""

from functools import partial
from typing import NamedTuple

import numpy as np

from app.analysis.motifs import templates
from app.analysis.motifs.chance import Field, make_field
from app.analysis.motifs.cycles import SHORTEST_PERIOD
from app.analysis.motifs.occurrences import best_cores
from app.analysis.motifs.scan import FEWEST_OCCURRENCES, scan, scan_field
from app.analysis.motifs.spacing import spaced
from app.analysis.motifs.survey import SHORTEST, Survey
from app.analysis.motifs.templates import Members, Template, refine
from app.analysis.motifs.view import View, make_view, unit
from app.analysis.parallel import parallel_map


class Choice(NamedTuple):
    length: int
    period: float | None  # if the shape comes round regularly


def choose_length(survey: Survey, cycle: float | None) -> Choice:
    """`cycle` is the period of a line that dominates the spectrum, if there is one."""
    length = _rough_length(survey)
    for _ in range(3):
        field = make_field(survey.values, length, templates.RESOLUTION)
        cores = best_cores(scan(scan_field(survey.searched, length)), length, 0, 3)
        if not cores:
            break
        candidates = parallel_map(partial(refine, field), map(field.view.position_of, cores))
        template = max(
            candidates, key=lambda one: np.sort(one.surprises)[-FEWEST_OCCURRENCES:].sum()
        )
        period = _period(field, template) or cycle
        if period and period <= 2 * length:
            return Choice(round(period), period)
        trimmed = max(round(1.35 * _busy_steps(field.view, template.members)), SHORTEST)
        if trimmed > length / 2:
            return Choice(min(trimmed, length), period)
        length = trimmed  # it was seen so coarsely that it deserves a closer look
    return Choice(length, None)


def _rough_length(survey: Survey) -> int:
    """The longest with solid evidence. Parts of a shape recur too, but nothing longer than it does."""
    excess = survey.scores - 0.8 * survey.bars
    if excess.max() <= 0:
        return survey.lengths[int(np.argmax(survey.scores / survey.bars))]
    # A length that has a small fraction of the evidence of shorter ones is only their echo.
    shorter = np.array([excess[max(i - 6, 0) : i + 1].max() for i in range(len(excess))])
    weighted = np.where(excess >= 0.12 * shorter, excess, 0) * survey.lengths
    return survey.lengths[int(np.flatnonzero(weighted >= 0.3 * weighted.max())[-1])]


def _period(field: Field, template: Template) -> float | None:
    """The spacing of the good matches, if it is regular over more than the template's own length."""
    view, good = field.view, template.correlations >= 0.75 * template.typical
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


def _busy_steps(view: View, members: Members) -> int:
    """How much of the window holds the members' shape, if the rest is ordinary background."""
    rows = unit(view.sample(members.positions, members.stretches))
    rows = rows.reshape(len(rows), -1, view.width)
    mean, noise = rows.mean(axis=0), rows.var(axis=0, ddof=1) / len(rows)
    energy = (np.square(mean - np.median(mean, axis=1, keepdims=True)) - noise).sum(axis=0)
    totals = np.append(0, np.cumsum(energy))
    firsts, ends = np.nonzero(np.triu(totals - totals[:, None] >= 0.985 * totals[-1], 2))
    if not len(firsts):
        return view.width * view.factor
    shortest = np.argmin(ends - firsts)
    first, width = firsts[shortest], int(ends[shortest] - firsts[shortest])

    # The rest is background only if the shape is much larger than what the series usually does.
    busy = make_view(view.values, width, width)
    sizes = busy.usable / np.maximum(busy.windows.scale.max(axis=0), 1e-300)
    own = np.median(sizes[busy.nearby(members.positions + first, 0)])
    return (width if own > 1.6 * np.percentile(sizes, 65) else view.width) * view.factor


def other_lengths(survey: Survey, chosen: int) -> list[int]:
    """Lengths far from the chosen one at which the evidence peaks or ends, strongest first."""
    excess = survey.scores - survey.bars
    padded = np.pad(np.maximum(excess, 0), 1)
    peaks = np.flatnonzero((excess > padded[:-2]) & (excess >= padded[2:]))
    ranked = sorted({*peaks, *np.flatnonzero(excess > 0)[-1:]}, key=lambda index: -excess[index])
    return [survey.lengths[i] for i in ranked if not 0.67 < survey.lengths[i] / chosen < 1.5][:4]
