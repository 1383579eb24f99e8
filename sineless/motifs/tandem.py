"""Shapes that come round regularly, such as beats and days. Each occurrence is one whole cycle."""

from dataclasses import replace

import numpy as np

from sineless.kernels.arrays import Floats, Ints
from sineless.motifs.coherence import width_for
from sineless.motifs.motif import LengthRange, Motif
from sineless.motifs.occurrences import Ground, likely_places
from sineless.motifs.pyramid import Pyramid, standardized
from sineless.motifs.scheduling import apart
from sineless.motifs.stretching import is_clear_of

_JITTERS: Floats = np.array([[0.12], [0.02]])  # of a period: a rhythm, and a clock
_LOOSE = 0.3
_MOST_RESIZED = 4
_REGULAR = 1.5  # nats, over occurrences at random times
_MOST_MISSED = 4  # cycles in a row that match nothing, and still count
_ELASTIC = 0.6
_MOST_AVERAGED = 16
_TURNS: Floats = np.arange(-6, 6) / 12
_NEAR, _CENTER, _WHOLE = 1.0, 1.0, 1.0


def period_of(motif: Motif) -> float | None:
    """The spacing of the occurrences, if it is likelier to be regular, with some missed, than random."""
    gaps = np.diff(motif.starts + motif.lengths / 2)
    if len(gaps) < 3:
        return None
    # Occurrences cannot overlap, so even random ones are evenly spaced where they are dense.
    slack = max(gaps.mean() - motif.length, 0.3 * gaps.mean())
    at_random = np.exp(-np.maximum(gaps - motif.length, 0) / slack) / slack + 1e-300
    loosely = 0.1 * at_random + 0.9 * _normal(gaps - np.median(gaps), _LOOSE * np.median(gaps))
    irregular = max(np.log(one).sum() for one in (at_random, loosely))

    def evidence(period: float) -> tuple[float, float]:
        cycles, spread = np.maximum(np.rint(gaps / period), 1), np.maximum(_JITTERS * period, 0.5)
        regular = 0.1 * at_random + 0.75 * 0.2 ** (cycles - 1) * _normal(gaps - cycles * period, spread)
        return np.log(regular).sum(axis=1).max() - irregular, gaps[cycles == 1].mean()

    best, period = max(map(evidence, np.quantile(gaps, [0.25, 0.5], method="lower")))
    return float(period) if best > _REGULAR else None


def _normal(misses: Floats, spread: Floats | float) -> Floats:
    return np.asarray(np.exp(-((misses / spread) ** 2) / 2) / (np.sqrt(2 * np.pi) * spread))


def resized(motif: Motif, length: float) -> Motif:
    """About the same middles."""
    starts = np.rint(motif.starts + (motif.lengths - length) / 2).astype(np.int64)
    return motif._replace(starts=starts, lengths=np.full(len(starts), round(length)))


def evenly_spaced(pyramid: Pyramid, period: float, length: int) -> Motif:
    """The first windows that lie whole periods apart."""
    spacing = period * np.ceil(0.9 * length / period)
    starts = np.arange(0, pyramid.steps, spacing).round().astype(np.int64)
    every = Motif(starts, np.full(len(starts), length), np.arange(len(pyramid.samples)))
    return every.take(pyramid.holds(starts, every.lengths, length)).take(slice(2 * _MOST_AVERAGED))


