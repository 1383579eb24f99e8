"""Each algorithm's options and traits. They stand apart from its kernels, which checks never load."""

from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import Discriminator, Field, Tag, model_validator

from sineless.distances.options import DISTANCES, distances_that
from sineless.options import MOST_CLUSTERS, NumberOfClusters, Strict, Vector

_EVERY_DISTANCE = tuple(DISTANCES)
_MOST_NEIGHBORS = 500


class _Options(Strict):
    # The file here that has `fit(windows, options, metric, rng, progress)`, and perhaps its own
    # `independent_runs` for the paper's experiment.
    module: ClassVar[str]
    distances: ClassVar[tuple[str, ...]] = ("euclidean",)  # the first is the default
    compares: ClassVar[Literal["samples", "all pairs", "all pairs at once"]] = "samples"
    by_center: ClassVar[bool] = False  # every object is in the cluster of its nearest center
    chooses_k: ClassVar[bool] = False  # otherwise, k is chosen by silhouette
    by_tree: ClassVar[bool] = False  # in few dimensions, a tree spares it all pairs
    needs_vectors: ClassVar[bool] = False  # distances alone will not do, so rows may have no gaps


class _Counted(_Options):
    k: NumberOfClusters | None = Field(None, description="Number of clusters. Default: chosen.")


class _Restarted(_Counted):
    restarts: int | None = Field(
        None,
        ge=1,
        le=1000,
        description="Runs from fresh starts, of which the best is kept. Default 3.",
    )


class Auto(_Counted):
    """The best general choice: for whole series, shared neighbours under several distances."""

    module = "auto"
    chooses_k = True
    distances = _EVERY_DISTANCE
    name: Literal["auto"] = Field("auto", description="The algorithm.")


def _init_form(value: Any) -> str:
    return "<centers>" if isinstance(value, list) else "<method>"


class KMeans(_Restarted):
    """Lloyd's k-means. Of several restarts, the one with the least squared error is kept.

    Centers are means; medians under `manhattan`; barycenters under `dtw`, `msm` and `twe`.
    """

    module = "kmeans"
    by_center = True
    # Under `sbd` it is k-Shape.
    distances = distances_that(lambda traits: traits.algorithm != "kshape" and not traits.is_given)
    name: Literal["kmeans"] = Field(description="The algorithm.")
    max_iterations: int = Field(300, ge=1, le=100_000, description="Most passes in one run.")
    tolerance: float = Field(
        1e-4,
        ge=0,
        le=1,
        description="A run stops when the centers' squared movement is at most this share of the "
        "objects' mean variance. With 0 it stops only when no object changes cluster, "
        "as always under other distances than `euclidean`.",
    )
    init: (
        Annotated[
            Annotated[Literal["k-means++", "random"], Tag("<method>")]
            | Annotated[
                list[Vector], Field(min_length=1, max_length=MOST_CLUSTERS), Tag("<centers>")
            ],
            Discriminator(_init_form),
        ]
        | None
    ) = Field(
        None,
        description="`k-means++` (the default), `random` objects (the default in a meaningfulness "
        "job), or a list of centers in normalised units, several channels end to end.",
    )

    @model_validator(mode="after")
    def _given_centers_agree(self) -> KMeans:
        if isinstance(self.init, list):
            if self.k not in (None, len(self.init)):
                raise ValueError(
                    f"`k` is {self.k} but `init` has {len(self.init)} centers. Drop `k`"
                )
            if self.restarts not in (None, 1):
                raise ValueError("every restart from given centers is the same. Drop `restarts`")
            self.k = len(self.init)
        return self


class Hierarchical(_Counted):
    """Agglomerative clustering, cut to exactly k groups."""

    module = "hierarchical"
    distances = _EVERY_DISTANCE
    compares = "all pairs at once"
    name: Literal["hierarchical"] = Field(description="The algorithm.")
    linkage: Literal["complete", "average", "ward", "single"] | None = Field(
        None,
        description="Default: `ward` under `euclidean`, `mahalanobis`, and `precomputed` distances "
        "that are Euclidean; otherwise `average`.",
    )


class Mixture(_Restarted):
    """A Gaussian mixture fitted by expectation-maximisation."""

    module = "mixture"
    needs_vectors = True
    name: Literal["em"] = Field(description="The algorithm.")


class SelfOrganizingMap(_Restarted):
    """A chain of k units, trained in batches."""

    module = "som"
    needs_vectors = True
    by_center = True
    distances = distances_that(lambda traits: not (traits.aligns or traits.is_given))
    name: Literal["som"] = Field(description="The algorithm.")


