"""Reporting how far a computation has come. A reporter may raise to stop it."""

import itertools
from collections.abc import Callable, Sequence

from app.analysis.parallel import Item, Result, parallel_map

Progress = Callable[[float], None]


def silent(_share: float) -> None:
    """The reporter for callers that do not care."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """A reporter for a stage that takes the whole from `start` to `end`."""
    return lambda share: progress(start + (end - start) * share)


def tracked_map(
    function: Callable[[Item], Result], items: Sequence[Item], progress: Progress
) -> list[Result]:
    """`parallel_map`, reporting the share of items that are done."""
    finished = itertools.count(1)

    def run(item: Item) -> Result:
        result = function(item)
        progress(next(finished) / len(items))
        return result

    return parallel_map(run, items)
