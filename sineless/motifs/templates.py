"""From a seed and its closest matches to an averaged shape that sits on the pattern."""

from typing import Any, NamedTuple

import numpy as np

from sineless.kernels.arrays import Floats, Ints, Singles
from sineless.kernels.compiled import kernel
from sineless.motifs.scan import WEAKEST, separation
from sineless.motifs.seeds import tries_in
from sineless.motifs.spacing import FEWEST_OCCURRENCES, local_maxima, spaced
from sineless.motifs.surprise import SearchSpace, surprises
from sineless.motifs.view import unit

RESOLUTION = 56
_STRETCHES: Floats = np.geomspace(1.055**-3, 1.055**3, 7)
_STRETCH_COSTS = (np.arange(-3, 4) / 3) ** 2  # in surprise
_TRIES_PER_STRETCHED_MATCH = 2
_MOST_AVERAGED = 50
_MOST_CENTERED = 12


class Instances(NamedTuple):
    positions: Floats
    stretches: Floats  # each one's duration over the shape's

    def take(self, which: Any) -> Instances:
        return Instances(self.positions[which], self.stretches[which])


class Template(NamedTuple):
    members: Instances  # the occurrences that were averaged, closest first
    typical: float  # their median correlation with the others' average
    peaks: Ints  # every position that matches better than its neighbours do
    correlations: Singles  # at the peaks
    stretches: Floats
    surprises: Floats
    threshold: float  # the surprise that an occurrence has to exceed

    @property
    def strength(self) -> float:
        return float(np.sort(self.surprises)[-FEWEST_OCCURRENCES:].sum())


def refine(space: SearchSpace, positions: Ints) -> Template:
    """Center, average and match again, three times over."""
    template = match(
        space, center(space, Instances(positions.astype(np.float64), np.ones(len(positions))))
    )
    for _ in range(2):
        template = match(space, center(space, closest(space, template)))
    return template


