"""Bursts: shapes that stand out from a calm background, and where they begin and end.

Such a shape still matches itself with much background around it, and two of them may lie equally
far apart by chance. So the evidence alone would give too long a length.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.motifs import templates
from sineless.motifs.search import SHORTEST
from sineless.motifs.spacing import FEWEST_OCCURRENCES, away_from
from sineless.motifs.surprise import make_space
from sineless.motifs.templates import Instances
from sineless.motifs.view import View, make_view, unit

_RESOLUTION, _LOCAL = 84, 5  # samples in a window, and in the piece around one of them
_MOSTLY_SHAPE = 0.65
_STANDS_OUT = 2.5  # in deviations, over the calmest fifth of the series


class _Places(NamedTuple):
    middles: Floats  # in steps
    stretches: Floats

    @classmethod
    def of(cls, view: View, members: Instances) -> _Places:
        return cls((members.positions + view.width / 2) * view.factor, members.stretches)

    @classmethod
    def of_windows(cls, starts: Ints, length: int) -> _Places:
        return cls(starts.astype(np.float64) + length / 2, np.ones(len(starts)))

    def within(self, view: View) -> Instances:
        return Instances(self.middles / view.factor - view.width / 2, self.stretches)


def burst_length(view: View, members: Instances, values: Floats) -> int | None:
    """None unless much of the members' window is ordinary background."""
    places, window = _Places.of(view, members), view.width * view.factor
    # The strongest part is matched on its own, so that a neighbour which was chance drops out.
    places, steps, share = _shared_part(values, places, window, gap_cost=2)
    if share > _MOSTLY_SHAPE:
        return None
    for _ in range(2):
        space = make_space(values, min(round(1.2 * steps), window), templates.RESOLUTION)
        found = templates.closest(space, templates.match(space, places.within(space.view)))
        places, steps, _ = _shared_part(
            values, _Places.of(space.view, found), min(3 * steps, window), gap_cost=0.3
        )
    return steps if _stands_out(values, places, min(steps, window)) else None


def burst_offset(values: Floats, starts: Ints, length: int) -> int:
    """How far windows must move to hold their burst, if they cut it off. Its edge alone matches too."""
    if len(starts) < FEWEST_OCCURRENCES:
        return 0
    before = _Places.of_windows(starts[:: len(starts) // 50 + 1], length)
    window = min(5 * length // 2, values.shape[1])
    places, steps, share = _shared_part(values, before, window, 0.5)
    shift = round(float(places.middles[0] - before.middles[0]))
    is_cut_off = steps + 2 * abs(shift) > length and abs(shift) >= length / 8
    would_fit = share <= _MOSTLY_SHAPE and steps <= 1.3 * length
    return (
        shift if is_cut_off and would_fit and _stands_out(values, places, min(steps, window)) else 0
    )


def is_burst(values: Floats, starts: Ints, length: int) -> bool:
    return _stands_out(values, _Places.of_windows(starts, length), length)


def _stands_out(values: Floats, places: _Places, steps: int) -> bool:
    view = make_view(values, steps, 32)
    own = _variances(view, places.within(view).positions, view.width)
    calm = _variances(view, _everywhere(view), view.width)
    return bool((_quantile(own, 0.5) > _STANDS_OUT**2 * _quantile(calm, 0.2)).any())


def _shared_part(
    values: Floats, places: _Places, window: int, gap_cost: float
) -> tuple[_Places, int, float]:
    """The run around the strongest shared movement, its steps, and all that is shared in the window."""
    view = make_view(values, window, _RESOLUTION)
    members = places.within(view)
    agrees, movement = _agreement(view, members)
    belongs = agrees | _is_unusually_calm(view, members)
    totals, top = np.append(0, np.cumsum(np.where(belongs, 1, -gap_cost))), movement.argmax()
    first, end = totals[: top + 1].argmin(), top + 1 + totals[top + 1 :].argmax()
    shift = (first + end - view.width) / 2 * view.factor
    moved = places._replace(middles=places.middles + shift * places.stretches)
    return moved, max(int(end - first) * view.factor, SHORTEST), float(belongs.mean())


def _agreement(view: View, members: Instances) -> tuple[Flags, Floats]:
    """At each sample: whether the members share a movement or a level, and how much movement."""
    count, local = len(members.positions), min(_LOCAL, view.width)
    rows = unit(view.sample(*members)).reshape(count, -1, view.width).astype(np.float64)
    mean = rows.mean(axis=0)

    def moves(shapes: Floats) -> Floats:
        inner = (
            sliding_window_view(shapes, local, axis=-1)
            .var(axis=-1)
            .reshape(-1, view.width - local + 1)
        )
        return np.pad(inner.sum(axis=0), (local // 2, (local - 1) // 2), "edge")

    def is_shared(energy: Floats, scatter: Floats, floor: float) -> Flags:
        # Members were picked for their likeness, so they agree a little in the background too.
        return np.asarray(1.5 * (energy - scatter / count) > scatter + floor * energy.max())

    levels = np.square(mean - np.median(mean, axis=1, keepdims=True)).sum(axis=0)
    by_level = is_shared(levels, rows.var(axis=0, ddof=1).sum(axis=0), 0.05)
    movement = moves(mean)
    return is_shared(movement, moves(rows - mean) / (count - 1), 0.025) | by_level, movement


def _is_unusually_calm(view: View, members: Instances) -> Flags:
    """In a busy series, a flat run is part of the shape."""
    local, places = min(_LOCAL, view.width), _everywhere(view)
    outside = away_from(
        np.sort(members.positions).astype(np.int64) + view.width // 2, places, view.width / 2
    )
    usual = _quantile(
        _variances(view, places[outside] if outside.mean() > 0.05 else places, local), 0.35
    )
    steps = np.arange(-local // 2 + 1, view.width + local // 2) - local // 2
    own = _quantile(_variances(view, members.positions[:, None] + steps, local), 0.5)
    return np.asarray(
        (sliding_window_view(own, local, axis=-1).mean(axis=-1) < usual[:, None] / 4).all(axis=0)
    )


def _everywhere(view: View) -> Ints:
    return np.arange(0, view.size, view.size // 5000 + 1)


def _variances(view: View, starts: Floats | Ints, width: int) -> Floats:
    """(channels, *starts.shape); NaN where there is a gap."""
    first = np.rint(starts).astype(np.int64).clip(0, view.values.shape[1] - width)
    return np.asarray(view.values[:, first[..., None] + np.arange(width)].var(axis=-1))


def _quantile(variances: Floats, share: float) -> Floats:
    """Along the second axis, without the gaps, which sort last."""
    ranks = (np.isfinite(variances).sum(axis=1, keepdims=True) * share).astype(np.int64)
    return np.take_along_axis(np.sort(variances, axis=1), ranks, axis=1)[:, 0]
