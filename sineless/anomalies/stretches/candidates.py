"""From a view's scores to the stretches that stand out in it, each with its evidence."""

from typing import NamedTuple

import numpy as np

from sineless.anomalies.stretches.views import Channel, Profile
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.significance.extremes import FEWEST_PEAKS, newcomer_evidence, tail_evidence

STRIKING = 3.0  # evidence, before allowing for the number of views
_ABOVE = 0.3  # the share of windows that lie above the threshold
_TAIL = 0.2  # of the range of the middle scores; a normal tail has 0.3
_ENOUGH_RUNS = 24
_MOST_PEAKS = 800  # no tail is fitted to more
_FEWEST_KEPT, _MOST_KEPT = 12, 100  # candidates from one profile
_FEWEST_ON_TIME = 4
_FEW, _RARE = 20, 2000  # what happens more often, and more than once in so many steps, is usual
_DRIFT = 0.006  # of a week: an hour
_ON_TIME, _MOSTLY = 0.1, 0.75  # of the wait between peaks; of the peaks


class _Peaks(NamedTuple):
    """The highest window of each block. A run above the threshold has one, however long it is."""

    scores: Floats
    places: Ints
    firsts: Ints  # of its run, or its own place
    ends: Ints


class Tail(NamedTuple):
    """What a view shows of the normal data."""

    threshold: float
    block: int  # windows, beyond which scores are independent
    peaks: _Peaks
    windows: int
    least_scale: float
    heaviest: float  # the most that its shape can be


class Candidate(NamedTuple):
    evidence: float  # -log of the chance of such a peak anywhere in one view
    size: float  # roughly, the sum of squares by which it passes the threshold
    start: int
    end: int
    peak: int  # the middle of its strangest window
    view: str
    length: int  # of the view's windows
    channel: int


