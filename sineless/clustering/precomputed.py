"""The options of a clustering whose data is a matrix of distances."""

from sineless.clustering.options import ClusteringOptions
from sineless.data.dataset import Dataset
from sineless.data.preparation.options import Preparation
from sineless.distances.options import Distance
from sineless.errors import InvalidError


def for_matrix(options: ClusteringOptions, dataset: Dataset) -> ClusteringOptions:
    """With all that a matrix implies, if either the data or the distance says that it is one."""
    if not (options.is_precomputed or dataset.kind == "distances"):
        return options
    if options.distance and not options.is_precomputed:
        raise InvalidError(
            "distance.name",
            f"is '{options.distance.name}', but the data is distances already. Leave it out.",
        )
    given = options.model_dump(
        include={*Preparation.model_fields, "normalization", "season", "align"}, exclude_none=True
    )
    given |= {f"windows.{name}": one for name, one in options.windows if one is not None}
    for name in (name for name, value in given.items() if value not in ("none", "whole")):
        raise InvalidError(name, "does not apply to a matrix of distances. Leave it out.")
    return options.model_copy(update={"distance": Distance(name="precomputed")})
