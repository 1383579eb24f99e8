"""What a single cell looks like, and what a column's name suggests."""

import re
from collections import Counter
from functools import lru_cache
from typing import Literal

from app.datasets.reading.spellings import CLOCK_ALONE, date_format, respell

Kind = Literal["gap", "number", "date", "clock", "text"]

# These patterns are also given to Polars, whose expressions cannot look ahead or behind.
GAP = (
    r"(?i)^(?:[-.?*_/\u2013\u2014\u2026]*|#?n[./]?[ad]\.?|-?nan|nat|<na>|null|none|nil|\\n|missing|"
    r"no ?data|k\.a\.|#[a-z/0]+[!?]|#nv|#+|-?1\.#(?:ind|qnan)0*)$"
)
CURRENCY = r"(?:(?:US|R|C|A|HK)?\$|[€£¥₹₩₽]|USD|EUR|GBP|CHF)"
UNIT = (
    rf"(?:%|‰|{CURRENCY}|[°º] ?[CF]?|[kMGm]?(?:Wh?|VA?|A|Hz|Pa|J|bar)|hPa|[kmµu]?g|[kcmµn]?m|ms|s|"
    r"ml|[lLhCFK]|min|in|ft|lbs?|mph|ppm|ppb|dBm?|rpm|bpm|[kKMGT]B|kr|zł|pcs|units)"
    r"(?:[²³]|/[a-zA-Z]{1,3}[²³]?)?"
)
GROUPING = r"[ \u00a0\u202f\u2009'\u2019]"
_DIGITS = rf"(?:\d+(?:(?:[.,]|{GROUPING})\d+)*[.,]?|[.,]\d+)(?:[eEdD][-+]?\d+)?"
_SIGN = r"[-+\u2212\u2013]"
_NUMBER = re.compile(
    rf"['<>]? ?\(?{_SIGN}?(?:{CURRENCY}\s?{_SIGN}?)?{_DIGITS}(?:[kKMB]|\s?{UNIT})?[-)]?"
)
_is_gap = re.compile(GAP).match
_LONGEST = 64


def is_gap(cell: str) -> bool:
    return _is_gap(cell) is not None


def kind_of(cell: str) -> Kind:
    return "text" if len(cell) > _LONGEST else _kind_of(cell.strip())


@lru_cache(maxsize=4096)
def _kind_of(cell: str) -> Kind:
    if cell.lstrip("-").replace(".", "", 1).isdecimal():
        return "number"
    if is_gap(cell):
        return "gap"
    if re.fullmatch(CLOCK_ALONE, cell):
        return "clock"
    if date_format(respell(cell), "dmy"):
        return "date"
    return "number" if _NUMBER.fullmatch(cell) else "text"


def kind_of_column(sample: list[str]) -> Kind:
    counts = Counter(map(kind_of, sample))
    del counts["gap"]
    if not counts:
        return "gap"
    dotted = all(re.fullmatch(r"[0-2]?\d\.[0-5]\d\.[0-5]\d", cell) for cell in sample)
    if dotted and any(".00." in cell for cell in sample):  # 18.00.00, which no date could be
        return "clock"
    return max(counts, key=lambda kind: (counts[kind], kind != "text"))


def words(name: str) -> set[str]:
    """The words of a column's name: `StationID` and `station_id` both give station and id."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return {*re.findall(r"[^\W\d_]+", apart.casefold()), *re.findall(r"[^\W\d_]+", name.casefold())}


def plain(name: str) -> str:
    """A column's name in lower case, without a unit in brackets."""
    return re.sub(r"\s*[(\[].*", "", name).strip(" _#.").casefold()


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


TIME_WORDS = _set(
    "time timestamp date datetime epoch unix unixtime elapsed zeit zeitstempel datum temps fecha "
    "tiempo tempo tijd yyyymmdd yyyymm yyyymmddhh"
)
# These name a time only if the column also runs one way: `T` is as often a temperature.
TIME_NAMES = _set(
    "t ts x s sec secs second seconds ms millis minute minutes hour hours day days week month year "
    "yr jahr step timestep sample frame tick period cycle mjd jd"
)
COUNTER_NAMES = _set("index idx i n no nr row rownames instant sn") | {"", "unnamed: 0", "sample #"}
ID_WORDS = _set(
    "id name series symbol ticker station stn sensor device meter site city country entity region "
    "subject patient item product store sku variable metric tag key channel location unit trial"
)
LABEL_NAMES = _set("label labels class target cluster category group species type class_label")
ATTRIBUTES = {
    name: attribute
    for attribute, names in (("lat", "lat latitude"), ("lon", "lon long lng longitude"))
    for name in names.split()
}
TOTAL = r"(?i)^\s*(?:(?:sub|grand )?totals?|sum|summe|gesamt|average|mean)\s*:?\s*$"
COMMENT = r"^\s*(?:#(?:\s|$|#\s|[^N#DVR]|[NDVR][a-z])|//|%|```)"
