"""Numbers such as -999 that stand for a gap."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from sineless.data.reading.upload import Upload
from sineless.kernels.arrays import Floats

_NINES = re.compile(r"-?(99+(\.9*)?|(8888+|7777+)(\.\d)?|999+\.\d|9\.99+)")
_INTEGER_LIMITS = {-32768, -32767, 32767, 65535, -(2**31), 2**31 - 1, 2**32 - 1}

_Verdict = Literal["value", "doubtful", "sure"]


class _Extreme(NamedTuple):
    value: float
    occurrences: int
    distance: float  # from the nearest other value
    span: float  # of the other values
    is_only_negative: bool
    others_vary: bool  # unlike the few levels of a switch


def clear_sentinels(columns: Sequence[Floats], titles: Sequence[str], upload: Upload) -> None:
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
    """The extremes that look like sentinel values, each with whether that is beyond doubt."""
    verdicts = ((value, _judge(value, values)) for value in _extremes(values))
    return [(value, verdict == "sure") for value, verdict in verdicts if verdict != "value"]


def _is_usual_code(value: float) -> bool:
    text = f"{value:.7g}" if abs(value) < 1e7 else f"{value:.0f}"
    return bool(_NINES.fullmatch(text)) or value in _INTEGER_LIMITS


def _judge(value: float, values: Floats) -> _Verdict:
    """`value` is the least or the greatest of `values`."""
    is_huge = abs(value) >= 1e20
    if not (_is_usual_code(value) or value.is_integer()):
        return "value"
    places = values == value
    rest = values[~places & ~np.isnan(values)]
    if not len(rest):
        return "value"
    extreme = _measure(value, int(places.sum()), rest)
    if is_huge:
        return "sure" if extreme.distance > 0.99 * abs(value) else "value"
    if _is_usual_code(value):
        return _judge_usual_code(extreme)
    is_far = extreme.distance > 2 * extreme.span or (
        extreme.is_only_negative
        and (extreme.distance > extreme.span / 10 or _is_leapt_to(values, places))
    )
    # Many zeros are more likely nights or closed days.
    recurs = 3 <= extreme.occurrences < len(rest) * (10 if value else 0.25)
    if not (is_far and recurs and extreme.others_vary):
        return "value"
    return "sure" if value < 0 and value % 100 == 0 else "doubtful"


def _measure(value: float, count: int, rest: Floats) -> _Extreme:
    low, high = np.quantile(rest[:: len(rest) // 10_000 + 1], [0.01, 0.99])
    least, most = _extremes(rest)
    return _Extreme(
        value,
        count,
        distance=max(least - value, value - most),
        span=max(high - low, 1e-300),
        is_only_negative=value < 0 <= least,
        others_vary=len(np.unique(rest[:: len(rest) // 1000 + 1])) > 5,
    )


def _judge_usual_code(extreme: _Extreme) -> _Verdict:
    """For -999 and its like, less evidence is enough."""
    if extreme.value < 0:
        is_apart = extreme.distance > extreme.span / 2 or extreme.is_only_negative
        return "sure" if is_apart and extreme.value < -9.9 else "value"
    is_large = extreme.value >= 999
    if extreme.distance <= extreme.span or (extreme.occurrences == 1 and not is_large):
        return "value"
    is_sure = (extreme.others_vary or is_large) and extreme.distance > extreme.value / 2
    return "sure" if is_sure else "doubtful"


def _is_leapt_to(values: Floats, places: np.ndarray) -> bool:
    """Whether the series jumps to these places, rather than passing through them."""
    steps, flags = np.abs(np.diff(values.ravel())), places.ravel()
    known = ~np.isnan(steps)
    onto, elsewhere = (
        steps[known & (flags[1:] != flags[:-1])],
        steps[known & ~flags[1:] & ~flags[:-1]],
    )
    return bool(len(onto) and len(elsewhere) and np.median(onto) > 3 * elsewhere.mean())
