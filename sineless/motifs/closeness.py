"""How close every two windows of one length are, as they stand: with their level and size.

Closeness is the log of how many times nearer they lie than usual. The usual distance is that from a
window to its best match in one length of series elsewhere, so no model of chance is needed.
"""

from typing import NamedTuple

import numpy as np

from sineless.distances import dtw
from sineless.kernels.arrays import Flags, Floats, Singles
from sineless.kernels.parallel import parallel_map
from sineless.motifs.motif import LengthRange, Motif
from sineless.motifs.pyramid import Pyramid, standardized

_WIDTH, _BAND = 32, 3  # samples in a window, and those by which it may warp
_PLACES = 12  # windows in one length of series
_FEWEST_LENGTHS, MOST_LENGTHS = 2.5, 48  # in the series: for a usual distance; for quadratic cost
_MOST_PAIRS = 8_000_000  # over all channels
_SAMPLED = 64  # windows whose usual distance is measured
_FINEST = 3e-4  # a squared distance, under which copies count as exact
_SLOPES = 1 / 3  # their weight beside the values. They show detail, whatever the level


class Closeness(NamedTuple):
    windows: Motif
    rows: Singles  # (channels, windows, samples)
    table: Singles  # (channels, windows, windows)
    overlaps: Flags  # (windows, windows)


def closeness_at(pyramid: Pyramid, length: int) -> Closeness:
    windows, rows = _windows(pyramid, length)
    width, overlaps = rows.shape[2], _overlaps(windows)
    band, lag = max(width * _BAND // _WIDTH, 1), max(width // 16, 1)

    def of_channel(own: Singles) -> Singles:
        slopes = standardized(own[:, lag:] - own[:, :-lag])
        logs = (1 - _SLOPES) * _logs(np.square(dtw.between_singles(own, own, 1, band)))
        logs += _SLOPES * _logs(2 - 2 * slopes @ slopes.T)
        some = _sampled(windows)
        return np.asarray(_usual(logs[None, some], overlaps[some], length)[0] - logs)

    return Closeness(windows, rows, np.array(parallel_map(of_channel, rows)), overlaps)


def grain(pyramid: Pyramid, allowed: LengthRange) -> int | None:
    """The length at which a typical window is matched best, for the movement that it holds.

    A shorter one is mostly level, and a longer one joins pieces that seldom come together. None if no
    length that is allowed gives few enough windows.
    """
    affordable = min(np.sqrt(_MOST_PAIRS / len(pyramid.samples)) / _PLACES, MOST_LENGTHS)
    least = max(allowed.least, pyramid.steps / affordable)
    most = min(allowed.most, pyramid.steps / _FEWEST_LENGTHS)
    if least > most:
        return None

    def mismatch(length: int) -> float:
        windows, rows = _windows(pyramid, length)
        if len(windows.starts) < (_FEWEST_LENGTHS - 1) * min(_PLACES, length):
            return np.inf
        some, norms = _sampled(windows), np.square(rows).sum(axis=2)
        logs = _logs(norms[:, some, None] + norms[:, None] - 2 * rows[:, some] @ rows.mT)
        movement = _logs(np.median(rows.var(axis=2), axis=1) * rows.shape[2])
        # The fewer the pieces, the more of the match is luck.
        luck = 1 / np.log(pyramid.steps / length)
        return float(np.mean(_usual(logs, _overlaps(windows)[some], length) - movement) + luck)

    count = round(3 * np.log2(most / least)) + 1
    lengths = np.unique(np.geomspace(least, most, count).round().astype(np.int64)).tolist()
    best, length = min(zip(map(mismatch, lengths), lengths, strict=True))
    return length if np.isfinite(best) else None


def _windows(pyramid: Pyramid, length: int) -> tuple[Motif, Singles]:
    """Each channel is scaled as a whole, so that a window's mean squared norm is 1."""
    room = pyramid.steps - length
    starts = np.linspace(0, room, room * min(_PLACES, length) // length + 1).round()
    channels = np.arange(len(pyramid.samples))
    windows = Motif(starts.astype(np.int64), np.full(len(starts), length), channels)
    windows = windows.take(pyramid.holds(windows))
    rows = pyramid.read(windows, min(_WIDTH, length)).swapaxes(0, 1)
    if rows.size:
        rows = standardized(rows.reshape(len(rows), -1)).reshape(rows.shape)
    return windows, (rows * np.sqrt(len(windows.starts))).astype(np.float32, order="C")


def _overlaps(windows: Motif) -> Flags:
    """By more than the spacing of the windows, so that shapes may lie end to end."""
    return np.asarray(abs(windows.starts[:, None] - windows.starts) < 0.85 * windows.lengths)


def _sampled(windows: Motif) -> slice:
    return slice(None, None, len(windows.starts) // _SAMPLED + 1)


def _logs(squares: Singles) -> Singles:
    return np.asarray(np.log(np.maximum(squares, 0) + _FINEST) / 2)


def _usual(logs: Singles, overlaps: Flags, length: int) -> Floats:
    """For each channel, from (channels, some windows, all windows)."""
    each = min(_PLACES, length)
    firsts = np.arange(0, max(overlaps.shape[1] - each // 2, 1), each)
    best = np.sort(np.minimum.reduceat(np.where(overlaps, np.inf, logs), firsts, axis=2))
    middles = np.isfinite(best[0]).sum(axis=1) // 2
    return np.quantile(best[:, np.arange(len(middles)), middles], 0.5, axis=1, method="lower")
