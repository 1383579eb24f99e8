"""Rules of the form "after shape A, shape B follows within T steps", after Das and others."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from sineless.clustering.fitting import metric_for
from sineless.clustering.objects import clustered_windows
from sineless.data.windows import make_windows
from sineless.distances.metric import nearest
from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.compiled import kernel
from sineless.kernels.progress import Progress
from sineless.rules.task import Plan, Rule, RulesResult
from sineless.significance.monte_carlo import p_value, run_surrogates
from sineless.significance.surrogates import fit_family
from sineless.significance.verdict import ALPHA
from sineless.task import Inputs, Outcome

_MOST_SEARCHED = 30
_MOST_WINDOWS = 100_000
_FEWEST_CASES = 3


class _Tables(NamedTuple):
    """Each is (horizons, A, B)."""

    support: Floats
    confidence: Floats
    chance: Floats
    j_measure: Floats


def run(plan: Plan, inputs: Inputs, progress: Progress) -> Outcome[RulesResult]:
    source, within, rng = plan.source, plan.within, np.random.default_rng(plan.seed)
    of_motifs = source.parameters.windows.mode == "motif"
    windows, labels = clustered_windows(source)
    notes = []
    if len(source.centers) > _MOST_SEARCHED:
        notes.append(f"Only the {_MOST_SEARCHED} largest clusters were searched.")
    if windows.size > _MOST_WINDOWS:
        windows, labels = windows.take(np.arange(_MOST_WINDOWS)), labels[:_MOST_WINDOWS]
        notes.append(f"Only the first {_MOST_WINDOWS} members were searched.")
    data, parameters = source.prepared.data, source.parameters
    k = min(len(source.centers), _MOST_SEARCHED)
    horizons = np.array(
        [within] if within else [-(-windows.length * n // 2) for n in (1, 2, 4, 8, 16)]
    )
    series = data.locate(windows.starts)[0]
    tables = partial(
        _tables,
        windows.starts,
        data.offsets[series],
        data.offsets[series + 1],
        windows.length,
        horizons,
        k,
        of_motifs,
    )

    # Motif occurrences keep their places and trade labels. Other windows overlap, which makes
    # rules of its own, so shape-free series are labelled with the same centers instead.
    relabel: Callable[[np.random.Generator], Ints] = lambda stream: stream.permutation(labels)  # noqa: E731
    if not of_motifs:
        draw = fit_family(data, "linear")
        metric, centers = metric_for(parameters, windows), windows.from_user_units(source.centers)

        def relabel(stream: np.random.Generator) -> Ints:
            theirs = make_windows(
                draw(stream).values, windows.starts, windows.length, parameters.normalization or "z"
            )
            return np.where(
                labels < 0, labels, nearest(theirs.in_units_of(windows), centers, metric)[0]
            )

    observed = tables(labels)
    # Surrogate series fit real ones only roughly, so a rule has to beat them with some room.
    strength = observed.j_measure / (1 if of_motifs else 1.25)
    (null,) = run_surrogates(
        [lambda stream: float(tables(relabel(stream)).j_measure.max())],
        lambda so_far: p_value(strength.max(), np.array(so_far)),
        999 if of_motifs else 99,
        rng,
        progress,
    )
    p_values = p_value(strength * (1 - 1e-9), np.array(null))
    rules = []
    for a, b in zip(*np.nonzero(observed.j_measure.max(axis=0)), strict=True):
        at = (observed.j_measure[:, a, b].argmax(), a, b)
        rules.append(
            Rule(
                antecedent=int(a),
                consequent=int(b),
                within=int(horizons[at[0]]),
                within_duration=source.prepared.in_words(horizons[at[0]]),
                support=int(observed.support[at]),
                confidence=observed.confidence[at],
                chance=observed.chance[at],
                j_measure=observed.j_measure[at],
                p_value=p_values[at],
                significant=bool(p_values[at] <= ALPHA),
            )
        )
    rules.sort(key=lambda rule: -rule.j_measure)
    return Outcome(RulesResult(rules=rules, surrogates=len(null), explanation="", notes=notes))


def _tables(
    starts: Ints,
    firsts: Ints,
    ends: Ints,
    length: int,
    horizons: Ints,
    k: int,
    anywhere: bool,
    labels: Ints,
) -> _Tables:
    """`firsts` and `ends` bound each member's series, which no rule crosses.

    Motifs may start `anywhere`. Other windows start on a grid, so chance is measured from those.
    """
    hits, reach = _count(starts, firsts, ends, length - length // 10, length, horizons, k, labels)
    support = np.broadcast_to(
        np.bincount(labels[(labels >= 0) & (labels < k)], minlength=k)[:, None], hits.shape
    )
    confidence = hits / np.maximum(support, 1)
    if anywhere:
        steps = (ends - firsts)[np.unique(firsts, return_index=True)[1]].sum()
        chance = np.broadcast_to(reach[:, None] / steps, hits.shape)
    else:
        chance = np.broadcast_to(
            hits.sum(axis=1, keepdims=True) / max(int(support[0, :, 0].sum()), 1), hits.shape
        )
    divergence = rel_entr(confidence, chance) + rel_entr(1 - confidence, (1 - chance).clip(1e-12))
    worthy = (confidence > chance) & (hits >= _FEWEST_CASES)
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
