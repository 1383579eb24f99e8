"""Points in known groups. Each generator takes a random generator, and labels noise -1.

The method was developed on SHAPES, BLOBS and CLOUDS. UNSEEN was first run once its thresholds were
settled.
"""

from functools import partial

import numpy as np
from scipy.stats import qmc
from sklearn.datasets import make_circles, make_moons


def _joined(*groups, noise=None):
    labels = np.repeat(range(len(groups)), [len(group) for group in groups])
    if noise is None:
        return np.vstack(groups), labels
    return np.vstack([*groups, noise]), np.append(labels, np.full(len(noise), -1))


def _disc(x, y, width, height=None):
    return lambda p: np.hypot((p[:, 0] - x) / width, (p[:, 1] - y) / (height or width)) < 1


def _box(left, right, bottom, top):
    return lambda p: ((p > [left, bottom]) & (p < [right, top])).all(axis=1)


def _without(region, *holes):
    return lambda p: region(p) & ~np.any([hole(p) for hole in holes], axis=0)


def _fill(rng, region, density, even=False):
    """A region of the 40 x 40 square. Points that people place by hand lie more `even` than chance."""
    count = int(1600 * density)
    points = 40 * (qmc.Halton(2, rng=rng).random(count) if even else rng.random((count, 2)))
    return points[region(points)]


def _arc(rng, count, center, radius, turn, spread):
    angles = 2 * np.pi * rng.uniform(*turn, count)
    along = np.column_stack([np.cos(angles), np.sin(angles)])
    return center + radius * along + spread * rng.standard_normal((count, 2))


def moons(rng, count, noise):
    return make_moons(count, noise=noise, random_state=rng.integers(2**31))


def circles(rng, count, noise):
    return make_circles(count, noise=noise, factor=0.5, random_state=rng.integers(2**31))


def rings(rng):
    return _joined(*(_arc(rng, 300, 0, radius, (0, 1), 0.06) for radius in (1, 2, 3)))


def spirals(rng, each=104, spread=0.03):
    angles = np.linspace(0.6, 2.7, each) ** 2
    arms = [(2 + 1.8 * angles) * np.exp(1j * (angles + 2 * np.pi * i / 3)) for i in range(3)]
    return _joined(*(rng.normal(np.column_stack([a.real, a.imag]), spread) for a in arms))


def unequal_arcs(rng):
    return _joined(
        _arc(rng, 100, [0, 0], 10, (0, 0.5), 1.1), _arc(rng, 280, [10, 3], 10, (0.5, 1), 0.8)
    )


def bridged_discs(rng, even=True):
    discs = [(17, 7, 6.5, 5.5), (33, 8, 4, 5), (33, 22, 4, 5.5), (9, 23, 6, 5), (21, 23, 2.5)]
    discs += [(7.6, 11.5, 2.2), (7.6, 3.5, 2.2)]
    groups = [_fill(rng, _disc(*disc), 2.2, even) for disc in discs]
    groups[1] = np.vstack([groups[1], [[33, 13.4], [33.2, 14.1], [33, 14.8]]])
    groups[2] = np.vstack([groups[2], [[33.1, 15.5], [33, 16.2]]])
    groups[5] = np.vstack([groups[5], [[9.9, 10.6], [10.6, 10.2], [11.2, 9.8]]])
    return _joined(*groups)


def shapes_in_noise(rng, density=12):
    regions = [
        _without(_disc(11, 28, 9), _disc(11, 28, 6)),
        _disc(11, 28, 3.5),
        _without(_box(23, 37, 20, 37), _box(27, 40, 24, 33)),
        _box(29, 38, 26, 31),
        _disc(20, 9, 16, 3),
    ]
    rest = _without(_box(0, 40, 0, 40), *regions)
    groups = [_fill(rng, region, density) for region in regions]
    return _joined(*groups, noise=_fill(rng, rest, density / 20))


