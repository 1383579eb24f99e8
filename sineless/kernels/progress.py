"""Reporting how far a computation has come. A reporter may raise to stop it."""

import itertools
from collections.abc import Callable, Sequence

from sineless.kernels.arrays import Floats
from sineless.kernels.parallel import parallel_map

Progress = Callable[[float], None]
Part = Callable[[Progress], Floats]  # a piece of a computation that stands alone


class StoppedError(Exception):
    """The work is no longer wanted."""


def silent(_share: float) -> None:
    """The reporter for callers that do not care."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """A reporter for a stage that takes the whole from `start` to `end`."""
    return lambda share: progress(start + (end - start) * share)


def counter(progress: Progress, total: int) -> Callable[[], None]:
    """A function to call, from any thread, as each of `total` steps ends."""
    finished = itertools.count(1)
    return lambda: progress(next(finished) / total)


def tracked_map[Item, Mapped](
    function: Callable[[Item], Mapped], items: Sequence[Item], progress: Progress
) -> list[Mapped]:
    """`parallel_map`, reporting the share of items that are done."""
    tick = counter(progress, len(items))

    def run(item: Item) -> Mapped:
        result = function(item)
        tick()
        return result

    return parallel_map(run, items)


def run_parts(parts: Sequence[Part], progress: Progress) -> list[Floats]:
    shares = [0.0] * len(parts)

    def run(index: int) -> Floats:
        def report(share: float) -> None:
            shares[index] = share
            progress(sum(shares) / len(parts))

        return parts[index](report)

    return parallel_map(run, range(len(parts)))
