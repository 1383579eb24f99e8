"""What a clustering gives."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field, field_validator

from sineless.clustering.algorithms import ALGORITHMS, Auto
from sineless.clustering.options import Parameters
from sineless.errors import InvalidError
from sineless.kernels.arrays import Floats
from sineless.options import MOST_CLUSTERS, optional
from sineless.significance.verdict import Judged, Shape, Verdict
from sineless.task import TaskResult

MOST_PORTRAYED = 100  # the clusters that get a profile and a description
_OWN_SHAPES_SINCE = 5  # a method version


def as_lists(center: Floats) -> Any:
    """(channels, steps) as a `Shape`."""
    values = center[0] if len(center) == 1 else center
    gaps = np.isnan(values)
    return (np.where(gaps, np.array(None), values) if gaps.any() else values).tolist()


class Typical(BaseModel):
    """One member."""

    series: str = Field(description="The name of its series.")
    start: int = Field(description="Its first step.")


class Atypical(Typical):
    """A member that lies far out."""

    distance: float = Field(description="To its cluster's center.")


class Part(BaseModel):
    """The steps of the center at which a cluster differs most from the others, once normalised."""

    start: int = Field(description="The first step, from 0. For points, the coordinate.")
    end: int = Field(description="The last step.")
    channel: int = Field(description="From 0.")
    direction: Literal["higher", "lower"] = Field(description="Than the other clusters' members.")
    separation: float = Field(
        description="How often a member's mean there lies that way from that of another cluster's "
        "member: 0.5 is chance, and 1 always."
    )
    start_time: str | int | float | None = optional("Where whole series share their times.")
    end_time: str | int | float | None = optional("Of the last step.")
    when: str = Field("", description="The steps in words, such as `from 07:00 to 09:30`.")


class Cluster(Judged):
    """A group of similar objects."""

    id: int = Field(description="From 0, largest first.")
    size: int = Field(description="Number of members.")
    center: Shape = Field(
        description="Its shape, in normalised units. With several channels, a list for each. Null "
        "at a step where no member has a value."
    )
    profile: Shape | None = optional(
        "The center in the data's own units, and in the same form. It, its band, `description`, "
        f"`distinctive` and `least_typical` are given for the {MOST_PORTRAYED} largest clusters."
    )
    profile_low: Shape | None = optional(
        "The lower edge of a band that holds the profile and, at each step, at least the middle two "
        "thirds of the members."
    )
    profile_high: Shape | None = optional("The upper edge of that band.")
    description: str | None = optional("A line in plain words that sets it apart from the others.")
    distinctive: Part | None = optional("The part that sets it apart, if there are other clusters.")
    length: int | None = optional("Motifs only: the steps of a typical member, and of the center.")
    duration: str | None = optional("Motifs only: that length in words, if the data has dates.")
    channels: list[int] | None = optional("Motifs only: the channels that carry it, from 0.")
    season: float | None = optional(
        "If a motif lies beneath a cycle: that cycle's period in steps. Its center and its members' "
        "distance, level and size are then of what is left without the cycle."
    )
    typical: Typical = Field(description="The member nearest to the center.")
    least_typical: list[Atypical] | None = optional(
        "Up to five members, and at most half of them: the farthest from the center first."
    )
    same_as: int | None = optional(
        "A larger cluster that the data does not part this one from. That one bears their verdict."
    )
    correlations: dict[str, float | None] | None = Field(
        None, description="Of the center with each `reference` series, by name."
    )
    weekdays: dict[str, int] | None = optional(
        "For dated windows shorter than a week: how many members start on each weekday."
    )

    @property
    def steps(self) -> int:
        """Of its center."""
        return len(self.center[0] if isinstance(self.center[0], list) else self.center)


class Durations(BaseModel):
    """Steps as time, in words such as "24 hours"."""

    step: str = Field(description="Of one step.")
    length: str | None = Field(description="Of a window, or of the largest motif.")
    period: str | None = Field(description="Between repeats.")


class Quality(BaseModel):
    """How well the clusters separate. Null where a score is undefined."""

    silhouette: float | None = Field(description="From -1 to 1; higher is better separated.")
    davies_bouldin: float | None = Field(description="Spread over separation; lower is better.")
    calinski_harabasz: float | None = Field(
        description="Variance between over within; higher is better."
    )
    dunn: float | None = Field(description="Least gap over greatest diameter; higher is better.")
    ari: float | None = Field(None, description="Adjusted Rand index against the data's labels.")
    nmi: float | None = Field(None, description="Normalised mutual information with the labels.")
    sample_size: int | None = Field(description="Objects behind silhouette and Dunn, if not all.")


class KCandidate(BaseModel):
    """A number of clusters that was tried."""

    k: int = Field(description="The number of clusters.")
    score: float = Field(description="Higher is better.")
    meaningful: bool | None = Field(
        None, description="Whether even its weakest split is real. Null if that was not tested."
    )
    p_value: float | None = Field(None, description="Of its weakest split.")
    effect_size: float | None = Field(None, description="Of its weakest split, from 0 to 1.")
    sizes: list[int] | None = optional(
        "Of its clusters, largest first. Its members are at /v1/jobs/{id}/members?k=. Results of "
        "earlier releases have neither."
    )


class Merge(BaseModel):
    """Nodes below the number of subtrees are subtrees; each merge makes the next node."""

    left: int = Field(description="One node.")
    right: int = Field(description="The other.")
    height: float = Field(description="The distance at which they join.")


class Dendrogram(BaseModel):
    """The top of a hierarchical clustering's tree."""

    sizes: list[int] = Field(description="Objects in each subtree at the bottom.")
    clusters: list[int] = Field(description="The cluster of each subtree's first object.")
    merges: list[Merge] = Field(description="Lowest first.")