def all_cycles(ground: Ground, core: Motif, period: float) -> Motif:
    """Little room is left for chance here, so a fair likeness is enough."""
    length, cycles = core.length, _matched(ground, core)
    if not _is_elastic(cycles, period):
        ground, core = replace(ground, allowed=LengthRange(length, length)), resized(core, length)
        cycles = _matched(ground, core)
    if len(cycles.starts) < 3:
        return cycles
    turn = _best_turn(ground.pyramid, _with_missed(ground, cycles, period))
    core = cycles.take(slice(None, None, len(cycles.starts) // _MOST_AVERAGED + 1))
    core = core._replace(starts=core.starts + np.rint(turn * core.lengths).astype(np.int64))
    cycles = _with_missed(ground, _matched(ground, core), period)
    sizes = _sizes(ground.pyramid, cycles)
    return cycles.take(sizes > np.median(_sizes(ground.pyramid, core)) / _MOST_RESIZED)


def _sizes(pyramid: Pyramid, motif: Motif) -> Floats:
    rows = pyramid.read(motif.starts, motif.lengths, motif.channels, width_for(motif.length) if len(motif.starts) else 4)
    return np.asarray(rows.std(axis=2).mean(axis=1))


def _is_elastic(cycles: Motif, period: float) -> bool:
    """Whether a shape lasts longer where its neighbours are further off, as a stride does."""
    gaps = np.diff(cycles.starts + cycles.lengths / 2)
    is_next = gaps < 1.5 * period
    if np.count_nonzero(is_next) < 3:
        return False
    pairs = np.array([gaps, cycles.lengths[1:] + cycles.lengths[:-1]])[:, is_next]
    return bool(standardized(pairs).prod(axis=0).sum() > _ELASTIC and pairs[0].std() > 0.03 * period)


def _matched(ground: Ground, core: Motif) -> Motif:
    found, likeness, _ = likely_places(ground, core)
    gains = (likeness - 0.5) * np.exp(-2 * abs(np.log(found.lengths / core.length)))
    return found.take(apart(found, gains))


def _with_missed(ground: Ground, cycles: Motif, period: float) -> Motif:
    """A cycle of another kind matches nothing, but shows by the room that it takes."""
    if not len(cycles.starts):
        return cycles
    pyramid, length = ground.pyramid, cycles.length
    middles = cycles.starts + cycles.lengths / 2
    middles = np.concatenate([[-period / 2], middles, [pyramid.steps + period / 2]])
    gaps = np.diff(middles)
    counts = np.rint(gaps / period).astype(np.int64)
    most = np.full(len(gaps), _MOST_MISSED)
    most[[0, -1]] = 1
    holes = np.flatnonzero((counts > 1) & (counts <= most + 1))
    places = [middles[i] + gaps[i] * np.arange(1, counts[i]) / counts[i] for i in holes]
    lengths = np.repeat(np.minimum(gaps[holes] / counts[holes], length), counts[holes] - 1)
    lengths = np.rint(lengths).astype(np.int64).clip(*ground.allowed)
    starts = np.rint(np.concatenate([[], *places]) - lengths / 2).astype(np.int64)
    missed = cycles._replace(starts=starts, lengths=lengths)
    missed = missed.take(pyramid.holds(starts, lengths, length) & is_clear_of(missed, ground.taken))
    starts, lengths = np.append(cycles.starts, missed.starts), np.append(cycles.lengths, missed.lengths)
    return cycles._replace(starts=starts, lengths=lengths).take(starts.argsort())


def _best_turn(pyramid: Pyramid, cycles: Motif) -> float:
    """Where to cut, in periods from the present cut."""
    count, length = len(cycles.starts), cycles.length
    few = cycles.take(slice(count // 2 - min(count // 2, 32), count // 2 + 32))
    scores = []
    for turn in _TURNS:
        shift: Ints = np.rint(turn * few.lengths).astype(np.int64)
        starts, edge = few.starts + shift, few.lengths // 8
        is_whole = pyramid.holds(starts + edge, few.lengths - 2 * edge, length)
        rows = standardized(pyramid.read(starts, few.lengths, few.channels, width_for(length)))
        flat = rows.reshape(len(rows), -1)[is_whole | (is_whole.sum() < 2)]
        apartness = 1 - flat @ flat.T / len(few.channels) + 9 * np.eye(len(flat))
        moves = np.square(np.diff(rows.mean(axis=0))).sum(axis=0)
        middle = moves @ np.hanning(len(moves)) / (moves.sum() + 1e-300)
        room = (starts[0] + edge[0]) // length + (pyramid.steps - starts[-1] + edge[-1]) // length
        scores.append(
            _WHOLE * room / count * 10 + _CENTER * middle - _NEAR * np.log(apartness.min(axis=1) + 1e-3).mean()
        )
    return float(_TURNS[np.argmax(scores)])