def blobs(rng, sizes, width=2, apart=8.0, spreads=1.0):
    """Gaussians, each `apart` from its nearest, in mean standard deviations of the two."""
    spreads = np.broadcast_to(spreads, len(sizes))
    centers = np.zeros((1, width))
    while len(centers) < len(sizes):
        needed = apart * (spreads[: len(centers)] + spreads[len(centers)]) / 2
        beside, way = rng.integers(len(centers)), rng.standard_normal(width)
        tried = centers[beside] + 1.001 * needed[beside] * way / np.linalg.norm(way)
        if (np.linalg.norm(centers - tried, axis=1) >= needed).all():
            centers = np.vstack([centers, tried])
    drawn = zip(centers, spreads, sizes, strict=True)
    return _joined(*(rng.normal(center, spread, (size, width)) for center, spread, size in drawn))


def sheared(rng):
    points, labels = blobs(rng, [400] * 3, apart=6)
    return points @ [[0.6, -0.6], [-0.4, 0.8]], labels


def rounded(rng):
    points, labels = blobs(rng, [1000] * 3, apart=6, spreads=2.0)
    return points.round(), labels


def repeated(rng):
    points, labels = blobs(rng, [60] * 3)
    return np.tile(points, (5, 1)), np.tile(labels, 5)


def lattices(_rng):
    square = np.indices((12, 12)).reshape(2, -1).T * 1.0
    return _joined(*(square + corner for corner in ([0, 0], [15, 0], [0, 17])))


def heap_beside_blobs(rng):
    points, labels = blobs(rng, [200] * 2)
    return np.vstack([points, np.full((100, 2), 25.0)]), np.append(labels, [2] * 100)


def ball_in_a_cup(rng):
    cup = _without(_disc(20, 20, 7.5, 6), _disc(20, 23.5, 4.4, 4.6), _box(0, 40, 22, 40))
    return _joined(_fill(rng, cup, 2, True), _fill(rng, _disc(20, 24, 3.4, 4.2), 2, True))


def compound(rng):
    dense = _disc(32, 15, 3.5, 4)
    return _joined(
        rng.normal([9, 30], 1.4, (45, 2)),
        rng.normal([16, 30], 1.4, (40, 2)),
        _fill(rng, _without(_disc(12, 10, 6), _disc(12, 10, 2.8)), 1.8, True),
        _fill(rng, _disc(12, 10, 1.4), 2.6, True),
        _fill(rng, dense, 2.2, True),
        noise=_fill(rng, _without(_box(25, 40, 6, 24), dense), 0.22, True),
    )


def blobs_in_an_arc(rng):
    inner = (rng.normal([x, 0], 1.7, (95, 2)) for x in (-5, 5))
    return _joined(*inner, _arc(rng, 110, 0, 13.5, (-0.1, 0.6), 0.4))


def face(rng):
    eyes = (rng.normal([x, 3], 0.4, (100, 2)) for x in (-2.5, 2.5))
    return _joined(
        *eyes, _arc(rng, 200, 0, 4, (0.58, 0.92), 0.15), _arc(rng, 600, 0, 7, (0, 1), 0.2)
    )


def bars(rng):
    return _joined(*(_fill(rng, _box(0, 40, y, y + 2), 5) for y in (0, 3.5, 7, 10.5)))


def chain_links(rng):
    flat = [np.column_stack([_arc(rng, 500, 0, 1, (0, 1), 0), np.zeros(500)]) for _ in range(2)]
    return _joined(rng.normal(flat[0], 0.08), rng.normal(flat[1][:, [0, 2, 1]] + [1, 0, 0], 0.08))


def ball_in_a_shell(rng):
    ways = rng.standard_normal((400, 3))
    shell = 10 * ways / np.linalg.norm(ways, axis=1, keepdims=True)
    return _joined(rng.standard_normal((400, 3)), rng.normal(shell, 0.3))


def blobs_in_noise(rng):
    points, labels = blobs(rng, [400] * 5, apart=10)
    noise = rng.uniform(points.min(axis=0) - 5, points.max(axis=0) + 5, (400, 2))
    return np.vstack([points, noise]), np.append(labels, [-1] * 400)


