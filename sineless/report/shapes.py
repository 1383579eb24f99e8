"""Each cluster's center over a sample of its members, and the centers beside shape-free data's."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from sineless.clustering.result import Cluster, ClusteringResult
from sineless.data.members import farthest
from sineless.kernels.arrays import Floats, Ints, sample_indices
from sineless.motifs.beneath import without_cycle
from sineless.report.calendar import weekday_mix
from sineless.report.chart import Ticks
from sineless.report.curves import MOST_CHANNELS, Curve, curves_chart, limits_of, profile_chart
from sineless.report.dates import center_ticks, span_label
from sineless.report.descriptions import standing
from sineless.report.palette import CHANCE, MOST_SHOWN, color_of, darker
from sineless.report.phrases import figure, from_to, listed, percent
from sineless.report.places import is_planar
from sineless.report.subject import Subject
from sineless.report.thinning import spread

_MOST_LINES, _MOST_VALUES = 24, 500_000  # of members in one chart
_MOST_LISTED, _MOST_FARTHEST = 8, 3
_LONGEST_LABEL = 10  # of a channel, beside a chart
_LABEL_SAMPLE = 5000
_WORTH_MARKING = 0.6  # a separation


def normalize(values: Floats, normalization: str) -> Floats:
    """(channels, steps), as the kernels in `data.windows` do it. Gaps stay gaps."""
    if normalization == "none":
        return values
    peak = np.nanmax(np.abs(values), axis=1, keepdims=True)
    if normalization == "offset":
        return np.asarray(values - np.nanmean(values, axis=1, keepdims=True))
    values = values / np.where(peak > 0, peak, 1)  # keeps squares from underflowing
    if normalization == "minmax":
        values = values - np.nanmin(values, axis=1, keepdims=True)
        size = np.nanmax(values, axis=1, keepdims=True)
    else:
        size = np.nanstd(values, axis=1, keepdims=True)
    if normalization == "z":
        values = values - np.nanmean(values, axis=1, keepdims=True)
    return np.asarray(values / np.where(size > 1e-15, size, np.inf))


def as_shape(center: list[Any], channels: Iterable[int] = (0,)) -> Floats:
    rows = [center[one] for one in channels] if isinstance(center[0], list) else [center]
    return np.array(rows, np.float64)


def center_curves(clustering: ClusteringResult, channels: Sequence[int] = (0,)) -> list[Curve]:
    shown = clustering.clusters[:MOST_SHOWN]
    return [(as_shape(one.center, channels), color_of(one.id)) for one in shown]


def cluster_cards(subject: Subject) -> list[dict[str, Any]]:
    read, cards = _member_reader(subject), []
    is_curve = not (is_planar(subject) or subject.clustering.parameters.is_precomputed)
    # An assignment counts its own members' weekdays.
    counted = getattr(subject.finished.result, "clusters", subject.clustering.clusters)
    for index, cluster in enumerate(subject.clustering.clusters[:MOST_SHOWN]):
        channels = subject.channels_of(index)[:MOST_CHANNELS]
        center, color = as_shape(cluster.center, channels), color_of(index)
        rows = np.flatnonzero(subject.members["cluster"] == index)
        most = int(np.clip(_MOST_VALUES // center.size, 2, _MOST_LINES // len(center)))
        # At random, since evenly spaced windows could all catch a cycle at one phase.
        own = np.flatnonzero(subject.own_members["cluster"] == index)
        drawn = own[sample_indices(len(own), most, np.random.default_rng(index))]
        nearest = [rows[subject.members["distance"][rows].argmin()]] if len(rows) else []
        card: dict[str, Any] = dict(cluster) | {
            "size": len(rows),
            "drawn": len(drawn),
            "chart": None,
            "profile_chart": None,
            "part": _part(subject, cluster),
            "farthest": [_whereabouts(subject, row) for row in _farthest(subject, rows)],
            "nearest": [_whereabouts(subject, row) for row in nearest],
            "first": [_whereabouts(subject, row) for row in rows[:_MOST_LISTED]],
            "week": weekday_mix(counted[index].weekdays),
            "traits": _traits(subject, cluster, own),
            "labels": _commonest_labels(subject, rows),
        }
        known = [(name, r) for name, r in (cluster.correlations or {}).items() if r is not None]
        card["correlations"] = sorted(known, key=lambda pair: -abs(pair[1]))[:3]
        if is_curve:
            times = center_ticks(subject, index if cluster.length else None)
            card |= _profile(subject, cluster, times)
            faint = [(read(row, channels, cluster.season), color) for row in drawn]
            card["chart"] = curves_chart(
                f"cluster{index}",
                [(center, darker(color))],
                faint,
                times=times,
                labels=subject.channel_labels(channels, _LONGEST_LABEL),
            )
        cards.append(card)
    return cards


def _profile(subject: Subject, cluster: Cluster, times: Ticks | None) -> dict[str, Any]:
    """In the channel that sets it apart. Results of earlier releases have none."""
    if not (cluster.profile and cluster.profile_low and cluster.profile_high):
        return {}
    part = cluster.distinctive
    channel = [part.channel if part else subject.channels_of(cluster.id)[0]]
    profile, low, high = (
        as_shape(one, channel)
        for one in (cluster.profile, cluster.profile_low, cluster.profile_high)
    )
    marked = (part.start, part.end) if part and part.separation >= _WORTH_MARKING else None
    chart = profile_chart(
        f"profile{cluster.id}", (profile, color_of(cluster.id)), (low, high), marked, times
    )
    has_channels = subject.dataset.recordings.channels > 1
    return {
        "profile_chart": chart,
        "profile_channel": subject.channel_labels(channel)[0] if has_channels else None,
    }


def _part(subject: Subject, cluster: Cluster) -> str | None:
    if not (part := cluster.distinctive) or part.separation < _WORTH_MARKING:
        return None
    how = standing(part, subject.clustering.parameters.normalization == "none")
    return f"{how} {part.when} ({percent(part.separation)} of comparisons)"


def _farthest(subject: Subject, rows: Ints) -> Ints:
    """Like a cluster's `least_typical`, but an assignment has members of its own."""
    return rows[farthest(subject.members["distance"][rows], _MOST_FARTHEST)]


