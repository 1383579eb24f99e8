"""Checks of window options against the data, shared by the kinds of job that take windows."""

from app.analysis.parameters import Normalization
from app.datasets.dataset import Dataset
from app.errors import InvalidError

SHORTEST_WINDOW = 2
MOST_CENTER_VALUES = 10_000_000


def default_normalization(dataset: Dataset) -> Normalization:
    return "none" if dataset.kind == "points" else "z"


def usable_lengths(dataset: Dataset, field: str, objects: int = 2) -> range:
    """The window lengths that leave at least `objects` windows."""
    if dataset.kind == "points":
        raise InvalidError(field, "points have no windows. Use mode 'whole', or send `series`.")
    data = dataset.recordings
    low, high = SHORTEST_WINDOW - 1, int(data.stretches[1].max(initial=0))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if data.window_count(middle) >= objects else (low, middle - 1)
    return range(SHORTEST_WINDOW, low + 1)


def check_length(
    dataset: Dataset, length: int, field: str, objects: int, source: str = "data"
) -> None:
    """Refuse a window length that leaves fewer than `objects` windows."""
    data = dataset.recordings
    fits = length >= SHORTEST_WINDOW and data.window_count(length) >= objects
    if fits and dataset.kind != "points":
        return
    usable = usable_lengths(dataset, field, objects)
    if not usable:
        raise InvalidError(
            field,
            f"`{source}` is too short or too full of gaps for {objects} windows of any length. "
            "Send more data, or ask for fewer clusters.",
        )
    raise InvalidError(
        field,
        f"is {length}; use {usable[0]} to {usable[-1]}, so that at least {objects} windows fit "
        f"in `{source}` without a gap.",
    )


def check_center_size(k: int, width: int, field: str) -> None:
    if k * width > MOST_CENTER_VALUES:
        raise InvalidError(
            field,
            f"{k} centers of {width} values exceed the limit of {MOST_CENTER_VALUES:,} values. "
            "Use fewer clusters or shorter windows.",
        )
