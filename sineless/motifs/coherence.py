"""Where and in which channels some occurrences agree, in nats.

Each is read at a few dozen samples and broken into wavelet coefficients, one for each time and scale.
A coefficient earns the log of how much better the other occurrences predict it than its size alone
would. So calm and noise earn nothing, and a jump earns no more for being large.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from sineless.kernels.arrays import Floats, Ints, Singles
from sineless.motifs.motif import Motif, evenly
from sineless.motifs.pyramid import RAW, Pyramid

_SAMPLES = 48  # in a long occurrence
_MOST_COMPARED = 40
FINEST = (
    0.03  # of a window's deviation; closer agreement earns no more, or exact copies would drown all
)
_DEGREES = 4  # of Student's t, whose tails forgive an occurrence a part that is out of step


class Wavelets(NamedTuple):
    """Second differences of block means, which a slope does not move."""

    filters: Singles  # (samples, coefficients)
    firsts: Ints  # the samples that each covers
    ends: Ints
    neighbors: Singles  # (coefficients, coefficients): a mean over nearby ones of the same scale


def width_for(length: int) -> int:
    return length if length <= RAW else _SAMPLES


def coherence(pyramid: Pyramid, motif: Motif) -> float:
    """What a typical occurrence earns."""
    few = evenly(motif, _MOST_COMPARED)
    # A plain bump is remarkable only with the calm around it.
    views = few, few.centered_on(few.middles, 3 * few.lengths // 2)
    return max(
        float(local_gains(framed(pyramid, one, 0), width_for(one.length))[0].sum()) for one in views
    )


def framed(pyramid: Pyramid, motif: Motif, margin: int) -> Floats:
    """(occurrences, channels, samples), each with `margin` more of its lengths on either side.

    All are scaled by the occurrence's own deviation.
    """
    width, span = width_for(motif.length), 2 * margin + 1
    starts = motif.starts - margin * motif.lengths
    rows = pyramid.read(motif._replace(starts=starts, lengths=span * motif.lengths), span * width)
    rows -= rows[..., [margin * width]]
    sizes = rows[..., margin * width : (margin + 1) * width].std(axis=-1, keepdims=True)
    # What lies beside an occurrence may dwarf it.
    return np.asarray((rows / np.where(sizes > 0, sizes, np.inf)).clip(-1e4, 1e4))


def local_gains(rows: Floats, width: int) -> tuple[Singles, Wavelets]:
    """(channels, coefficients) of wavelets up to this width, as a mean over the occurrences."""
    wavelets, others = _wavelets(rows.shape[-1], width), len(rows) - 1

    own = times(rows.astype(np.float32), wavelets.filters)
    means = (own.sum(axis=0) - own) / others
    noise = times(own.var(axis=0, ddof=1), wavelets.neighbors) + FINEST**2
    signal = np.maximum(times(means * means, wavelets.neighbors) - noise / others, 0)
    trust = signal / (signal + noise / others)
    unexplained, whole = noise * (1 + trust / others), noise + signal
    misses = (_DEGREES + own**2 / whole) / (_DEGREES + (own - trust * means) ** 2 / unexplained)
    gains = (_DEGREES + 1) * np.log(misses) + np.log(whole / unexplained)
    # Halved once more, since there are two coefficients for each sample.
    return gains.mean(axis=0) / 4, wavelets


def times(table: Singles, matrix: Singles) -> Singles:
    """As one product, which is far faster than one for each occurrence."""
    return (table.reshape(-1, len(matrix)) @ matrix).reshape(*table.shape[:-1], -1)


@cache
def _wavelets(samples: int, width: int) -> Wavelets:
    blocks = 2 ** np.arange((width // 3).bit_length())
    each = [np.linspace(0, samples - 3 * one, -(-samples // one) - 2) for one in blocks]
    firsts, scales = (
        np.concatenate(each).round().astype(np.int64),
        np.repeat(blocks, list(map(len, each))),
    )
    thirds = (np.arange(samples)[:, None] - firsts) // scales
    filters = np.select([thirds == 1, abs(thirds - 1) == 1], [2, -1]) / np.sqrt(6 * scales)
    near = (scales[:, None] == scales) * np.exp(-(((firsts[:, None] - firsts) / scales) ** 2) / 8)
    near = np.where(near > 1e-6, near / near.sum(axis=0), 0)  # tiny floats are slow
    return Wavelets(
        filters.astype(np.float32), firsts, firsts + 3 * scales, near.astype(np.float32)
    )
