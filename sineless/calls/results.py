"""Results as Python users get them: the API's fields, with their data and what can be done next."""

import copy
import html
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self, cast, overload

import numpy as np
from numpy.typing import NDArray
from pydantic import PrivateAttr

from sineless.anomalies.options import Scope
from sineless.anomalies.result import AnomaliesResult
from sineless.anomalies.table import as_columns
from sineless.assignment.task import AssignmentResult
from sineless.calls import saving
from sineless.calls.local import run_here
from sineless.calls.request import Run, ShowProgress, keywords_of, make_request
from sineless.calls.tables import members_frame, shares_frame
from sineless.clustering.result import ClusteringResult, other_division
from sineless.data.dataset import Dataset
from sineless.data.members import Members, in_division
from sineless.data.polars_process import with_polars
from sineless.data.preparation.options import Align
from sineless.data.reading.sources import Source
from sineless.errors import InvalidError
from sineless.meaningfulness.result import MeaningfulnessResult
from sineless.report.headlines import Headline, headline
from sineless.report.subject import Subject
from sineless.rules.task import RulesResult
from sineless.task import Finished, TaskResult

FilePath = str | os.PathLike[str]
_TYPES: dict[type, type[Result]] = {}  # by the task's result that each extends
_NOTEBOOK_STYLE = "width:100%;height:720px;border:0;border-radius:8px;resize:vertical;overflow:auto"


