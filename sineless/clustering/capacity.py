"""Refusing a clustering that cannot work or fit, with its estimate and a setting that would."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import ClassVar

from sineless.clustering.algorithms import Algorithm
from sineless.data.options import WindowOptions
from sineless.data.recordings import Recordings
from sineless.distances.options import TREE_WIDTH, Distance
from sineless.errors import InvalidError
from sineless.limits import Limits, gigabytes

_WORKING_SPACE = 150e6  # samples, tiles and what the allocator keeps
_OPERATIONS_PER_SECOND = 3e10  # on two cores
_USUAL_WINDOW = 32  # stands in for a length that is still to be chosen
_FOR_MANY = "'auto', 'kmeans', 'birch' or 'cure'"


@dataclass(frozen=True)
class Workload:
    # Peaks as measured by the benchmarks, rounded up.
    bytes_per_value: ClassVar[int] = 32
    bytes_per_object: ClassVar[int] = 300

    data: Recordings
    windows: WindowOptions
    objects: int
    algorithm: Algorithm
    distance: Distance
    is_experiment: bool = False  # several clusterings run at once

    @property
    def length(self) -> int:
        is_whole = self.windows.mode == "whole"
        return self.data.common_length if is_whole else self.windows.length or _USUAL_WINDOW

    @property
    def knows_objects(self) -> bool:
        """Whether their number is near enough to `objects` to refuse a job for it."""
        return True

    @property
    def pairs(self) -> float:
        """That are compared."""
        compares_all = self.algorithm.compares != "samples" and self.knows_objects
        return self.objects**2 / 2 if compares_all else 0

    def memory(self) -> float:
        size = self.data.values.size * self.bytes_per_value + self.objects * self.bytes_per_object
        if self.pairs:
            size += 8 * self.objects * self.length * self.data.channels
        tables = (self.algorithm.compares == "all pairs at once") * (1 + self.is_experiment)
        return _WORKING_SPACE + (size + 8 * self.pairs * tables) * (1 + self.is_experiment)

    def seconds(self) -> float:
        """For comparing all pairs, which is the only work that grows faster than the data."""
        is_by_tree = (
            self.length * self.data.channels <= TREE_WIDTH
            and self.distance.traits.minkowski
            and self.algorithm.by_tree
        )
        each = self.distance.cost(self.length, self.data.channels) + 30
        return 0 if is_by_tree else self.pairs * each / _OPERATIONS_PER_SECOND

    def fits(self, limits: Limits) -> bool:
        return self.memory() <= limits.memory_limit and self.seconds() <= limits.time_limit


def check_fit(work: Workload, limits: Limits) -> None:
    if work.knows_objects:
        _check_suitability(work)
    if work.fits(limits):
        return
    if work.memory() > limits.memory_limit:
        excess = f"{gigabytes(work.memory())}; the limit is {gigabytes(limits.memory_limit)}"
    else:
        excess = f"{work.seconds():.0f} s for all pairs; the limit is {limits.time_limit:.0f} s"
    raise InvalidError(
        "algorithm.name" if work.pairs else "data",
        f"'{work.algorithm.name}' on {work.data.values.size:,} values in up to {work.objects:,} "
        f"objects would take about {excess}. {_remedy(work, limits)}.",
    )


def _remedy(work: Workload, limits: Limits) -> str:
    most = bisect_left(
        range(1, work.objects), True, key=lambda n: not replace(work, objects=n).fits(limits)
    )
    if most < 2:
        share = max(limits.memory_limit - _WORKING_SPACE, 0) / (work.memory() - _WORKING_SPACE)
        return f"Send at most {int(work.data.values.size * min(share, 1) * 0.9):,} values"
    if work.windows.mode == "sliding" and not work.is_experiment:
        step = -(-work.data.window_count(work.windows.length or 2) // most)
        fewer = f"Set `windows.step` to {step + 1}"
    elif work.windows.mode == "random":
        fewer = f"Set `count` to {most}"
    else:
        fewer = f"Send data for at most {most:,} objects"
    return f"{fewer}, or use {_FOR_MANY}" if work.pairs else fewer


def _check_suitability(work: Workload) -> None:
    traits, channels, objects = work.distance.traits, work.data.channels, work.objects
    if traits.has_band and (cells := work.distance.cost(work.length, channels) / traits.cost) > 5e7:
        raise InvalidError(
            "distance.band", f"makes {cells:.1g} cells per pair; the limit is 5e+07. Narrow it."
        )
    if (width := work.length * channels) > traits.most_values:
        raise InvalidError(
            "distance.name",
            f"takes objects of up to {traits.most_values} values, not {width}. Use 'euclidean'.",
        )
    for name, spare in (("neighbors", 1), ("min_shared", 1), ("min_points", 0)):
        if (value := getattr(work.algorithm, name, None)) and value > objects - spare:
            raise InvalidError(
                f"algorithm.{name}",
                f"is {value}, but there are only {objects} objects. Use at most {objects - spare}.",
            )
