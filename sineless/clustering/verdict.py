"""Judging a clustering of a collection by the valleys between its clusters."""

from dataclasses import replace

import numpy as np

from sineless.clustering import fitting
from sineless.clustering.algorithms import Auto, takes_k
from sineless.clustering.choosing import choose
from sineless.clustering.options import Parameters
from sineless.clustering.partition import Compared, Partition
from sineless.data.scaling import on_sphere
from sineless.data.windows import Windows, windows_of_rows
from sineless.distances.blend import Blend, View
from sineless.distances.euclidean import Euclidean
from sineless.distances.metric import Metric, all_pairs
from sineless.distances.options import TREE_WIDTH
from sineless.distances.shared import Shared
from sineless.kernels.arrays import Floats, sample_indices, unit_rows
from sineless.kernels.progress import Progress, portion
from sineless.significance import collections
from sineless.significance.monte_carlo import MOST_SURROGATE_CENTERS, Assessment, Judgement
from sineless.significance.splits import ENOUGH_OBJECTS, SplitTest
from sineless.significance.verdict import Finding

_MOST_TESTED = 1000
_MOST_TESTED_BY_DENSITY = 2500  # in few dimensions, gaps may be too thin for a small sample
_MOST_SHOWN = 60  # objects in the one group whose centers are drawn beside the data's
_NEAR = 0.4  # noise in 30 or more dimensions has its nearest neighbours farther than this
_COMMON = 0.25  # of the objects' variance, that their mean shape holds


def judge_collection(
    parameters: Parameters,
    windows: Windows,
    metric: Metric,
    found: Partition,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[Partition, Assessment, int]:
    """The clusters to return, their verdict, and the number of objects that this rests on."""
    if (k := len(found.centers)) < 2:
        judgement = Judgement.of(1, 0, True) if windows.size >= ENOUGH_OBJECTS else Judgement()
        judged = [one._replace(judgement=judgement) for one in found.divisions[:1]]
        found = replace(found, divisions=judged + found.divisions[1:])
        return found, Assessment(judgement, [judgement] * k, 0), 0
    if found.own_test and (own := found.own_test(rng, progress)).decides:
        found, assessment = choose(parameters, windows, metric, found, own, own.objects, rng)
        centers = _surrogate_centers(parameters, windows, metric, len(found.centers), rng)
        return found, replace(assessment, surrogate_centers=centers), len(own.objects)
    compared = _compare(parameters, windows, metric, found, rng, portion(progress, 0, 0.7))
    tested = windows.take(compared.objects)
    # The weightiest distance comes first, and stands for all where only one is needed.
    tables = sorted(
        zip(compared.views, compared.tables, strict=True), key=lambda one: -one[0].weight
    )
    distances, *others = (
        _as_lengths(table, one.metric) for one, table in tables if not one.is_features
    )
    plain = all_pairs(compared.rows, Euclidean(tested)) if isinstance(metric, Blend) else distances
    test = SplitTest(
        distances,
        _shapes(compared.rows, distances, metric) if _is_scaled(parameters, tested) else None,
        plain=plain,
        others=others,
        features=[table for one, table in tables if one.is_features],
    )
    found, assessment = choose(parameters, windows, metric, found, test, compared.objects, rng)
    findings = [_kind(plain, tested, metric)] if assessment.overall.meaningful is False else []
    shown = _surrogate_centers(parameters, tested, metric, len(found.centers), rng)
    return found, replace(assessment, findings=findings, surrogate_centers=shown), tested.size


def _compare(
    parameters: Parameters,
    windows: Windows,
    metric: Metric,
    found: Partition,
    rng: np.random.Generator,
    progress: Progress,
) -> Compared:
    """A sample's distances. Where they have to be measured first, dear ones get a smaller sample."""
    is_thin = not takes_k(parameters.algorithm) and windows.width <= TREE_WIDTH
    most = _MOST_TESTED_BY_DENSITY if is_thin else _MOST_TESTED
    if found.compared:
        return found.compared.take(sample_indices(len(found.compared.objects), most, rng))
    sample = sample_indices(windows.size, int(np.clip(np.sqrt(4e9 / metric.cost), 200, most)), rng)
    rows = windows.rows(sample)
    return Compared.of(sample, rows, [View.plain(rows, metric)], progress)


def _as_lengths(table: Floats, metric: Metric) -> Floats:
    """One minus a correlation is the square of a length."""
    is_square = metric.traits.error_power == 1 and not metric.traits.has_units
    return np.sqrt(np.maximum(table, 0)) if is_square else table


def _nearness(squares: Floats) -> float:
    """The squared distance to the nearest few objects, over that to all."""
    few = min(6, len(squares) - 1)
    nearest = np.partition(squares, few, axis=1)[:, : few + 1].sum(axis=1) / few
    return float(nearest.mean() / (squares.mean() + 1e-300))


def _is_scaled(parameters: Parameters, windows: Windows) -> bool:
    """Whether the objects have been brought to one level and size, by us or before they came."""
    # For a matrix of distances, `_shapes` finds that out.
    if parameters.normalization in ("z", "minmax") or parameters.is_precomputed:
        return True
    rows = windows.rows()
    size = np.nanstd(rows, axis=1).mean()
    return any(
        all(measure(rows, axis=1).std() < 0.03 * size for measure in pair)
        for pair in ((np.nanmean, np.nanstd), (np.nanmin, np.nanmax))
    )


def _shapes(rows: Floats, distances: Floats, metric: Metric) -> Floats | None:
    """Centered unit vectors. Gaps are filled from the nearest rows, or short rows would lie midway."""
    if metric.traits.is_given:
        return on_sphere(distances)
    if isinstance(metric, Shared):
        rows, weights = metric.on_one_scale(rows), (1.0 + distances.argsort().argsort()) ** -2
        filled = weights @ np.nan_to_num(rows) / (weights @ ~np.isnan(rows) + 1e-300)
        rows = np.where(np.isnan(rows), filled, rows)
    values = rows.reshape(len(rows), metric.channels, -1)
    return unit_rows((values - values.mean(axis=2, keepdims=True)).reshape(len(rows), -1))


def _kind(distances: Floats, windows: Windows, metric: Metric) -> Finding:
    """What a collection without groups is. This explains a verdict, and does not decide it."""
    if _nearness(np.square(distances)) < _NEAR:
        return "continuum"
    shapes = _shapes(windows.rows(), distances, metric)
    shared = 0 if shapes is None else np.square(shapes.mean(axis=0)).sum()
    return "one_shape" if shared > _COMMON else "unrelated"


def _surrogate_centers(
    parameters: Parameters, windows: Windows, metric: Metric, k: int, rng: np.random.Generator
) -> Floats:
    if metric.traits.is_given:  # a medoid has no shape to set beside another
        return np.empty((0, windows.width))
    rows = windows.rows(sample_indices(windows.size, _MOST_SHOWN, rng))
    rows = windows.to_user_units(metric.on_one_scale(rows) if isinstance(metric, Shared) else rows)
    drawn = collections.gaussian(rows.reshape(len(rows), -1, windows.length), rng)
    theirs = windows_of_rows(drawn, parameters.normalization or "z")
    algorithm = Auto(k=min(k, MOST_SURROGATE_CENTERS))  # it takes any distance and sample
    found = fitting.fit(theirs, algorithm, fitting.metric_for(parameters, theirs), rng)
    return theirs.to_user_units(found.centers)
