"""Which distance goes with an algorithm, and whether the pair suits the objects."""

from app.analysis.parameters import DEFAULT_BAND, Algorithm, Distance
from app.analysis.parameters.common import EUCLIDEAN_DISTANCES
from app.errors import InvalidError


def settle_distance(algorithm: Algorithm, asked: Distance | None) -> Distance:
    distance = asked or Distance.model_validate({"name": algorithm.distances[0]})
    suited = algorithm.distances
    name = f"'{algorithm.name}'"
    if getattr(algorithm, "linkage", None) == "ward":
        suited, name = EUCLIDEAN_DISTANCES, "Ward linkage"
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


def check_suitability(
    algorithm: Algorithm, distance: Distance, objects: int, length: int, channels: int
) -> None:
    width = length * channels
    if distance.name == "dtw" and (cells := distance.cost(length, channels) / 2) > 5e7:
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
