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
from sineless.data.members import NOISE
from sineless.data.recordings import Recordings
from sineless.data.windows import Windows, make_windows
from sineless.distances.metric import nearest
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.compiled import kernel
from sineless.kernels.progress import Progress
from sineless.motifs.calendar import calendar_for
from sineless.motifs.motif import LengthRange
from sineless.motifs.stretching import separated_steps
from sineless.options import MOST_STEPS
from sineless.rules.nulls import Events, random_times, shuffled_between_waits, shuffled_order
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
    events, windows = _events(source)
    notes, end, clusters = [], int(data.offsets[-1]), len(plan.clustering.clusters)
    if clusters > _MOST_SEARCHED:
        notes.append(f"Only the {_MOST_SEARCHED} largest clusters were searched.")
    if len(events.starts) > _MOST_WINDOWS:
        events = Events(*(column[:_MOST_WINDOWS] for column in events))
        windows = windows and windows.take(np.arange(_MOST_WINDOWS))
        end = int((events.starts + events.lengths).max())
        notes.append(f"Only the first {_MOST_WINDOWS} members were searched.")
    k, real = min(clusters, _MOST_SEARCHED), real_clusters(plan.clustering)
    (starts, lengths, labels), typical = events, np.array(plan.clustering.lengths[:k])
    horizons = [within] if within else _horizons(typical)
    # One shape has no order, so its timing is tested. That null cannot serve several shapes: if
    # they kept any rhythm, each would "predict" all the others even in random order.
    of_timing, null = of_motifs and 1 in (k, len(real)), shuffled_order(events)
    if of_timing:
        whole, grid = with_bridges(data, int(lengths.max())), _grid(source, events)
        null = random_times(events, whole, grid, end)
        length = int(typical[min(real, default=0) % k])
        horizons += [] if within else _near_mean_wait(whole, events, length, grid, end)
    series = data.locate(starts)[0]
    firsts, ends = data.offsets[series], np.minimum(data.offsets[series + 1], end)
    tables = partial(_tables, firsts, ends, typical, np.array(horizons), of_motifs)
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
    margin = 1 + of_motifs * np.count_nonzero(np.diff(starts) < lengths[:-1]) / len(labels)
    families: list[Callable[[np.random.Generator], float]] = [
        lambda rng: float(margin * strongest(null.draw(rng)))
    ]
    if np.ptp(lengths) and not of_timing:
        between_waits = partial(shuffled_between_waits, events, firsts, ends)
        families.append(lambda rng: float(margin * strongest(between_waits(rng))))
    if windows and not of_motifs:
        shape_free = _shape_free(source, windows, events)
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


def _events(source: Fitted) -> tuple[Events, Windows | None]:
    """With the windows that were clustered, if those have one length."""
    if source.result.has_own_lengths:
        members, offsets = source.members, source.prepared.data.offsets
        starts = offsets[members["series"]] + members["start"]
        return Events(starts, members["length"], members["cluster"]), None
    windows, labels = clustered_windows(source)
    return Events(windows.starts, np.full(windows.size, windows.length), labels), windows


def _horizons(lengths: Ints) -> list[int]:
    """Doubling, from half of the shortest shape to about eight times the longest."""
    count = 5 + round(np.log2(lengths.max() / lengths.min()))
    return [-(-int(lengths.min()) * 2**power // 2) for power in range(count)]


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
    prepared, length = source.prepared, int(np.median(events.lengths))
    if not (prepared.periods or source.result.has_own_lengths):
        return 1
    calendar = calendar_for(prepared, length, LengthRange(1, MOST_STEPS))
    is_cut = calendar and calendar.holds(separated_steps(prepared.data, events.starts))
    return calendar.period if calendar and is_cut else 1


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
    source: Fitted, windows: Windows, events: Events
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
        return events._replace(labels=np.where(events.labels < 0, NOISE, found))

    return label


def _tables(
    firsts: Ints,
    ends: Ints,
    typical: Ints,
    horizons: Ints,
    anywhere: bool,
    events: Events,
    chance: Floats | None = None,
) -> _Tables:
    """`firsts` and `ends` bound each member's series, which no rule crosses.

    The clusters that are searched have these `typical` lengths.

    Motifs may start `anywhere`. Other windows start on a grid, so chance is measured from those,
    unless it is given.
    """
    (starts, lengths, labels), k = events, len(typical)
    earliest = starts + lengths - lengths // 10  # B may begin in the last tenth of A
    hits = _count(events, earliest, np.argsort(earliest, kind="stable"), ends, horizons, k)
    support = np.broadcast_to(
        np.bincount(labels[(labels >= 0) & (labels < k)], minlength=k)[:, None], hits.shape
    )
    confidence = hits / np.maximum(support, 1)
    if chance is None and anywhere:
        steps = (ends - firsts)[np.unique(firsts, return_index=True)[1]].sum()
        spans = horizons[:, None] + 1 + typical // 10
        chance = _reach(starts, labels, firsts, spans) / steps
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
    events: Events, earliest: Ints, order: Ints, ends: Ints, horizons: Ints, k: int
) -> Floats:
    """How many of each A are followed by each B. In this `order`, the `earliest` steps rise."""
    starts, lengths, labels = events
    hits, upcoming, later = np.zeros((len(horizons), k, k)), np.full(k, 2**62), len(starts) - 1
    for i in order[::-1]:
        while later >= 0 and starts[later] >= earliest[i]:
            if 0 <= labels[later] < k:
                upcoming[labels[later]] = starts[later]
            later -= 1
        for b in range(k if 0 <= labels[i] < k else 0):
            for h in range(len(horizons)):
                hits[h, labels[i], b] += upcoming[b] < min(
                    starts[i] + lengths[i] + horizons[h] + 1, ends[i]
                )
    return hits


@kernel
def _reach(starts: Ints, labels: Ints, firsts: Ints, spans: Ints) -> Floats:
    """(horizons, A, B): from how many steps a B starts within each of the (horizons, A) `spans`."""
    k = spans.shape[1]
    reach, previous = np.zeros((len(spans), k, k)), np.full(k, -1)
    for i, b in enumerate(labels):
        if 0 <= b < k:
            room, previous[b] = starts[i] - max(previous[b], firsts[i] - 1), starts[i]
            for h in range(len(spans)):
                for a in range(k):
                    reach[h, a, b] += min(room, spans[h, a])
    return reach