class Result(TaskResult):
    """What all results can do. Their fields are those of a job's `result` in the API."""

    _finished: Finished[Any] = PrivateAttr()
    _run: Run = PrivateAttr()

    def __init_subclass__(cls) -> None:
        _TYPES[cls.__bases__[-1]] = cls

    @classmethod
    def of(cls, finished: Finished[Any], run: Run) -> Self:
        """Follow-ups are given to `run`."""
        result = _TYPES[type(finished.result)].model_construct(**dict(finished.result))
        result._finished, result._run = finished, run
        return cast(Self, result)

    @property
    def data(self) -> Dataset:
        """What was analysed."""
        return self._finished.dataset

    @property
    def job_id(self) -> str | None:
        """Its id at the service that ran it, if one did."""
        return self._finished.job.id if self._finished.job else None

    @property
    def headline(self) -> Headline:
        """The verdict in a word, in a sentence that says what to do, and in detail."""
        return headline(self._finished)

    @overload
    def report(self) -> str: ...

    @overload
    def report(self, path: FilePath) -> Path: ...

    def report(self, path: FilePath | None = None) -> str | Path:
        """Write the report as one HTML file or, without a path, return its text."""
        from sineless.report.contents import render  # matplotlib is slow to import

        text = render(self._finished)
        if path is None:
            return text
        with saving.replacing(Path(path)) as file:
            file.write(text.encode())
        return Path(path)

    def save(self, path: FilePath) -> Path:
        """Write it, with its data, to one file that `sineless.load` opens."""
        saving.save(self._finished, Path(path))
        return Path(path)

    def _write(self, path: FilePath, members: Members) -> Path:
        text = with_polars("sineless.data.export:as_csv", members, self.data)
        with saving.replacing(Path(path)) as file:
            file.write(text)
        return Path(path)

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles and the notebook's apart.
        return (
            f'<iframe title="{html.escape(self.headline.sentence)}" sandbox style="{_NOTEBOOK_STYLE}" '
            f'srcdoc="{html.escape(self.report())}"></iframe>'
        )

    def __repr__(self) -> str:
        _, label, sentence, _ = self.headline
        return f"<{type(self).__name__}. {label}. {sentence}>"

    def __str__(self) -> str:
        _, label, sentence, detail = self.headline
        return f"{label}. {sentence}\n{detail}"

    def __eq__(self, other: object) -> bool:
        """The same answer and the same members, wherever they were computed."""
        if not isinstance(other, Result) or self.to_dict() != other.to_dict():
            return False
        ours, theirs = self._finished.members, other._finished.members
        return ours.keys() == theirs.keys() and all(
            np.array_equal(ours[name], theirs[name], equal_nan=True) for name in ours
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # For pools of processes. A client, with its key, stays behind.
        return Result.of, (self._finished, run_here)

    def __deepcopy__(self, _memo: Any = None) -> Self:
        return self.of(copy.deepcopy(self._finished), self._run)


class _WithMembers(Result):
    @cached_property
    def members(self) -> Any:
        """A table with a row for each series or window: pandas for pandas data, otherwise Polars."""
        return members_frame(in_division(self._finished.members), self.data)

    @cached_property
    def shares(self) -> Any:
        """A table with a row for each series: the share of its members that each cluster has."""
        clusters = len(Subject.of(self._finished).clustering.clusters)
        return shares_frame(self._finished.members, self.data, clusters)

    @property
    def labels(self) -> NDArray[np.int64]:
        """For a collection: each series' cluster, or -1, in the order of `data.names`."""
        return self._labels(self._finished.members)

    def _labels(self, members: Members) -> NDArray[np.int64]:
        if not Subject.of(self._finished).is_whole:
            raise InvalidError(
                "labels",
                "exist only where whole series were clustered. For windows, use `members`.",
            )
        return members["cluster"].copy()

    def write_members(self, path: FilePath) -> Path:
        """Write the members as CSV, exactly as the service gives them."""
        return self._write(path, in_division(self._finished.members))


class Assignment(_WithMembers, AssignmentResult):
    """New data, placed in a clustering's clusters."""


class Rules(Result, RulesResult):
    """Which of a clustering's shapes follow which."""


class Meaningfulness(Result, MeaningfulnessResult):
    """The ratios of Keogh and Lin's experiment."""


class Anomalies(Result, AnomaliesResult):
    """What is most unusual, ranked, and the `verdict` on whether chance explains it."""

    @cached_property
    def table(self) -> Any:
        """A row for each of the `anomalies`: pandas for pandas data, otherwise Polars."""
        return members_frame(as_columns(self.anomalies, self.data), self.data)

    def write_table(self, path: FilePath) -> Path:
        """Write the table as CSV, exactly as the service gives it."""
        return self._write(path, as_columns(self.anomalies, self.data))


class Clustering(_WithMembers, ClusteringResult):
    """Clusters, their members, and the `verdict` on whether they are real."""

    def members_for(self, k: int) -> Any:
        """The members in the division into `k` clusters, which is one of the `k_candidates`."""
        return members_frame(self._division(k), self.data)

    def labels_for(self, k: int) -> NDArray[np.int64]:
        """Like `labels`, in the division into `k` clusters."""
        return self._labels(self._division(k))

    def write_members(self, path: FilePath, k: int | None = None) -> Path:
        """Write the members as the service's CSV: as returned, or divided into `k` clusters."""
        return self._write(path, self._division(k))

    def _division(self, k: int | None) -> Members:
        other = other_division(k, self.cluster_count, self.k_candidates)
        return in_division(self._finished.members, other)

    def assign(
        self,
        data: Source,
        *,
        align: Align | None = None,
        time_zone: str | None = None,
        reject: bool | None = None,
        select: str | Sequence[str] | None = None,
        time_limit: float | None = None,
        progress: ShowProgress = None,
        **unknown: Any,
    ) -> Assignment:
        """Place new series, or the occurrences in a new recording, in these clusters.

        With `reject=False`, all that has a shape goes to its nearest cluster, however far that is.
        """
        request = make_request("assignment", keywords_of(locals()), self._finished)
        return Assignment.of(self._run(request), self._run)

    def anomalies(
        self,
        data: Source = None,
        *,
        length: int | str | None = None,
        count: int | None = None,
        mode: Scope | None = None,
        align: Align | None = None,
        time_zone: str | None = None,
        verdict: bool | None = None,
        seed: int | None = None,
        select: str | Sequence[str] | None = None,
        time_limit: float | None = None,
        progress: ShowProgress = None,
        **unknown: Any,
    ) -> Anomalies:
        """Rank what is unusual in new data, or in the clustered data, with these clusters as normal."""
        keywords = keywords_of(locals()) | {"data": self.data if data is None else data}
        request = make_request("anomalies", keywords, self._finished)
        return Anomalies.of(self._run(request), self._run)

    def rules(
        self,
        *,
        within: int | str | None = None,
        seed: int | None = None,
        time_limit: float | None = None,
        progress: ShowProgress = None,
        **unknown: Any,
    ) -> Rules:
        """Find rules of the form "after shape A, shape B follows `within` so many steps, or hours"."""
        request = make_request("rules", keywords_of(locals()), self._finished)
        return Rules.of(self._run(request), self._run)


def load(path: FilePath) -> Any:
    """Open a saved result, as the type that it had. Its follow-ups run in this process."""
    return Result.of(saving.load(Path(path)), run_here)
