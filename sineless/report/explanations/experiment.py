"""What the paper's experiment showed, in words."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from sineless.meaningfulness.result import Cell, MeaningfulnessResult
from sineless.meaningfulness.task import Grid
from sineless.task import Outcome

_MODE_NAMES = {
    "motif": "motifs",
    "sliding": "sliding windows",
    "random": "random windows",
    "whole": "whole series",
}


def of_grid(plan: Grid, outcome: Outcome[MeaningfulnessResult]) -> MeaningfulnessResult:
    result, (meaning, caution) = outcome.result, about_the_ratio(plan.experiment.restarts)
    outcomes = (one.sentence for one in judge_modes(result.cells))
    result.explanation = " ".join([meaning, *outcomes, caution])
    return result


def about_the_ratio(runs: int) -> tuple[str, str]:
    return (
        "The ratio compares how much restarts on your data disagree with how much they differ from "
        f"clusterings of the reference. Near 0 they agree; near {(runs - 1) / runs:.2f} the two "
        "datasets' clusters are interchangeable.",
        "A low ratio does not show that clusters are real: an algorithm that always finds the same "
        "sine waves scores 0 on anything. A clustering job's verdict tests that.",
    )


class JudgedMode(NamedTuple):
    name: str
    is_repeatable: bool | None  # more so than a random walk's clusters; None if that is open
    sentence: str


def judge_modes(cells: Sequence[Cell]) -> list[JudgedMode]:
    return [
        _judge_mode(_MODE_NAMES[mode], [cell for cell in cells if cell.mode == mode])
        for mode in dict.fromkeys(cell.mode for cell in cells)
    ]


def _judge_mode(name: str, cells: Sequence[Cell]) -> JudgedMode:
    pairs = [(c.ratio, c.baseline) for c in cells if c.ratio is not None and c.baseline is not None]
    if not pairs:
        why = "the data and the reference gave equal centers"
        return JudgedMode(name, None, f"With {name} the ratio is undefined: {why}.")
    ratio, baseline = (fmean(column) for column in zip(*pairs, strict=True))
    scores = (
        f"With {name} your data scores {ratio:.2f} and a random walk in its place {baseline:.2f}"
    )
    intervals = [
        (c.interval, c.baseline_interval) for c in cells if c.interval and c.baseline_interval
    ]
    if not intervals:
        advice = "more repeats are needed to say whether they differ"
        return JudgedMode(name, None, f"{scores}; {advice}.")
    lower = sum(own[1] < walk[0] for own, walk in intervals)
    is_repeatable = lower > len(intervals) / 2 and ratio < baseline / 2
    reading = (
        "these clusters are more repeatable than a random walk's"
        if is_repeatable
        else "by this measure the clusters are much like a random walk's"
    )
    count = f"clearly lower in {lower} of {len(intervals)} settings"
    return JudgedMode(name, is_repeatable, f"{scores} ({count}): {reading}.")
