"""From occurrences to labelled members that line up with each other, step for step."""

import numpy as np

from sineless.kernels.arrays import Floats, Ints, Singles
from sineless.kernels.parallel import spans
from sineless.motifs import grouping
from sineless.motifs.scan import separation
from sineless.motifs.spacing import FEWEST_OCCURRENCES, spaced
from sineless.motifs.view import View, make_view, unit

MOST_GROUPED = 120


def sort_into_shapes(
    values: Floats, length: int, found: Occurrences, k: int | None
) -> tuple[Ints, Ints]:
    """The members' starts, ascending, and their labels."""
    if not len(found.starts):
        return found
    view = make_view(values, length, grouping.RESOLUTION)
    positions = view.position_of(found.starts)
    sample = even_sample(found.owners, max(MOST_GROUPED, 4 * (k or 0)))
    labels = np.full(len(positions), -1)
    labels[sample] = grouping.group(
        grouping.aligned_distances(view, positions[sample]), found.owners[sample], k
    )

    # A shape's frame is that of the template which found most of it. The rest move to match.
    frames = [np.bincount(found.owners[labels == c]).argmax() for c in range(labels.max() + 1)]
    anchors = [(labels == c) & (found.owners == frame) for c, frame in enumerate(frames)]
    outlines = np.array([_average(view, positions[anchor]) for anchor in anchors])
    unsorted = labels < 0
    if k is None:
        unsorted[sample] = False  # a stray is no member, unless k leaves it no other place
    fits = [
        _best_shifts(view, positions[unsorted], outline, view.width // 8)[1] for outline in outlines
    ]
    labels[unsorted] = np.argmax(fits, axis=0)

    exact = view if view.factor == 1 else make_view(values, length, length)
    starts, likeness = np.zeros_like(positions), np.zeros(len(positions))
    for label, (frame, outline) in enumerate(zip(frames, outlines, strict=True)):
        members = labels == label
        strangers = members & (found.owners != frame)
        positions[strangers] = _best_shifts(view, positions[strangers], outline, view.width // 2)[0]
        starts[members] = exact.position_of(positions[members] * view.factor)
        for _ in range(2):
            shape = _average(exact, starts[members])
            starts[members], likeness[members] = _best_shifts(
                exact, starts[members], shape, length // 40 + 1
            )
        moved = starts[members] + burst_offset(values, starts[members], length)
        starts[members] = moved.clip(0, exact.size - 1)

    kept = np.flatnonzero((labels >= 0) & exact.usable[starts])
    kept = kept[spaced(starts[kept], likeness[kept], separation(length) - length // 20)]
    if k is None:
        kept = kept[np.bincount(labels[kept])[labels[kept]] >= FEWEST_OCCURRENCES]
    kept = kept[np.argsort(starts[kept])]
    return starts[kept], np.unique(labels[kept], return_inverse=True)[1]


def even_sample(owners: Ints, most: int) -> Ints:
    """Evenly through time, and from every template, so that a rare shape is not missed."""
    sizes = np.bincount(owners)
    share = max(
        size for size in range(1, most + 1) if size == 1 or np.minimum(sizes, size).sum() <= most
    )
    picks = [
        np.flatnonzero(owners == owner)[np.linspace(0, size - 1, min(size, share)).astype(int)]
        for owner, size in enumerate(sizes.tolist())
    ]
    return np.sort(np.concatenate(picks))


def _average(view: View, positions: Ints) -> Singles:
    return unit(view.rows(positions[:: len(positions) // 200 + 1].copy()).sum(axis=0))


def _best_shifts(view: View, positions: Ints, shape: Singles, reach: int) -> tuple[Ints, Floats]:
    """Where within reach each position matches the shape best, and how well."""
    around = view.nearby(positions, reach)
    flat = around.ravel()
    scores = np.empty(len(flat))
    for first, end in spans(len(flat), (1 << 20) // len(shape) + 1):
        scores[first:end] = view.rows(flat[first:end]) @ shape
    table = scores.reshape(around.shape)
    return around[np.arange(len(around)), table.argmax(axis=1)], table.max(axis=1)
