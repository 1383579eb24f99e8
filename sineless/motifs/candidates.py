"""Growing leads into candidate motifs, with one score that compares across lengths and channels."""

from functools import partial
from itertools import batched
from typing import Any, NamedTuple

import numpy as np

from sineless.kernels.arrays import Floats
from sineless.kernels.parallel import parallel_map
from sineless.motifs.coherence import coherence, framed
from sineless.motifs.ends import fit_ends
from sineless.motifs.motif import FEWEST_OCCURRENCES, LengthRange, Motif, counterparts
from sineless.motifs.occurrences import Ground, Likely, believed, likely_places
from sineless.motifs.pyramid import standardized
from sineless.motifs.scheduling import is_clear_of
from sineless.motifs.sweep import peaks
from sineless.motifs.tandem import is_whole_cycle, period_of

_EVIDENT, _FEW = 2.5, 8  # a clarity, and the leads that are grown once a shape has it
_MOST_PER_STEP = (
    0.3  # nats; a brief edge that seems to save more only shows that the data is not Gaussian
)
_BATCH = 4  # leads that grow side by side, whatever the number of cores
_ROUNDS = 3
_ECHO = 0.7  # the autocorrelation of a shape that is mostly repeats of one part
_LUCK = 3.0  # nats, for all the shapes, shifts and stretches that were tried
_LEAST_SAVING = 10.0  # nats; the best of many leads in noise seldom saves more


class Candidate(NamedTuple):
    found: Likely
    price: float  # of one occurrence's place, in nats
    coherence: float
    echo: float | None  # the steps after which the shape repeats within itself, if it does
    period: float | None

    @property
    def motif(self) -> Motif:
        return self.found.motif

    @property
    def saving(self) -> float:
        """In nats. One occurrence saves nothing, since it has to spell the shape out."""
        gains = self.found.surprises - self.price
        return float(gains.sum() * (1 - 1 / max(len(gains), 1)) - _LUCK)

    @property
    def clarity(self) -> float:
        return clarity(self.coherence, self.price)

    @property
    def is_sound(self) -> bool:
        return self.saving > _LEAST_SAVING and self.clarity > 1

    @property
    def is_evident(self) -> bool:
        """Clear, and too common and plain to be a chance run of shorter shapes."""
        return (
            self.clarity >= _EVIDENT
            and len(self.motif.starts) > 4
            and not (self.echo or self.period)
        )

    @property
    def score(self) -> float:
        """Surprise overrates a jump, and coherence a smooth wave, so a motif needs both.

        A short part repeats more exactly than the whole shape that it is in, so length counts too.
        """
        shared = (self.coherence - self.price - _LUCK) * (len(self.motif.starts) - 1)
        # Smoothly above 0, so that weak candidates have an order too.
        both: Floats = np.logaddexp(
            0,
            np.array([min(self.saving, _MOST_PER_STEP * self.motif.lengths[1:].sum()), shared])
            / _LUCK,
        )
        return float(np.sqrt(both.prod() * self.motif.length**1.7))

    def take(self, which: Any) -> Candidate:
        return self._replace(found=self.found.take(which))


def clarity(coherence: float, price: float) -> float:
    """A coherence, as a multiple of what chance matches have."""
    return coherence / (price + _LUCK)


def candidates(ground: Ground, leads: list[Motif], most: int) -> list[Candidate]:
    """Of the first leads that are no mere repeat of an earlier one."""
    pool: list[Candidate] = []
    grown, fresh = 0, (lead for lead in leads if not any(_is_part(lead, one) for one in pool))
    for batch in batched(fresh, _BATCH, strict=False):
        cores = parallel_map(lambda lead: _fitted(ground, lead, np.diff(lead.starts).min()), batch)
        cores = [core for core in cores if not any(_repeats(core, one) for one in pool)]
        pool += filter(None, parallel_map(partial(_grow, ground), cores))
        # Where one shape is evident, any other can wait for the search of what is left.
        if (grown := grown + len(cores)) >= (_FEW if any(one.is_evident for one in pool) else most):
            break
    return pool


def _is_part(lead: Motif, known: Candidate) -> bool:
    is_short = lead.length <= 1.5 * known.motif.length
    return known.is_evident and is_short and not is_clear_of(lead, [known.motif]).any()


def _repeats(core: Motif, known: Candidate) -> bool:
    own, theirs = set(core.channels), set(known.motif.channels)
    is_shared = counterparts(core, known.found.clear.motif)[0] > 0.7
    return len(own & theirs) >= 0.75 * len(own | theirs) and bool(is_shared.all())


def _grow(ground: Ground, core: Motif) -> Candidate | None:
    """Match the shape everywhere and fit its ends to the best matches, in turn."""
    found = believed(ground, likely_places(ground, core))
    for _ in range(_ROUNDS - 1):
        if len(found.surprises) < FEWEST_OCCURRENCES:
            return None
        before, spacing = core, np.median(np.diff(found.clear.motif.starts))
        core = _fitted(ground, found.core, spacing, found.motif)
        if len(core.starts) == len(before.starts) and counterparts(core, before)[0].min() > 0.9:
            break
        found = believed(ground, likely_places(ground, core))
    own = _scored(ground, found)
    return own and _as_cycle(ground, own)


def _fitted(ground: Ground, core: Motif, spacing: float, known: Motif | None = None) -> Motif:
    """A shape ends where its next occurrence begins, however far the agreement goes on."""
    least, most = ground.allowed
    allowed = LengthRange(least, int(np.clip(spacing, least, most)))
    for _ in range(_ROUNDS):  # the shorter it gets, the more finely it is seen
        before, core = core.length, fit_ends(ground.pyramid, core, allowed, known)
        if core.length > 0.9 * before:
            break
    return core


def _as_cycle(ground: Ground, part: Candidate) -> Candidate:
    """A shape that comes round regularly takes in the rest of its cycle, unless that is unlike."""
    if not part.period or part.period < 1.1 * part.motif.length:
        return part
    if not is_whole_cycle(length := np.clip(part.period, *ground.allowed), part.period):
        return part
    whole = _scored(
        ground, believed(ground, likely_places(ground, part.found.core.resized(length)))
    )
    return whole._replace(period=part.period) if whole and whole.saving > part.saving / 2 else part


def _scored(ground: Ground, found: Likely) -> Candidate | None:
    if len(found.surprises) < FEWEST_OCCURRENCES:
        return None
    motif, pyramid = found.motif, ground.pyramid
    price = float(ground.price(motif.length, len(motif.starts)))
    echo = _echo(framed(pyramid, found.core, 0).mean(axis=0), motif.length)
    return Candidate(found, price, coherence(pyramid, motif), echo, period_of(motif))


def _echo(shape: Floats, length: int) -> float | None:
    """The lag of the first high peak in its autocorrelation, after that has been negative."""
    shape, width = standardized(shape), shape.shape[1]
    lags = np.arange(2 * width // 3)
    sums = np.fft.irfft(np.square(abs(np.fft.rfft(shape, 2 * width)))).mean(axis=0)
    alike = sums[lags] * width / (width - lags)
    alike *= np.logical_or.accumulate(alike < 0)
    found = peaks(alike.astype(np.float32), _ECHO, 2)
    return float(found[0] * length / width) if len(found) else None
