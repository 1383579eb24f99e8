"""From the candidates of all views, lengths and channels to one answer for each incident."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sineless.anomalies.stretches.candidates import STRIKING, Candidate
from sineless.anomalies.stretches.expectation import Expectation, expectation
from sineless.anomalies.stretches.search import Search
from sineless.anomalies.stretches.shifts import SHIFT, placed
from sineless.anomalies.stretches.views import TOO_CALM, WIDTH, Channel
from sineless.kernels.arrays import Flags, Floats, Ints

# Their own bounds are best: what is too calm lies no farther from the expected than noise does.
_EXACT = (TOO_CALM, SHIFT)
_AS_CLEAR = 0.6  # of an incident's evidence, for a candidate to say how far it reaches
_AS_LONG = 4  # times its length, beyond which a candidate only happens to hold it
_TOUCHING = 4  # steps
_ECHO = 12  # steps around an incident, at least, in which nothing counts as another
_FADED = 0.05  # of the greatest squared difference


class Incident(NamedTuple):
    score: float
    evidence: float
    start: int
    end: int
    channels: list[int]
    expectation: Expectation  # of the first of them


class _Pool(NamedTuple):
    """Candidates by falling score, and their fields side by side."""

    candidates: list[Candidate]
    evidence: Floats
    starts: Ints
    ends: Ints
    peaks: Ints
    lengths: Ints
    is_open: Flags  # not yet explained by an incident

    def peaking_in(self, start: int, end: int) -> Flags:
        return np.asarray(self.is_open & (self.peaks >= start) & (self.peaks < end))


def incidents(search: Search, length: int | None, least: int) -> Iterator[Incident]:
    """By falling score: the first `least`, and any more that are meaningful.

    Each takes with it the candidates that it explains.
    """
    channels, taken = search.channels, list[tuple[int, int]]()
    each = (placed(one, channels[one.channel]) for one in search.candidates)
    pool = _pool([one for one in each if one], search.needed)
    while pool.is_open.any():
        seed = pool.candidates[best := int(pool.is_open.argmax())]
        alike = [pool.candidates[i] for i in np.flatnonzero(pool.peaking_in(seed.start, seed.end))]
        involved, (first, last) = _involved(alike), channels[0].track.span_of(seed.peak)
        first = max([first, *(end for _, end in taken if end <= seed.peak)])
        last = min([last, *(start for start, _ in taken if start > seed.peak)])
        pool.is_open[best] = False
        if last - first < (length or 1):
            continue
        (start, end), leading = _hull(seed, pool, search.needed), channels[involved[0]]
        whole = placed(seed._replace(start=start, end=end), leading) if seed.view != SHIFT else None
        if whole and whole.view == SHIFT and first <= whole.peak < last:
            seed, start, end = seed._replace(view=SHIFT), whole.start, whole.end
        start, end = max(start, first), min(end, last)
        if length:
            middle = (start + end) // 2 if end - start <= length else seed.peak
            start = int(np.clip(middle - length // 2, first, last - length))
            usual = expectation(leading, start, start + length)
        else:
            start, usual = _core(seed, leading, start, end)
        end = start + len(usual.observed)
        taken.append((start, end))
        evidence = pool.evidence[pool.peaking_in(start, end)].max(initial=seed.evidence)
        margin = 0 if length else np.maximum(np.maximum(pool.lengths, end - start) // 2, _ECHO)
        pool.is_open[(pool.starts - margin < end) & (pool.ends + margin > start)] = False
        if len(taken) >= least:
            pool.is_open[pool.evidence < search.needed] = False
        yield Incident(_score(seed, search.needed), evidence, start, end, involved, usual)


def _score(one: Candidate, needed: float) -> float:
    """How much is off, discounted by how far the evidence falls short of what is `needed`.

    More evidence than that says that the data around it is quiet, not that it matters more.
    """
    return float(min(one.evidence / needed, 1) * one.size**0.25)


def _pool(candidates: list[Candidate], needed: float) -> _Pool:
    ranked = sorted(candidates, key=lambda one: -_score(one, needed))
    columns = (
        np.array([getattr(one, name) for one in ranked])
        for name in ("evidence", "start", "end", "peak", "length")
    )
    evidence, starts, ends, peaks, lengths = columns
    return _Pool(ranked, evidence, starts, ends, peaks, lengths, np.ones(len(ranked), bool))


def _involved(alike: list[Candidate]) -> list[int]:
    """A fault in one channel also breaks the others' relations to it, so those count last."""
    least = min(max(STRIKING, _AS_CLEAR**2 * alike[0].evidence), alike[0].evidence)
    striking = [one for one in alike if one.evidence >= least]
    own = [one for one in striking if not one.view.startswith("relation")]
    return list(dict.fromkeys(one.channel for one in own or striking))


def _hull(seed: Candidate, pool: _Pool, needed: float) -> tuple[int, int]:
    """With the clear candidates that it touches, and those that they touch in turn."""
    start, end, reached = seed.start, seed.end, 0
    is_clear = pool.is_open & (pool.evidence >= min(_AS_CLEAR * seed.evidence, needed))
    is_clear &= pool.ends - pool.starts <= _AS_LONG * max(end - start, WIDTH)
    while end - start > reached and seed.view not in _EXACT:
        reached = end - start
        joins = is_clear & (pool.starts < end + _TOUCHING) & (pool.ends > start - _TOUCHING)
        start = int(pool.starts[joins].min(initial=start))
        end = int(pool.ends[joins].max(initial=end))
    return start, end


def _core(seed: Candidate, channel: Channel, start: int, end: int) -> tuple[int, Expectation]:
    """The part of a hull, around the seed's greatest difference, in which many steps are off."""
    usual = expectation(channel, start, end)
    if seed.view in _EXACT:
        return start, usual
    squares = np.nan_to_num(np.square(usual.observed - usual.expected))
    noise = np.nan_to_num(np.square(usual.examples - usual.expected)).mean()
    # The fall after a spike is a jump too.
    first, last = max(seed.start - _TOUCHING - start, 0), seed.end - start
    if squares[first:last].mean() < 2 * noise:
        return max(seed.start, start), usual.part(max(seed.start - start, 0), last)
    peak = first + int(squares[first:last].argmax())
    faded = _FADED * squares[peak]
    gains = np.where(squares > np.clip(faded, 4 * noise, 9 * noise + faded / 10), 2, -1)
    before, after = (int(np.cumsum(side).argmax()) for side in (gains[peak::-1], gains[peak:]))
    return start + peak - before, usual.part(peak - before, peak + after + 1)
