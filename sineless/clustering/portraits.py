"""What each cluster is: its profile with a band, the part that sets it apart, and its traits."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sineless.clustering.options import Parameters
from sineless.clustering.preparing import calendar_of
from sineless.clustering.result import Part, as_lists
from sineless.clustering.traits import Traits, cycles_of, middle_most, traits_of
from sineless.data.members import Members, farthest, take
from sineless.data.objects import resample
from sineless.data.preparation.prepared import Prepared
from sineless.data.windows import windows_of_rows
from sineless.distances.gapped_mean import completed
from sineless.kernels.arrays import Floats, Ints, sample_indices

# From some members, and a length, to their values before normalization: (members, channels, length).
Read = Callable[[Ints, int], Floats]

_FEWEST_SAMPLED, _MOST_SAMPLED = 16, 500  # members of a cluster
_MOST_FOR_TRAITS = 150
_MOST_ROWS, _MOST_VALUES = 3000, 500_000  # of all samples together
_MOST_BINS = 128


class Portrait(NamedTuple):
    fields: dict[str, Any]  # of the cluster
    least_typical: Ints  # members, the farthest from the center first
    traits: Traits | None
    sample: Members


def portray(
    prepared: Prepared,
    parameters: Parameters,
    members: Members,
    centers: list[Floats],
    channels: list[list[int] | None],
    aligns: bool,
    read: Read,
) -> list[Portrait]:
    """Of the first clusters, each from a sample of its `members`, which are of the prepared data."""
    if not centers:
        return []
    if parameters.is_precomputed:  # a row of distances has no profile
        groups = (np.flatnonzero(members["cluster"] == one) for one in range(len(centers)))
        return [
            Portrait({}, rows[farthest(members["distance"][rows])], None, {}) for rows in groups
        ]
    rng, normalization = np.random.default_rng(parameters.seed), parameters.normalization or "z"
    most = min(_MOST_VALUES // sum(one.size for one in centers), _MOST_ROWS // len(centers))
    most = int(np.clip(most, _FEWEST_SAMPLED, _MOST_SAMPLED))
    are_points, shortest = prepared.dataset.kind == "points", min(one.shape[1] for one in centers)
    bins = shortest if are_points else min(shortest, _MOST_BINS)
    to_user = np.exp if parameters.transform == "log" else np.asarray
    sampled, samples, shapes, profiles, outermost = [], [], [], [], []
    for cluster, center in enumerate(centers):
        rows = np.flatnonzero(members["cluster"] == cluster)
        sampled.append(rows[sample_indices(len(rows), most, rng)])
        values = read(sampled[-1], center.shape[1])
        gaps, whole = np.isnan(values), _without_gaps(values)
        windows = windows_of_rows(whole, normalization)
        scaled = windows.to_user_units(windows.rows()).reshape(values.shape)
        if normalization == "none":
            profile = center
        else:
            is_aligned = aligns and not gaps.any()
            profile = _rescaled(center, scaled, values) if is_aligned else whole.mean(axis=0)
        profiles.append([as_lists(to_user(one)) for one in _with_band(profile, whole)])
        samples.append(to_user(values[sample_indices(len(values), _MOST_FOR_TRAITS, rng)]))
        shapes.append(_binned(np.where(gaps, np.nan, scaled), bins))
        outermost.append(rows[farthest(members["distance"][rows])])
    times = calendar_of(prepared, shortest) if parameters.windows.mode == "whole" else None
    cycles = cycles_of(times.local) if times and times.is_dated else {}
    moments, portraits = times.as_json() if times else None, []
    for cluster, effects in enumerate(_effects(shapes)):
        carrying = channels[cluster] or list(range(len(effects)))
        part = _part(shapes, cluster, effects, carrying, centers[cluster].shape[1], are_points)
        if part and moments:
            part.start_time, part.end_time = moments[part.start], moments[part.end]
        channel = part.channel if part else carrying[0]
        fields = dict(
            zip(("profile", "profile_low", "profile_high"), profiles[cluster], strict=True)
        )
        traits = traits_of(samples[cluster][:, channel], channel, cycles)
        sample = take(members, sampled[cluster])
        portraits.append(
            Portrait(fields | {"distinctive": part}, outermost[cluster], traits, sample)
        )
    return portraits


def reader_of(prepared: Prepared, members: Members, are_whole: bool) -> Read:
    """For whole series, and for windows of one length."""
    data = prepared.aligned.data if prepared.aligned else prepared.data

    def read(rows: Ints, length: int) -> Floats:
        series = members["series"][rows]
        is_stretched = are_whole and not prepared.aligned
        if is_stretched and (data.has_gaps or (data.lengths[series] != length).any()):
            return np.array([resample(data.series(one), length) for one in series])
        firsts = data.offsets[series] + members["start"][rows]
        return sliding_window_view(data.values, length, axis=1).transpose(1, 0, 2)[firsts]

    return read


def _without_gaps(values: Floats) -> Floats:
    """But for the steps that no member has."""
    if not np.isnan(values).any():
        return values
    # Amounts grow by factors, and this keeps them from falling below zero where they are filled in.
    least, most = np.nanmin(values, axis=(0, 2)), np.nanmax(values, axis=(0, 2))
    channels = [
        np.exp(completed(np.log(rows))) if low > 0 else completed(rows)
        for rows, low in zip(values.transpose(1, 0, 2), least, strict=True)
    ]
    filled = np.stack(channels, axis=1).clip(least[:, None], most[:, None])
    return np.where(np.isnan(values), filled, values)


def _rescaled(center: Floats, scaled: Floats, values: Floats) -> Floats:
    """The center at its members' mean level and size. Their plain mean would blur what it aligns."""
    level, own_level = (one.mean(axis=(0, 2))[:, None] for one in (values, scaled))
    size, own_size = (np.ptp(one, axis=2).mean(axis=0)[:, None] for one in (values, scaled))
    profile = level + (center - own_level) * size / np.where(own_size > 0, own_size, np.inf)
    return np.asarray(
        profile.clip(*(end(values, axis=(0, 2))[:, None] for end in (np.min, np.max)))
    )


