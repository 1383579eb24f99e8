"""Dated windows on a calendar, and what share of each series every cluster has."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from sineless.data.shares import count_members
from sineless.data.time.durations import duration_of
from sineless.data.time.times import DAY, MONDAY, WEEK
from sineless.data.time.weekdays import WEEKDAYS
from sineless.kernels.arrays import Ints
from sineless.report.chart import Chart, Ticks, make_chart
from sineless.report.palette import MOST_SHOWN, color_of
from sineless.report.phrases import shorten
from sineless.report.subject import Subject
from sineless.report.thinning import spread

MOST_ROWS = 60
_MOST_DAYS = 5 * 366
_EMPTY = -2  # a day on which no member starts
_COLORS = to_rgba_array(["#f1f3f6", *map(color_of, range(-1, MOST_SHOWN + 1))])


def calendar_picture(subject: Subject) -> dict[str, Any] | None:
    """Each day in the color of its commonest cluster: by weeks for one series, or a row for each."""
    dataset, length = subject.prepared.dataset, subject.clustering.parameters.windows.length
    lasts = duration_of(length, dataset) if length else None
    if not (dataset.times and lasts and lasts <= WEEK and len(subject.members["cluster"])):
        return None
    members = subject.own_members
    shown = np.flatnonzero(members["series"] < MOST_ROWS)
    series, clusters = members["series"][shown], members["cluster"][shown]
    starts = dataset.times.local_of(series, members["start"][shown]).view(np.int64)
    days = (starts - MONDAY) // DAY
    if not len(days) or not np.ptp(days):
        return None
    first = max(days.min(), days.max() - _MOST_DAYS) // 7 * 7
    covers = np.rint(members["length"][shown] / length * lasts / DAY).astype(np.int64).clip(1)
    kept, width = days >= first, ((days + covers).max() - first + 6) // 7 * 7
    table = _commonest(series[kept], days[kept] - first, clusters[kept], int(width), covers[kept])
    dates = (MONDAY // DAY + first + np.arange(width)).astype("datetime64[D]")
    is_one = dataset.recordings.count == 1
    if is_one:
        table, dates, labels = table.reshape(-1, 7).T, dates[::7], [one[:3] for one in WEEKDAYS]
    else:
        labels = [shorten(name, 14) for name in dataset.names[: len(table)]]
    x_ticks = [(int(column), str(dates[column])) for column in spread(len(dates), 5)]
    return {
        "chart": _cells_chart(table, x_ticks, list(enumerate(labels))),
        "is_by_week": is_one,
        "rows": len(table),
        "is_cut": not kept.all(),
    }


def _commonest(series: Ints, days: Ints, clusters: Ints, width: int, covers: Ints) -> Ints:
    """(series, days). A member counts for each of the days that it `covers`."""
    kinds = MOST_SHOWN + 2
    cells = (series * width + days) * kinds + np.minimum(clusters, MOST_SHOWN) + 1
    size = (series.max() + 1) * width * kinds
    counts = sum(
        np.bincount(cells[covers > day] + day * kinds, minlength=size)
        for day in range(covers.max())
    )
    votes = np.reshape(counts, (-1, width, kinds))
    return np.where(votes.any(axis=2), votes.argmax(axis=2) - 1, _EMPTY)


def _cells_chart(table: Ints, x_ticks: Ticks, y_ticks: Ticks) -> Chart:
    rows, columns = table.shape

    def draw(axes: Axes) -> None:
        axes.imshow(_COLORS[table - _EMPTY], aspect="auto", interpolation="none")
        axes.hlines(np.arange(rows + 1) - 0.5, -0.5, columns - 0.5, colors="white", linewidths=1.5)
        if columns <= 120:
            axes.vlines(
                np.arange(columns + 1) - 0.5, -0.5, rows - 0.5, colors="white", linewidths=1.5
            )
        axes.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))

    return make_chart("calendar", draw, 40 / rows, x_ticks, y_ticks)


def weekday_mix(counts: dict[str, int] | None) -> list[tuple[str, int, float]]:
    """Each weekday's short name, its members, and those as a share of the fullest day's."""
    most = max(counts.values()) if counts else 0
    return (
        [(day[:3], count, count / most) for day, count in counts.items()] if counts and most else []
    )


def shares_table(subject: Subject) -> list[dict[str, Any]]:
    """For the first series of several that were cut into windows."""
    names, clusters = subject.dataset.names[:MOST_ROWS], len(subject.clustering.clusters)
    if subject.is_whole or len(names) < 2 or not clusters:
        return []
    counts = count_members(subject.members, 0, len(names), clusters)
    totals = counts.sum(axis=1)
    shares = counts / np.maximum(totals, 1)[:, None]
    return [
        {"name": name, "total": int(total), "noise": row[0], "shares": row[1:-1][:MOST_SHOWN]}
        for name, total, row in zip(names, totals, shares.tolist(), strict=True)
    ]