def tail_of(profile: Profile, heaviest: float) -> Tail | None:
    """None if there are too few independent windows to say what is usual."""
    scores = profile.scores
    judged, known = np.count_nonzero(~np.isnan(scores)), scores[np.isfinite(scores)]
    if len(known) < FEWEST_PEAKS:
        return None
    below = int(len(known) - 1 - min(_ABOVE * judged, (1 - _ABOVE) * len(known)))
    lower = min(int(_ABOVE * len(known)), below)
    low, threshold = np.partition(known, [lower, below])[[lower, below]] + 1e-9
    # Where scores fall into two levels, the upper one is no tail of the lower.
    least = max(profile.least_scale, _TAIL * (threshold - low))
    block = max(profile.length // profile.stride, _persistence(scores > threshold))
    peaks = _peaks(profile, threshold, block)
    has_enough = len(peaks.scores) >= FEWEST_PEAKS
    return Tail(threshold, block, peaks, int(judged), least, heaviest) if has_enough else None


def without_incidents(tail: Tail) -> Tail:
    """An incident that stored clusters took in must not excuse the next one."""
    evidence = tail_evidence(tail.peaks.scores, tail.least_scale, tail.heaviest, _FEW)
    return tail._replace(peaks=_Peaks._make(one[evidence < 2 * STRIKING] for one in tail.peaks))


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
    above, reach = np.flatnonzero(scores > threshold), max(profile.length // profile.stride // 2, 1)
    firsts = above[np.diff(above, prepend=-reach - 1) > reach]
    ends = above[np.diff(above, append=len(scores) + reach) > reach] + 1
    high = _highest(places[scores[places] > threshold], scores, 16 * _MOST_PEAKS)
    runs, best = np.unique(np.searchsorted(firsts, high, "right") - 1, return_index=True)
    # Low peaks only fill a small sample: they may be all ties, beside which every run stands out.
    is_low = np.isfinite(scores[places]) & (scores[places] <= threshold)
    low = _highest(places[is_low & (len(runs) < _ENOUGH_RUNS)], scores, _MOST_PEAKS)
    runs, best = (one[np.argsort(best)[:_MOST_PEAKS]] for one in (runs, best))
    places = np.append(high[best], low)
    return _Peaks(
        scores[places], places, np.append(firsts[runs], low), np.append(ends[runs], low + 1)
    )


def _highest(places: Ints, scores: Floats, most: int) -> Ints:
    """By falling score."""
    if len(places) > most:
        places = np.sort(places[np.argpartition(-scores[places], most)[:most]])
    return places[np.argsort(-scores[places], kind="stable")]


def candidates_in(profile: Profile, tail: Tail, channel: Channel) -> list[Candidate]:
    if channel.track is channel.normal:
        peaks, week = tail.peaks, channel.week
        evidence = _own_evidence(tail, len(profile.scores), channel.track.size)
    else:
        peaks, week = _peaks(profile, tail.threshold, tail.block), None
        share = np.count_nonzero(~np.isnan(profile.scores)) / tail.windows
        evidence = newcomer_evidence(
            peaks.scores, tail.peaks.scores, share, tail.least_scale, tail.heaviest
        )
    count = min(max(np.count_nonzero(evidence > STRIKING), _FEWEST_KEPT), _MOST_KEPT)
    found, half = [], profile.length // 2
    for odds, score, place, first, end in zip(
        *(one[:count].tolist() for one in (evidence, *peaks)), strict=True
    ):
        if (excess := score - tail.threshold) <= 0:
            break
        # A window is half as strange when its middle reaches an incident's edge.
        halfway = score - excess / 2
        if odds > STRIKING and _is_weekly(profile, place, halfway, week):
            continue
        high = first + np.flatnonzero(profile.scores[first:end] >= halfway)
        left, right, peak = (int(one) * profile.stride + half for one in (high[0], high[-1], place))
        start, stop = min(left, peak - half), max(right + 1, peak - half + profile.length)
        doubt = 1 if profile.doubts is None else profile.doubts[peak]
        size = (excess * doubt) ** 2 * (stop - start)
        found.append(
            Candidate(odds, size, start, stop, peak, profile.view, profile.length, channel.row)
        )
    return found


def _own_evidence(tail: Tail, windows: int, steps: int) -> Floats:
    """For each of the peaks that the tail was fitted to. Those on a schedule are judged among themselves."""
    scores, fit = tail.peaks.scores, (tail.least_scale, tail.heaviest)
    evidence = tail_evidence(scores, *fit, max(_FEW, steps // _RARE))
    is_striking = evidence > STRIKING
    if _keep_time(tail.peaks.places[is_striking], windows):
        among = tail_evidence(scores[is_striking], *fit)
        # A few may keep time by chance, and stay near the top of the list.
        among = np.maximum(among, STRIKING * _FEWEST_ON_TIME / len(among))
        evidence[is_striking] = np.minimum(evidence[is_striking], among)
    return evidence


def _keep_time(places: Ints, windows: int) -> bool:
    """Whether most come at even waits all along, as a nightly job's peaks would."""
    apart = np.abs(places[:, None] - places)
    for wait in np.unique(np.diff(np.sort(places))):
        on_time = (np.abs(apart - wait) <= _ON_TIME * wait).any(axis=1).sum()
        due = windows / wait
        enough = max(_MOSTLY * max(len(places), due), _FEWEST_ON_TIME)
        if _MOSTLY * len(places) <= due and on_time >= enough:
            return True
    return False


def _is_weekly(profile: Profile, place: int, level: float, week: float | None) -> bool:
    """Whether most other weeks reach this level at the same time. Two weekends are no incidents."""
    if not week or week < 2 * profile.length:
        return False
    windows, apart = len(profile.scores), week / profile.stride
    others = np.rint(np.arange(place % apart, windows - 1, apart)).astype(np.int64)
    reach = round(profile.length / profile.stride / 2 + _DRIFT * apart)
    near = others[np.abs(others - place) > 1, None] + np.arange(-reach, reach + 1)
    is_high = (profile.scores[near.clip(0, windows - 1)] >= level).any(axis=1)
    return bool(len(is_high) and is_high.mean() >= _MOSTLY)
