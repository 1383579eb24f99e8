"""The synthetic data of Keogh and Lin's experiments."""

import numpy as np

from sineless.kernels.arrays import Floats

CBF_CLASSES = ("cylinder", "bell", "funnel")
CBF_LENGTH = 128


def cylinder_bell_funnel(per_class: int, rng: np.random.Generator) -> tuple[Floats, list[str]]:
    """Instances in random order, one per row, and their classes.

    Each is unit noise plus a plateau, a rise or a fall of height 6 + N(0, 1), which begins
    between steps 16 and 32 and lasts 32 to 96 steps.
    """
    classes = rng.permutation(np.repeat(np.arange(3), per_class))
    count = len(classes)
    onset = rng.integers(16, 32, (count, 1), endpoint=True)
    duration = rng.integers(32, 96, (count, 1), endpoint=True)
    height = 6 + rng.standard_normal((count, 1))
    elapsed = (np.arange(1, CBF_LENGTH + 1) - onset) / duration
    shape = np.choose(classes[:, None], [np.ones_like(elapsed), elapsed, 1 - elapsed])
    rows = height * shape * ((elapsed >= 0) & (elapsed <= 1)) + rng.standard_normal(shape.shape)
    return rows, [CBF_CLASSES[index] for index in classes]


def random_walks(count: int, length: int, rng: np.random.Generator) -> Floats:
    """Sums of standard normal steps, one walk per row."""
    return np.cumsum(rng.standard_normal((count, length)), axis=1)
