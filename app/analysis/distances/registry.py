"""The distances by name."""

from collections.abc import Callable

from app.analysis.distances.blend import Blend
from app.analysis.distances.dtw import DynamicTimeWarping
from app.analysis.distances.euclidean import Cosine, Euclidean, Mahalanobis
from app.analysis.distances.metric import Metric
from app.analysis.distances.minkowski import Chebyshev, Manhattan
from app.analysis.distances.sbd import ShapeBased
from app.analysis.parameters import DEFAULT_BAND, Distance, Recipe
from app.analysis.windows import Windows

_PLAIN: dict[str, Callable[[Windows], Metric]] = {
    kind.name: kind for kind in (Euclidean, Manhattan, Chebyshev, Mahalanobis, Cosine, ShapeBased)
}


def make_metric(distance: Distance | None, windows: Windows) -> Metric:
    name = distance.name if distance else "euclidean"
    if distance and name == "dtw":
        return DynamicTimeWarping(windows, DEFAULT_BAND if distance.band is None else distance.band)
    return _PLAIN[name](windows)


def metric_for(recipe: Recipe, windows: Windows) -> Metric:
    """Left to itself, `auto` blends several distances over whole series, and reports under DTW."""
    if (
        recipe.algorithm.name == "auto"
        and recipe.distance is None
        and recipe.windows.mode == "whole"
    ):
        return Blend(windows, DEFAULT_BAND, by_shape=recipe.normalization == "z")
    return make_metric(recipe.distance, windows)
