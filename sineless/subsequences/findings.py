"""The known artifacts of clustering windows. They explain a verdict; none decides it."""

import numpy as np

from sineless.clustering.partition import Partition
from sineless.data.windows import Windows
from sineless.kernels.arrays import Flags, Floats, Ints
from sineless.significance.verdict import Finding


def cluster_findings(windows: Windows, found: Partition) -> list[list[Finding]]:
    shaped = found.centers.reshape(len(found.centers), len(windows.values), windows.length)
    # A center is flat when it varies little beside what it is meant to tell apart.
    scale = max(float(found.centers.var()), float(windows.rows(_few(windows.size)).var()))
    findings: list[list[Finding]] = []
    for label, center in enumerate(shaped):
        starts = windows.starts[found.labels == label]
        is_flat = bool(center.var(axis=1).mean() < 0.02 * scale)
        present: dict[Finding, bool] = {
            "flat_centers": is_flat,
            "sinusoidal_centers": not is_flat and sine_share(center) >= 0.9,
            "time_intervals": _is_one_interval(found.labels == label),
            "trivial_matches": len(starts) > 1
            and np.mean(np.diff(starts) < windows.length / 2) > 0.5,
        }
        findings.append([name for name, holds in present.items() if holds])
    return findings


def of_most(findings: list[list[Finding]]) -> list[Finding]:
    """Those that hold for at least half of the clusters."""
    named = [name for cluster in findings for name in cluster]
    return [name for name in dict.fromkeys(named) if 2 * named.count(name) >= len(findings)]


def _few(count: int) -> Ints:
    return np.arange(0, count, count // 200 + 1)


def _is_one_interval(members: Flags) -> bool:
    """Whether the members, in time order, form at most two unbroken runs, give or take a few."""
    edges = np.flatnonzero(np.diff(members, prepend=False, append=False))
    runs = np.sort(edges[1::2] - edges[::2])
    return bool(10 <= runs.sum() < len(members) and runs[-2:].sum() >= 0.9 * runs.sum())


def sine_share(center: Floats) -> float:
    """The share of a (channels, steps) shape's variance that its best single sinusoid holds."""
    center = center[:, :: center.shape[1] // 256 + 1]
    center, steps = center - center.mean(axis=1, keepdims=True), center.shape[1]
    if steps < 6:
        return 0.0
    strongest = np.square(np.abs(np.fft.rfft(center))).sum(axis=0).argmax()
    cycles = np.clip(strongest + np.linspace(-0.7, 0.7, 29), 0.3, steps / 2 - 0.3)
    angles = 2 * np.pi * np.outer(cycles, np.arange(steps)) / steps
    waves = np.stack([np.sin(angles), np.cos(angles)], axis=2)
    bases = np.linalg.qr(waves - waves.mean(axis=1, keepdims=True))[0]
    return float(
        np.square(center @ bases).sum(axis=(1, 2)).max() / (np.square(center).sum() + 1e-300)
    )