def _traits(subject: Subject, cluster: Cluster, rows: Ints) -> list[tuple[str, str]]:
    """What a motif has of its own. `rows` are its members in the prepared data."""
    if not cluster.length:
        return []
    members, length = subject.own_members, subject.lasting(cluster.length)
    if len(rows) and np.ptp(lengths := members["length"][rows]):
        shortest, longest = (subject.lasting(int(one)) for one in (lengths.min(), lengths.max()))
        length += f" ({from_to(shortest, longest)})" * (shortest != longest)
    traits = [("Length", length)]
    if subject.dataset.recordings.channels > 1:
        traits.append(
            ("Channels", listed(subject.channel_labels(subject.channels_of(cluster.id)), 12))
        )
    if cluster.season:
        traits.append(
            (
                "Beneath",
                f"a cycle of {subject.lasting(round(cluster.season))}, which is removed here",
            )
        )
    for name, label in (
        (("level", "Level (mean)"), ("size", "Size (deviation)")) if len(rows) else ()
    ):
        values = members[name][rows]
        traits.append((label, from_to(figure(values.min()), figure(values.max()))))
    return traits


def beside_chance(subject: Subject) -> dict[str, Any] | None:
    """None without a verdict, and for results stored before they held surrogates' centers."""
    verdict = subject.clustering.verdict
    centers = verdict.surrogate_centers if verdict else []
    if not centers or is_planar(subject):
        return None
    channels = sorted(subject.leading_channels[:MOST_CHANNELS])
    ours, theirs = (
        center_curves(subject.clustering, channels),
        [(as_shape(one, channels), CHANCE) for one in centers],
    )
    for index, (center, _) in enumerate(ours):  # a shape's other channels hold only noise
        center[~np.isin(channels, subject.channels_of(index))] = np.nan
    limits, times = limits_of(ours + theirs), center_ticks(subject)
    labels = subject.channel_labels(channels, _LONGEST_LABEL)
    return {
        "ours": curves_chart("ours", ours, limits=limits, times=times, labels=labels),
        "theirs": curves_chart("theirs", theirs, limits=limits, times=times, labels=labels),
        "is_stretched": len(set(subject.clustering.lengths)) > 1,
    }


def _member_reader(subject: Subject) -> Callable[[int, list[int], float | None], Floats]:
    """From a row of the prepared data's members to its values as they were clustered."""
    prepared, members = subject.prepared, subject.own_members

    @cache
    def beneath(series: int, channel: int, season: float) -> Floats:
        return np.asarray(without_cycle(prepared.data.series(series)[[channel]], season)[0])

    def read(row: int, channels: list[int], season: float | None) -> Floats:
        series, start = members["series"][row], members["start"][row]
        steps = slice(start, start + members["length"][row])
        if prepared.aligned:
            window = prepared.aligned.data.series(series)[channels]
        elif season:
            window = np.array([beneath(series, channel, season)[steps] for channel in channels])
        else:
            window = prepared.data.series(series)[channels, steps]
        return normalize(window, subject.clustering.parameters.normalization or "z")

    return read


def _whereabouts(subject: Subject, row: int) -> dict[str, str | None]:
    dataset = subject.dataset
    series, start, length = (subject.members[name][row] for name in ("series", "start", "length"))
    is_whole = subject.is_whole
    return {
        "name": dataset.names[series] if is_whole or dataset.recordings.count > 1 else None,
        "when": None if is_whole else span_label(dataset, series, start, length),
    }


def _commonest_labels(subject: Subject, rows: Ints) -> list[tuple[Any, float]]:
    if not (labels := subject.dataset.labels):
        return []
    sample = subject.members["series"][rows[spread(len(rows), _LABEL_SAMPLE)]]
    counts = Counter(labels[index] for index in sample if labels[index] is not None)
    return [(label, count / len(sample)) for label, count in counts.most_common(3)]
