"""Checks of options against the data, shared by the tasks that take windows."""

from bisect import bisect_left
from collections.abc import Callable

from sineless.data.dataset import Dataset
from sineless.data.options import Normalization
from sineless.data.recordings import Recordings
from sineless.errors import InvalidError

SHORTEST_WINDOW = 2
SHORTEST_CHOSEN_WINDOW = 4
MOST_CENTER_VALUES = 10_000_000


def default_normalization(dataset: Dataset) -> Normalization:
    return "none" if dataset.kind == "points" else "z"


def refuse_points(dataset: Dataset, field: str) -> None:
    if dataset.kind == "points":
        raise InvalidError(field, "points have no windows. Use mode 'whole', or send `series`.")


def refuse_unchosen_columns(dataset: Dataset, other_fix: str) -> None:
    if dataset.kind == "columns" and dataset.recordings.count > 1 and not dataset.is_selection:
        raise InvalidError(
            "data.select",
            f"the dataset's columns may be unlike quantities: {dataset.list_names()}. Select the "
            f"ones to use, or {other_fix} to use them all.",
        )


def longest_length(data: Recordings, fits: Callable[[int], bool]) -> int:
    """The longest window that `fits`, given that every shorter one does."""
    lengths = range(1, int(data.gapless_runs[1].max(initial=0)) + 1)
    return bisect_left(lengths, True, key=lambda length: not fits(length))


def check_length(
    dataset: Dataset, length: int, field: str, objects: int, source: str = "data"
) -> None:
    """Refuse a window length that leaves fewer than `objects` windows."""
    refuse_points(dataset, field)

    def fits(tried: int) -> bool:
        return dataset.recordings.window_count(tried) >= objects

    if length >= SHORTEST_WINDOW and fits(length):
        return
    if (longest := longest_length(dataset.recordings, fits)) < SHORTEST_WINDOW:
        raise InvalidError(
            field,
            f"`{source}` is too short or too full of gaps for {objects} windows of any length. "
            "Send more data, or ask for fewer clusters.",
        )
    raise InvalidError(
        field,
        f"is {length}; use {SHORTEST_WINDOW} to {longest}, so that at least {objects} windows fit "
        f"in `{source}` without a gap.",
    )


def check_center_size(k: int, width: int, field: str) -> None:
    if k * width > MOST_CENTER_VALUES:
        raise InvalidError(
            field,
            f"{k} centers of {width} values exceed the limit of {MOST_CENTER_VALUES:,} values. "
            "Use fewer clusters or shorter windows.",
        )


def check_channels(dataset: Dataset, like: Dataset, field: str) -> None:
    if (has := dataset.recordings.channels) != (needs := like.recordings.channels):
        raise InvalidError(field, f"has {has} channels. Give it {needs}, like the clustered data.")
