"""A Gaussian mixture, through scikit-learn."""

import warnings
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from sineless.clustering import kmeans
from sineless.clustering.algorithms import KMeans, Mixture
from sineless.clustering.generalized_kmeans import DEFAULT_RESTARTS
from sineless.clustering.partition import Partition, from_labels, groups, training_sample
from sineless.data.windows import Windows
from sineless.distances.metric import Metric
from sineless.kernels.parallel import parallel_map, spans
from sineless.kernels.process_state import Shared
from sineless.kernels.progress import Progress, silent, tracked_map

# The last iterate is still a fit.
_quietly = Shared(partial(warnings.catch_warnings, action="ignore", category=ConvergenceWarning))


def fit(
    windows: Windows, options: Mixture, metric: Metric, rng: np.random.Generator, progress: Progress
) -> Partition:
    k, restarts = options.k or 1, options.restarts or DEFAULT_RESTARTS
    sample, notes = training_sample(windows, 20_000, rng)
    rows = sample.rows()
    middle, spread = rows.mean(axis=0), np.sqrt(rows.var(axis=0).mean()) or 1
    rows = (rows - middle) / spread
    # A full covariance needs many members per dimension; series have too many dimensions for it.
    full = windows.width <= 8 and len(rows) >= 10 * k * windows.width

    def run(stream: np.random.Generator) -> GaussianMixture:
        start = kmeans.fit(sample, KMeans(name="kmeans", k=k, restarts=1), metric, stream, silent)
        members = [rows[one] for one in groups(start.labels)]
        precisions = [1 / (one.var(axis=0) + 1e-3) for one in members]
        model = GaussianMixture(
            len(members),
            covariance_type="full" if full else "diag",
            init_params="random_from_data",  # the cheapest, since all of it is overridden
            weights_init=start.sizes / len(rows),
            means_init=[one.mean(axis=0) for one in members],
            precisions_init=[np.diag(one) for one in precisions] if full else precisions,
            random_state=0,
        )
        return model.fit(rows)

    labels = np.zeros(windows.size, dtype=np.int64)
    if len(rows) > 1:
        pieces = spans(windows.size, (1 << 20) // windows.width + 1)
        with _quietly:
            models = tracked_map(run, rng.spawn(restarts), progress)
            best = max(models, key=lambda model: model.lower_bound_)
            found = parallel_map(
                lambda s: best.predict((windows.rows(np.arange(*s)) - middle) / spread), pieces
            )
        labels = np.concatenate(found)
    return replace(
        from_labels(windows, labels, metric), settings={"restarts": restarts}, notes=notes
    )
