"""Which distance goes with an algorithm, and how many objects the pair can take."""

from app.analysis.parameters import DEFAULT_BAND, Algorithm, Distance
from app.analysis.parameters.algorithms import MOST_PAIR_BYTES
from app.errors import InvalidError

_MOST_OPERATIONS = 2e13  # about ten minutes on two cores
_LARGE = "'birch', 'cure', 'kmeans' or 'auto'"


def settle_distance(algorithm: Algorithm, asked: Distance | None) -> Distance:
    distance = asked or Distance.model_validate({"name": algorithm.distances[0]})
    suited = algorithm.distances
    name = f"'{algorithm.name}'"
    if getattr(algorithm, "linkage", None) == "ward":
        suited, name = ("euclidean", "mahalanobis"), "Ward linkage"
    if distance.name not in suited:
        other = "'kshape'" if distance.name == "sbd" else "'kmedoids'"
        raise InvalidError(
            "distance.name",
            f"'{distance.name}' does not suit {name}, which takes {', '.join(suited)}. For "
            f"'{distance.name}', use {other} or 'hierarchical' with average linkage.",
        )
    if distance.name == "dtw" and distance.band is None:
        return Distance(name="dtw", band=DEFAULT_BAND)
    return distance


def check_capacity(
    algorithm: Algorithm,
    distance: Distance,
    objects: int,
    length: int,
    channels: int,
    copies: int = 1,
) -> None:
    """Refuse what would take more than a few gigabytes or minutes, with the estimate.

    `copies` is how many tables of all pairs the job holds at once.
    """
    width, pairs = length * channels, objects * (objects - 1) / 2
    cells = width * (2 * (distance.band or 0) * length + 1)
    if distance.name == "dtw" and cells > 5e7:
        raise InvalidError(
            "distance.band", f"makes {cells:.1g} cells per pair; the limit is 5e+07. Narrow it."
        )
    if distance.name == "mahalanobis" and width > 5000:
        raise InvalidError(
            "distance.name", f"takes objects of up to 5000 values, not {width}. Use 'euclidean'."
        )
    for name, spare in (("neighbors", 1), ("min_shared", 1), ("min_points", 0)):
        if (value := getattr(algorithm, name, None)) and value > objects - spare:
            raise InvalidError(
                f"algorithm.{name}",
                f"is {value}, but there are only {objects} objects. Use at most {objects - spare}.",
            )
    if algorithm.compares == "samples":
        return
    size = 8 * objects * width + 8 * copies * pairs * (algorithm.compares == "all pairs at once")
    by_tree = (
        width <= 10
        and distance.name not in ("dtw", "sbd")
        and algorithm.name in ("snn", "jarvis_patrick")
    )
    cost = {"dtw": 2 * cells, "sbd": 120 * width, "manhattan": 10 * width, "chebyshev": 10 * width}
    operations = 0 if by_tree else pairs * (cost.get(distance.name, width) + 30)
    if size > MOST_PAIR_BYTES or operations > _MOST_OPERATIONS:
        raise InvalidError(
            "algorithm.name",
            f"'{algorithm.name}' compares all pairs of {objects:,} objects, which takes about "
            f"{size / 1e9:.1f} GB and {operations:.1g} operations; the limits are 4 GB and "
            f"{_MOST_OPERATIONS:g}. Use {_LARGE}, or fewer objects.",
        )
