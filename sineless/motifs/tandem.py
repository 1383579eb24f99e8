"""Shapes that come round regularly, such as beats and days. Each occurrence is one whole cycle."""

from dataclasses import replace

import numpy as np

from sineless.kernels.arrays import Floats
from sineless.motifs.coherence import width_for
from sineless.motifs.motif import FEWEST_OCCURRENCES, LengthRange, Motif, evenly
from sineless.motifs.occurrences import FAIR, MOST_AVERAGED, Ground, likely_places
from sineless.motifs.pyramid import Pyramid, standardized
from sineless.motifs.scheduling import apart, is_clear_of

_FEWEST_GAPS = 3
# Deviations of the spacing, as shares of it: of a body's rhythm and a clock's; of unrelated events.
_JITTERS: Floats = np.array([[0.12], [0.02]])
_LOOSE = 0.3
_REGULAR = 3.0  # nats by which regular spacing must be the likelier, for the choice of a period
_UNBROKEN = 0.7  # of the gaps; events that take some slots of a timetable are no cycle
_MOST_MISSED = 4  # cycles in a row that match nothing, and still count as cycles
_FAINTEST = 0.25  # of the usual size; what is smaller is a pause
_ELASTIC = 0.6  # the correlation of lengths with spacing from which a shape is taken to stretch
_TURNS: Floats = np.arange(-6, 6) / 12
_MOST_TURNED = 64
_FEWEST_TIMED, _ON_TIME = 12, 0.15  # fewer cycles cannot show a drift; in periods


def period_of(motif: Motif) -> float | None:
    """The spacing of the occurrences, if it is likelier to be regular, with some missed, than not."""
    gaps = np.diff(motif.middles)
    if len(gaps) < _FEWEST_GAPS:
        return None
    # Occurrences cannot overlap, so even random ones are evenly spaced where they are dense.
    slack, usual = max(gaps.mean() - motif.length, _LOOSE * gaps.mean()), np.median(gaps)
    at_random = np.exp(-np.maximum(gaps - motif.length, 0) / slack) / slack + 1e-300
    loosely = 0.1 * at_random + 0.9 * _normal(gaps - usual, _LOOSE * usual)
    irregular = max(np.log(one).sum() for one in (at_random, loosely))

    def evidence(period: float) -> tuple[float, float]:
        """One gap in ten is anything, and each further cycle is missed one time in five."""
        cycles = np.maximum(np.rint(gaps / period), 1)
        # A shape that strays by more than its own length keeps no time.
        spread = (_JITTERS * period).clip(0.5, motif.length / 2)
        on_time = 0.75 * 0.2 ** (cycles - 1) * _normal(gaps - cycles * period, spread)
        return np.log(0.1 * at_random + on_time).sum(axis=1).max(), gaps[cycles == 1].mean()

    regular, period = max(map(evidence, np.quantile(gaps, [0.25, 0.5], method="lower")))
    is_unbroken = np.mean(gaps < 1.5 * period) > _UNBROKEN
    return float(period) if is_unbroken and regular - irregular > _REGULAR else None


def _normal(misses: Floats, spread: Floats | float) -> Floats:
    return np.asarray(np.exp(-((misses / spread) ** 2) / 2) / (np.sqrt(2 * np.pi) * spread))


def is_whole_cycle(length: float, period: float | None) -> bool:
    return period is not None and 0.8 < length / period < 1.25


def in_own_rhythm(kind: Motif, allowed: LengthRange) -> Motif:
    """One kind of cycle may come round sooner than the others, and then it is shorter."""
    period = period_of(kind)
    if not period or abs(period - kind.length) < 1 or not 2 / 3 < period / kind.length < 4 / 3:
        return kind
    return kind.centered_on(kind.middles, (kind.lengths * period / kind.length).clip(*allowed))


def on_the_clock(cycles: Motif, period: float) -> Motif | None:
    """Exactly whole periods apart, if they never drift from that, as days do not and beats do."""
    turns = np.append(0, np.rint(np.diff(cycles.middles) / period).clip(1).cumsum())
    if len(turns) < _FEWEST_TIMED:
        return None
    middles = np.polyval(np.polyfit(turns, cycles.middles, 1), turns)
    if np.quantile(abs(cycles.middles - middles), 0.9) > _ON_TIME * period:
        return None
    return cycles.centered_on(middles, np.full(len(turns), cycles.length))


def evenly_spaced(pyramid: Pyramid, period: float, length: int) -> Motif:
    """The first windows that lie whole periods apart."""
    starts = np.arange(0, pyramid.steps, period * np.ceil(0.9 * length / period)).round()
    channels = np.arange(len(pyramid.samples))
    every = Motif(starts.astype(np.int64), np.full(len(starts), length), channels)
    return every.take(pyramid.holds(every)).take(slice(2 * MOST_AVERAGED))


