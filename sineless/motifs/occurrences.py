"""Finding every occurrence of every shape at one length."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sineless.kernels.arrays import Floats, Ints
from sineless.kernels.parallel import parallel_map
from sineless.motifs import templates
from sineless.motifs.scan import Scan, separation
from sineless.motifs.search import PROMISING, LengthSearch
from sineless.motifs.spacing import FEWEST_OCCURRENCES, away_from, schedule_intervals
from sineless.motifs.surprise import SearchSpace, make_space
from sineless.motifs.templates import Instances, Template, match, refine

_MOST_ROUNDS = 8
_SEEDS_PER_ROUND = 8
_DENSE = 0.25  # the share of a series under occurrences from which it counts as mostly pattern
_FAIR_LIKENESS = 0.75  # of a template's typical correlation


class Occurrences(NamedTuple):
    starts: Ints  # ascending, in steps
    owners: Ints  # which template found each


def find_occurrences(search: LengthSearch, length: int, fewest: int, tiles: bool) -> Occurrences:
    """Add shapes while the uncovered part of the series holds more evidence than surrogates do there.

    Until there are `fewest` occurrences, the best seeds are taken whatever their evidence.
    `tiles` says that the length is the series' period.
    """
    space = make_space(search.values, length, templates.RESOLUTION)
    view = space.view
    rung = search.rung(length)
    coarse_steps = np.arange(rung.space.view.size) * rung.space.view.factor
    pool: list[Template] = []
    chosen: list[Template] = []
    positions = owners = np.empty(0, dtype=np.int64)
    for _ in range(_MOST_ROUNDS):
        free = away_from(positions * view.factor, coarse_steps, 0.75 * length)
        weighed = rung.weigh(free)
        found, evidence = weighed.found, weighed.promise
        # The more of a series is pattern already, the likelier it is that the rest is too.
        threshold = PROMISING * float(free.mean())
        if len(positions) < fewest:
            threshold = min(threshold, 0.7 * evidence.max(initial=0))
        if len(positions) < fewest and not threshold:  # only the closest matches are left to go by
            evidence = found.closeness
        cores = best_cores(found, evidence, length, threshold, _SEEDS_PER_ROUND)
        seeds = [view.position_of(core) for core in cores]
        pool += parallel_map(lambda core: refine(space, core), seeds)
        before, chosen = len(positions), _select(space, _without_background(space, pool), fewest)
        positions, owners = place(space, chosen)
        if len(positions) <= before:
            break
    if tiles and len(chosen) > 1:
        anchors = place(space, chosen[:1], fill=True)[0]
        chosen[1:] = parallel_map(lambda template: _in_phase(space, template, anchors), chosen[1:])
    if len(positions) * view.width > _DENSE * np.count_nonzero(view.usable):
        positions, owners = place(space, chosen, fill=True)
    return Occurrences(positions * view.factor, owners)


def _in_phase(space: SearchSpace, template: Template, anchors: Ints) -> Template:
    """Cut a shape at the same point of the cycle as the anchors, so that no cycle falls between."""
    width, (positions, stretches) = space.view.width, template.members
    if not len(anchors):
        return template
    nearest = anchors[np.abs(anchors - positions[:, None]).argmin(axis=1)]
    turn = np.exp(2j * np.pi * (nearest - positions) / width).mean()
    return match(space, Instances(positions + np.angle(turn) / (2 * np.pi) * width, stretches))


def best_cores(
    found: Scan, evidence: Floats, length: int, threshold: float, most: int
) -> list[Ints]:
    """The best seeds above the threshold that do not repeat each other, each with its closest matches."""
    tried = np.zeros(len(found.seeds), dtype=bool)
    cores: list[Ints] = []
    for seed in np.argsort(-evidence, kind="stable"):
        if evidence[seed] <= threshold or len(cores) == most:
            break
        if not tried[seed]:
            cores.append(
                np.append(found.seeds[seed], found.matches[seed, : FEWEST_OCCURRENCES - 1])
            )
            tried |= ~away_from(np.sort(cores[-1][:2]), found.seeds, length / 2)
    return cores


def _without_background(space: SearchSpace, pool: list[Template]) -> list[Template]:
    """Beside large shapes, pieces of calm background are unusual enough to pass for faint ones."""
    view, best = space.view, max(pool, key=lambda one: one.strength, default=None)

    def calmness(template: Template) -> float:
        scales = view.windows.scale[:, view.nearby(template.members.positions, 0)]
        return float(np.median(scales.max(axis=0)))

    return [
        one
        for one in pool
        if best is None or one.strength >= best.strength / 2 or calmness(one) <= 2 * calmness(best)
    ]


def _select(space: SearchSpace, pool: list[Template], fewest: int) -> list[Template]:
    """Greedily take the templates that explain the series clearly better than those already taken."""
    apart = separation(space.view.width)
    gains, total = np.zeros(space.view.size), 0.0
    chosen: list[Template] = []

    def with_template(template: Template) -> Floats:
        trial = gains.copy()
        trial[template.peaks] = np.maximum(
            trial[template.peaks], template.surprises - template.threshold
        )
        return trial

    def improvement(template: Template) -> float:
        trial = with_template(template)
        positions = schedule_intervals(trial, apart)
        gain, won = trial[positions].sum() - total, trial[positions] @ (trial > gains)[positions]
        return float(gain) if wanting or gain > 4 + won / 4 else 0.0

    while True:
        wanting = len(schedule_intervals(gains, apart)) < fewest
        trials = [
            pair for pair in zip(parallel_map(improvement, pool), pool, strict=True) if pair[0] > 0
        ]
        if not trials:
            return chosen
        (gain, best), *others = sorted(trials, key=lambda pair: -pair[0])
        gains, total, pool = with_template(best), total + gain, [template for _, template in others]
        chosen.append(best)


def place(space: SearchSpace, chosen: Sequence[Template], fill: bool = False) -> tuple[Ints, Ints]:
    """The best set of occurrences that do not overlap, and the template that each belongs to.

    With `fill`, a fair likeness is enough in the room that is left. That is for series which are
    mostly pattern, where little is left for chance to work on.
    """
    gains, owners = np.zeros(space.view.size), np.zeros(space.view.size, dtype=np.int64)
    for index, template in enumerate(chosen):
        gain = template.surprises - template.threshold
        if fill:
            gain = np.maximum(gain, 0)
            gain += template.correlations - _FAIR_LIKENESS * template.typical
        better = gain > gains[template.peaks]
        gains[template.peaks[better]], owners[template.peaks[better]] = gain[better], index
    positions = schedule_intervals(gains, separation(space.view.width))
    return positions, owners[positions]