def _with_band(profile: Floats, values: Floats) -> tuple[Floats, Floats, Floats]:
    """The band is widened to hold the profile, which a few large members can draw out of it."""
    low, high = middle_most(values)
    return profile, np.minimum(low, profile), np.maximum(high, profile)


def _bin_edges(length: int, bins: int) -> Ints:
    return np.arange(bins + 1) * length // bins


def _binned(values: Floats, bins: int) -> Floats:
    if bins == values.shape[2]:
        return values
    known, firsts = ~np.isnan(values), _bin_edges(values.shape[2], bins)[:-1]
    sums, counts = (
        np.add.reduceat(one, firsts, 2, float) for one in (np.where(known, values, 0), known)
    )
    return np.asarray(sums / np.where(counts, counts, np.nan))


def _effects(shapes: list[Floats]) -> Floats:
    """(clusters, channels, bins): by how many deviations a cluster lies above the rest, or 0."""
    origin = np.nan_to_num(np.fmax.reduce(shapes[0], axis=0))
    unit = max(np.nanmax(np.abs(one - origin)) for one in shapes) or 1  # keeps the squares in range
    moments = np.empty((3, len(shapes), *origin.shape))
    for cluster, one in enumerate(shapes):
        known = ~np.isnan(one)
        values = np.where(known, one - origin, 0) / unit
        moments[:, cluster] = [power.sum(axis=0) for power in (known, values, values * values)]
    sides = np.array([moments, moments.sum(axis=1, keepdims=True) - moments])
    counts = np.where(sides[:, 0] > 0, sides[:, 0], np.nan)
    means = sides[:, 1] / counts
    variance = np.nan_to_num(sides[:, 2] / counts - means**2).mean(axis=0).clip(0)
    # A difference that is tiny beside those elsewhere sets nothing apart, however steady it is.
    floor = 0.25 * (variance + np.nan_to_num(means[0] - means[1]) ** 2 / 4).mean(2, keepdims=True)
    return np.asarray(np.nan_to_num((means[0] - means[1]) / np.sqrt(variance + floor + 1e-18)))


def _part(
    shapes: list[Floats],
    cluster: int,
    effects: Floats,
    channels: list[int],
    length: int,
    are_points: bool,
) -> Part | None:
    """The run of steps in which the effect adds up to most beyond half of its greatest."""
    signed = np.array([effects[channels], -effects[channels]])
    if (greatest := signed.max()) < 1e-6:
        return None
    totals = np.pad(signed - greatest / 2, ((0, 0), (0, 0), (1, 0))).cumsum(axis=2)
    gains = signed if are_points else (totals - np.minimum.accumulate(totals, axis=2))[..., 1:]
    is_lower, index, last = map(int, np.unravel_index(gains.argmax(), gains.shape))
    first = last if are_points else int(totals[is_lower, index, : last + 1].argmin())
    runs = [one[:, channels[index], None, first : last + 1] for one in shapes]
    own, others = _binned(runs.pop(cluster), 1).ravel(), np.sort(_binned(np.vstack(runs), 1), None)
    own, others = own[~np.isnan(own)], others[~np.isnan(others)]
    below = (np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")) / 2
    share, edges = below.mean() / len(others), _bin_edges(length, effects.shape[1])
    return Part(
        start=int(edges[first]),
        end=int(edges[last + 1]) - 1,
        channel=channels[index],
        direction="lower" if is_lower else "higher",
        separation=float(1 - share if is_lower else share),
    )