class KMedoids(_Restarted):
    """Each center is one of the objects."""

    module = "kmedoids"
    by_center = True
    distances = _EVERY_DISTANCE
    name: Literal["kmedoids"] = Field(description="The algorithm.")


class KShape(_Restarted):
    """k-means for shapes that may be shifted."""

    module = "generalized_kmeans"
    by_center = True
    distances = ("sbd",)
    name: Literal["kshape"] = Field(description="The algorithm.")


class Birch(_Counted):
    """One pass summarises the objects, and Ward's method merges the summaries. For millions."""

    module = "birch"
    needs_vectors = True
    by_center = True
    name: Literal["birch"] = Field(description="The algorithm.")


class Cure(_Counted):
    """Merges a partitioned sample by scattered representatives. For millions, in clusters of any form."""

    module = "cure"
    needs_vectors = True
    name: Literal["cure"] = Field(description="The algorithm.")


class _Density(_Options):
    distances = _EVERY_DISTANCE
    compares = "all pairs"
    attach_noise: bool = Field(
        False, description="Give each leftover its nearest member's cluster."
    )


class Dbscan(_Density):
    """Clusters are connected regions with at least `min_points` within `radius`."""

    module = "dbscan"
    name: Literal["dbscan"] = Field(description="The algorithm.")
    radius: float | None = Field(None, ge=0, description="After normalization. Default: chosen.")
    min_points: int | None = Field(
        None,
        ge=1,
        le=_MOST_NEIGHBORS,
        description="For a core point, itself included. Default: chosen.",
    )


class _SharedNeighbors(_Density):
    module = "shared_neighbors"
    by_tree = True
    neighbors: int | None = Field(
        None,
        ge=1,
        le=_MOST_NEIGHBORS,
        description="Length of each neighbour list. Default: chosen.",
    )
    min_shared: int | None = Field(
        None,
        ge=1,
        le=_MOST_NEIGHBORS,
        description="Mutual neighbours are linked if what their lists share, plus one, "
        "reaches this. Default: chosen.",
    )

    @model_validator(mode="after")
    def _can_be_reached(self) -> _SharedNeighbors:
        for name, spare in (("min_shared", 0), ("min_points", 1)):
            if self.neighbors and (getattr(self, name, None) or 0) > self.neighbors + spare:
                raise ValueError(
                    f"`{name}` cannot be reached. Use at most {self.neighbors + spare}"
                )
        return self


class JarvisPatrick(_SharedNeighbors):
    """Clusters are the connected parts of the shared-neighbour graph, single objects included."""

    name: Literal["jarvis_patrick"] = Field(description="The algorithm.")


class Snn(_SharedNeighbors):
    """DBSCAN on the shared-neighbour graph, which copes with many dimensions and varying density."""

    name: Literal["snn"] = Field(description="The algorithm.")
    min_points: int | None = Field(
        None,
        ge=1,
        le=_MOST_NEIGHBORS + 1,
        description="Links, plus one, that make a core point. Default: chosen.",
    )


Algorithm = Annotated[
    Auto
    | KMeans
    | Hierarchical
    | Mixture
    | SelfOrganizingMap
    | KMedoids
    | KShape
    | Birch
    | Cure
    | Dbscan
    | JarvisPatrick
    | Snn,
    Field(discriminator="name"),
]


ALGORITHMS: dict[str, type[Algorithm]] = {
    get_args(options.model_fields["name"].annotation)[0]: options
    for options in get_args(get_args(Algorithm)[0])
}


def given_k(algorithm: Algorithm) -> int | None:
    return algorithm.k if isinstance(algorithm, _Counted) else None


def takes_k(algorithm: Algorithm) -> bool:
    return isinstance(algorithm, _Counted)


def has_round_clusters(algorithm: Algorithm) -> bool:
    """Whether a center stands for its cluster, which it does not for a chain or a dense region."""
    if isinstance(algorithm, Hierarchical):
        return algorithm.linkage != "single"
    return algorithm.by_center or isinstance(algorithm, Mixture)


def leaves_count_open(algorithm: Algorithm) -> bool:
    """Whether the user set nothing that decides how many clusters there are."""
    deciding = ("k", "radius", "min_points", "neighbors", "min_shared")
    return all(getattr(algorithm, name, None) is None for name in deciding)


def with_k(algorithm: Algorithm, k: int) -> Algorithm:
    return algorithm.model_copy(update={"k": k}) if takes_k(algorithm) else algorithm
