"""Lloyd's iteration over windows, with the labels that plain float64 arithmetic would give.

Three things make it fast. A window is looked at only once the centers have moved enough to use up
the margin by which its own center won (Hamerly's bound). Distances are screened in float32, and
redone in float64 only for near ties. And sums change only for the windows that moved.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sineless.clustering.screening import (
    BATCH,
    Screen,
    Sketch,
    make_screen,
    make_sketch,
    search,
)
from sineless.data.windows import Windows, read_row, squared_distance
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.compiled import inlined, kernel, signed, unsigned
from sineless.kernels.lanes import LANES
from sineless.kernels.parallel import parallel_map
from sineless.kernels.progress import Progress

# Rows whose squared distance is below this share of their energy differ only by rounding.
SAME = 1e-20
_PIECE = 1 << 20  # values in the least work worth a thread


class Prepared(NamedTuple):
    """What all runs on the same windows share."""

    windows: Windows
    sketch: Sketch
    variance: float  # mean over the columns; the tolerance is a share of it
    has_giants: bool  # some rows are so large that taking one out of a sum would ruin the sum


class Run(NamedTuple):
    centers: Floats
    sums: Floats
    counts: Ints
    labels: NDArray[np.int32]  # -1: in no cluster's sum
    erosion: Floats  # at label + 1: what all moves so far may have cost its members' margins
    safe_until: Floats  # per window: the erosion at which its margin is used up
    sum_changes: Floats  # (pieces, k, width); each piece writes its own, so threads do not meet
    count_changes: Ints  # (pieces, k)
    moved: Ints  # (pieces,)


def prepare(windows: Windows) -> Prepared:
    sample = np.arange(0, windows.size, windows.size // 500 + 1)
    typical = np.sort(windows.energy[sample])[len(sample) // 2]
    has_giants = bool(windows.energy.max() > 1e12 * typical)
    variance = 0.0 if has_giants else float(windows.rows(sample).var(axis=0).mean())
    return Prepared(windows, make_sketch(windows), variance, has_giants)


def is_split(windows: Windows) -> bool:
    """Whether one run on these windows is large enough to use several threads."""
    return windows.size * windows.width >= 2 * _PIECE


def lloyd(
    prepared: Prepared, centers: Floats, max_iterations: int, tolerance: float, progress: Progress
) -> tuple[Floats, Ints, int]:
    """Centers, labels and the number of passes. A center that can have no members is dropped."""
    windows = prepared.windows
    k, width = centers.shape
    pieces = max(1, min(windows.size * width // _PIECE, 32, (1 << 24) // centers.size))
    run = Run(
        centers.copy(),
        np.zeros((k, width)),
        np.zeros(k, dtype=np.int64),
        np.full(windows.size, -1, dtype=np.int32),
        np.zeros(k + 1),
        np.zeros(windows.size),
        np.zeros((pieces, k, width)),
        np.zeros((pieces, k), dtype=np.int64),
        np.zeros(pieces, dtype=np.int64),
    )

    if pieces == 1:
        passes = _iterate(prepared, run, max_iterations, tolerance)
    else:

        def assign_all() -> None:
            parallel_map(lambda piece: _assign(prepared, run, piece), range(pieces))

        assign_all()
        for passes in range(1, max_iterations + 1):
            converged = _move_centers(prepared, run, tolerance)
            assign_all()
            if converged:
                break
            progress(passes / min(max_iterations, passes + 30))
        _collect_changes(run)
    if run.counts.all():
        return run.centers, run.labels.astype(np.int64), passes
    used = run.counts > 0
    return run.centers[used], (np.cumsum(used) - 1)[run.labels], passes


@kernel
def _iterate(prepared: Prepared, run: Run, max_iterations: int, tolerance: float) -> int:
    """The loop for small inputs, where returning to Python would cost more than a pass."""
    passes, converged = 0, False
    while True:
        _assign(prepared, run, signed(0))
        if converged or passes == max_iterations:
            _collect_changes(run)
            return passes
        passes, converged = passes + 1, _move_centers(prepared, run, tolerance)


@kernel
def _assign(prepared: Prepared, run: Run, piece: int) -> None:
    """Give each window of one piece its nearest center."""
    windows, sketch = prepared.windows, prepared.sketch
    size, pieces = len(run.labels), len(run.moved)
    screen = make_screen(run.centers, len(windows.values))
    row = np.empty((1, run.centers.shape[1]))
    index, end = size * piece // pieces, size * (piece + 1) // pieces
    while index < end:
        index, count = _gather_doubtful(run, index, end, screen.batch)
        search(sketch, screen, count)
        _settle(windows, run, piece, screen, count, row)


@inlined
def _gather_doubtful(run: Run, index: int, end: int, batch: Ints) -> tuple[int, int]:
    """List the windows from `index` on whose margins are used up, until the batch is full."""
    count = 0
    while index < end and count < BATCH - LANES:
        stop = min(end, index + BATCH - count)
        for i in range(unsigned(index), unsigned(stop)):
            batch[unsigned(count)] = i
            # No branch: which windows are in doubt is unpredictable.
            count += not run.safe_until[i] > run.erosion[unsigned(run.labels[i] + 1)]
        index = stop
    return index, count


@inlined
def _settle(
    windows: Windows, run: Run, piece: int, screen: Screen, count: int, row: Floats
) -> None:
    for slot in range(count):
        index = unsigned(screen.batch[slot])
        label, margin = signed(screen.nearest[slot]), screen.margin[slot] * 1.0
        if not margin > 0 or label != run.labels[index]:
            read_row(windows, index, row, 0)
            if not margin > 0:
                label, margin = _nearest_exactly(row, run.centers, SAME * windows.energy[index])
            if label != run.labels[index]:
                _transfer(run, piece, row, index, label)
        run.safe_until[index] = run.erosion[unsigned(label + 1)] + margin


@inlined
def _nearest_exactly(row: Floats, centers: Floats, tie: float) -> tuple[int, float]:
    """The nearest center, the earliest of any that tie, and the margin by which it wins."""
    label, best, second = 0, np.inf, np.inf
    for c in range(len(centers)):
        distance = squared_distance(row, 0, centers, c)
        if distance < best - tie:
            label, best, second = c, distance, best
        else:
            second = min(second, distance)
    return label, np.sqrt(second) - np.sqrt(best)


@inlined
def _transfer(run: Run, piece: int, row: Floats, index: int, label: int) -> None:
    former = run.labels[index]
    for column in range(row.shape[1]):
        run.sum_changes[piece, label, column] += row[0, column]
    run.count_changes[piece, label] += 1
    if former >= 0:
        for column in range(row.shape[1]):
            run.sum_changes[piece, former, column] -= row[0, column]
        run.count_changes[piece, former] -= 1
    run.labels[index] = label
    run.moved[piece] += 1


@kernel
def _collect_changes(run: Run) -> int:
    """Add the pieces' changes to the sums, in order. Returns the number of windows that moved."""
    k, width = run.centers.shape
    moved = 0
    for piece in range(len(run.moved)):
        moved += run.moved[piece]
        run.moved[piece] = 0
        for c in range(k):
            run.counts[c] += run.count_changes[piece, c]
            run.count_changes[piece, c] = 0
            for column in range(width):
                run.sums[c, column] += run.sum_changes[piece, c, column]
                run.sum_changes[piece, c, column] = 0
    return moved


