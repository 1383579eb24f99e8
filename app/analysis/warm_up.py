"""Running every kernel once, so that no user's job waits for the compiler."""

from functools import partial
from typing import Any

import numpy as np

from app.analysis.assignment import Source
from app.analysis.generators import cylinder_bell_funnel, random_walks
from app.analysis.parameters import Recipe
from app.analysis.pipeline import cluster
from app.analysis.pipeline.outcome import Outcome
from app.analysis.progress import silent
from app.analysis.quality import sizes_and_typical
from app.analysis.recordings import Recordings
from app.analysis.rules import find_rules


def _run(
    data: Recordings,
    mode: str,
    length: int | None,
    name: str,
    distance: str | None = None,
    **options: Any,
) -> Outcome:
    recipe = {"windows": {"mode": mode, "length": length}, "algorithm": {"name": name} | options}
    return cluster(
        data,
        Recipe.model_validate(
            recipe
            | {"normalization": "z", "verdict": False, "distance": distance and {"name": distance}}
        ),
    )


def _windows() -> None:
    walk = Recordings.of_rows(random_walks(1, 20_000, np.random.default_rng(0)))
    for length in (4, 128):  # small and large inputs take different paths
        members = _run(walk, "sliding", length, "kmeans", k=2, max_iterations=1).members
    sizes_and_typical(members["cluster"], members["distance"], 2)


def _motifs() -> None:
    rng = np.random.default_rng(0)
    data = Recordings.of([cylinder_bell_funnel(5, rng)[0].ravel()])
    found = _run(data, "motif", None, "auto", k=2)
    source = Source(data, found.recipe, found.centers[:, 0], found.members)
    find_rules(source, None, rng, silent)


def _collections() -> None:
    data = Recordings.of_rows(cylinder_bell_funnel(5, np.random.default_rng(0))[0][:, ::4])
    run = partial(_run, data, "whole", None)
    for name in ("hierarchical", "birch", "cure", "kmedoids", "auto"):
        run(name, k=2)
    for name in ("snn", "dbscan"):
        run(name)
    run("dbscan", "manhattan")
    _run(data, "sliding", 4, "dbscan")  # few dimensions take a tree


_PARTS = (_windows, _motifs, _collections)


def warm_up(first_part: int = 0) -> None:
    """Processes begin with different parts, so on a first start they share the compiling."""
    for index in range(len(_PARTS)):
        _PARTS[(first_part + index) % len(_PARTS)]()