def unequal_shapes_in_noise(rng):
    regions = [_box(2, 18, 2, 10), _box(2, 18, 11.5, 19), _disc(30, 11, 8), _box(2, 38, 23, 26)]
    regions += [_without(_box(4, 36, 28, 38), _box(8, 32, 31, 40)), _disc(20, 35.5, 9, 2.5)]
    groups = [_fill(rng, *one) for one in zip(regions, (14, 5, 4, 14, 10, 10), strict=True)]
    return _joined(*groups, noise=_fill(rng, _without(_box(0, 40, 0, 40), *regions), 0.4))


SHAPES = {
    **{
        f"moons, {count:,}, noise {noise}": partial(moons, count=count, noise=noise)
        for count, noise in (
            *((100, 0.05), (200, 0.05), (200, 0.1), (500, 0.08), (500, 0.1)),
            *((1000, 0.1), (1500, 0.05), (5000, 0.12)),
        )
    },
    "two circles": partial(circles, count=500, noise=0.05),
    "three rings": rings,
    "three spirals": spirals,
    "three thick spirals": partial(spirals, each=700, spread=0.4),
    "arcs of unequal density": unequal_arcs,
    "bridged discs": bridged_discs,
    "bridged discs, uneven": partial(bridged_discs, even=False),
    "shapes in noise": shapes_in_noise,
    "shapes in noise, few": partial(shapes_in_noise, density=4),
}
BLOBS = {
    "2 x 3 points": partial(blobs, sizes=[3] * 2, apart=15),
    "3 x 15 points": partial(blobs, sizes=[15] * 3),
    "12 x 6 points": partial(blobs, sizes=[6] * 12, apart=12),
    "3 x 100": partial(blobs, sizes=[100] * 3),
    "15 x 40": partial(blobs, sizes=[40] * 15, apart=6),
    "31 x 100, touching": partial(blobs, sizes=[100] * 31, apart=4.5),
    "100 x 30": partial(blobs, sizes=[30] * 100, apart=10),
    "4 x 50, touching": partial(blobs, sizes=[50] * 4, apart=5),
    "4 x 200, touching": partial(blobs, sizes=[200] * 4, apart=4),
    "5 x 1,000, touching": partial(blobs, sizes=[1000] * 5, apart=4),
    "3 x 300, overlapping": partial(blobs, sizes=[300] * 3, apart=3),
    "unequal sizes": partial(blobs, sizes=[1000, 200, 50, 15]),
    "unequal densities": partial(blobs, sizes=[300] * 3, apart=6, spreads=[0.3, 1, 3]),
    "sheared": sheared,
    "1 dimension": partial(blobs, sizes=[200] * 3, width=1, apart=6),
    "3 dimensions": partial(blobs, sizes=[150] * 5, width=3, apart=5),
    "5 dimensions": partial(blobs, sizes=[150] * 5, width=5, apart=5),
    "10 dimensions": partial(blobs, sizes=[150] * 5, width=10, apart=6),
    "50 dimensions": partial(blobs, sizes=[150] * 5, width=50),
    "rounded to whole numbers": rounded,
    "each point five times": repeated,
    "three lattices": lattices,
    "100 copies beside two blobs": heap_beside_blobs,
}
UNSEEN = {
    "ball in a cup": ball_in_a_cup,
    "compound": compound,
    "blobs in an arc": blobs_in_an_arc,
    "face": face,
    "parallel bars": bars,
    "chain links": chain_links,
    "ball in a shell": ball_in_a_shell,
    "blobs in noise": blobs_in_noise,
    "unequal shapes in noise": unequal_shapes_in_noise,
}
CLOUDS = {
    "Gaussian": lambda rng, shape: rng.standard_normal(shape),
    "uniform": lambda rng, shape: rng.random(shape),
    "long and uniform": lambda rng, shape: rng.random(shape) * [30, *[1] * (shape[1] - 1)],
    "lognormal": lambda rng, shape: rng.lognormal(size=shape),
    "exponential": lambda rng, shape: rng.exponential(size=shape),
    "heavy-tailed": lambda rng, shape: rng.standard_t(3, shape),
}
