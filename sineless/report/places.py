"""Objects that have a place: points in a plane, and series with a latitude and a longitude."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgba_array

from sineless.data.dataset import Dataset
from sineless.data.members import ROLES
from sineless.data.scaling import classical_scaling
from sineless.kernels.arrays import Floats, Ints, sample_indices
from sineless.report.chart import Chart, make_chart
from sineless.report.curves import limits_of
from sineless.report.palette import INK, MOST_SHOWN, color_of
from sineless.report.subject import Subject

MOST_DOTS = 10_000
_MOST_SCALED = 800
_COLORS = to_rgba_array([color_of(cluster) for cluster in range(-1, MOST_SHOWN + 1)])
_DENSITY = colormaps["viridis_r"]
_DENSITY_SCALE = [to_hex(_DENSITY(share)) for share in np.linspace(0, 1, 9)]


def is_planar(subject: Subject) -> bool:
    return (
        subject.is_whole
        and holds_pairs(subject.dataset)
        and subject.clustering.parameters.transform in (None, "none")
    )


def holds_pairs(dataset: Dataset) -> bool:
    data = dataset.recordings
    return data.channels == 1 and bool((data.lengths == 2).all())


def dots_chart(name: str, places: Floats, colors: Floats) -> Chart:
    return make_chart(name, lambda axes: _draw_dots(axes, places, colors), 1.6)


def scatter(subject: Subject) -> dict[str, Any] | None:
    if subject.clustering.parameters.is_precomputed:
        return _scaled_scatter(subject) if subject.kind == "clustering" else None
    if not is_planar(subject):
        return None
    members, clustering = subject.members, subject.clustering
    places = subject.dataset.recordings.values.reshape(-1, 2)[members["series"]]
    marks: dict[str, list[Any]] = {"+": [], "x": []}
    if clustering.parameters.normalization == "none":  # or centers would be in other units
        marks["+"] = [one.center for one in clustering.clusters[:MOST_SHOWN]]
        marks["x"] = clustering.verdict.surrogate_centers if clustering.verdict else []

    def draw(axes: Axes) -> None:
        _draw_dots(axes, places, _cluster_colors(members["cluster"]), members.get("role"))
        for marker, centers in marks.items():
            x, y = np.reshape(centers, (-1, 2)).T
            for color, width in (("white", 5), (INK, 2)):
                axes.plot(x, y, marker, color=color, markersize=8 + width, markeredgewidth=width)

    roles = np.bincount(members["role"], minlength=3) if "role" in members else None
    return {
        "chart": make_chart("scatter", draw, 1.6),
        "roles": None if roles is None else dict(zip(ROLES, roles.tolist(), strict=True)),
        "has_centers": bool(marks["+"]),
        "has_chance": bool(marks["x"]),
        "drawn": min(len(places), MOST_DOTS),
    }


def _scaled_scatter(subject: Subject) -> dict[str, Any]:
    """A matrix of distances has no places of its own."""
    data = subject.prepared.data
    shown = sample_indices(data.count, _MOST_SCALED, np.random.default_rng(0))
    table = data.values.reshape(data.count, -1)[np.ix_(shown, shown)]
    sizes, places = classical_scaling(table)
    colors = _cluster_colors(subject.members["cluster"][shown])
    return {
        "chart": dots_chart("scatter", places[:, :2], colors),
        "roles": None,
        "has_centers": False,
        "drawn": len(shown),
        "kept": float(sizes[:2].sum() / np.abs(sizes).sum()) if sizes[0] > 0 else 1.0,
    }


def maps(subject: Subject) -> dict[str, Any] | None:
    if not subject.is_whole or (places := _coordinates(subject.dataset)) is None:
        return None
    known = np.flatnonzero(np.isfinite(places[subject.members["series"]]).all(axis=1))
    if not len(known):
        return None
    members = {name: column[known] for name, column in subject.members.items()}
    places = places[members["series"]]
    if np.ptp(places[:, 0] % 360) < np.ptp(places[:, 0]) - 90:  # it lies across the date line
        places[:, 0] %= 360
    cells = _grid_cells(places)
    found = {
        "clusters": _map_chart("map", places, cells, _cluster_colors(members["cluster"])),
        "density": None,
        "drawn": min(len(places), MOST_DOTS) if cells is None else len(places),
    }
    if "density" in members:
        found["density"] = _map_chart("density", places, cells, _DENSITY(members["density"]))
    return found | {"scale": _DENSITY_SCALE}


def _cluster_colors(labels: Ints) -> Floats:
    return np.asarray(_COLORS[np.minimum(labels, MOST_SHOWN) + 1])


def _draw_dots(axes: Axes, places: Floats, colors: Floats, roles: Ints | None = None) -> None:
    shown = sample_indices(len(places), MOST_DOTS, np.random.default_rng(0))
    size = float(np.clip(60_000 / len(shown), 12, 90))
    role = np.full(len(shown), ROLES.index("core")) if roles is None else roles[shown]
    for index, name in enumerate(ROLES):
        rows = shown[role == index]
        axes.scatter(
            places[rows, 0],
            places[rows, 1],
            s=size / 2 if name == "noise" else size,
            facecolors="white" if name == "border" else colors[rows],
            edgecolors=colors[rows],
            linewidths=0.9 * (name == "border"),
            rasterized=True,  # as SVG, each dot would take a hundred bytes
        )
    low, high = limits_of([(places.T, INK)])
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))


def _coordinates(dataset: Dataset) -> Floats | None:
    """Each series' (longitude, latitude)."""
    try:
        return np.array([dataset.attributes[name] for name in ("lon", "lat")], dtype=np.float64).T
    except KeyError, ValueError:  # there are none, or they are not numbers
        return None


def _grid_cells(places: Floats) -> Ints | None:
    """Each place's column and row, if the places fill a good part of a regular grid."""
    levels = [np.unique(one) for one in places.T]
    if min(map(len, levels)) < 3:
        return None
    cells = (places - places.min(axis=0)) / [np.median(np.diff(one)) for one in levels]
    if (
        np.prod(cells.max(axis=0) + 1) > 5 * len(places)
        or np.abs(cells - cells.round()).max() > 0.3
    ):
        return None
    return np.asarray(cells.round(), dtype=np.int64)


def _map_chart(name: str, places: Floats, cells: Ints | None, colors: Floats) -> Chart:
    low, high = places.min(axis=0), places.max(axis=0)

    def draw(axes: Axes) -> None:
        if cells is None:
            return _draw_dots(axes, places, colors)
        last = cells.max(axis=0)
        image = np.zeros((*last[::-1] + 1, 4), dtype=np.uint8)
        image[cells[:, 1], cells[:, 0]] = 255 * colors
        image = image[:: last[1] // 300 + 1, :: last[0] // 300 + 1]
        (west, south), (east, north) = np.array([low, high]) + np.outer(
            [-0.5, 0.5], (high - low) / last
        )
        extent = (west, east, south, north)
        axes.imshow(image, aspect="auto", interpolation="none", origin="lower", extent=extent)

    width, height = high - low + 1e-9
    chart = make_chart(name, draw, float(np.clip(width / height, 1.2, 4)))
    return replace(
        chart,
        x_ticks=[(place, f"{label}°") for place, label in chart.x_ticks],
        y_ticks=[(place, f"{label}°") for place, label in chart.y_ticks],
    )
