"""Running every kernel once, so that no user's job waits for the compiler."""

import numpy as np

from app.analysis.generators import cylinder_bell_funnel, random_walks
from app.analysis.meaningfulness.experiment import run_experiment
from app.analysis.parameters import Experiment, Recipe
from app.analysis.pipeline import cluster
from app.analysis.progress import silent
from app.analysis.recordings import Recordings


def warm_up() -> None:
    walk = Recordings.of_rows(random_walks(1, 20_000, np.random.default_rng(0)))
    for length in (4, 128):  # small and large inputs take different paths
        recipe = {
            "windows": {"mode": "sliding", "length": length},
            "normalization": "z",
            "algorithm": {"name": "kmeans", "k": 2, "max_iterations": 1},
            "verdict": False,
        }
        cluster(walk, Recipe.model_validate(recipe))
    shapes = Recordings.of([cylinder_bell_funnel(5, np.random.default_rng(0))[0].ravel()])
    motifs = {"windows": {"mode": "motif"}, "normalization": "z", "verdict": False}
    cluster(shapes, Recipe.model_validate(motifs))
    run_experiment(walk, None, Experiment(modes=["random"], k=[2], window=[64], repeats=2), silent)
