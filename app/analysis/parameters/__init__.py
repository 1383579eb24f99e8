"""What a user can set. Each parameter is declared once, for validation and documentation.

This package imports no kernel, so the API process can use it.
"""

from app.analysis.parameters.algorithms import (
    Algorithm,
    Auto,
    Birch,
    Cure,
    Dbscan,
    Hierarchical,
    JarvisPatrick,
    KMeans,
    KMedoids,
    KShape,
    Mixture,
    SelfOrganizingMap,
    Snn,
    given_k,
    takes_k,
    with_k,
)
from app.analysis.parameters.common import (
    ALPHA,
    DEFAULT_BAND,
    MOST_STEPS,
    Finding,
    Matching,
    Mode,
    Normalization,
    Number,
    Seed,
    Strict,
)
from app.analysis.parameters.requests import Distance, Experiment, Recipe, WindowOptions

__all__ = [
    "ALPHA",
    "DEFAULT_BAND",
    "MOST_STEPS",
    "Algorithm",
    "Auto",
    "Birch",
    "Cure",
    "Dbscan",
    "Distance",
    "Experiment",
    "Finding",
    "Hierarchical",
    "JarvisPatrick",
    "KMeans",
    "KMedoids",
    "KShape",
    "Matching",
    "Mixture",
    "Mode",
    "Normalization",
    "Number",
    "Recipe",
    "Seed",
    "SelfOrganizingMap",
    "Snn",
    "Strict",
    "WindowOptions",
    "given_k",
    "takes_k",
    "with_k",
]
