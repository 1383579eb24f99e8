"""What every task is made of. `registry` lists the tasks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from sineless.data.dataset import Dataset
from sineless.data.members import Members
from sineless.kernels.arrays import Floats
from sineless.kernels.forks import import_late
from sineless.kernels.progress import Part, Progress, run_parts, silent
from sineless.limits import Limits
from sineless.options import Strict
from sineless.significance.verdict import Grounds


class TaskResult(BaseModel):
    def to_dict(self) -> dict[str, Any]:
        """As the service gives it, in a job's `result`."""
        return self.model_dump()


DATA_HELP = "Inline data, a generator or a stored dataset."
EXAMPLE_JOB_ID = "ID-OF-A-CLUSTERING-JOB"


class TimeLimit(Strict):
    time_limit: float | None = Field(
        None,
        gt=0,
        description="Seconds that the job may run before it fails. Default and most: the "
        "server's limit.",
    )


class JobStamp(NamedTuple):
    id: str
    finished_at: datetime

    @classmethod
    def of(cls, job: Mapping[str, Any]) -> JobStamp:
        """From a job's JSON."""
        return cls(job["id"], datetime.fromisoformat(job["finished_at"]))


@dataclass(frozen=True, eq=False)
class Finished[Answer: TaskResult]:
    """A result with all that it came from: enough to report it, save it or build on it."""

    kind: JobKind[Any, Answer]
    request: dict[str, Any]
    result: Answer
    dataset: Dataset  # its own or, for a kind that takes no data, its source's
    members: Members  # of `dataset`; empty for a kind that has none
    source: Finished[Any] | None = None  # the clustering that it builds on
    job: JobStamp | None = None  # if a service ran it


@dataclass(frozen=True)
class Inputs:
    limits: Limits
    datasets: dict[str, Dataset]  # by the request's field
    source: Finished[Any] | None = None


@dataclass(frozen=True)
class Outcome[Answer: TaskResult]:
    """What a method hands back. The result's explanation is still to be written."""

    result: Answer
    members: Members = field(default_factory=dict)
    grounds: Grounds | None = None


@dataclass(frozen=True)
class JobKind[Options: Strict, Answer: TaskResult]:
    """What can be asked for. The service makes a route and its schemas from this."""

    name: str
    summary: str
    call: str  # what asks for it in Python
    options: type[Options]
    result: type[Answer]
    examples: dict[str, Any]
    data: dict[str, str]  # each field that takes data, and its help. Only `data` is required
    follows_up: bool | Literal["optionally"] = False  # it builds on a clustering
    is_checked_by_value: bool = False  # if not, the data's outline is enough to accept it


@dataclass(frozen=True)
class Task[Options: Strict, Plan, Answer: TaskResult]:
    """One way of answering a kind of job.

    Its folder's `method` module has `run(plan, inputs, progress)` or, for work `in_parts`,
    `split(plan, inputs)` and `join(plan, results)`. It is imported only when the task runs, so
    that planning loads no kernel.
    """

    folder: str
    kind: JobKind[Options, Answer]
    plan: Callable[[Options, Inputs], Plan]  # settles the defaults, and refuses what cannot work
    explain: Callable[[Plan, Outcome[Answer]], Answer] = lambda _plan, outcome: outcome.result
    is_asked_for: Callable[[Options, Inputs], bool] = lambda _options, _inputs: True
    in_parts: bool = False

    def load_method(self) -> Any:
        return import_late(f"sineless.{self.folder}.method:")


@dataclass(frozen=True)
class Planned:
    """A request that has passed its checks."""

    task: Task[Any, Any, Any]
    plan: Any
    inputs: Inputs

    def run(self, progress: Progress = silent) -> Outcome[Any]:
        if self.task.in_parts:
            return self.join(run_parts(list(self.split().values()), progress))
        return self._explained(self.task.load_method().run(self.plan, self.inputs, progress))

    def split(self) -> dict[str, Part]:
        """Named pieces, which may be computed anywhere and in any order."""
        parts: dict[str, Part] = self.task.load_method().split(self.plan, self.inputs)
        return parts

    def join(self, results: list[Floats]) -> Outcome[Any]:
        return self._explained(self.task.load_method().join(self.plan, results))

    def _explained(self, outcome: Outcome[Any]) -> Outcome[Any]:
        return replace(outcome, result=self.task.explain(self.plan, outcome))
