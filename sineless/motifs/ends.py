"""Moving a motif's ends, and choosing its channels, to hold just what its occurrences share."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from sineless.kernels.arrays import Floats
from sineless.motifs.coherence import Wavelets, framed, local_gains, width_for
from sineless.motifs.motif import LengthRange, Motif
from sineless.motifs.pyramid import Pyramid
from sineless.motifs.scheduling import is_clear_of

_CARRIES = 0.25  # of the best channel's gain, unless its own is clear of luck anyway
# In a busy series a calm is part of a shape, though it has nothing to agree on.
_CALM = 0.3  # what a sample earns for each nat by which it is quiet
_USUAL = 0.25  # a low quantile, so that calm between frequent shapes counts as usual
_QUIET = 0.7  # mean nats, from which a flat end is kept
_ELSEWHERE, _PIECE = 200, 10  # the places at which the usual is measured, and the samples at each
_LUCK = 0.03  # nats that a coefficient earns anywhere, since matches were picked for likeness
_TRIFLE = 0.05  # of the gain, which is not worth a longer motif
_FLAT = 0.003  # of the shared variance
_ROOM = 1.1  # a little background on both sides shows where a shape begins and ends


def fit_ends(
    pyramid: Pyramid, motif: Motif, allowed: LengthRange, known: Motif | None = None
) -> Motif:
    """Each end moves by at most the motif's length. `known` are all of its occurrences."""
    width, every = width_for(motif.length), np.arange(len(pyramid.samples))
    rows = framed(pyramid, motif._replace(channels=every), 2)
    gains, wavelets = local_gains(rows[..., width:-width], width)
    inside = gains[:, (wavelets.firsts >= width) & (wavelets.ends <= 2 * width)].sum(axis=1)
    best, clear = float(inside.max()), 1 + 2 / (len(rows) - 1)
    channels = np.flatnonzero(inside >= min(best, _CARRIES * best, clear))
    least, most = np.array(allowed) * width / motif.length
    profile = gains[channels].mean(axis=0) - _LUCK / np.sqrt(len(channels))
    calm = _calmness(pyramid, motif._replace(channels=channels), known)
    # The finest wavelets come first, one for each sample.
    profile[: 3 * width - 2] += _CALM * calm[width + 1 : -width - 1]
    first, end = np.add(_richest_span(profile, wavelets, width, least, most), width)

    # Coarse wavelets reach far beyond a shape, so the span takes in calm that is no part of it.
    rows = rows[:, channels]
    rises = rows[..., width // 2 :] - rows[..., : -(width // 2)]
    # A trend that runs through the whole frame is no movement of the shape's.
    rows -= np.median(rises, axis=2, keepdims=True) / (width // 2) * np.arange(5 * width)
    before = _idle_samples(rows[..., first:end], calm[first:end])
    after = _idle_samples(rows[..., first:end][..., ::-1], calm[first:end][::-1])
    middle, size = (first + end) / 2, end - first
    if before + after < size - 1:
        middle, size = middle + (before - after) / 2, min(_ROOM * (size - before - after), size)
    lengths = (size / width * motif.lengths).clip(*allowed)
    return motif._replace(channels=channels).centered_on(
        motif.starts + (middle / width - 2) * motif.lengths, lengths
    )


def _calmness(pyramid: Pyramid, motif: Motif, known: Motif | None) -> Floats:
    """In a frame of five lengths, by how many nats each sample is quieter than the series elsewhere."""
    width, length = width_for(motif.length), motif.length
    places = np.linspace(0, pyramid.steps, _ELSEWHERE)
    piece = min(width, _PIECE)
    others = motif.centered_on(places, np.full(_ELSEWHERE, piece * length / width))
    others = others.take(
        pyramid.holds(others) & is_clear_of(others, [(known or motif).resized(2 * length)])
    )
    if known is None or len(others.starts) < _ELSEWHERE / 10:
        return np.zeros(5 * width)
    rows = pyramid.read(motif.centered_on(motif.middles, 5 * motif.lengths), 5 * width)
    own = uniform_filter1d(
        np.pad(np.diff(rows, 2) ** 2, [(0, 0), (0, 0), (1, 1)], "edge"), piece - 2
    )
    usual = np.quantile(
        np.mean(np.diff(pyramid.read(others, piece), 2) ** 2, axis=2), _USUAL, axis=0
    )
    ratios = (usual[:, None] + 1e-300) / (np.median(own, axis=0).clip(0) + 1e-300)
    return np.asarray(
        (np.log(ratios) - 0.5).clip(0, 3).mean(axis=0)
    )  # less what the estimate errs by


def _richest_span(
    gains: Floats, wavelets: Wavelets, width: int, least: float, most: float
) -> tuple[int, int]:
    """In a frame of three widths: the shortest whose wavelets earn nearly as much as any span's."""
    count = 3 * width + 1
    table = np.bincount(wavelets.firsts * count + wavelets.ends, gains, count**2).reshape(count, -1)
    table = table[::-1].cumsum(axis=0)[::-1].cumsum(axis=1)
    firsts, ends = np.ogrid[:count, :count]
    sizes, bounds = ends - firsts, np.rint([least, most]).clip(2, 2 * width)
    is_near = (firsts < 1.75 * width) & (ends > 1.25 * width)  # it stays the same motif
    table[~is_near | (sizes < bounds[0]) | (sizes > max(most, bounds[1]))] = -np.inf
    is_rich = table >= table.max() - _TRIFLE * abs(table.max())
    table[sizes != sizes[is_rich].min()] = -np.inf
    return divmod(int(table.argmax()), count)


def _idle_samples(inward: Floats, calm: Floats) -> int:
    """How far from one end the occurrences share no movement, and no unusual calm."""
    count, mean = len(inward), inward.mean(axis=0)
    # Twice what the occurrences' own movements leave in their mean.
    shared = _scatter(mean) - 2 * _scatter(inward - mean).sum(axis=0) / (count * (count - 1))
    idle = int(np.flatnonzero(shared <= _FLAT * shared[-1])[-1]) if shared[-1] > 0 else 0
    return 0 if calm[: idle + 1].mean() > _QUIET else idle


def _scatter(rows: Floats) -> Floats:
    """Of (..., channels, samples): for each beginning, its sum of squares about its own means."""
    rows, counts = rows - rows[..., :1], np.arange(1, rows.shape[-1] + 1)
    return np.asarray((np.cumsum(rows**2, -1) - np.cumsum(rows, -1) ** 2 / counts).sum(axis=-2))
