"""Changes of level that last, placed at their change points."""

import numpy as np

from sineless.anomalies.stretches.candidates import STRIKING, Candidate
from sineless.anomalies.stretches.views import WIDTH, Channel
from sineless.kernels.arrays import Floats

SHIFT = "shift"
_LASTING = 0.1  # of a series
_FAINT = 1.0  # evidence


def placed(one: Candidate, channel: Channel) -> Candidate | None:
    """A step or a long run, from where the level moves to where it comes back. Others stay as they are.

    A level that never comes back is a new state, of which only the coming is unusual.
    """
    first, last = channel.track.span_of(one.peak)
    lasting, is_step = _LASTING * (last - first), one.view.startswith("step")
    unplaced = None if is_step else one
    if channel.track is not channel.normal or not (is_step or one.end - one.start > lasting):
        return unplaced  # new data may be unusual throughout
    if one.evidence < (STRIKING if is_step else _FAINT):
        return None
    row = channel.values[first:last]
    own = one._replace(start=one.start - first, end=one.end - first, peak=one.peak - first)
    if not (bounds := _of_step(row, own) if is_step else _of_run(row, own)):
        return unplaced
    start, end = bounds
    size = one.size * (end - start) / (one.end - one.start)
    if end - start > lasting and (start < WIDTH or end > len(row) - WIDTH):
        start = end if start < WIDTH else start
        end, size = min(start + WIDTH, len(row)), one.size * one.length / (one.end - one.start)
    start, end = first + start, first + end
    return one._replace(
        start=start, end=end, peak=(start + end) // 2, size=size, view=SHIFT, length=WIDTH
    )


def _of_step(row: Floats, one: Candidate) -> tuple[int, int] | None:
    onset = one.peak - one.length // 2
    before, after = (
        _known(row[max(onset - one.length, 0) : onset]),
        _known(row[onset:][: one.length]),
    )
    if not (bounds := _bounds(row, one, before, after)):
        return None
    # Something brief moves a window's mean too, but not its median.
    is_level = (np.median(after) - np.median(before)) / (after.mean() - before.mean()) >= 0.5
    return bounds if is_level and abs(bounds[0] - onset) <= one.length else None


def _of_run(row: Floats, one: Candidate) -> tuple[int, int] | None:
    bounds = _bounds(row, one, *_parted(row, one.start, one.end))
    return bounds if bounds and bounds[1] - bounds[0] <= (1 - _LASTING) * len(row) else None


def _bounds(row: Floats, one: Candidate, usual: Floats, moved: Floats) -> tuple[int, int] | None:
    """The stretch around its peak that is nearer to the `moved` level than to the `usual` one."""
    if not (len(usual) and len(moved) and (gap := moved.mean() - usual.mean())):
        return None
    sides = np.nan_to_num((row - usual.mean()) / gap - 0.5)
    start = one.peak - int(np.cumsum(sides[one.peak :: -1]).argmax())
    end = one.peak + int(np.cumsum(sides[one.peak :]).argmax()) + 1
    outside, inside = _parted(row, start, end)
    if end - start < one.length or min(len(inside), len(outside)) < WIDTH:
        return None
    # The end of an incident is a step too, but only back to the level of the rest.
    apart = np.sign(gap) * (np.median(inside) - np.median(outside))
    return (start, end) if apart > max(abs(gap), usual.std()) / 2 else None


def _parted(row: Floats, start: int, end: int) -> tuple[Floats, Floats]:
    """The values outside a stretch, and those inside."""
    return _known(np.delete(row, slice(start, end))), _known(row[start:end])


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]
