"""Refusing a job that cannot fit, with its estimate and a setting that would."""

from bisect import bisect_left
from typing import NamedTuple

from app.analysis.parameters import Algorithm, Distance, WindowOptions
from app.analysis.recordings import Recordings
from app.errors import InvalidError
from app.settings import Settings

# Peaks as measured by the benchmarks, rounded up.
_BYTES_PER_VALUE, _BYTES_PER_OBJECT, _BYTES_PER_MOTIF_STEP = 32, 300, 400
_WORKING_SPACE = 150e6  # samples, tiles and what the allocator keeps
_OPERATIONS_PER_SECOND = 3e10  # on two cores
_USUAL_WINDOW = 32  # stands in for a length that is still to be chosen
_FOR_MANY = "'auto', 'kmeans', 'birch' or 'cure'"


class Workload(NamedTuple):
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
    def pairs(self) -> float:
        """That are compared. How many motifs there are shows only when the job runs."""
        is_open = self.windows.mode == "motif" and not self.windows.length
        return 0 if self.algorithm.compares == "samples" or is_open else self.objects**2 / 2

    def memory(self) -> float:
        size = self.data.values.size * _BYTES_PER_VALUE + self.objects * _BYTES_PER_OBJECT
        if self.windows.mode == "motif":
            size = self.data.values.size * _BYTES_PER_MOTIF_STEP
        if self.pairs:
            size += 8 * self.objects * self.length * self.data.channels
        tables = (self.algorithm.compares == "all pairs at once") * (1 + self.is_experiment)
        return _WORKING_SPACE + (size + 8 * self.pairs * tables) * (1 + self.is_experiment)

    def seconds(self) -> float:
        """For comparing all pairs, which is the only work that grows faster than the data."""
        is_by_tree = (
            self.length * self.data.channels <= 10
            and self.distance.name not in ("dtw", "sbd")
            and self.algorithm.name in ("snn", "jarvis_patrick")
        )
        each = self.distance.cost(self.length, self.data.channels) + 30
        return 0 if is_by_tree else self.pairs * each / _OPERATIONS_PER_SECOND

    def fits(self, settings: Settings) -> bool:
        return self.memory() <= settings.memory_limit and self.seconds() <= settings.time_limit


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.{1 if size >= 1e9 else 2}f} GB"


def check_fit(work: Workload, settings: Settings) -> None:
    if work.fits(settings):
        return
    if work.memory() > settings.memory_limit:
        excess = f"{gigabytes(work.memory())}; the limit is {gigabytes(settings.memory_limit)}"
    else:
        excess = f"{work.seconds():.0f} s for all pairs; the limit is {settings.time_limit:.0f} s"
    raise InvalidError(
        "algorithm.name" if work.pairs else "data",
        f"'{work.algorithm.name}' on {work.data.values.size:,} values in up to {work.objects:,} "
        f"objects would take about {excess}. {_remedy(work, settings)}.",
    )


def _remedy(work: Workload, settings: Settings) -> str:
    most = bisect_left(
        range(1, work.objects), True, key=lambda n: not work._replace(objects=n).fits(settings)
    )
    if most < 2:
        share = max(settings.memory_limit - _WORKING_SPACE, 0) / (work.memory() - _WORKING_SPACE)
        return f"Send at most {int(work.data.values.size * min(share, 1) * 0.9):,} values"
    if work.windows.mode == "sliding" and not work.is_experiment:
        step = -(-work.data.window_count(work.windows.length or 2) // most)
        fewer = f"Set `windows.step` to {step + 1}"
    elif work.windows.mode == "random":
        fewer = f"Set `count` to {most}"
    else:
        fewer = f"Send data for at most {most:,} objects"
    return f"{fewer}, or use {_FOR_MANY}" if work.pairs else fewer
