"""Finding every occurrence of every shape at one length."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.analysis.arrays import Flags, Floats, Ints
from app.analysis.motifs import templates
from app.analysis.motifs.chance import Field, make_field
from app.analysis.motifs.scan import FEWEST_OCCURRENCES, Scan, scan, scan_field, separation
from app.analysis.motifs.spacing import away_from, schedule
from app.analysis.motifs.survey import Survey
from app.analysis.motifs.templates import Members, Template, match, refine
from app.analysis.parallel import parallel_map

_MOST_ROUNDS = 8
_SEEDS_PER_ROUND = 8
_DENSE = 0.25  # the share of a series under occurrences from which it counts as mostly pattern
_FAIR_LIKENESS = 0.75  # of a template's typical correlation


class Occurrences(NamedTuple):
    starts: Ints  # ascending, in steps
    owners: Ints  # which template found each


def find_occurrences(survey: Survey, length: int, fewest: int, tiles: bool) -> Occurrences:
    """Add shapes while the uncovered part of the series holds more evidence than surrogates do there.

    Until there are `fewest` occurrences, the best seeds are taken whatever their evidence.
    `tiles` says that the length is the series' period.
    """
    field = make_field(survey.values, length, templates.RESOLUTION)
    view = field.view
    searched = parallel_map(
        lambda values: scan_field(values, length), [survey.searched, *survey.pilots]
    )
    coarse_steps = np.arange(searched[0].view.size) * searched[0].view.factor
    pool: list[Template] = []
    chosen: list[Template] = []
    positions = owners = np.empty(0, dtype=np.int64)
    for _ in range(_MOST_ROUNDS):
        free = away_from(positions * view.factor, coarse_steps, 0.75 * length)
        found, bar = _scan_with_bar(survey, searched, free)
        if len(positions) < fewest:
            bar = min(bar, 0.7 * found.score)
        seeds = [
            view.position_of(core) for core in best_cores(found, length, bar, _SEEDS_PER_ROUND)
        ]
        pool += parallel_map(lambda core: refine(field, core), seeds)
        before, chosen = len(positions), _select(field, _without_background(field, pool), fewest)
        positions, owners = place(field, chosen)
        if len(positions) <= before:
            break
    if tiles and len(chosen) > 1:
        anchors = place(field, chosen[:1], fill=True)[0]
        chosen[1:] = parallel_map(lambda template: _in_phase(field, template, anchors), chosen[1:])
    if len(positions) * view.width > _DENSE * np.count_nonzero(view.usable):
        positions, owners = place(field, chosen, fill=True)
    return Occurrences(positions * view.factor, owners)


def _in_phase(field: Field, template: Template, anchors: Ints) -> Template:
    """Cut a shape at the same point of the cycle as the anchors, so that no cycle falls between."""
    width, (positions, stretches) = field.view.width, template.members
    if not len(anchors):
        return template
    nearest = anchors[np.abs(anchors - positions[:, None]).argmin(axis=1)]
    turn = np.exp(2j * np.pi * (nearest - positions) / width).mean()
    return match(field, Members(positions + np.angle(turn) / (2 * np.pi) * width, stretches))


def _scan_with_bar(survey: Survey, searched: list[Field], free: Flags) -> tuple[Scan, float]:
    found, *null = parallel_map(lambda field: scan(field, free), searched)
    # The more of a series is pattern already, the likelier it is that the rest is too.
    return found, float(survey.bar(np.array([one.score for one in null])) * free.mean())


def best_cores(found: Scan, length: int, bar: float, most: int) -> list[Ints]:
    """The best seeds above the bar that do not repeat each other, each with its closest matches."""
    evidence, tried = found.evidence(), np.zeros(len(found.seeds), dtype=bool)
    cores: list[Ints] = []
    for seed in np.argsort(-evidence, kind="stable"):
        if evidence[seed] <= bar or len(cores) == most:
            break
        if not tried[seed]:
            cores.append(
                np.append(found.seeds[seed], found.matches[seed, : FEWEST_OCCURRENCES - 1])
            )
            tried |= ~away_from(np.sort(cores[-1][:2]), found.seeds, length / 2)
    return cores


def _without_background(field: Field, pool: list[Template]) -> list[Template]:
    """Beside large shapes, pieces of calm background are unusual enough to pass for faint ones."""
    view, best = field.view, max(pool, key=lambda one: one.strength, default=None)

    def calmness(template: Template) -> float:
        scales = view.windows.scale[:, view.nearby(template.members.positions, 0)]
        return float(np.median(scales.max(axis=0)))

    return [
        one
        for one in pool
        if best is None or one.strength >= best.strength / 2 or calmness(one) <= 2 * calmness(best)
    ]


def _select(field: Field, pool: list[Template], fewest: int) -> list[Template]:
    """Greedily take the templates that explain the series clearly better than those already taken."""
    apart = separation(field.view.width)
    gains, total = np.zeros(field.view.size), 0.0
    chosen: list[Template] = []

    def with_template(template: Template) -> Floats:
        trial = gains.copy()
        trial[template.peaks] = np.maximum(trial[template.peaks], template.surprises - template.bar)
        return trial

    def improvement(template: Template) -> float:
        trial = with_template(template)
        positions = schedule(trial, apart)
        gain, won = trial[positions].sum() - total, trial[positions] @ (trial > gains)[positions]
        return float(gain) if wanting or gain > 4 + won / 4 else 0.0

    while True:
        wanting = len(schedule(gains, apart)) < fewest
        trials = [
            pair for pair in zip(parallel_map(improvement, pool), pool, strict=True) if pair[0] > 0
        ]
        if not trials:
            return chosen
        (gain, best), *others = sorted(trials, key=lambda pair: -pair[0])
        gains, total, pool = with_template(best), total + gain, [template for _, template in others]
        chosen.append(best)


def place(field: Field, chosen: Sequence[Template], fill: bool = False) -> tuple[Ints, Ints]:
    """The best set of occurrences that do not overlap, and the template that each belongs to.

    With `fill`, a fair likeness is enough in the room that is left. That is for series which are
    mostly pattern, where little is left for chance to work on.
    """
    gains, owners = np.zeros(field.view.size), np.zeros(field.view.size, dtype=np.int64)
    for index, template in enumerate(chosen):
        gain = template.surprises - template.bar
        if fill:
            gain = np.maximum(gain, 0)
            gain += template.correlations - _FAIR_LIKENESS * template.typical
        better = gain > gains[template.peaks]
        gains[template.peaks[better]], owners[template.peaks[better]] = gain[better], index
    positions = schedule(gains, separation(field.view.width))
    return positions, owners[positions]