def match(space: SearchSpace, members: Instances) -> Template:
    view, null_model = space
    rows = unit(view.sample(members.positions[:, None], members.stretches[:, None] / _STRETCHES))
    total = rows.sum(axis=0)
    shapes = unit(total)
    correlations = np.empty(view.size, dtype=np.float32)
    variants = np.empty(view.size, dtype=np.int64)
    for first, chunk in view.chunks():
        here = slice(first, first + len(chunk))
        correlations[here], variants[here] = _column_maxima(shapes @ chunk.T)
    # A member is matched with the average of the others, or it would vouch for itself.
    around = view.nearby(members.positions, view.width // 2)
    fair = view.rows_at(around) @ unit(total - rows).transpose(0, 2, 1)
    correlations[around], variants[around] = fair.max(axis=2), fair.argmax(axis=2)

    peaks = local_maxima(correlations, 0.1)
    correlations, variants = correlations[peaks], variants[peaks]
    found = surprises(correlations, null_model.volume, null_model.commonness(shapes)[variants])
    found -= _STRETCH_COSTS[variants] + _size_costs(space, around[:, view.width // 2], peaks)
    typical = float(np.median(fair.max(axis=(1, 2))))
    return Template(
        members,
        typical,
        peaks,
        correlations,
        _STRETCHES[variants],
        found,
        _threshold(space, peaks, found),
    )


def _size_costs(space: SearchSpace, members: Ints, peaks: Ints) -> Floats:
    """A weak match of another size than the members' is likely chance. A strong one still wins."""
    scales = space.view.windows.scale.max(axis=0)
    ratios = scales[peaks] / (np.median(scales[members]) or 1)
    return np.asarray(np.minimum(8 * np.log(np.clip(ratios, 0.1, 10)) ** 2, 4))


def _threshold(space: SearchSpace, peaks: Ints, found: Floats) -> float:
    """The commoner a shape is, the less surprise it takes to believe in one more occurrence."""
    view, worthy = space.view, found > 0
    ranked = found[worthy][spaced(peaks[worthy], found[worthy], separation(view.width))]
    tries = tries_in(view, view.usable) * _TRIES_PER_STRETCHED_MATCH
    expected = np.maximum(np.log(tries / np.arange(1, len(ranked) + 1)), WEAKEST)
    count = int(np.cumsum(ranked - expected).argmax()) + 1 if len(ranked) else 0
    threshold = max(np.log(tries / max(count, FEWEST_OCCURRENCES)), WEAKEST)
    return float(min(threshold, 0.99 * ranked[:FEWEST_OCCURRENCES].min(initial=np.inf)))


def closest(space: SearchSpace, template: Template) -> Instances:
    """The matches that are clearly of this shape, rather than of a relative."""
    chosen = spaced(template.peaks, template.surprises, separation(space.view.width))
    if len(chosen) < FEWEST_OCCURRENCES:
        return template.members
    found = template.surprises[chosen]
    count = np.count_nonzero(found >= max(template.threshold, 0.4 * found[1]))
    chosen = chosen[: np.clip(count, FEWEST_OCCURRENCES, _MOST_AVERAGED)]
    stretches = template.stretches[chosen]
    return Instances(
        template.peaks[chosen].astype(np.float64), stretches / np.exp(np.log(stretches).mean())
    )


def agreement(space: SearchSpace, members: Instances, shifts: Ints) -> tuple[Floats, Floats]:
    """For each common shift: how surprisingly alike the members are, and how much movement they share.

    Likeness alone would settle for half a pattern beside a quiet run, which is unusual too.
    """
    view, null_model = space
    members = members.take(slice(_MOST_CENTERED))
    stretches = members.stretches[:, None]
    raw = view.sample(members.positions[:, None] + shifts * stretches, stretches)
    rows = unit(raw)
    total = rows.sum(axis=0)
    correlations = np.einsum("msw,msw->ms", rows, unit(total - rows))
    commonness = null_model.commonness(unit(total))
    alike = np.mean([surprises(one, null_model.volume, commonness) for one in correlations], axis=0)

    lag = min(3, view.width - 1)
    moves = raw[..., lag:] - raw[..., :-lag]
    moves /= np.linalg.norm(moves, axis=2).max(axis=1)[:, None, None] + 1e-300
    shared = np.square(moves.sum(axis=0)).sum(axis=1) - np.square(moves).sum(axis=(0, 2))
    # Beside a quiet background, movement belongs to the pattern even where stretching misaligns it.
    own = np.linalg.norm(moves, axis=2).mean(axis=0)
    return alike, np.sqrt(np.maximum(shared, 0)) * (own**2 if own.min() < 0.35 * own.max() else 1)


def center(space: SearchSpace, members: Instances) -> Instances:
    """Shift the members together onto the part that they share."""
    view = space.view
    shifts = np.arange(-view.width, view.width + 1, max(view.width // 24, 1))
    alike, movement = agreement(space, members, shifts)
    moved = members.positions + shifts[_middle_of_best(alike * movement)] * members.stretches
    # An occurrence at the very edge of the data may be a little cut off.
    kept = abs(moved - np.clip(moved, 0, view.size - 1)) <= view.width / 8
    enough = np.count_nonzero(kept) >= FEWEST_OCCURRENCES
    return Instances(moved, members.stretches).take(kept) if enough else members


def _middle_of_best(scores: Floats) -> int:
    """The middle of the run of scores that are nearly as good as the best."""
    peak = int(scores.argmax())
    poor = np.concatenate([[-1], np.flatnonzero(scores < 0.9 * scores[peak]), [len(scores)]])
    return int(poor[poor < peak][-1] + poor[poor > peak][0]) // 2


@kernel
def _column_maxima(table: Singles) -> tuple[Singles, Ints]:
    best, where = table[0].copy(), np.zeros(table.shape[1], dtype=np.int64)
    for row in range(1, len(table)):
        for column in range(len(best)):
            value, leader = table[row, column], best[column]
            where[column] = row if value > leader else where[column]
            best[column] = value if value > leader else leader
    return best, where
