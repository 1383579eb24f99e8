"""Rules of the form "after shape A, shape B follows within T steps", after Das and others."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from sineless.clustering.fitted import Fitted
from sineless.clustering.fitting import metric_for
from sineless.clustering.objects import clustered_windows
from sineless.data.gaps import with_bridges
from sineless.data.recordings import Recordings
from sineless.data.windows import Windows, make_windows
from sineless.distances.metric import nearest
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.compiled import kernel
from sineless.kernels.progress import Progress
from sineless.rules.nulls import Events, random_times, shuffled_order
from sineless.rules.task import Plan, Rule, RulesResult, real_clusters
from sineless.significance.monte_carlo import p_value, run_surrogates
from sineless.significance.surrogates import fit_family
from sineless.significance.verdict import ALPHA
from sineless.task import Inputs, Outcome

_MOST_SEARCHED = 30
_MOST_WINDOWS = 100_000
_FEWEST_CASES = 3
_CHANCE_CASES = 4000  # placed at random, which gives a share to about 0.01
_MARGIN = 1.25  # over surrogate series, which fit real ones only roughly
# In bits over all members. Chance's tail falls by e in 1.44 bits, but rare rules come in jumps.
_LEAST_SPREAD = 4.0


class _Tables(NamedTuple):
    """Each is (horizons, A, B)."""

    support: Floats
    confidence: Floats
    chance: Floats
    j_measure: Floats


def run(plan: Plan, inputs: Inputs, progress: Progress) -> Outcome[RulesResult]:
    source, within, data = plan.source, plan.within, plan.source.prepared.data
    of_motifs = source.parameters.windows.mode == "motif"
    windows, labels = clustered_windows(source)
    notes, end = [], int(data.offsets[-1])
    if len(source.centers) > _MOST_SEARCHED:
        notes.append(f"Only the {_MOST_SEARCHED} largest clusters were searched.")
    if windows.size > _MOST_WINDOWS:
        windows, labels = windows.take(np.arange(_MOST_WINDOWS)), labels[:_MOST_WINDOWS]
        end = int(windows.starts[-1]) + windows.length
        notes.append(f"Only the first {_MOST_WINDOWS} members were searched.")
    k, real = min(len(source.centers), _MOST_SEARCHED), real_clusters(plan.clustering)
    events, length = Events(windows.starts, labels), windows.length
    horizons = [within] if within else [-(-length * n // 2) for n in (1, 2, 4, 8, 16)]
    # One shape has no order, so its timing is tested. That null cannot serve several shapes: if
    # they kept any rhythm, each would "predict" all the others even in random order.
    of_timing, null = of_motifs and 1 in (k, len(real)), shuffled_order(events)
    if of_timing:
        whole, grid = with_bridges(data, length), _grid(source, events)
        null = random_times(events, whole, length, grid, end)
        horizons += [] if within else _near_mean_wait(whole, events, length, grid, end)
    series = data.locate(windows.starts)[0]
    firsts, ends = data.offsets[series], np.minimum(data.offsets[series + 1], end)
    tables = partial(_tables, firsts, ends, length, np.array(horizons), k, of_motifs)
    rng = np.random.default_rng(plan.seed)
    if of_timing:
        # A regular shape is soon due from anywhere, so that is no measure of chance for it.
        draws = max(_CHANCE_CASES // len(labels), 8)
        shares = np.mean([tables(null.draw(rng)).confidence for _ in range(draws)], axis=0)
        tables = partial(tables, chance=shares.clip(1 / (draws * len(labels))))

    def strongest(events: Events) -> float:
        return float(tables(events).j_measure.max())

    # The search drops occurrences that overlap too much, and which those are depends on their
    # shapes. So the more of them touch, the more room a rule needs.
    margin = 1 + of_motifs * np.count_nonzero(np.diff(events.starts) < length) / len(labels)
    families: list[Callable[[np.random.Generator], float]] = [
        lambda rng: float(margin * strongest(null.draw(rng)))
    ]
    if not of_motifs:
        shape_free = _shape_free(source, windows, labels)
        families.append(lambda rng: _MARGIN * strongest(shape_free(rng)))

    observed = tables(events)
    best = observed.j_measure.max(axis=0)
    pairs = np.argwhere(best)
    p_values, is_testable, surrogates = _test(
        best[best > 0],
        max(map(strongest, null.ideals)),
        families,
        len(labels),
        999 if of_motifs else 99,
        rng,
        progress,
    )
    rules = []
    for (a, b), p in zip(pairs.tolist(), p_values, strict=True):
        at = (observed.j_measure[:, a, b].argmax(), a, b)
        rules.append(
            Rule(
                antecedent=a,
                consequent=b,
                within=int(horizons[at[0]]),
                within_duration=source.prepared.in_words(horizons[at[0]]),
                support=int(observed.support[at]),
                confidence=observed.confidence[at],
                chance=observed.chance[at],
                j_measure=observed.j_measure[at],
                p_value=p,
                significant=bool(p <= ALPHA) and {a, b} <= real,
            )
        )
    rules.sort(key=lambda rule: -rule.j_measure)
    return Outcome(
        RulesResult(
            rules=rules,
            tested=("timing" if of_timing else "order") if is_testable else "nothing",
            surrogates=surrogates,
            explanation="",
            notes=notes,
        )
    )


def _test(
    strengths: Floats,
    ideal: float,
    families: list[Callable[[np.random.Generator], float]],
    members: int,
    most: int,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[Floats, bool, int]:
    """Each rule's p-value, whether any could have passed, and the surrogates that it took."""
    # Every rule is a claim, or the strongest would end the draws before the others are settled.
    claims = np.append(strengths, ideal) * (1 - 1e-9)

    def against(null: list[float]) -> Floats:
        return p_value(claims, np.array(null), _LEAST_SPREAD / members)

    nulls = run_surrogates(families, against, most, rng, progress)
    p_values = np.array([against(null) for null in nulls]).max(axis=0)
    return p_values[:-1], bool(p_values.min() <= ALPHA), sum(map(len, nulls))


