"""Numbers such as -999 that stand for a gap."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from app.analysis.arrays import Floats
from app.datasets.reading.upload import Upload

_NINES = re.compile(r"-?(99+(\.9*)?|(8888+|7777+)(\.\d)?|999+\.\d|9\.99+)")
_INTEGER_LIMITS = {-32768, -32767, 32767, 65535, -(2**31), 2**31 - 1, 2**32 - 1}


def clear_stand_ins(columns: Sequence[Floats], titles: Sequence[str], upload: Upload) -> None:
    """Turns them into NaN in place. One that is plain in any column counts in all."""
    if upload.asked.missing:
        for code in _given_codes(upload.asked.missing):
            for values in columns:
                values[values == code] = np.nan
        return
    counts: dict[float, int] = {}
    for _ in range(3):  # -99 shows only once -9999 has gone
        doubts = [_isolated(values) for values in columns]
        codes = {value for found in doubts for value, is_sure in found if is_sure}
        if not codes:
            break
        for values in columns:
            for code in codes & set(_extremes(values)):
                places = values == code
                values[places] = np.nan
                counts[code] = counts.get(code, 0) + int(places.sum())
    for code, count in counts.items():
        upload.reading.missing.append(f"{code:.15g}")
        upload.warn(
            f"{count} values of {code:.15g} were read as gaps, since they lie apart from all "
            "others. To keep them, upload the file with missing=none."
        )
    for title, found in zip(titles, doubts, strict=True):
        for value in (value for value, is_sure in found if not is_sure):
            upload.warn(
                f"In {title}, {value:.15g} recurs apart from all other values, and was kept. If it "
                f"marks a gap, upload the file with missing={value:.15g}."
            )


def _given_codes(texts: list[str]) -> list[float]:
    codes = []
    for text in texts:
        with suppress(ValueError):  # a text, which was a gap from the start
            codes.append(float(text.replace(",", ".")))
    return codes


def _extremes(values: Floats) -> tuple[float, float]:
    return float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))


def _isolated(values: Floats) -> list[tuple[float, bool]]:
    """The extremes that look like stand-ins, each with whether that is beyond doubt."""
    found = []
    for value in _extremes(values):
        text = f"{value:.7g}" if abs(value) < 1e7 else f"{value:.0f}"
        is_code = bool(_NINES.fullmatch(text)) or value in _INTEGER_LIMITS or abs(value) >= 1e20
        if not is_code and not value.is_integer():
            continue
        places = values == value
        count, rest = int(places.sum()), values[~places & ~np.isnan(values)]
        if not len(rest):
            continue
        low, high = np.quantile(rest[:: len(rest) // 10_000 + 1], [0.01, 0.99])
        least, most = _extremes(rest)
        gap, span = max(least - value, value - most), max(high - low, 1e-300)
        only_negative = value < 0 <= least
        varied = len(np.unique(rest[:: len(rest) // 1000 + 1])) > 5
        if abs(value) >= 1e20:
            is_sure, is_odd = gap > 0.99 * abs(value), False
        elif is_code and value < 0:
            is_sure, is_odd = (gap > span / 2 or only_negative) and value < -9.9, False
        elif is_code:
            is_odd = gap > span and (count > 1 or value >= 999)
            is_sure = is_odd and (varied or value >= 999) and gap > value / 2
        else:
            far = gap > 2 * span or (
                only_negative and (gap > span / 10 or _is_leapt_to(values, places))
            )
            is_odd = far and varied and 3 <= count < len(rest) * (10 if value else 0.25)
            is_sure = is_odd and value < 0 and value % 100 == 0
        if is_sure or is_odd:
            found.append((value, bool(is_sure)))
    return found


def _is_leapt_to(values: Floats, places: np.ndarray) -> bool:
    """Whether the series jumps to these places, rather than passing through them."""
    steps, flags = np.abs(np.diff(values.ravel())), places.ravel()
    known = ~np.isnan(steps)
    onto, elsewhere = (
        steps[known & (flags[1:] != flags[:-1])],
        steps[known & ~flags[1:] & ~flags[:-1]],
    )
    return bool(len(onto) and len(elsewhere) and np.median(onto) > 3 * elsewhere.mean())
