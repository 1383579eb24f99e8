"""Clustering a collection under scikit-learn's conventions."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from sineless.calls.local import run_here
from sineless.calls.tasks import Calls
from sineless.data.dataset import FEWEST_SHAPE_STEPS
from sineless.data.members import NOISE
from sineless.data.options import Normalization
from sineless.data.preparation.transforms import are_running_totals
from sineless.data.reading.arrays import is_ragged
from sineless.data.reading.sources import Source, read
from sineless.errors import InvalidError


class Clusterer(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Groups the rows of `X`, and tests whether the groups are real.

    `X` has a series in each row, or three axes as in tslearn and aeon, or is a list of series of
    any lengths. NaN is a gap. Rows of fewer than eight values are points, which are not
    normalised. The parameters are those of `sineless.cluster`, with `random_state` as its `seed`.

    With `distance="precomputed"`, `X` is a square matrix of distances, and `predict` takes rows of
    distances to the fitted objects.

    After `fit`: `labels_` (-1 for noise), `cluster_centers_`, `n_clusters_`, `verdict_`, and the
    whole `result_`.
    """

    def __init__(
        self,
        k: int | None = None,
        *,
        algorithm: str | Mapping[str, Any] = "auto",
        distance: str | Mapping[str, Any] | None = None,
        normalization: Normalization | None = None,
        season: int | None = None,
        verdict: bool = True,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.k = k
        self.algorithm = algorithm
        self.distance = distance
        self.normalization = normalization
        self.season = season
        self.verdict = verdict
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        data, options = read(self._checked(X, reset=True)), self.get_params(deep=False)
        seed = options.pop("random_state")
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = check_random_state(seed).randint(2**31 - 1)
        # In a pipeline, earlier steps do the transforming, and a center has the features of X.
        options["transform"] = "none" if are_running_totals(data.recordings) else None
        result = Calls(run_here).cluster(data, windows={"mode": "whole"}, seed=seed, **options)
        self.result_, self.labels_, self.verdict_ = result, result.labels, result.verdict
        self.cluster_centers_ = np.array([one.center for one in result.clusters], np.float64)
        self.n_clusters_ = result.cluster_count
        return self

    def fit_predict(self, X: Any, y: Any = None) -> NDArray[np.int64]:
        return self.fit(X).labels_

    def predict(self, X: Any) -> NDArray[np.int64]:
        """Each row's cluster, or -1 for one that is unlike the members of all."""
        check_is_fitted(self)
        data = self._checked(X, reset=False)
        if not self.n_clusters_:
            return np.full(read(data).recordings.count, NOISE)
        return self.result_.assign(data).labels

    def _checked(self, X: Any, reset: bool) -> Source:
        if is_ragged(X) or getattr(X, "ndim", 2) > 2:  # their lengths may change from call to call
            for name in ("n_features_in_", "feature_names_in_") if reset else ():
                self.__dict__.pop(name, None)
            return X
        try:
            array = validate_data(
                self,
                np.ma.filled(X.astype(np.float64), np.nan) if np.ma.isMaskedArray(X) else X,
                reset=reset,
                allow_nd=True,
                ensure_all_finite="allow-nan",
                ensure_min_samples=2 if reset and self.k not in (None, 1) else 1,
            )
        except ValueError as error:
            raise InvalidError("X", str(error)) from None
        if self._is_precomputed():
            return read(array, layout="distances")
        if array.ndim > 2:
            return array
        # Unlike in `read`, one row or one column is still a collection.
        are_points = array.shape[1] < FEWEST_SHAPE_STEPS and not np.isnan(array).any()
        return read(array, layout="points" if are_points else "rows")

    def _is_precomputed(self) -> bool:
        return self.distance in ("precomputed", {"name": "precomputed"})

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        tags.input_tags.pairwise = self._is_precomputed()
        return tags
