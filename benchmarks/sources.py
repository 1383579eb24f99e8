"""python -m benchmarks.sources: reruns the two sources' figures through the API, into docs/sources.md."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import adjusted_rand_score

from sineless.subsequences.findings import sine_share
from tests.server import Server

DOCS = Path(__file__).parents[1] / "docs"
CBF = {"kind": "cbf", "per_class": 30}
K3 = {"name": "kmeans", "k": 3}


def panels(count, height=2.8):
    figure = Figure((3.6 * count, height), layout="constrained")
    return figure, figure.subplots(1, count)


def save(figure, name):
    (DOCS / "images").mkdir(exist_ok=True)
    figure.savefig(DOCS / f"images/{name}.png", dpi=80)


def ratios(server, folder):
    def series(name, steps):
        return {"values": pd.read_csv(folder / f"long/{name}.csv")["value"][-steps:].tolist()}

    linkages, index = (
        {"algorithm": {"name": "hierarchical"}, "repeats": 10},
        series("sp500_close_1950_2018", 2000),
    )
    requests = {
        "2": {"data": index},
        "4": {"data": index} | linkages,
        "6": {
            "data": series("respiration_nprs44", 2000),
            "reference": series("machine_temperature", 2000),
        },
    }
    (figure, axes), figures = panels(3), {}
    for (name, request), ax in zip(requests.items(), axes, strict=True):
        cells = pd.DataFrame(server.run("meaningfulness", **request)["result"]["cells"])
        for mode, part in cells.groupby("mode"):
            labels = [f"{k}/{window}" for k, window in zip(part.k, part.window, strict=True)]
            (line,) = ax.plot(labels, part.ratio, "o-", label=mode)
            ax.plot(labels, part.baseline, ":", color=line.get_color())
            figures[f"{mode}{name}"] = (
                f"{part.ratio.min():.2f} to {part.ratio.max():.2f} ({part.baseline.mean():.2f})"
            )
        ax.set(title=f"Figure {name}", ylim=(0, 1), xlabel="k / window")
        ax.tick_params("x", rotation=90)
    axes[0].legend(title="dotted: baseline")
    save(figure, "ratios")
    return figures


def centers(server):
    joined = {"generate": CBF | {"joined": True}}
    requests = {
        "Figure 8: whole": {"data": {"generate": CBF}, "algorithm": K3},
        "Figure 9: sliding": {
            "data": joined,
            "algorithm": K3,
            "windows": {"mode": "sliding", "length": 128},
        },
        "The same series: motif": {
            "data": joined,
            "algorithm": K3 | {"name": "auto"},
            "windows": {"length": 128},
        },
    }
    (figure, axes), results = panels(3), []
    for (title, request), ax in zip(requests.items(), axes, strict=True):
        results.append(server.run(**request)["result"])
        ax.plot(np.transpose([cluster["center"] for cluster in results[-1]["clusters"]]))
        ax.set(
            title=title,
            xlabel="meaningful" if results[-1]["verdict"]["meaningful"] else "not meaningful",
        )
    save(figure, "centers")
    sines = min(sine_share(np.array([cluster["center"]])) for cluster in results[1]["clusters"])
    return {"whole_ari": results[0]["quality"]["ari"], "sines": sines}


def scatter(ax, x, y, clusters, title, size):
    ax.scatter(
        x,
        y,
        size,
        np.where(clusters < 0, np.nan, clusters % 20),
        cmap="tab20",
        marker="s",
        linewidths=0,
    )
    ax.scatter(x[clusters < 0], y[clusters < 0], size, "0.92", marker="s", linewidths=0)
    ax.set(title=title)


def density_points(server, folder):
    table = pd.read_csv(folder / "points/chameleon_t7.10k.csv")
    algorithm = {"name": "snn", "neighbors": 40, "min_shared": 12, "min_points": 36}
    job = server.run(
        data={"points": table[["x", "y"]].to_numpy().tolist()}, algorithm=algorithm, verdict=False
    )
    members, (figure, axes) = pd.DataFrame(server.members(job)), panels(4)
    for role, ax in zip(("core", "border", "noise"), axes, strict=False):
        ax.scatter(*table[members.role == role][["x", "y"]].to_numpy().T, 1, "k", linewidths=0)
        ax.set(title=role)
    scatter(axes[3], table.x, table.y, members.cluster, "clusters", 2)
    save(figure, "density")
    return {"points_ari": adjusted_rand_score(table.label.astype(str), members.cluster)}


def climate(server, folder):
    grid = pd.read_csv(folder / "climate/hadisst_tropical_indopacific.csv.gz")
    index = pd.read_csv(folder / "climate/index_soi.csv", index_col="month")["value"].reindex(
        grid.columns[3:]
    )
    job = server.run(
        data={"series": grid.iloc[:, 3:].to_numpy().tolist()},
        reference={"values": [None if np.isnan(v) else v for v in index], "name": "SOI"},
        algorithm={"name": "snn"},
        season=12,
        verdict=False,
    )
    members, (figure, axes) = pd.DataFrame(server.members(job)), panels(2, 2.2)
    scatter(axes[0], grid.lon, grid.lat, members.cluster, "clusters", 16)
    axes[1].scatter(grid.lon, grid.lat, 16, members.density, marker="s", linewidths=0)
    axes[1].set(title="SNN density")
    save(figure, "climate")
    best = min(job["result"]["clusters"], key=lambda cluster: cluster["correlations"]["SOI"])
    region = grid[members.cluster == best["id"]]
    return {"soi": best["correlations"]["SOI"], "west": 360 - region.lon.median()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, default="../shared/data", help="the folder of public data"
    )
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as scratch, Server(scratch) as running:
        measured = (
            ratios(running, data)
            | centers(running)
            | density_points(running, data)
            | climate(running, data)
        )
    template = Path(__file__).with_name("sources.template.md").read_text()
    (DOCS / "sources.md").write_text(template.format(**measured))
