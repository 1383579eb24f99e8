"""Reporting how far a computation has come. A reporter may raise to stop it."""

import itertools
from collections.abc import Callable, Sequence

from app.analysis.arrays import Floats
from app.analysis.parallel import Item, Result, parallel_map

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


def tracked_map(
    function: Callable[[Item], Result], items: Sequence[Item], progress: Progress
) -> list[Result]:
    """`parallel_map`, reporting the share of items that are done."""
    tick = counter(progress, len(items))

    def run(item: Item) -> Result:
        result = function(item)
        tick()
        return result

    return parallel_map(run, items)
