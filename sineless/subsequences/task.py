"""Settling a clustering of windows against its data."""

from sineless.clustering.algorithms import given_k
from sineless.clustering.capacity import Workload
from sineless.clustering.options import ClusteringOptions
from sineless.clustering.task import Plan, settle, settle_data
from sineless.data import checks
from sineless.data.dataset import Dataset
from sineless.data.options import WindowOptions
from sineless.errors import InvalidError
from sineless.task import Inputs


def is_asked_for(options: ClusteringOptions, _inputs: Inputs) -> bool:
    return options.windows.mode in ("sliding", "random")


def plan(options: ClusteringOptions, inputs: Inputs) -> Plan:
    draft, k = settle_data(options, inputs.datasets["data"], "sliding"), given_k(options.algorithm)
    objects = _count_windows(draft.parameters.windows, draft.prepared.dataset, k or 1)
    return settle(draft, inputs, objects, Workload)


def _count_windows(options: WindowOptions, dataset: Dataset, k: int) -> int:
    """The most windows that these options can give."""
    data, length = dataset.recordings, options.length
    shortest = checks.SHORTEST_CHOSEN_WINDOW  # a length that is left open is chosen later
    checks.check_length(
        dataset, shortest if length is None else length, "windows.length", max(k, 2)
    )
    available = data.window_count(length or shortest, options.step or 1)
    if not available and options.period:
        raise InvalidError(
            "windows.length",
            f"fits nowhere without a gap, if windows start every {options.period!r} on the calendar. "
            "Send more data, or set `windows.origin` or `fill`.",
        )
    if not available:
        raise InvalidError(
            "windows.step", f"is {options.step}, which meets only gaps. Use a smaller one."
        )
    if (options.count or 0) > available:
        raise InvalidError(
            "windows.count", f"is {options.count}, but only {available} windows fit. Use fewer."
        )
    if options.mode == "random" and not options.count:
        return max(data.random_window_count(length or shortest), k)
    return options.count or available
