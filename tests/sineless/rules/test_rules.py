"""What rules are set against, and that they rest only on real shapes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sineless
from sineless.calls.local import run_here
from sineless.data.recordings import Recordings
from sineless.rules.nulls import Events, random_times
from sineless.significance.verdict import Verdict

LENGTH = 50
STEPS = np.linspace(0, 1, LENGTH)
SHAPES = np.array([3 * np.sin(5 * np.pi * STEPS**2), 8 * (STEPS % 0.5) - 2])
REAL_BADGE = 'badge yes">real'


def planted(waits, kinds):
    parts = [np.append(SHAPES[k], np.zeros(int(w))) for k, w in zip(kinds, waits, strict=True)]
    values = np.concatenate([np.zeros(LENGTH), *parts])
    return values + 0.2 * np.random.default_rng(0).standard_normal(len(values))


def altered(result, **fields):
    finished = result._finished
    return result.of(replace(finished, result=finished.result.model_copy(update=fields)), run_here)


def judged(found, meaningful=True, /, **second):
    """With a given verdict, so that these tests do not depend on how verdicts are reached."""
    clusters = [
        one.model_copy(update={"meaningful": True} | (second if one.id == 1 else {}))
        for one in found.clusters
    ]
    verdict = Verdict(meaningful=meaningful, surrogates=8, explanation="")
    return altered(found, verdict=verdict, clusters=clusters)


def clustered(values, k, length=LENGTH):
    return sineless.cluster(values, windows={"length": length}, k=k, verdict=False)


def one_shape(waits):
    return judged(clustered(planted(waits, [0] * len(waits)), 1))


def rule_cards(result):
    return result.report().split("<h2>The rules</h2>")[1].split("</section>")[0]


@pytest.fixture(scope="module")
def in_turn():
    """Two shapes that alternate, clustered without a verdict."""
    return clustered(planted(np.random.default_rng(0).integers(20, 40, 40), [0, 1] * 20), 2)


def test_rules_between_real_shapes_are_real_and_graded(in_turn):
    found = judged(in_turn).rules()
    assert (found.tested, *found.headline[:2]) == ("order", "yes", "2 real rules")
    assert {(r.antecedent, r.consequent) for r in found.rules if r.significant} == {(0, 1), (1, 0)}
    assert found.rules[0].p_value < 0.005
    assert rule_cards(found).count(REAL_BADGE) == 2


@pytest.mark.parametrize(
    ("meaningful", "tone", "words"),
    [
        (False, "no", "not meaningful"),
        (None, "open", "too little data"),
        ("off", "open", "untested"),
    ],
)
def test_no_rule_is_real_without_a_meaningful_clustering(in_turn, meaningful, tone, words):
    found = (in_turn if meaningful == "off" else judged(in_turn, meaningful)).rules()
    assert found.rules[0].p_value < 0.005 and not any(rule.significant for rule in found.rules)
    assert found.headline.tone == tone and words in found.explanation
    # Earlier releases stored such rules as significant.
    rules = [rule.model_copy(update={"significant": True}) for rule in found.rules]
    stored = altered(found, rules=rules, tested=None, explanation="Significant rules in all: 2.")
    assert stored.headline == found.headline and REAL_BADGE not in rule_cards(stored)


@pytest.mark.parametrize("second", [{"meaningful": False}, {"meaningful": None}, {"same_as": 0}])
def test_nothing_is_built_on_a_cluster_that_is_not_real(in_turn, second):
    source = judged(in_turn, **second)
    found = source.rules()
    strong = [r for r in found.rules if 1 in (r.antecedent, r.consequent) and r.p_value <= 0.05]
    assert strong and not any(rule.significant for rule in strong)
    assert f"Ignore {len(strong)} rules" in found.explanation
    assert ("without k" in found.explanation) == ("same_as" in second)
    assert rule_cards(found).count(REAL_BADGE) == sum(rule.significant for rule in found.rules)

    both = source.assign(planted([30] * 6, [0, 1] * 3)).headline
    assert both.tone == "open" and both.detail.startswith("3 occurrences went to clusters that")
    alone = [source.assign(planted([30] * 6, [kind] * 6)).headline.tone for kind in (0, 1)]
    assert sorted(alone) == ["open", "yes"]


@pytest.mark.parametrize(
    "waits",
    [np.tile([15, 25, 20, 900], 6), np.random.default_rng(0).normal(600, 20, 24)],
    ids=["bunches", "regular"],
)
def test_one_shape_can_pass_by_its_timing(waits):
    found = one_shape(waits).rules()
    assert (found.tested, *found.headline[:2]) == ("timing", "yes", "1 real rule")
    assert found.rules[0].confidence > found.rules[0].chance + 0.25
    assert "If placed at random" in rule_cards(found)
    stored = altered(found, tested=None)
    assert stored.headline.label == "Nothing to test" and "Run it again" in stored.headline.detail
    assert "p =" not in rule_cards(stored)


def test_one_shape_at_random_times_seldom_passes():
    found = [
        one_shape(np.random.default_rng(seed).exponential(150, 20)).rules() for seed in range(12)
    ]
    assert {one.tested for one in found} == {"timing"}
    assert sum(one.headline.label == "No rule" for one in found) >= 11


def test_a_shared_rhythm_is_no_rule_until_the_shapes_are_taken_together():
    values = planted(np.tile([15, 25, 20, 900], 8), np.random.default_rng(0).permutation(32) % 2)
    apart = judged(clustered(values, 2)).rules()
    assert apart.headline.label == "No rule" and "with k 1" in apart.explanation
    assert judged(clustered(values, 1)).rules().headline.label == "1 real rule"


def test_a_shape_on_every_day_leaves_nothing_to_test():
    hours = pd.date_range("2024-01-01", periods=24 * 40, freq="h")
    noise = 0.1 * np.random.default_rng(0).standard_normal(len(hours))
    series = pd.Series(np.tile(SHAPES[0][:48:2], 40) + noise, hours)
    found = judged(clustered(series, 1, "1d")).rules()
    assert (found.tested, *found.headline[:2]) == ("nothing", "open", "Nothing to test")
    assert "may be chance" not in rule_cards(found)


@pytest.mark.parametrize("grid", [1, 10])
def test_random_times_keep_to_the_grid_and_avoid_gaps_and_overlap(rng, grid):
    first = np.zeros(200)
    first[63:95] = np.nan
    data = Recordings.of([first, np.zeros(100)])
    starts, labels = np.array([[0, 30, 100, 150, 170, 200], [0, 0, 1, 1, 0, 2]])
    null = random_times(Events(starts, np.full(6, 20), labels), data, grid, 300)
    starts, _, labels = np.array([null.draw(rng) for _ in range(2000)]).transpose(1, 0, 2)
    assert np.diff(starts).min() == 20 and not (starts % grid).any()
    assert np.isin(starts, data.window_starts(20)).all()
    assert (labels[:, :2] == 0).all() and set(starts[:, 5]) == set(range(200, 281, grid))