class ClusteringResult(TaskResult):
    """The clusters. Their members are at /v1/jobs/{id}/members."""

    method_version: int = Field(description="Rises when a release changes what a request gives.")
    parameters: Parameters = Field(description="What was used, with nothing left open.")
    chosen: list[str] = Field(description="The parameters that the service chose from the data.")
    clusters: list[Cluster] = Field(
        description=f"Largest first, and at most {MOST_CLUSTERS:,}; see `unlisted_clusters`."
    )
    unlisted_clusters: int = Field(
        0,
        description="Smaller clusters that are past the limit. Their members still have their ids.",
    )
    verdict: Verdict | None = Field(description="Null if it was turned off.")
    period: float | None = Field(None, description="Steps between repeats, if they are regular.")
    durations: Durations | None = optional("If the data has dates.")
    times: list[str] | list[int | float] | None = optional(
        "Where whole series were compared by date: the time of each step of a center."
    )
    other_lengths: list[int] = Field(
        [], description="Further promising values of `windows.length`."
    )
    member_count: int = Field(description="Objects listed as members.")
    noise_count: int = Field(description="Members that are in no cluster.")
    quality: Quality = Field(description="Scores of the clustering.")
    iterations: int | None = Field(None, description="Passes that an iterative algorithm took.")
    dendrogram: Dendrogram | None = Field(None, description="For hierarchical clustering.")
    k_candidates: list[KCandidate] = Field(
        [],
        description="If k was chosen: its division, then the others that were tried, best first.",
    )
    notes: list[str] = Field(description="What was left out, filled in or sampled, in plain words.")

    @property
    def cluster_count(self) -> int:
        return len(self.clusters) + self.unlisted_clusters

    @property
    def has_levels(self) -> bool:
        """Whether clusters have a length and channels, and members a level and a size."""
        return self.parameters.windows.mode == "motif" and self.method_version >= _OWN_SHAPES_SINCE

    @property
    def has_own_lengths(self) -> bool:
        """Whether members may differ from `windows.length`."""
        return self.has_levels and "windows.length" in self.chosen

    @property
    def lengths(self) -> list[int | None]:
        """Of each cluster's typical member, or None for whole series."""
        return [one.length or self.parameters.windows.length for one in self.clusters]

    @field_validator("parameters", mode="before")
    @classmethod
    def _as_used(cls, stored: Any) -> Any:
        """What an algorithm chose need not be something that a user may ask for, such as k 0."""
        if not isinstance(stored, dict):
            return stored
        algorithm = ALGORITHMS[stored["algorithm"]["name"]].model_construct(**stored["algorithm"])
        rest = Parameters.model_validate(stored | {"algorithm": Auto()})
        return rest.model_copy(update={"algorithm": algorithm})

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump() | {"parameters": self.parameters.model_dump(exclude_none=True)}


def other_division(k: int | None, count: int, candidates: Sequence[KCandidate]) -> int | None:
    """`k`, unless it is the `count` of clusters that were returned. It has to be one that was kept."""
    kept = sorted({count, *(one.k for one in candidates if one.sizes)})
    if k is not None and k not in kept:
        raise InvalidError(
            "k",
            f"is {k!r}, but this result has divisions only for {', '.join(map(str, kept))}. Use one "
            "of those, or cluster again with that k.",
        )
    return None if k in (None, count) else int(k or 0)