@kernel
def _fill_empty_cluster(windows: Windows, run: Run, empty: int) -> bool:
    """Move the window farthest from its center to an empty cluster, unless all sit on theirs."""
    row = np.empty((1, run.centers.shape[1]))
    means = np.empty_like(run.centers)
    for c in range(len(means)):
        for column in range(means.shape[1]):
            means[c, column] = run.sums[c, column] / max(run.counts[c], 1)
    farthest, reach = -1, 0.0
    for index in range(len(run.labels)):
        read_row(windows, index, row, 0)
        distance = squared_distance(row, 0, means, run.labels[index])
        if (
            distance > max(reach, SAME * windows.energy[index])
            and run.counts[run.labels[index]] > 1
        ):
            farthest, reach = index, distance
    if farthest < 0:
        return False
    read_row(windows, farthest, row, 0)
    _transfer(run, 0, row, farthest, empty)
    run.safe_until[farthest] = 0
    _collect_changes(run)
    return True


@kernel
def _move_centers(prepared: Prepared, run: Run, tolerance: float) -> bool:
    """Move each center to its members' mean. Returns whether the run has converged."""
    k, width = run.centers.shape
    moved = _collect_changes(run)
    refilled = False
    for c in range(k):
        if run.counts[c] == 0:
            if not _fill_empty_cluster(prepared.windows, run, c):
                break
            refilled = True

    steps = np.empty(k)
    total = longest = runner_up = 0.0
    for c in range(k):
        step = 0.0
        for column in range(width if run.counts[c] else 0):
            mean = run.sums[c, column] / run.counts[c]
            step += (mean - run.centers[c, column]) ** 2
            run.centers[c, column] = mean
        total += step
        steps[c] = step = np.sqrt(step)
        longest, runner_up = max(longest, step), max(runner_up, min(longest, step))
    for c in range(k):
        run.erosion[c + 1] += steps[c] + (runner_up if steps[c] == longest else longest)
    if prepared.has_giants:  # the next pass sums afresh
        run.labels[:], run.safe_until[:], run.sums[:], run.counts[:] = -1, 0, 0, 0
    return not refilled and (moved == 0 or total <= tolerance * prepared.variance)
