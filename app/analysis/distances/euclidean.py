"""Euclidean distance."""

import numpy as np

from app.analysis.arrays import Floats
from app.analysis.compiled import kernel
from app.analysis.windows import squared_distance


def all_pairs(rows: Floats) -> Floats:
    centered = rows - rows.mean(axis=0)
    products: Floats = centered @ centered.T
    _finish(products, products.diagonal().copy(), rows)
    return products


@kernel
def _finish(products: Floats, energies: Floats, rows: Floats) -> None:
    for i in range(len(rows)):
        for j in range(len(rows)):
            scale = energies[i] + energies[j]
            squared = scale - 2 * products[i, j]
            if squared < 1e-6 * scale:  # cancellation has eaten its digits
                squared = squared_distance(rows, i, rows, j)
            products[i, j] = np.sqrt(squared)
