"""Changes of level that last, placed at their change points."""

import numpy as np

from sineless.anomalies.stretches.candidates import STRIKING, Candidate
from sineless.anomalies.stretches.views import WIDTH, Channel

SHIFT = "shift"
_LASTING = 0.1  # of a series
_FAINT = 1.0  # evidence


def placed(one: Candidate, channel: Channel) -> Candidate | None:
    """A step or a long run, from where the level moves to where it comes back. Others stay as they are.

    A level that never comes back is a new state, of which only the coming is unusual.
    """
    first, last = channel.track.span_of(one.peak)
    lasting, is_step = _LASTING * (last - first), one.view.startswith("step")
    if channel.track is not channel.normal or not (is_step or one.end - one.start > lasting):
        return None if is_step else one  # new data may be unusual throughout
    if one.evidence < (STRIKING if is_step else _FAINT):
        return None
    row, peak = channel.values[first:last], one.peak - first
    start, end = one.start - first, one.end - first
    before = np.delete(row, slice(start, end))
    if is_step:
        start, end = peak - one.length // 2, peak + (one.length + 1) // 2
        before = row[max(start - one.length, 0) : start]
    inside, before = (part[~np.isnan(part)] for part in (row[start:end], before))
    if not (len(inside) and len(before)):
        return None
    gap, middle = inside.mean() - before.mean(), (inside.mean() + before.mean()) / 2
    if is_step and np.sign(gap) * (np.median(inside) - np.median(before)) < abs(gap) / 2:
        return None  # something brief has moved a window's mean
    sides = np.nan_to_num(np.sign(gap) * (row - middle))
    onset, start = start, peak - int(np.cumsum(sides[peak::-1]).argmax())
    end = peak + int(np.cumsum(sides[peak:]).argmax()) + 1
    # The end of an incident is a step too, but only back to the level of the rest.
    inside, outside = (
        part[~np.isnan(part)] for part in (row[start:end], np.delete(row, slice(start, end)))
    )
    is_shift = (
        end - start >= one.length
        and min(len(inside), len(outside)) >= WIDTH
        and (abs(start - onset) <= one.length if is_step else len(outside) >= lasting)
        and np.sign(gap) * (np.median(inside) - np.median(outside))
        > max(abs(gap), before.std()) / 2
    )
    if not is_shift:
        return None if is_step else one
    size = one.size * (end - start) / (one.end - one.start)
    if end - start > lasting and (start < WIDTH or end > len(row) - WIDTH):
        start = end if start < WIDTH else start
        end, size = min(start + WIDTH, len(row)), one.size * one.length / (one.end - one.start)
    if start == end:
        return None
    return one._replace(
        start=first + start,
        end=first + end,
        peak=first + (start + end) // 2,
        size=size,
        view=SHIFT,
        length=WIDTH,
    )