def _grid(source: Fitted, events: Events) -> int:
    """Cutting at midnight puts occurrences whole days apart, which is no finding."""
    prepared = source.prepared
    grid = prepared.periods.steps if prepared.periods else 1
    return 1 if (prepared.data.locate(events.starts)[1] % grid).any() else grid


def _near_mean_wait(
    data: Recordings, events: Events, length: int, grid: int, end: int
) -> list[int]:
    """The horizons at which regular intervals show. No placement changes them."""
    firsts, sizes = data.gapless_runs
    used = np.unique(np.searchsorted(firsts, events.starts, side="right") - 1)
    interval = (np.minimum(firsts + sizes, end) - firsts)[used].sum() / len(events.starts)
    waits = {int(np.ceil(interval * more / grid)) * grid - length for more in (1, 1.1, 1.25, 1.5)}
    return sorted(wait for wait in waits if wait > 0)


def _shape_free(
    source: Fitted, windows: Windows, labels: Ints
) -> Callable[[np.random.Generator], Events]:
    """Overlap and smoothness make rules of their own, so such series get the same centers."""
    draw, normalization = (
        fit_family(source.prepared.data, "linear"),
        source.parameters.normalization,
    )
    metric, centers = (
        metric_for(source.parameters, windows),
        windows.from_user_units(source.centers),
    )

    def label(rng: np.random.Generator) -> Events:
        theirs = make_windows(
            draw(rng).values, windows.starts, windows.length, normalization or "z"
        )
        found = nearest(theirs.in_units_of(windows), centers, metric)[0]
        return Events(windows.starts, np.where(labels < 0, labels, found))

    return label


def _tables(
    firsts: Ints,
    ends: Ints,
    length: int,
    horizons: Ints,
    k: int,
    anywhere: bool,
    events: Events,
    chance: Floats | None = None,
) -> _Tables:
    """`firsts` and `ends` bound each member's series, which no rule crosses.

    Motifs may start `anywhere`. Other windows start on a grid, so chance is measured from those,
    unless it is given.
    """
    starts, labels = events
    hits, reach = _count(starts, firsts, ends, length - length // 10, length, horizons, k, labels)
    support = np.broadcast_to(
        np.bincount(labels[(labels >= 0) & (labels < k)], minlength=k)[:, None], hits.shape
    )
    confidence = hits / np.maximum(support, 1)
    if chance is None and anywhere:
        steps = (ends - firsts)[np.unique(firsts, return_index=True)[1]].sum()
        chance = np.broadcast_to(reach[:, None] / steps, hits.shape)
    elif chance is None:
        chance = np.broadcast_to(
            hits.sum(axis=1, keepdims=True) / max(int(support[0, :, 0].sum()), 1), hits.shape
        )
    divergence = rel_entr(confidence, chance) + rel_entr(1 - confidence, (1 - chance).clip(1e-12))
    worthy = (confidence > chance + 1e-9) & (hits >= _FEWEST_CASES)
    j_measure = np.where(worthy, support / len(labels) * divergence / np.log(2), 0)
    return _Tables(support.astype(np.float64), confidence, chance, j_measure)


@kernel
def _count(
    starts: Ints,
    firsts: Ints,
    ends: Ints,
    earliest: int,
    length: int,
    horizons: Ints,
    k: int,
    labels: Ints,
) -> tuple[Floats, Floats]:
    """How many of each A are followed by each B, and from how many steps each B is in reach."""
    hits, reach = np.zeros((len(horizons), k, k)), np.zeros((len(horizons), k))
    upcoming, later = np.full(k, 2**62), len(starts) - 1
    for i in range(len(starts) - 1, -1, -1):
        while later >= 0 and starts[later] >= starts[i] + earliest:
            if 0 <= labels[later] < k:
                upcoming[labels[later]] = starts[later]
            later -= 1
        for b in range(k if 0 <= labels[i] < k else 0):
            for h in range(len(horizons)):
                hits[h, labels[i], b] += upcoming[b] < min(
                    starts[i] + length + horizons[h] + 1, ends[i]
                )
    previous = np.full(k, -1)
    for i in range(len(starts)):
        if 0 <= labels[i] < k:
            for h in range(len(horizons)):
                room = starts[i] - max(previous[labels[i]], firsts[i] - 1)
                reach[h, labels[i]] += min(room, horizons[h] + 1 + length - earliest)
            previous[labels[i]] = starts[i]
    return hits, reach
