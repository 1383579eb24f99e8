"""The calls that start a task. They are the same in this process and through a client."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from sineless.anomalies.options import Scope
from sineless.calls.request import Run, ShowProgress, keywords_of, make_request
from sineless.calls.results import Anomalies, Clustering, Meaningfulness
from sineless.data.options import Mode, Normalization
from sineless.data.preparation.options import Align, Fill, Transform
from sineless.data.reading.sources import Source, read
from sineless.meaningfulness.options import Matching
from sineless.task import Finished


class Calls:
    def __init__(self, run: Run) -> None:
        self._run = run

    read = staticmethod(read)

    def cluster(
        self,
        data: Source,
        *,
        k: int | None = None,
        windows: Mapping[str, Any] | None = None,
        algorithm: str | Mapping[str, Any] | None = None,
        distance: str | Mapping[str, Any] | None = None,
        normalization: Normalization | None = None,
        season: int | str | None = None,
        align: Align | None = None,
        transform: Transform | None = None,
        fill: Fill | None = None,
        since: str | float | date | None = None,
        until: str | float | date | None = None,
        resample: str | None = None,
        time_zone: str | None = None,
        verdict: bool | None = None,
        seed: int | None = None,
        reference: Source = None,
        select: str | Sequence[str] | None = None,
        time_limit: float | None = None,
        progress: ShowProgress = None,
        **unknown: Any,
    ) -> Clustering:
        """Find the shapes that recur in one series, or the groups in many, and test them.

        `data` is a list, an array (one series, or one in each row), a pandas or Polars series or
        frame, or a path. What is left out is chosen from the data. The keywords are the fields of
        a clustering job, such as `windows={"length": "1d"}` or `algorithm={"name": "snn"}`; `k=3`,
        `algorithm="kmeans"` and `distance="dtw"` are short forms. `select` names the series to
        use. `progress` turns the bar on or off, or is a function that is given the share done.
        """
        return Clustering.of(self._start("clustering", locals()), self._run)

    def anomalies(
        self,
        data: Source,
        *,
        length: int | str | None = None,
        count: int | None = None,
        mode: Scope | None = None,
        align: Align | None = None,
        transform: Transform | None = None,
        fill: Fill | None = None,
        since: str | float | date | None = None,
        until: str | float | date | None = None,
        resample: str | None = None,
        time_zone: str | None = None,
        verdict: bool | None = None,
        seed: int | None = None,
        select: str | Sequence[str] | None = None,
        time_limit: float | None = None,
        progress: ShowProgress = None,
        **unknown: Any,
    ) -> Anomalies:
        """Rank the most unusual stretches of one series, or the most unusual series of many.

        Each stretch gets its own length, unless a `length` such as `"1d"` is given. The keywords
        are the fields of an anomalies job; the rest is as for `cluster`.
        """
        return Anomalies.of(self._start("anomalies", locals()), self._run)

    def meaningfulness(
        self,
        data: Source,
        *,
        k: Sequence[int] | None = None,
        window: Sequence[int | str] | None = None,
        modes: Sequence[Mode] | None = None,
        algorithm: str | Mapping[str, Any] | None = None,
        distance: str | Mapping[str, Any] | None = None,
        normalization: Normalization | None = None,
        count: int | None = None,
        restarts: int | None = None,
        repeats: int | None = None,
        matching: Matching | None = None,
        transform: Transform | None = None,
        fill: Fill | None = None,
        since: str | float | date | None = None,
        until: str | float | date | None = None,
        resample: str | None = None,
        time_zone: str | None = None,
        seed: int | None = None,
        reference: Source = None,
        select: str | Sequence[str] | None = None,
        time_limit: float | None = None,
        progress: ShowProgress = None,
        **unknown: Any,
    ) -> Meaningfulness:
        """Run Keogh and Lin's experiment. The defaults are the paper's protocol.

        The keywords are the fields of a meaningfulness job; the rest is as for `cluster`.
        """
        return Meaningfulness.of(self._start("meaningfulness", locals()), self._run)

    def _start(self, kind: str, arguments: Mapping[str, Any]) -> Finished[Any]:
        return self._run(make_request(kind, keywords_of(arguments)))
