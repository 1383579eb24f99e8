"""What the paper's experiment showed, in words."""

from collections.abc import Sequence
from statistics import fmean
from typing import Literal, NamedTuple

from sineless.meaningfulness.result import Cell, MeaningfulnessResult
from sineless.meaningfulness.task import Grid
from sineless.report.phrases import counted
from sineless.task import Outcome

_MODE_NAMES = {
    "motif": "motifs",
    "sliding": "sliding windows",
    "random": "random windows",
    "whole": "whole series",
}
# Of the baseline. One random walk can score a fifth less than walks do on average.
_WELL_BELOW = 0.75


def of_grid(plan: Grid, outcome: Outcome[MeaningfulnessResult]) -> MeaningfulnessResult:
    result, (meaning, caution) = outcome.result, about_the_ratio(plan.experiment.restarts)
    outcomes = (one.sentence for one in _judge_modes(result.cells))
    result.explanation = " ".join([meaning, *outcomes, caution, _next_step(result.cells)])
    return result


def about_the_ratio(runs: int) -> tuple[str, str]:
    return (
        "The ratio compares how much restarts on your data disagree with how much they differ from "
        f"clusterings of the reference. Near 0 they agree; near {(runs - 1) / runs:.2f} the two "
        "datasets' clusters are interchangeable.",
        "A low ratio does not show that clusters are real: an algorithm that always finds the same "
        "sine waves scores 0 on anything. A clustering job's verdict tests that.",
    )


def judge_experiment(cells: Sequence[Cell]) -> tuple[Literal["no", "open"], str, str, str]:
    """A headline's fields. The ratio cannot show that clusters are real, so none is green."""
    modes = _judge_modes(cells)
    detail = " ".join([*(mode.sentence for mode in modes), _next_step(cells)])
    if better := _names([mode for mode in modes if mode.is_repeatable]):
        sentence = (
            f"Clusters of {better} are more repeatable than a random walk's, which does not make "
            "them real: go by a clustering job's verdict."
        )
        return "open", "Repeatable, untested", sentence, detail
    if unclear := _names([mode for mode in modes if mode.is_repeatable is None]):
        sentence = (
            f"This run cannot tell whether clusters of {unclear} are more repeatable than a random "
            "walk's: do not rely on them yet."
        )
        return "open", "Undecided", sentence, detail
    sentence = (
        f"Overall, clusters of {_names(modes)} have little or no edge on a random walk's: do not "
        "rely on them without a clustering job's verdict."
    )
    return "no", "Little or no edge", sentence, detail


def _next_step(cells: Sequence[Cell]) -> str:
    """Never the mode with the lowest ratio: sine waves are the most repeatable centers of all."""
    modes = {cell.mode for cell in cells}
    warning = (
        "Windows cut at arbitrary offsets give much the same waves on every run, so do not choose "
        "a mode by its ratio. "
    ) * bool(modes & {"sliding", "random"})
    mode = "whole" if "whole" in modes else "motif"
    return f"{warning}To test for real clusters, run a clustering job with windows.mode '{mode}'."


class _JudgedMode(NamedTuple):
    name: str
    is_repeatable: bool | None  # well beyond a random walk's clusters; None if that is open
    sentence: str


def _names(modes: Sequence[_JudgedMode]) -> str:
    names = [mode.name for mode in modes]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _judge_modes(cells: Sequence[Cell]) -> list[_JudgedMode]:
    return [
        _judge_mode(_MODE_NAMES[mode], [cell for cell in cells if cell.mode == mode])
        for mode in dict.fromkeys(cell.mode for cell in cells)
    ]


def _judge_mode(name: str, cells: Sequence[Cell]) -> _JudgedMode:
    # The averages are over the settings that are counted, or the two could point apart.
    compared = [cell for cell in cells if cell.interval and cell.baseline_interval] or cells
    pairs = [
        (c.ratio, c.baseline) for c in compared if c.ratio is not None and c.baseline is not None
    ]
    if not pairs:
        why = "the data and the reference gave equal centers"
        return _JudgedMode(name, None, f"With {name} the ratio is undefined: {why}.")
    ratio, baseline = (fmean(column) for column in zip(*pairs, strict=True))
    scores = (
        f"With {name} your data averages {ratio:.2f} and a random walk in its place {baseline:.2f}"
    )
    intervals = [
        (c.interval, c.baseline_interval) for c in cells if c.interval and c.baseline_interval
    ]
    if not intervals:
        advice = "more repeats are needed to say whether they differ"
        return _JudgedMode(name, None, f"{scores}; {advice}.")
    lower = sum(own[1] < walk[0] for own, walk in intervals)
    higher = sum(own[0] > walk[1] for own, walk in intervals)
    is_repeatable, reading = _reading(ratio < _WELL_BELOW * baseline, lower, higher, len(intervals))
    count = f"clearly lower in {lower} of {counted(len(intervals), 'setting')}"
    count += f", clearly higher in {higher}" * bool(higher)
    return _JudgedMode(name, is_repeatable, f"{scores} ({count}): {reading}.")


def _reading(is_well_below: bool, lower: int, higher: int, total: int) -> tuple[bool | None, str]:
    if is_well_below and lower > total / 2:
        where = " in most settings" * (lower < total)
        return True, f"these clusters are more repeatable than a random walk's{where}"
    if lower and higher:
        return None if is_well_below else False, "which is more repeatable depends on the setting"
    if higher:
        where = " in some settings" * (higher < total)
        return (
            None if is_well_below else False,
            f"these clusters are less repeatable than a random walk's{where}",
        )
    if is_well_below:
        return (
            None,
            "the gap is wide but uncertain, and more repeats or other settings may settle it",
        )
    if lower:
        return False, "the edge is small overall, and one random walk can have it over others"
    return False, "no setting tells these clusters from a random walk's"
