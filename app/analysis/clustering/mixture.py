"""A Gaussian mixture, through scikit-learn."""

import warnings
from dataclasses import replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from app.analysis.clustering import kmeans
from app.analysis.clustering.alternation import DEFAULT_RESTARTS
from app.analysis.clustering.partition import Partition, from_labels, groups, training_sample
from app.analysis.distances.metric import Metric
from app.analysis.parallel import parallel_map, spans
from app.analysis.parameters import KMeans, Mixture
from app.analysis.progress import Progress, silent, tracked_map
from app.analysis.windows import Windows

warnings.filterwarnings("ignore", category=ConvergenceWarning)  # the last iterate is still a fit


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
        best = max(
            tracked_map(run, rng.spawn(restarts), progress), key=lambda model: model.lower_bound_
        )
        pieces = spans(windows.size, (1 << 20) // windows.width + 1)
        labels = np.concatenate(
            parallel_map(
                lambda s: best.predict((windows.rows(np.arange(*s)) - middle) / spread), pieces
            )
        )
    return replace(
        from_labels(windows, labels, metric), settings={"restarts": restarts}, notes=notes
    )