def all_cycles(ground: Ground, core: Motif, period: float) -> Motif:
    """Little room is left for chance here, so a fair likeness to the `core` is enough."""
    if len(core.starts) < FEWEST_OCCURRENCES:
        return core
    cycles = _matched(ground, core)
    # An end of the series squeezes the cycle that it cuts off.
    is_inner = (cycles.starts > period / 4) & (cycles.ends < ground.pyramid.steps - period / 4)
    if not _is_elastic(cycles.take(is_inner), period):
        ground = replace(ground, allowed=LengthRange(core.length, core.length))
        cycles = _matched(ground, core.resized(core.length))
    if len(cycles.starts) <= _FEWEST_GAPS:
        return cycles
    core = evenly(cycles, 2 * MOST_AVERAGED)
    core = _turned(core, _best_turn(ground.pyramid, _with_missed(ground, cycles, period)))
    cycles = _with_missed(ground, _matched(ground, core), period)
    rows, usual = (ground.pyramid.read(one, width_for(core.length)) for one in (cycles, core))
    is_faint = rows.std(axis=2).mean(axis=1) <= _FAINTEST * np.median(
        usual.std(axis=2).mean(axis=1)
    )
    # An end of the series may have pushed a cycle out of phase.
    misses = np.square(standardized(rows) - np.median(standardized(usual), axis=0)).sum(axis=(1, 2))
    is_at_an_end = (cycles.starts == 0) | (cycles.ends == ground.pyramid.steps)
    is_pushed = is_at_an_end & (misses > 20 * np.median(misses if len(misses) else 0) + 1e-9)
    return cycles.take(~is_faint & ~is_pushed)


def _matched(ground: Ground, core: Motif) -> Motif:
    found, likeness, _ = likely_places(ground, core, least=-np.inf)
    # Or many short matches would crowd out the whole cycles.
    weights = np.minimum(found.lengths / core.length, core.length / found.lengths) ** 2
    return found.take(apart(found, (likeness - FAIR) * weights))


def _is_elastic(cycles: Motif, period: float) -> bool:
    """Whether a shape lasts longer where its neighbours are further off, as a stride does."""
    gaps = np.diff(cycles.middles)
    pairs = np.array([gaps, cycles.lengths[1:] + cycles.lengths[:-1]])[:, gaps < 1.5 * period]
    if pairs.shape[1] < _FEWEST_GAPS or pairs[0].std() <= _JITTERS.min() * period:
        return False
    return bool(standardized(pairs).prod(axis=0).sum() > _ELASTIC)


def _with_missed(ground: Ground, cycles: Motif, period: float) -> Motif:
    """A cycle of another kind matches nothing, but shows by the room that it takes."""
    if not len(cycles.starts) or not is_whole_cycle(cycles.length, period):
        return cycles
    middles = np.concatenate([[-period / 2], cycles.middles, [ground.pyramid.steps + period / 2]])
    gaps = np.diff(middles)
    counts = np.rint(gaps / period).astype(np.int64)
    most = np.pad(np.full(len(gaps) - 2, _MOST_MISSED), 1, constant_values=1)  # an end may be none
    holes = np.flatnonzero((counts > 1) & (counts <= most + 1))
    places = [middles[i] + gaps[i] * np.arange(1, counts[i]) / counts[i] for i in holes]
    lengths = np.repeat(np.minimum(gaps[holes] / counts[holes], cycles.length), counts[holes] - 1)
    missed = cycles.centered_on(np.concatenate([[], *places]), lengths.clip(*ground.allowed))
    return cycles.joined(
        missed.take(ground.pyramid.holds(missed) & is_clear_of(missed, ground.taken))
    )


def _turned(cycles: Motif, turn: float) -> Motif:
    return cycles.centered_on(cycles.middles + turn * cycles.lengths, cycles.lengths)


def _best_turn(pyramid: Pyramid, cycles: Motif) -> float:
    """Where to cut, in periods from the present cut.

    A good cut has the movement in the middle, leaves no cycle half outside the series, and joins no
    halves of two kinds of cycle, so that each has a close neighbour.
    """
    few, length = evenly(cycles, _MOST_TURNED), cycles.length

    def merit(turn: float) -> float:
        turned = _turned(few, turn)
        is_whole = pyramid.holds(turned.resized(0.75 * length))
        rows = standardized(pyramid.read(turned, width_for(length)))
        moves = np.square(np.diff(rows.mean(axis=0))).sum(axis=0)
        central = moves @ np.hanning(len(moves)) / (moves.sum() + 1e-300)
        rows = rows.reshape(len(rows), -1)[is_whole | (is_whole.sum() < FEWEST_OCCURRENCES)]
        nearest = np.sort(1 - rows @ rows.T / len(few.channels), axis=1)[:, 1]
        inner = _turned(cycles, turn).resized(0.75 * length)
        room = inner.starts[0] // length + (pyramid.steps - inner.ends[-1]) // length
        return float(central + 10 * room / len(cycles.starts) - np.log(nearest + 1e-3).mean())

    return float(max(_TURNS, key=merit))
