"""From a view's scores to the stretches that stand out in it, each with its evidence."""

from typing import NamedTuple

import numpy as np

from sineless.anomalies.stretches.views import Profile
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.significance.extremes import FEWEST_PEAKS, newcomer_evidence, tail_evidence

_ABOVE = 0.3  # the share of windows that lie above the threshold
_ENOUGH_RUNS = 24
_MOST = 100  # candidates from one profile
_FEWEST_KEPT = 12
STRIKING = 3.0  # evidence, before allowing for the number of views
_ON_TIME = 0.1  # of the usual wait


class Tail(NamedTuple):
    """What a view shows of the normal data."""

    threshold: float
    block: int  # windows, beyond which scores are independent
    peaks: Floats
    windows: int
    heaviest: float  # the most that its shape can be


class Candidate(NamedTuple):
    evidence: float  # -log of the chance of such a peak anywhere in one view
    start: int
    end: int
    peak: int  # the middle of its strangest window
    view: str
    length: int  # of the view's windows
    channel: int
    size: float  # roughly, the sum of squares by which it is off


class _Peaks(NamedTuple):
    """The highest window of each block. A run above the threshold has one, however long it is."""

    places: Ints
    firsts: Ints  # of its run, or its own place
    ends: Ints


def tail_of(profile: Profile, heaviest: float) -> Tail | None:
    """None if there are too few independent windows to say what is usual."""
    scores = profile.scores
    judged, known = np.count_nonzero(~np.isnan(scores)), scores[np.isfinite(scores)]
    if len(known) < FEWEST_PEAKS:
        return None
    below = int(len(known) - 1 - min(_ABOVE * judged, (1 - _ABOVE) * len(known)))
    threshold = float(np.partition(known, below)[below]) + 1e-9
    block = max(profile.length // profile.stride, _persistence(scores > threshold))
    peaks = scores[_peaks(profile, threshold, block).places]
    return (
        Tail(threshold, block, peaks, int(judged), heaviest) if len(peaks) >= FEWEST_PEAKS else None
    )


def _persistence(is_high: Flags) -> int:
    """After how many windows a high score says little of the next. For a walk, that is most."""
    lag, share = 1, is_high.mean()
    while lag < len(is_high) and np.mean(is_high[lag:] & is_high[:-lag]) > share * (1 + share) / 2:
        lag *= 2
    return 2 * lag - 1


def _peaks(profile: Profile, threshold: float, block: int) -> _Peaks:
    scores = np.append(profile.scores, np.full(-len(profile.scores) % block, -np.inf))
    scores[np.isnan(scores)] = -np.inf
    places = scores.reshape(-1, block).argmax(axis=1) + np.arange(0, len(scores), block)
    places = places[np.isfinite(scores[places])]
    low, high = places[scores[places] <= threshold], places[scores[places] > threshold]
    above = np.flatnonzero(scores > threshold)
    reach = max(profile.length // profile.stride // 2, 1)
    firsts = above[np.diff(above, prepend=-reach - 1) > reach]
    ends = above[np.diff(above, append=len(scores) + reach) > reach] + 1
    high = high[np.argsort(-scores[high], kind="stable")]
    runs, best = np.unique(np.searchsorted(firsts, high, "right") - 1, return_index=True)
    if len(runs) >= _ENOUGH_RUNS:  # the rest may be all ties, beside which every run stands out
        low = low[:0]
    return _Peaks(
        np.append(high[best], low), np.append(firsts[runs], low), np.append(ends[runs], low + 1)
    )


def candidates_in(profile: Profile, tail: Tail, is_own: bool, channel: int) -> list[Candidate]:
    runs, least = _peaks(profile, tail.threshold, tail.block), profile.least_scale
    peaks, heaviest = profile.scores[runs.places], tail.heaviest
    if is_own:
        evidence = tail_evidence(peaks, least, heaviest)
        if (is_regular := _keep_time(runs, evidence, len(profile.scores))).any():
            among = tail_evidence(peaks[is_regular], least, heaviest)
            evidence[is_regular] = np.minimum(evidence[is_regular], among)
    else:
        share = np.count_nonzero(~np.isnan(profile.scores)) / tail.windows
        evidence = newcomer_evidence(peaks, tail.peaks, share, least, heaviest)
    count = int(np.clip(np.count_nonzero(evidence > STRIKING), _FEWEST_KEPT, _MOST))
    found = []
    for run in np.argsort(-evidence, kind="stable")[:count]:
        first, scores = runs.firsts[run], profile.scores[runs.firsts[run] : runs.ends[run]]
        # A window is half as strange when its middle reaches an incident's edge.
        high = first + np.flatnonzero(scores >= min((peaks[run] + tail.threshold) / 2, peaks[run]))
        places = np.array([high[0], high[-1], runs.places[run]]) * profile.stride
        start, last, peak = (places + profile.length // 2).tolist()
        start, end = (
            min(start, peak - profile.length // 2),
            max(last + 1, peak + (profile.length + 1) // 2),
        )
        size = max(peaks[run] - tail.threshold, 0) ** 2 * (end - start)
        found.append(Candidate(evidence[run], start, end, peak, *profile[:2], channel, size))
    return found


def _keep_time(runs: _Peaks, evidence: Floats, windows: int) -> Flags:
    """The striking peaks, if they come at even waits all along, as a nightly job's would."""
    is_striking = evidence > STRIKING
    times = np.sort(runs.places[is_striking])
    if len(times) < 3:
        return is_striking & False
    waits = times[:, None] - times
    for wait in np.unique(np.diff(times)):
        on_time = (np.abs(np.abs(waits) - wait) <= _ON_TIME * wait).any(axis=1)
        if on_time.sum() >= max(0.75 * len(times), 0.75 * windows / wait, 3):
            return is_striking
    return is_striking & False
