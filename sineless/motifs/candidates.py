"""Growing a lead into a candidate motif, with one score that compares across lengths and channels."""

from typing import Any, NamedTuple

import numpy as np

from sineless.motifs.coherence import coherence, framed
from sineless.motifs.pyramid import standardized
from sineless.motifs.ends import fit_ends
from sineless.motifs.motif import FEWEST_OCCURRENCES, LengthRange, Motif
from sineless.motifs.occurrences import Ground, Likely, believed, core_of, is_clear, likely_places
from sineless.motifs.tandem import period_of, resized

_ROUNDS = 3
_LUCK = 3.0  # nats, for all the shapes, shifts and stretches that were tried
_AS_GOOD = 0.5
_POWER = 1.0
_SOFT = 3
_LEAST = 10
_LIMIT = 0.5


class Candidate(NamedTuple):
    found: Likely
    price: float
    coherence: float
    period: float | None = None
    echo: float = 0

    @property
    def motif(self) -> Motif:
        return self.found.motif

    @property
    def saving(self) -> float:
        """In nats. One occurrence saves nothing, since it has to spell the shape out."""
        count = len(self.motif.starts)
        return float((self.found.surprises.mean() - self.price) * (count - 1) - _LUCK if count else 0)

    @property
    def score(self) -> float:
        """Surprise overrates a jump, and coherence a smooth wave, so a motif needs both.

        A short part repeats more exactly than the whole shape that it is in, so length counts too.
        """
        shared = (self.coherence - self.price - _LUCK) * (len(self.motif.starts) - 1)
        if len(self.motif.starts) < FEWEST_OCCURRENCES:
            return 0.0
        soft = np.logaddexp(0, np.array([self.saving, shared]) / _SOFT) * _SOFT
        return float(np.sqrt(soft.prod() * self.motif.length**_POWER))

    @property
    def is_sound(self) -> bool:
        return self.saving > _LEAST and self.coherence > self.price + _LUCK

    def take(self, which: Any) -> Candidate:
        return self._replace(found=self.found.take(which))


def first_core(ground: Ground, lead: Motif) -> Motif:
    return _fitted(ground, lead, np.diff(lead.starts).min())


def grow(ground: Ground, core: Motif) -> Candidate | None:
    """Match the shape everywhere and fit its ends to the best matches, in turn."""
    for done in range(1, _ROUNDS + 1):
        found = believed(ground, likely_places(ground, core))
        if len(found.surprises) < FEWEST_OCCURRENCES:
            return None
        if done < _ROUNDS:
            spacing = np.quantile(np.diff(found.motif.starts[is_clear(found)]), _LIMIT)
            core = _fitted(ground, core_of(found), spacing)
    return _as_cycle(ground, scored(ground, found))


def scored(ground: Ground, found: Likely) -> Candidate:
    price = ground.price(found.motif.length, len(found.surprises))
    return Candidate(found, float(price), coherence(ground.pyramid, found.motif), None, _echo(ground, core_of(found)))


def _echo(ground: Ground, core: Motif) -> float:
    """How closely a shape repeats within itself: its best autocorrelation beyond the first dip."""
    shape = framed(ground.pyramid, core, 0).mean(axis=0)
    lags = range(1, 2 * shape.shape[1] // 3)
    alike = np.array([(standardized(shape[:, lag:]) * standardized(shape[:, :-lag])).sum() for lag in lags])
    return float(alike[np.logical_or.accumulate(alike < 0)].max(initial=0) / len(shape))


def _fitted(ground: Ground, core: Motif, spacing: float) -> Motif:
    """A shape ends where its next occurrence begins, however far the agreement goes on."""
    least, most = ground.allowed
    allowed = LengthRange(least, int(np.clip(spacing, least, most)))
    for _ in range(_ROUNDS):  # the shorter it gets, the more finely it is seen
        before, core = core.length, fit_ends(ground.pyramid, core, allowed)
        if core.length > 0.9 * before:
            break
    return core


def _as_cycle(ground: Ground, candidate: Candidate) -> Candidate:
    """A shape that comes round regularly takes in the rest of its cycle, unless that is unlike."""
    motif, period = candidate.motif, period_of(candidate.motif)
    if not period:
        return candidate
    length = np.clip(period, *ground.allowed)
    if not 0.8 < length / period < 1.25 or period < 1.1 * motif.length:
        return candidate._replace(period=period)
    found = believed(ground, likely_places(ground, resized(core_of(candidate.found), length)))
    whole = scored(ground, found) if len(found.surprises) >= FEWEST_OCCURRENCES else candidate
    return (whole if whole.saving > _AS_GOOD * candidate.saving else candidate)._replace(period=period)
