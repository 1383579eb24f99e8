"""The experiment's counts, readings and headline agree, whatever it measured."""

from itertools import combinations_with_replacement, product

import pytest

from sineless.meaningfulness.result import Cell
from sineless.report.explanations.experiment import judge_experiment

# A ratio and its interval, against a baseline of 0.6 that is known to within 0.01.
SETTINGS = {
    "far lower": (0.1, (0.09, 0.11)),
    "a little lower": (0.55, (0.54, 0.56)),
    "vague": (0.2, (0, 0.7)),
    "alike": (0.6, (0.58, 0.62)),
    "higher": (0.9, (0.89, 0.91)),
    "once": (0.3, None),
    "undefined": (None, None),
}
BASELINE = {"baseline": 0.6, "baseline_interval": (0.59, 0.61), "within": 1, "between": 1}


def cells(mode, settings):
    return [
        Cell(mode=mode, k=3, window=8, ratio=ratio, interval=interval, **BASELINE)
        for ratio, interval in (SETTINGS.get(one, one) for one in settings)
    ]


def test_a_clear_gap_is_repeatable_and_recommends_no_windows():
    grid = cells("sliding", [(0.26, (0.2, 0.3))] * 12) + cells("random", [(0.42, (0.4, 0.5))] * 12)
    tone, _, sentence, detail = judge_experiment(grid)
    assert tone == "open" and "sliding windows and random windows are more repeatable" in sentence
    assert detail.count("(clearly lower in 12 of 12 settings): these clusters are more") == 2
    assert detail.endswith("run a clustering job with windows.mode 'motif'.")


def test_every_outcome_of_a_mode_reads_as_it_counts():
    for settings in combinations_with_replacement(SETTINGS, 4):
        tone, label, sentence, detail = judge_experiment(cells("sliding", settings))
        lower = sum(one.endswith("lower") for one in settings)
        total = sum(SETTINGS[one][1] is not None for one in settings)
        assert (f"clearly lower in {lower} of {total} setting" in detail) == bool(total)
        assert ("clearly higher" in detail) == ("higher" in settings)
        is_better = "these clusters are more repeatable" in detail
        assert is_better == label.startswith("Repeatable") and (lower > total / 2 or not is_better)
        assert (not label.startswith("Repeatable")) == ("do not rely" in sentence) and tone != "yes"
        if "less repeatable" in detail:
            assert "higher" in settings and not lower
        if "no setting tells" in detail:
            assert "higher" not in settings and not lower


@pytest.mark.parametrize("other", ["random", "motif", "whole"])
def test_no_mode_is_recommended_for_its_ratio(other):
    for first, second in product(SETTINGS, repeat=2):
        tone, _, sentence, detail = judge_experiment(
            cells("sliding", [first]) + cells(other, [second])
        )
        assert tone != "yes" and "prefer" not in sentence + detail
        assert detail.endswith("'whole'." if other == "whole" else "'motif'.")
        assert ("which does not make them real" in sentence) == ("far lower" in (first, second))
        assert (tone == "no") == ({first, second} <= {"a little lower", "alike", "higher"})
