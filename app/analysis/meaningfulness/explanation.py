"""The experiment's grid in plain words."""

from collections.abc import Sequence
from statistics import fmean

from app.analysis.meaningfulness.experiment import Cell

_MODE_NAMES = {
    "motif": "motifs",
    "sliding": "sliding windows",
    "random": "random windows",
    "whole": "whole series",
}


def explain(cells: Sequence[Cell], runs: int) -> str:
    sentences = [
        "The ratio compares how much restarts on your data disagree with how much they differ from "
        f"clusterings of the reference. Near 0 they agree; near {(runs - 1) / runs:.2f} the two "
        "datasets' clusters are interchangeable."
    ]
    for mode in dict.fromkeys(cell.mode for cell in cells):
        sentences.append(_explain_mode(_MODE_NAMES[mode], [c for c in cells if c.mode == mode]))
    sentences.append(
        "A low ratio does not show that clusters are real: an algorithm that always finds the same "
        "sine waves scores 0 on anything. A clustering job's verdict tests that."
    )
    return " ".join(sentences)


def _explain_mode(name: str, cells: Sequence[Cell]) -> str:
    pairs = [(c.ratio, c.baseline) for c in cells if c.ratio is not None and c.baseline is not None]
    if not pairs:
        return f"With {name} the ratio is undefined: the data and the reference gave equal centers."
    ratio, baseline = (fmean(column) for column in zip(*pairs, strict=True))
    scores = (
        f"With {name} your data scores {ratio:.2f} and a random walk in its place {baseline:.2f}"
    )
    intervals = [
        (c.interval, c.baseline_interval) for c in cells if c.interval and c.baseline_interval
    ]
    if not intervals:
        return f"{scores}; more repeats are needed to say whether they differ."
    lower = sum(own[1] < walk[0] for own, walk in intervals)
    count = f"clearly lower in {lower} of {len(intervals)} settings"
    if lower > len(intervals) / 2 and ratio < baseline / 2:
        return f"{scores} ({count}): these clusters are more repeatable than a random walk's."
    return f"{scores} ({count}): by this measure the clusters are much like a random walk's."
