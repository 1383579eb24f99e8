"""From the candidates of all views, lengths and channels to one answer for each incident."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sineless.anomalies.stretches.candidates import STRIKING, Candidate
from sineless.anomalies.stretches.expectation import Expectation, expectation
from sineless.anomalies.stretches.views import Channel
from sineless.kernels.arrays import Floats

_AS_CLEAR = 0.6  # of an incident's evidence, for a candidate to say how far it reaches
_REGIME = 0.2  # of the data. What lasts longer is a state, and only its coming is unusual
_LEAST_MARGIN = 12  # steps around an incident that are its echo
_FADED = 0.1  # of the incident's mean squared difference


class Incident(NamedTuple):
    evidence: float
    start: int
    end: int
    channels: list[int]
    expectation: Expectation  # of the first of them


def incidents(
    candidates: Sequence[Candidate], channels: Sequence[Channel], length: int | None
) -> Iterator[Incident]:
    """By falling evidence. Each takes with it the candidates that it explains."""
    track = channels[0].track
    ranked = sorted((_onset(one, channels[0]) for one in candidates), key=lambda one: -one.evidence)
    evidence, starts, ends, peaks = np.array([one[:4] for one in ranked]).reshape(-1, 4).T
    lengths = np.array([one.length for one in ranked])
    is_open, taken = np.ones(len(ranked), bool), list[tuple[int, int]]()
    while is_open.any():
        seed = ranked[best := int(is_open.argmax())]
        overlaps = is_open & (starts < seed.end) & (ends > seed.start)
        is_clear = overlaps & (evidence >= _AS_CLEAR * seed.evidence)
        is_clear &= ends - starts <= 4 * max(seed.end - seed.start, 16)
        if seed.view == "spread below":
            is_clear = np.arange(len(ranked)) == best
        involved = _involved([ranked[i] for i in np.flatnonzero(overlaps)])
        first, last = track.span_of(seed.peak)
        first = max([first, *(end for _, end in taken if end <= seed.peak)])
        last = min([last, *(start for start, _ in taken if start > seed.peak)])
        is_open[best] = False
        if length:
            if last - first < length:
                continue
            start = int(np.clip(seed.peak - length // 2, first, last - length))
            end = start + length
            usual = expectation(channels[involved[0]], start, end)
        else:
            start, end = (
                max(int(starts[is_clear].min()), first),
                min(int(ends[is_clear].max()), last),
            )
            usual = expectation(channels[involved[0]], start, end)
            kept = _core(usual, max(seed.start - 1 - start, 0), seed.end - start)
            if seed.view != "spread below":  # what is too calm lies no farther from the expected
                usual, (start, end) = usual.part(*kept), (start + kept[0], start + kept[1])
        taken.append((start, end))
        margin = np.maximum(np.maximum(lengths, end - start) // 2, _LEAST_MARGIN)
        is_near = (starts - margin < end) & (ends + margin > start)
        is_open &= ~(is_clear & (peaks >= seed.start) & (peaks < seed.end)) & ~is_near
        yield Incident(seed.evidence, start, end, involved, usual)


def _onset(one: Candidate, channel: Channel) -> Candidate:
    """A stretch that has not ended may be only half over. New data may be unusual throughout."""
    first, last = channel.track.span_of(one.peak)
    is_cut = one.start - first < one.length or last - one.end < one.length
    is_state = (one.end - one.start) * (1 + is_cut) > _REGIME * channel.track.size
    if not is_state or channel.track is not channel.normal:
        return one
    start = one.end - one.length if one.start - first < one.length else one.start
    return one._replace(start=start, end=start + one.length, peak=start + one.length // 2)


def _involved(overlapping: list[Candidate]) -> list[int]:
    """A fault in one channel also breaks the others' relations to it, so those count last."""
    least = min(max(STRIKING, _AS_CLEAR**2 * overlapping[0].evidence), overlapping[0].evidence)
    striking = [one for one in overlapping if one.evidence >= least]
    own = [one for one in striking if not one.view.startswith("relation")]
    return list(dict.fromkeys(one.channel for one in own or striking))


def _core(usual: Expectation, first: int, end: int) -> tuple[int, int]:
    """The part around the greatest difference between `first` and `end` that differs beyond noise."""
    squares = np.nan_to_num(np.square(usual.observed - usual.expected))
    noise = np.nan_to_num(np.square(usual.examples - usual.expected)).mean()
    if squares[first:end].mean() < 2 * noise:
        return first, min(end, len(squares))
    peak = first + int(squares[first:end].argmax())
    gains = squares - max(2 * noise, _FADED * squares[first:end].mean())
    return peak + 1 - _reach(gains[peak::-1]), peak + _reach(gains[peak:])


def _reach(gains: Floats) -> int:
    return int(np.cumsum(gains).argmax()) + 1
