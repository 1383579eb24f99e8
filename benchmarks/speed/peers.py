"""The peers, each on every core where it can. They are imported late, so that any may be missing."""

import numpy as np
from scipy.cluster.hierarchy import fcluster

from benchmarks.speed.inputs import LENGTH, K


def locomotif(values, length):
    from locomotif.locomotif import apply_locomotif

    return apply_locomotif(values[:, None], int(0.8 * length), int(1.2 * length), nb=2)


def scamp(values, length):
    import pyscamp

    return pyscamp.selfjoin(values, length)


def stumpy_motifs(values, length):
    import stumpy

    return stumpy.motifs(values, stumpy.stump(values, length).P_)


def stumpy_discords(values, length, count, normalize):
    """The middles of the highest windows of the matrix profile that do not overlap."""
    import stumpy

    profile, middles = stumpy.stump(values, length, normalize=normalize).P_.copy(), []
    for _ in range(count):
        best = np.argmax(np.where(np.isfinite(profile), profile, -1))
        profile[max(best - length + 1, 0) : best + length] = -1
        middles.append(best + length // 2)
    return middles


def stumpy_matches(shapes, values):
    import stumpy

    return [stumpy.match(shape, values, max_matches=30) for shape in shapes]


def faiss_centers(rows, start, passes):
    import faiss

    model = faiss.Kmeans(rows.shape[1], len(start), niter=passes, max_points_per_centroid=10**8)
    model.train(rows, init_centroids=start.astype(np.float32))
    return model.centroids


def faiss_kmeans(rows):
    import faiss

    rows = rows.astype(np.float32)
    model = faiss.Kmeans(rows.shape[1], K, nredo=3, max_points_per_centroid=10**8)
    model.train(rows)
    return model.assign(rows)[1]


def faiss_neighbors(rows):
    import faiss

    rows = rows.astype(np.float32)
    faiss.knn(rows, rows, 21)


def linkage(rows, method, metric="euclidean"):
    """`rows` may be condensed distances."""
    import fastcluster

    return fcluster(fastcluster.linkage(rows, method, metric), K, "maxclust")


def linkage_of_vectors(rows, method):
    import fastcluster

    return fcluster(fastcluster.linkage_vector(rows, method), K, "maxclust")


def dtaidistance_linkage(rows):
    from dtaidistance import dtw

    distances = dtw.distance_matrix_fast(rows, window=LENGTH // 10 + 1, compact=True)
    return linkage(np.array(distances), "average")


def aeon_pairs(rows, name, **options):
    from aeon.distances import pairwise_distance

    return pairwise_distance(rows, method=name, n_jobs=-1, **options)


def aeon_linkage(rows, name, **options):
    distances = aeon_pairs(rows, name, **options)
    return linkage(distances[np.triu_indices(len(rows), 1)], "average")


def aeon_kmedoids(rows):
    from aeon.clustering import TimeSeriesKMedoids

    return TimeSeriesKMedoids(K, distance="euclidean", n_init=3, random_state=0).fit_predict(rows)


def aeon_kshape(rows):
    from aeon.clustering import KShape

    return KShape(K, n_init=3, n_jobs=-1, random_state=0).fit_predict(rows)


def tslearn_kshape(rows):
    from tslearn.clustering import KShape

    return KShape(K, n_init=3, random_state=0).fit_predict(rows)


def aeon_dtw_kmeans(rows):
    from aeon.clustering import TimeSeriesKMeans

    options = {"distance": "dtw", "distance_params": {"window": 0.1}, "n_jobs": -1}
    return TimeSeriesKMeans(K, n_init=3, random_state=0, **options).fit_predict(rows)


def aeon_som(rows):
    from aeon.clustering import ElasticSOM

    return ElasticSOM(K, distance="euclidean", random_state=0).fit_predict(rows)
