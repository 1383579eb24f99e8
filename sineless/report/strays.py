"""The few stretches that fit no shape, in a recording that shapes mostly cover."""

from typing import Any

import numpy as np

from sineless.data.members import Members, take
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.report.palette import UNUSUAL
from sineless.report.stretches import Stretch, stretch_chart, stretch_label
from sineless.report.subject import Subject

_MOSTLY = 0.8  # of the steps. With less covered, what lies between shapes is just the background
_FAR = 3  # times the distance of its cluster's median member
_VISIBLE = 0.1  # of the center's own variation. In data without noise, far may still be very near
_MOST_SHOWN = 6


def left_by_shapes(subject: Subject) -> dict[str, Any] | None:
    """Those between the occurrences, and the occurrences that are little like their shape."""
    is_left, covered = _uncovered(subject)
    if covered < _MOSTLY:
        return None
    members = subject.own_members
    between = _runs(subject, is_left, int(np.median(members["length"])))
    ratios = _times_as_far(subject)
    poor = np.argsort(-ratios, kind="stable")[: np.count_nonzero(ratios >= _FAR)].tolist()
    shown = between[: max(_MOST_SHOWN - len(poor), _MOST_SHOWN // 2)]
    cards = [_card(subject, f"between{i}", one, None) for i, one in enumerate(shown)]
    for row in poor[: _MOST_SHOWN - len(cards)]:
        stretch = _stretch_of(members, row)
        cluster = int(members["cluster"][row])
        cards.append(_card(subject, f"poor{row}", stretch, cluster) | {"ratio": ratios[row]})
    count = len(between) + len(poor)
    return {"cards": cards, "count": count, "covered": covered} if cards else None


def unmatched(subject: Subject) -> dict[str, Any] | None:
    """Those of an assignment, the farthest from any shape first."""
    assert subject.finished.source
    members = subject.own_members
    rows = np.flatnonzero(members["cluster"] < 0)
    if not len(rows) or _uncovered(Subject.of(subject.finished.source))[1] < _MOSTLY:
        return None
    shown = rows[np.argsort(-members["distance"][rows], kind="stable")[:_MOST_SHOWN]]
    cards = [_card(subject, f"left{row}", _stretch_of(members, row), None) for row in shown]
    return {"cards": cards, "count": len(rows), "covered": _uncovered(subject)[1]}


def _stretch_of(members: Members, row: int) -> Stretch:
    return Stretch(*(int(members[name][row]) for name in Stretch._fields))


def _uncovered(subject: Subject) -> tuple[Flags, float]:
    """The steps with a value that no shape covers, and the share that is covered."""
    verdict = subject.clustering.verdict
    if subject.mode != "motif" or (verdict and not verdict.meaningful):
        return np.zeros(0, np.bool_), 0
    data, members = subject.prepared.data, subject.own_members
    members = take(members, members["cluster"] >= 0)
    is_known = ~np.isnan(data.values[subject.leading_channels[0]])
    is_left = data.is_outside(members["series"], members["start"], members["length"]) & is_known
    return is_left, 1 - is_left.sum() / is_known.sum()


def _runs(subject: Subject, is_left: Flags, usual: int) -> list[Stretch]:
    """The longest first. Shorter ones are joints between occurrences, or cut off by an end or a gap."""
    data = subject.prepared.data
    is_joined = is_left[1:] & is_left[:-1]
    is_joined[data.offsets[1:-1] - 1] = False
    firsts: Ints = np.flatnonzero(is_left & ~np.append(False, is_joined))
    lengths = np.flatnonzero(is_left & ~np.append(is_joined, False)) + 1 - firsts
    series, starts = data.locate(firsts)
    row = data.values[subject.leading_channels[0]]
    beside = row.take([firsts - 1, firsts + lengths], mode="clip")
    is_cut = (
        (starts == 0) | (starts + lengths == data.lengths[series]) | np.isnan(beside).any(axis=0)
    )
    kept = np.flatnonzero(lengths >= np.where(is_cut, 1.5 * usual, usual / 2))
    kept = kept[np.argsort(-lengths[kept], kind="stable")]
    return list(
        map(Stretch, *(one[kept].tolist() for one in (series, starts, lengths)), strict=True)
    )


def _times_as_far(subject: Subject) -> Floats:
    """For each member, beside the median one of its cluster."""
    members, clusters = subject.own_members, subject.clustering.clusters
    ratios = np.zeros(len(members["cluster"]))
    for cluster in clusters:
        if not (rows := members["cluster"] == cluster.id).any():
            continue
        center = np.atleast_2d(np.array(cluster.center, float))[subject.channels_of(cluster.id)]
        least = _VISIBLE * np.linalg.norm(center - center.mean(axis=1, keepdims=True)) / _FAR
        distances = np.nan_to_num(members["distance"][rows])
        ratios[rows] = distances / (max(np.median(distances), least) or np.inf)
    return ratios


def _card(subject: Subject, name: str, stretch: Stretch, cluster: int | None) -> dict[str, Any]:
    prepared = subject.prepared
    channel = (subject.leading_channels if cluster is None else subject.channels_of(cluster))[0]
    return {
        "name": prepared.dataset.names[stretch.series] if prepared.data.count > 1 else None,
        "when": stretch_label(prepared, stretch),
        "lasts": subject.lasting(stretch.length),
        "cluster": cluster,
        "channel": subject.channel_labels([channel])[0] if prepared.data.channels > 1 else None,
        "chart": stretch_chart(name, prepared, stretch, channel, UNUSUAL),
    }
